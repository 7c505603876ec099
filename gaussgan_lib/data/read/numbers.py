"""Numbers as people write them. pandas reads the plain ones, and leaves these as text."""

import numpy as np
import pandas as pd

from ...errors import InputError

MISSING_WORDS = [
    *("", "-", "--", "–", "—", "?", ".", "NA", "N/A", "n/a", "na", "NaN", "nan", "NAN", "NaT"),
    *("null", "NULL", "None", "<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"),
    *(" ", "#NA", "#N/A N/A", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
]
RESPELLINGS = {
    "[\\s'\xa0\u202f]|%$": "",  # spaces and apostrophes group digits in some countries
    "−": "-",
    r"^\(?([\d.,]+)[)-]$": r"-\1",  # (12.5) and 12.5-, as accountants write them
    "(?i)^true$": "1",
    "(?i)^false$": "0",
}
WRITTEN_WITH = {
    ".": r"[-+]?(?:\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?(?:[eE][-+]?\d+)?",
    ",": r"[-+]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?(?:[eE][-+]?\d+)?",
}


def decimal_mark(cells: pd.Series, given: str | None, doubt: str | None) -> str | None:
    """The mark that these cells can only be using, else the `given` one.

    With neither, a number such as 1,234 is refused if its mark is the one in `doubt`.
    """
    cells = cells.str.strip()
    cells = cells[cells != "."]  # a missing value
    points, commas = (cells.str.fullmatch(WRITTEN_WITH[mark]).sum() for mark in ".,")
    if points != commas:
        return "." if points > commas else ","
    if doubt and not given and (unclear := cells.str.fullmatch(rf"[-+]?\d+[{doubt}]\d+")).any():
        raise InputError(
            f"{cells[unclear].iloc[0]!r} could have decimals or thousands. Give the decimal mark "
            "with decimal='.' or decimal=',' (--decimal)."
        )
    return given


def to_numbers(column: pd.Series, decimal: str | None) -> pd.Series | None:
    """Text as floats, or None if it is no numbers. A few words among numbers are refused."""
    if column.dtype.kind in "Mmc":
        return None
    sample = _cells(column.dropna().iloc[:: max(1, column.count() // 500)])
    if len(sample) and sample.str.contains(r"^\W{0,2}\d|^inf").mean() < 0.5:
        return None
    cells = _cells(column.dropna())
    decimal = decimal or decimal_mark(cells, None, doubt=",") or "."
    valid = cells.str.fullmatch(WRITTEN_WITH[decimal] + "|[-+]?(?i:inf|infinity)")
    cells = cells.str.replace("," if decimal == "." else ".", "").str.replace(decimal, ".")
    numbers = pd.to_numeric(cells.where(valid), errors="coerce").astype(np.float64)
    if numbers.isna().any():
        row = numbers.isna().idxmax()
        raise InputError(
            f"Column {column.name!r}, data row {row + 1}: {str(column[row])[:40]!r} is not a "
            "number. Correct it, declare it with missing= (--missing), or choose other columns "
            "with columns= (--columns)."
        )
    return numbers.reindex(column.index)


def _cells(column: pd.Series) -> pd.Series:
    cells = column.astype(str)
    if cells.str.contains("[０-９]").any():
        cells = cells.str.normalize("NFKC")
    for pattern, replacement in RESPELLINGS.items():
        cells = cells.str.replace(pattern, replacement, regex=True)
    return cells[~cells.isin(MISSING_WORDS)]
