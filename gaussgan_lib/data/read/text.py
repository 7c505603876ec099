"""Finding the table in a text file: its separator, header and decimal mark."""

import csv
import re
import warnings
from collections import Counter
from itertools import islice
from pathlib import Path

import pandas as pd

from ...errors import InputError
from ...series import unnamed_channels
from ...units import is_known_unit
from ..layout import Layout
from ..limits import MOST_VALUES, require_size
from .numbers import MISSING_WORDS, ambiguous_number, decimal_mark
from .options import Options, Table
from .weather_files import open_meteo_preamble

Row = list[str]
SEPARATORS = ";\t|, "  # a comma is tried late, because it may be a decimal mark
HEAD_CHARACTERS, HEAD_LINES = 10**6, 400
# A quoted cell may hold one line break, as headers from spreadsheets do.
LINE = re.compile(r'^(?:[^\n"]*+(?:"[^\n"]*+(?:\n[^\n"]*+)?"[^\n"]*+)*+\n|[^\n]*+\n)', re.MULTILINE)
VALUE = re.compile(r"[-+−(]?[.,]?\d[\d\s.,:/+\-'%TZeE)]*")  # a number, or a date in digits
# A number with a point or a comma in it, between semicolons.
MARKED = re.compile(r'(?:^|;)[-+ "]*+\d++[.,]\d++(?:,\d++)?[\s"]*(?:;|$)')


def read_text(path: Path, options: Options) -> Table:
    with path.open(encoding=options.encoding) as file:
        head = file.read(HEAD_CHARACTERS)
    if "\0" in head:
        raise InputError("It is not CSV, Parquet, netCDF, npy, npz, EPW or Open-Meteo JSON.")
    lines = LINE.findall(head if len(head) == HEAD_CHARACTERS else head + "\n")[:HEAD_LINES]
    if not any(line.strip() for line in lines):
        raise InputError("It is empty." if not head.strip() else "Its first line has no end.")
    separator, rows = _split_lines(lines)
    width = _usual_width(rows)
    names, units, first = _find_header(rows, width)
    width = max(width, len(names))
    require_size(0, len(options.columns or range(width)))
    _require_fits(path, width)
    preamble = sum(map(len, lines[:first]))
    decimal = _find_decimal(rows[first:], separator, options)
    if decimal is None and separator == ";":  # whole numbers at first, and then perhaps 1.234
        with path.open(encoding=options.encoding) as file:
            file.read(preamble)
            later = [_split(line, ";") for line in islice(filter(MARKED.search, file), HEAD_LINES)]
        decimal = _find_decimal(later, separator, options)
    with path.open(encoding=options.encoding) as file, warnings.catch_warnings():
        file.read(preamble)
        # pandas only warns when it cuts off the surplus fields of a row.
        warnings.simplefilter("error", pd.errors.ParserWarning)
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        frame = pd.read_csv(
            file,
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            index_col=False,
            decimal=decimal or ".",
            skipinitialspace=True,
            skip_blank_lines=width > 1,  # in a single column, a blank line is a missing value
            na_values=MISSING_WORDS,
        )
    frame.columns = _aligned(names or unnamed_channels(width), frame)
    layout = Layout(separator=separator, decimal=decimal or ".", units_row=bool(units))
    units = ["" if unit == "-" else re.sub(r"^[(\[](.*)[)\]]$", r"\1", unit) for unit in units]
    table = Table(frame, dict(zip(names, units, strict=False)), layout, decimal)
    return open_meteo_preamble(table, rows[:first])


def _aligned(names: Row, frame: pd.DataFrame) -> Row:
    """A name for each column, where the header has fewer cells than the rows."""
    surplus = frame.shape[1] - len(names)
    if frame.iloc[:, len(names) :].isna().all(axis=None):
        return names + [""] * surplus
    if surplus == 1 and frame[0].tolist() == list(range(1, len(frame) + 1)):
        return ["", *names]  # R writes no name above its row numbers
    raise InputError(
        f"Its header has {len(names)} names, but its rows have {frame.shape[1]} cells. Name every "
        "column; and if commas are decimal marks, separate the cells with semicolons."
    )


def _split_lines(lines: list[str]) -> tuple[str, list[Row]]:
    text = "".join(lines)
    for separator in (it for it in SEPARATORS if it in text):
        rows = [_split(line, separator) for line in lines]
        if _usual_width(rows) > 1 and not _is_one_column(rows, separator):
            return separator, rows
    # A single column: any separator serves that does not cut its decimal commas.
    separator = ";" if "," in lines[len(lines) // 2] else ","
    return separator, [_split(line, ";") for line in lines]


def _split(line: str, separator: str) -> Row:
    line = line.strip() if separator == " " else line.rstrip("\n").replace("\n", " ")
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return list(map(str.strip, cells))


def _usual_width(rows: list[Row]) -> int:
    widths = [len(row) for row in rows if any(row)]
    # The later rows come first, so that they win a tie against a title.
    return Counter(widths[len(widths) // 3 :][::-1] or [0]).most_common(1)[0][0]


def _is_one_column(rows: list[Row], separator: str) -> bool:
    """Whether one name stands over values like 12,5, which only seem to be two columns."""
    name, *body = (row for row in rows if any(row))
    joined = (separator.join(row) for row in body)
    return len(name) == 1 and all(re.fullmatch(r"[-+]?[\d.]+([, ]\d+)?", row) for row in joined)


def _find_header(rows: list[Row], width: int) -> tuple[Row, Row, int]:
    """The column names, their units if those have a row, and the line where the data starts."""
    filled = [line for line, row in enumerate(rows) if any(row)]
    shapes = [tuple(map(bool, map(VALUE.fullmatch, rows[line]))) for line in filled]
    counts = Counter(shape for shape in shapes[::-1] if len(shape) == width and any(shape))
    if not counts:
        raise InputError("It has no rows of numbers.")
    usual = counts.most_common(1)[0][0]
    runs = (index for index in range(len(shapes)) if shapes[index : index + 3] == [usual] * 3)
    body = next(runs, shapes.index(usual))
    # Words in the first few rows are not the header, unless a blank line sets them off.
    block = [index for index in range(body + 1) if filled[body] - filled[index] == body - index]
    body = next(index for index in block if shapes[index] == usual)

    def has_names(index: int, share: float) -> bool:
        row = rows[filled[index]]
        cells = [cell for cell, is_value in zip(row, usual, strict=False) if is_value and cell]
        words = [cell for cell in cells if not VALUE.fullmatch(cell) and cell not in MISSING_WORDS]
        return 2 * sum(map(bool, row)) >= width and len(words) > share * len(cells)

    above = range(body - 1, -1, -1)
    found = [index for share in (0.5, 0) for index in above if has_names(index, share)]
    if not found:
        top = next(line for line in filled if len(rows[line]) == width)
        numbered = [cell for cell in rows[top] if cell]  # as pandas names unnamed columns
        is_header = numbered == [str(index) for index in range(len(numbered))] and width > 1
        if is_header and (rows[top][0] == "" or any("." in cell for cell in rows[top + 1])):
            return [cell and f"channel_{cell}" for cell in rows[top]], [], top + 1
        return [], [], top
    index = found[0]
    if index and has_names(index - 1, 0.5) and _are_units(rows[filled[index]], width):
        index -= 1
    if _are_units(rows[filled[index + 1]], width):
        return rows[filled[index]], rows[filled[index + 1]], filled[index + 1] + 1
    return rows[filled[index]], [], filled[index] + 1


def _are_units(row: Row, width: int) -> bool:
    if len(row) < width or any(VALUE.fullmatch(cell) for cell in row):
        return False
    cells = [cell for cell in row if cell]
    units = [cell for cell in cells if is_known_unit(cell) or re.fullmatch(r"-|[(\[].*[)\]]", cell)]
    return 2 * len(units) >= len(cells) > 0


def _find_decimal(rows: list[Row], separator: str, options: Options) -> str | None:
    """The caller's mark; but a synthetic file that shows another one has its own."""
    if options.decimal and options.strict:
        return options.decimal
    cells = pd.Series([cell for row in rows[:200] for cell in row[:50]], dtype=str)
    decimal = decimal_mark(cells) or options.decimal
    if decimal is None and separator == ";":
        undecided = cells[cells.str.fullmatch(r"[-+]?\d+\.\d{3}")]
        if len(undecided):
            raise ambiguous_number(undecided.iloc[0])
    return decimal


def _require_fits(path: Path, width: int) -> None:
    lines = 0
    if path.stat().st_size * width > MOST_VALUES:  # else even blank lines could not be too many
        with path.open("rb") as file:
            while lines * width <= MOST_VALUES and (block := file.read(2**22)):
                lines += block.count(b"\n") or block.count(b"\r")
    require_size(lines * width, 1)
