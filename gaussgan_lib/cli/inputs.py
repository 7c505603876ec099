"""The options for reading and windowing that `evaluate` and `generate` share."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from ..errors import InputError


def _commas(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


READING: dict[str, dict[str, Any]] = {
    "time": {"metavar": "COLUMN", "help": "the column with the time"},
    "id": {"metavar": "COLUMN", "help": "the column that tells sequences apart, or 'file'"},
    "group": {"metavar": "COLUMN", "help": "the column with the subject, held out whole"},
    "columns": {"metavar": "A,B", "type": _commas, "help": "the channels to use"},
    "dayfirst": {"action": BooleanOptionalAction, "help": "whether 01/02/2024 is in February"},
    "timezone": {"metavar": "ZONE", "help": "of stamps without an offset, such as Europe/Oslo"},
    "consecutive": {"action": "store_true", "help": "take rows as equal steps, ignoring gaps"},
    "decimal": {"metavar": "MARK", "choices": [".", ","], "help": "the decimal mark"},
    "encoding": {"help": "of text that is not UTF-8"},
    "missing": {"metavar": "A,B", "type": _commas, "help": "codes, as in --missing=-999,offline"},
    "axes": {"help": "the order of an array's axes, such as sequence,channel,time"},
    "variable": {"metavar": "NAME", "help": "the array to take from an npz or netCDF file"},
    "point": {"nargs": 2, "type": float, "metavar": ("LAT", "LON"), "help": "the grid cell"},
}


def add_arguments(parser: ArgumentParser) -> None:
    windows = parser.add_argument_group("windows (by default chosen from the time step)")
    windows.add_argument("--length", type=int, metavar="N", help="steps in a window")
    windows.add_argument("--stride", type=int, metavar="N", help="steps between two windows")
    reading = parser.add_argument_group("reading (needed only where a message asks)")
    for name, settings in READING.items():
        reading.add_argument(f"--{name}", **settings)
    reading.add_argument(
        "--weather",
        action=BooleanOptionalAction,
        help="use the eleven weather channels (default: if the file holds only weather)",
    )


def reading_options(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in READING}


def require_new(out: str, *inputs: str) -> None:
    """Refuse an output that is a folder, or one of the inputs under any name."""
    from ..data.read.files import is_among

    path = Path(out).expanduser()
    if path.is_dir():
        raise InputError(f"{out} is a folder. Give the name of a file.")
    if is_among(path, inputs):
        raise InputError(f"{out} is an input, which is never overwritten. Choose another name.")


def require_apart(out: str, real: str) -> None:
    """Refuse an output that the next command would read as a part of the real data."""
    from ..data.read.files import would_find

    if would_find(real, out):
        raise InputError(f"{out} would become a part of the real data, {real}. Write it elsewhere.")


def real_files(real: str, synthetic: str) -> list[Path]:
    """The files that `real` means, less synthetic ones that lie among them."""
    from ..data.read.files import find_files

    files, fakes = find_files(real), {file.resolve() for file in find_files(synthetic)}
    return [file for file in files if file.resolve() not in fakes] or files
