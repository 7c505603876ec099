"""Delimited text. CleverCSV finds the separator, and pandas parses the rows."""

import csv
import re
import warnings
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import IO, Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...series import unnamed_channels
from ..layout import Layout
from ..limits import MOST_VALUES, require_size
from .header_rows import Row, find_header, usual_width
from .numbers import MISSING_WORDS, decimal_mark
from .options import NoData, Options
from .providers import open_meteo_preamble
from .raw_table import RawTable

SEPARATORS = ";\t|,"
# The top of a file that is looked at: fewer lines serve where they are very long.
HEAD_CHARACTERS, USUAL_HEAD, FEWEST_LINES, MOST_LINES = 10**6, 10**5, 10, 400
# A quoted cell may hold one line break, as headers from spreadsheets do. A stray quote holds none.
LINE = re.compile(r'^(?:[^\n"]*+(?:"[^\n"]*+(?:\n[^\n"]*+)?"[^\n"]*+)*+\n|[^\n]*+\n)', re.MULTILINE)


def read_text(path: Path, options: Options) -> RawTable:
    lines = _first_lines(path, options.encoding)
    separator, rows = _split(lines)
    names, units, first = find_header(rows)
    width = max(usual_width(rows), len(names))
    require_size(0, len(options.columns or range(width)))
    _require_fits(path, width)
    cells = [cell for row in rows[first : first + 200] for cell in row[:50]]
    decimal = _decimal(pd.Series(cells, dtype=str), separator, options)
    # Until a cell shows the mark, 1.234 between semicolons may be over a thousand: it stays text.
    is_open = decimal is None and separator == ";"
    with _opened(path, options.encoding) as file, warnings.catch_warnings():
        for _ in range("".join(lines[:first]).count("\n")):
            file.readline()
        # pandas only warns when it cuts off the surplus fields of a row.
        warnings.simplefilter("error", pd.errors.ParserWarning)
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        frame = pd.read_csv(
            file,
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            index_col=False,
            decimal=";" if is_open else decimal or ".",
            skipinitialspace=any(f"{separator} " in separator + it for it in lines),  # it is slow
            skip_blank_lines=width > 1,  # in a single column, a blank line is a missing value
            na_values=MISSING_WORDS,
            keep_default_na=False,
        )
    if is_open:
        text = frame.select_dtypes(exclude="number").to_numpy().ravel()
        decimal = _decimal(pd.Series(text).dropna().astype(str), separator, options)
    frame.columns = _aligned(names or unnamed_channels(width), frame)
    layout = Layout(separator=separator, decimal=decimal or ".", units_row=bool(units))
    table = RawTable(frame, dict(zip(names, units, strict=False)), layout, decimal)
    return open_meteo_preamble(table, rows[:first])


def _first_lines(path: Path, encoding: str) -> list[str]:
    with path.open(encoding=encoding) as file:
        head = file.read(HEAD_CHARACTERS)
    if "\0" in head:
        raise InputError("It is not CSV, Parquet, netCDF, npy, npz, EPW or Open-Meteo JSON.")
    if not head.strip():
        raise NoData("It is empty.")
    found = LINE.finditer(head if len(head) == HEAD_CHARACTERS else head + "\n")
    lines = [line[0] for line in islice(found, FEWEST_LINES)]
    if not lines:
        raise InputError("Its first line has no end.")
    more = min(MOST_LINES, USUAL_HEAD // median_low(map(len, lines)))
    return lines + [line[0] for line in islice(found, more)]


def _opened(path: Path, encoding: str) -> IO[Any]:
    """pandas is quicker with bytes, but needs Python to decode others and to mend old line ends."""
    with path.open("rb") as file:
        is_plain = encoding == "utf-8-sig" and not re.search(rb"\r[^\n]", file.read(USUAL_HEAD))
    return path.open("rb") if is_plain else path.open(encoding=encoding)


def _split(lines: list[str]) -> tuple[str, list[Row]]:
    for separator in dict.fromkeys([_sniff(lines), ",", " "]):
        rows = _rows(lines, separator)
        if usual_width(rows) > 1 and not _is_one_column(rows, separator):
            return separator, rows
    # A single column: any separator serves that does not cut its decimal commas.
    return ";" if re.search(r"\d,\d", "".join(lines)) else ",", _rows(lines, ";")


def _sniff(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip()]
    sample = "".join(filled[len(filled) // 2 :][:10])  # well below any title
    sample = sample.replace(", ", " ")  # CleverCSV would cut "Jan 5, 2024;1,5" at its commas
    found = [separator for separator in SEPARATORS if separator in sample]
    if len(found) < 2:
        return "".join(found) or ","
    from clevercsv import Detector

    dialect = Detector().detect(sample, found)
    return dialect.delimiter if dialect and dialect.delimiter else found[0]


def _rows(lines: list[str], separator: str) -> list[Row]:
    lines = [line.strip() if separator == " " else line.rstrip("\n") for line in lines]
    return [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]


def _is_one_column(rows: list[Row], separator: str) -> bool:
    """Whether one name stands over values like 12,5, which every sniffer takes for two columns."""
    rows = [row for row in rows if "".join(row).strip()]
    fits = [bool(re.fullmatch(r"[-+]?[\d.]+([, ]\d+)?\s*", separator.join(row))) for row in rows]
    first = fits.index(True) if any(fits) else 0
    return first > 0 and len(rows[first - 1]) == 1 and all(fits[first:])


def _decimal(cells: pd.Series, separator: str, options: Options) -> str | None:
    """The caller's mark; but a synthetic file that shows another one has its own."""
    if options.decimal and not options.is_synthetic:
        return options.decimal
    return decimal_mark(cells, options.decimal, doubt="." if separator == ";" else None)


def _aligned(names: Row, frame: pd.DataFrame) -> Row:
    """A name for each column, where the header has fewer cells than the rows."""
    surplus = frame.shape[1] - len(names)
    if not surplus or frame.iloc[:, len(names) :].isna().all(axis=None):
        return names + [""] * surplus
    if surplus == 1 and frame[0].tolist() == list(range(1, len(frame) + 1)):
        return ["", *names]  # R writes no name above its row numbers
    raise InputError(
        f"Its header has {len(names)} names, but its rows have {frame.shape[1]} cells. Name every "
        "column; and if commas are decimal marks, separate the cells with semicolons."
    )


def _require_fits(path: Path, width: int) -> None:
    lines = 0
    if path.stat().st_size * width > MOST_VALUES:  # else even blank lines could not be too many
        with path.open("rb") as file:
            while lines * width <= MOST_VALUES and (block := file.read(2**18)):
                newlines = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))
                lines += int(newlines) or block.count(b"\r")
    require_size(lines * width, 1)
