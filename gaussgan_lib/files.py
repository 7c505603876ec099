"""Writing files whole or not at all, and finding the checkout."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import WriteError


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


def checkout() -> Path | None:
    """The root of the clone that this package runs from; None once it is installed elsewhere."""
    root = Path(__file__).resolve().parents[1]
    return (
        root if (root / "pyproject.toml").exists() and (root / "papermill_runs").is_dir() else None
    )
