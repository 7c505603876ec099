"""The result file of one run."""

import json
import os
import platform
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from .. import __version__
from ..errors import InputError
from ..files import whole_file
from ..models.storage import to_json
from .folders import folder
from .identity import Run

FORMAT_VERSION = 1
LIBRARIES = ("numpy", "scipy", "scikit-learn", "xarray", "torch")


@dataclass(frozen=True)
class Result:
    """A finished run: its rows in `table`, and in `run` its labels and settings.

    `models` holds its fitted models by name, unless it was read from a file.
    """

    run: Run
    table: pd.DataFrame
    finished: str
    models: dict[str, Any] = field(default_factory=dict)


def result_path(results: str | Path | None, run: Run) -> Path:
    return folder(results) / "runs" / f"{run.name}.json"


def write_result(
    results: str | Path | None,
    run: Run,
    rows: list[dict[str, Any]],
    model_files: dict[str, Path | None] | None = None,
) -> Result:
    """Keep a run's rows with all that is needed to repeat it, and give them back as read."""
    document = {
        "format_version": FORMAT_VERSION,
        "experiment": run.experiment,
        "key": run.key,
        "labels": run.labels,
        "settings": run.settings,
        "finished": datetime.now(UTC).isoformat(),
        "versions": {"gaussgan": __version__, "python": platform.python_version()}
        | {library: version(library) for library in LIBRARIES},
        "threads": os.environ.get("OMP_NUM_THREADS"),
        "models": {
            name: f"models/{path.name}" for name, path in (model_files or {}).items() if path
        },
        "rows": [run.labels | row | run.labels for row in rows],
    }
    path = result_path(results, run)
    with whole_file(path) as draft:
        draft.write_text(to_json(document, indent=1) + "\n", encoding="utf-8")
    return read_result(path)


def read_result(path: str | Path) -> Result:
    """Open one result file. Its key is checked against its settings."""
    damaged = InputError(f"{path} is damaged or is not a gaussgan result. Delete it and run again.")
    try:
        document = json.loads(Path(path).read_bytes())
        found = int(document["format_version"])
        if found <= FORMAT_VERSION:
            run = Run(document["experiment"], dict(document["labels"]), document["settings"])
            table = pd.DataFrame(document["rows"]).assign(**run.columns)
            finished, key = str(document["finished"]), document["key"]
    except (KeyError, TypeError, ValueError) as error:
        raise damaged from error
    if found > FORMAT_VERSION:
        raise InputError(
            f"{path} has result format {found}, but this gaussgan reads up to {FORMAT_VERSION}. "
            "Upgrade gaussgan."
        )
    if table.empty or key != run.key:
        raise damaged
    return Result(run, table, finished)
