"""The options for reading and windowing that `evaluate` and `generate` share."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any


def commas(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


READING: dict[str, dict[str, Any]] = {
    "time": {"metavar": "COLUMN", "help": "the column with the time"},
    "id": {"metavar": "COLUMN", "help": "the column that tells sequences apart, or 'file'"},
    "group": {"metavar": "COLUMN", "help": "the column with the subject, held out whole"},
    "columns": {"metavar": "A,B", "type": commas, "help": "the channels to use"},
    "dayfirst": {"action": BooleanOptionalAction, "help": "whether 01/02/2024 is in February"},
    "timezone": {"metavar": "ZONE", "help": "of stamps without an offset, such as Europe/Oslo"},
    "calendar": {"help": "of a climate model's table: noleap, 360_day or all_leap"},
    "consecutive": {
        "action": "store_true",
        "default": None,
        "help": "take rows as equal steps, ignoring gaps",
    },
    "decimal": {"metavar": "MARK", "choices": [".", ","], "help": "the decimal mark"},
    "encoding": {"help": "of text that is not UTF-8"},
    "missing": {"metavar": "A,B", "type": commas, "help": "codes, as in --missing=-999,offline"},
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
        "--weather", action=BooleanOptionalAction, help="use the eleven weather channels"
    )
    reading.add_argument("--extra", metavar="A,B", type=commas, help="channels beside the eleven")


def given(args: Namespace) -> dict[str, Any]:
    """The arguments that were given. Each has the name of the library's own."""
    return {name: it for name, it in vars(args).items() if it is not None and name != "run"}
