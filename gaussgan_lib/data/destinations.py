"""Where an output may go without harming the data that it was made from."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from .read.files import is_among, is_files, would_find


def require_new(out: str | Path, *inputs: Any) -> None:
    """Refuse an output that is a folder, or one of the input files under any name."""
    path = Path(out).expanduser()
    if path.is_dir():
        raise InputError(f"{out} is a folder. Give the name of a file.")
    if any(is_files(source) and is_among(path, source) for source in inputs):
        raise InputError(f"{out} is an input, which is never overwritten. Choose another name.")


def require_apart(out: str | Path, real: Any) -> None:
    """Refuse an output that the next call would read as a part of the real data."""
    sources = real if isinstance(real, list | tuple) else [real]
    if is_files(real) and any(would_find(str(source), str(out)) for source in sources):
        raise InputError(f"{out} would become a part of the real data, {real}. Write it elsewhere.")
