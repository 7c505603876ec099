"""Writing files safely, and finding the checkout."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .errors import WriteError

# A cell that a spreadsheet would run. Apostrophes before it count, so that escaping can be undone.
FORMULA = re.compile(r"^'*[=+\-@\t\r]")


@contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """Yield a draft path of the same name, which replaces `path` only if the block succeeds."""
    path = Path(path).expanduser()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
            draft = Path(folder, path.name)
            yield draft
            draft.replace(path)
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror or error}.") from error


def escaped(cell: Any) -> Any:
    """A cell for a CSV file: a leading apostrophe keeps a spreadsheet from running it."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def unescaped(cell: Any) -> Any:
    """The inverse of `escaped`."""
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and FORMULA.match(cell) else cell


def checkout() -> Path | None:
    """The root of the clone that this package runs from; None once it is installed elsewhere."""
    root = Path(__file__).resolve().parents[1]
    return (
        root if (root / "pyproject.toml").exists() and (root / "papermill_runs").is_dir() else None
    )
