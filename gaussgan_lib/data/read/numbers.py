"""Numbers as people write them, and the values that mean "missing"."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...errors import InputError

MISSING_WORDS = [
    *("", "-", "--", "–", "—", "?", ".", "NA", "N/A", "n/a", "na", "NaN", "nan", "NAN", "NaT"),
    *("null", "NULL", "None", "<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"),
]
MISSING_CODES = np.array(
    [-99, -99.9, -99.99, -32767, -32768, 32767, 65535]
    + [sign * code for sign in (1, -1) for code in (999, 999.9, 999.99, 9999, 9999.9, 99999)]
    + [-999999, 999999]
)
FILL_VALUES_FROM = 1e20  # netCDF's defaults, such as 9.97e36
NUMBER = r"[-+]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?"
PADDING = "[\\s'\xa0\u202f]|%$"  # spaces and apostrophes group digits in some countries
ACCOUNTING_MINUS = r"^\(?([\d.,]+)[)-]$"  # (12.5) and 12.5-

log = logging.getLogger(__name__)


def _written_with(decimal: str) -> str:
    group = "," if decimal == "." else r"\."
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+)"
    return rf"[-+]?{whole}(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?"


def decimal_mark(cells: pd.Series) -> str | None:
    """The mark that these cells can only be using; None where they would fit either."""
    cells = cells[cells.str.fullmatch(NUMBER)]
    fits = {mark: int(cells.str.fullmatch(_written_with(mark)).sum()) for mark in ".,"}
    return None if fits["."] == fits[","] else max(fits, key=fits.__getitem__)


def ambiguous_number(value: str) -> InputError:
    return InputError(
        f"{value!r} could have decimals or thousands. Give the decimal mark with "
        "decimal='.' or decimal=',' (--decimal)."
    )


def to_numbers(column: pd.Series, decimal: str | None) -> pd.Series | None:
    """A column as floats, or None if it holds text. A few words among numbers are refused."""
    if column.dtype.kind in "biuf":
        return column.astype(np.float64)
    if column.dtype.kind in "Mmc":
        return None
    sample = _cells(column.dropna().iloc[:: max(1, column.count() // 500)])
    if len(sample) and sample.str.contains(r"^\W{0,2}\d|^inf").mean() < 0.5:
        return None
    cells = _cells(column.dropna())
    decimal = decimal or decimal_mark(cells)
    if decimal is None and (commas := cells[cells.str.fullmatch(r"[-+]?\d+,\d+")]).size:
        raise ambiguous_number(commas.iloc[0])
    decimal = decimal or "."
    valid = cells.str.fullmatch(_written_with(decimal) + "|[-+]?(?i:inf|infinity)")
    cells = cells.str.replace("," if decimal == "." else ".", "").str.replace(decimal, ".")
    numbers = pd.to_numeric(cells.where(valid), errors="coerce").astype(np.float64)
    if numbers.isna().any():
        row = numbers.index[numbers.isna()][0]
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
    cells = cells.str.replace(PADDING, "", regex=True).str.replace("−", "-")
    cells = cells.str.replace(ACCOUNTING_MINUS, r"-\1", regex=True)
    return cells[~cells.isin(MISSING_WORDS)]


def mask_missing(
    values: np.ndarray, channels: Sequence[str], declared: Sequence[float | str] | None
) -> np.ndarray:
    """NaN for infinities and for missing-value codes: the declared ones, else the obvious ones."""
    flat = values.reshape(-1, values.shape[-1])
    codes = MISSING_CODES
    if declared is not None:
        codes = pd.to_numeric(pd.Series(list(declared), dtype=object), errors="coerce").to_numpy()
    ends = np.array([np.fmin.reduce(flat), np.fmax.reduce(flat)])
    suspect = (_is_code(ends, codes) | (np.abs(ends) >= FILL_VALUES_FROM)).any(axis=0)
    original = flat
    for channel in np.flatnonzero(suspect | bool(declared)).tolist():
        column = flat[:, channel]
        coded = _is_code(column, codes)
        if declared is None:
            coded = _stands_apart(column, coded | (np.abs(column) >= FILL_VALUES_FROM))
        if (bad := coded | np.isinf(column)).any():
            found = ", ".join(f"{code:g}" for code in np.unique(column[bad])[:3])
            log.warning(f"{channels[channel]!r}: {bad.sum():,} values of {found} count as missing.")
            flat = flat.copy() if flat is original else flat
            flat[bad, channel] = np.nan
    return flat.reshape(values.shape)


def _is_code(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    stored_as_float32 = codes.astype(np.float32).astype(np.float64)
    return np.isin(values, np.concatenate([codes.astype(np.float64), stored_as_float32]))


def _stands_apart(column: np.ndarray, coded: np.ndarray) -> np.ndarray:
    """Keep the codes that lie far outside the other values; 999 among 990 to 1010 is a value."""
    others = column[~coded & np.isfinite(column)]
    if not len(others):
        return coded & (np.abs(column) < FILL_VALUES_FROM)
    low, high = others.min(), others.max()
    distance = np.maximum(low - column, column - high)
    far = distance > np.maximum((high - low) / 2, np.abs(column) / 4)
    return coded & (far | ((column < 0) & (low >= 0)))
