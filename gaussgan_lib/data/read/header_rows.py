"""Which rows of a text file name its columns. No sniffer tells them from titles and units."""

import re
from collections import Counter
from statistics import mode

from ...units import is_known_unit
from .numbers import MISSING_WORDS
from .options import NoData

Row = list[str]
# A number, or a date in digits.
VALUE = re.compile(r"\s*[-+−－(]?[.,]?\d[\d\s.．,:/+\-'%TZeE)]*")
UNIT = re.compile(r"[-€$£¥]|[(\[].*[)\]]")


def usual_width(rows: list[Row]) -> int:
    widths = [len(row) for row in rows if any(row)]
    # The later rows come first, so that they win a tie against a title.
    return mode(widths[len(widths) // 3 :][::-1] or [0])


def find_header(rows: list[Row]) -> tuple[Row, Row, int]:
    """The column names, their units if those have a row, and the row where the data starts."""
    width = usual_width(rows)
    lines = [line for line, row in enumerate(rows) if "".join(row).strip()]
    has_value, body = _body(rows, lines, width)
    above = {line: [it.replace("\n", " ").strip() for it in rows[line]] for line in lines[:body]}

    def has_names(line: int, share: float) -> bool:
        cells = [cell for cell, it in zip(above[line], has_value, strict=False) if it and cell]
        words = [cell for cell in cells if not VALUE.fullmatch(cell) and cell not in MISSING_WORDS]
        return 2 * sum(map(bool, above[line])) >= width and len(words) > share * len(cells)

    found = [line for share in (0.5, 0) for line in reversed(above) if has_names(line, share)]
    if not found:
        return _without_names(rows, next(line for line in lines if len(rows[line]) == width))
    index = lines.index(found[0])
    if index and has_names(lines[index - 1], 0.5) and _are_units(above[found[0]], width):
        index -= 1
    names, below = lines[index : index + 2]
    if _are_units(above.get(below, []), width):
        units = [re.sub(r"^[(\[](.*)[)\]]$|^-$", r"\1", unit) for unit in above[below]]
        return above[names], units, below + 1
    return above[names], [], names + 1


def _body(rows: list[Row], lines: list[int], width: int) -> tuple[tuple[bool, ...], int]:
    """Which cells of the usual row hold values, and the first of `lines` that is such a row."""
    shapes = [tuple(map(bool, map(VALUE.fullmatch, rows[line]))) for line in lines]
    counts = Counter(shape for shape in shapes[::-1] if len(shape) == width and any(shape))
    if not counts:
        raise NoData("It has no rows of numbers.")
    usual = counts.most_common(1)[0][0]
    runs = (index for index in range(len(shapes)) if shapes[index : index + 3] == [usual] * 3)
    run = next(runs, shapes.index(usual))
    # Words in the first few rows are not the header, unless a blank line sets them off.
    block = [index for index in range(run + 1) if lines[run] - lines[index] == run - index]
    return usual, next(index for index in block if shapes[index] == usual)


def _without_names(rows: list[Row], top: int) -> tuple[Row, Row, int]:
    """pandas writes 0, 1, 2 above unnamed columns."""
    row = [cell.strip() for cell in rows[top]]
    numbers = [cell for cell in row if cell]
    is_numbered = len(row) > 1 and numbers == [str(index) for index in range(len(numbers))]
    if is_numbered and (row[0] == "" or "." in "".join(rows[top + 1])):
        return [cell and f"channel_{cell}" for cell in row], [], top + 1
    return [], [], top


def _are_units(row: Row, width: int) -> bool:
    if len(row) < width or any(map(VALUE.fullmatch, row)):
        return False
    cells = [cell for cell in row if cell]
    units = [cell for cell in cells if is_known_unit(cell) or UNIT.fullmatch(cell)]
    return 2 * len(units) >= len(cells) > 0
