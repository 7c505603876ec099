"""Where results are kept: the user's own, and those that come with the project."""

import os
from pathlib import Path

from ..errors import require_choice
from ..files import checkout


def project_folder() -> Path:
    """The checkout, or the working directory when the package is installed without one."""
    return checkout() or Path.cwd()


def published_folder() -> Path:
    """Of the tables that are committed."""
    return project_folder() / "papermill_runs" / "results"


def shipped_runs() -> Path:
    """`papermill_runs/` of the checkout, or the part of it that an installed package holds."""
    return (checkout() or Path(__file__).parent) / "papermill_runs"


def shipped_table(name: str) -> Path:
    tables = {path.stem: path for path in sorted(shipped_runs().glob("results/*.csv"))}
    require_choice("shipped table", name, tables)
    return tables[name]


def folder(results: str | Path | None = None) -> Path:
    """`results`, else `$GAUSSGAN_RUNS`, else `papermill_runs/notebooks/` of the checkout."""
    chosen = results or os.environ.get("GAUSSGAN_RUNS")
    return Path(chosen or project_folder() / "papermill_runs" / "notebooks").expanduser().absolute()
