"""Where an output may go without harming the data that it was made from."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from .read.files import find_files, is_data, is_files


def require_new(out: str | Path, *inputs: Any) -> None:
    """Refuse an output that is a folder, or one of the input files under any name."""
    path = Path(out).expanduser()
    if path.is_dir():
        raise InputError(f"{out} is a folder. Give the name of a file.")
    files = (file for source in inputs if is_files(source) for file in find_files(source))
    if path.exists() and any(map(path.samefile, files)):
        raise InputError(f"{out} is an input, which is never overwritten. Choose another name.")


def require_apart(out: str | Path, real: Any) -> None:
    """Refuse an output that the next call would read as a part of the real data."""
    sources = real if isinstance(real, list | tuple) else [real]
    if is_files(real) and any(_would_find(source, out) for source in sources):
        raise InputError(f"{out} would become a part of the real data, {real}. Write it elsewhere.")


def _would_find(source: str | Path, file: str | Path) -> bool:
    """Whether `file`, once written, would be among those of a folder or a pattern."""
    path, new = (Path(it).expanduser().resolve() for it in (source, file))
    if path.is_dir():
        return new.parent == path and is_data(new.name)
    return not path.exists() and new.match(str(path))
