"""Dates that are written as plain numbers."""

import numpy as np
import pandas as pd

from ...errors import InputError
from ..layout import NUMERIC_DATES
from .dates import in_one_span

DIGITS = {"%Y%m": 6, "%Y%m%d": 8, "%Y%m%d%H": 10, "%Y%m%d%H%M": 12, "%Y%m%d%H%M%S": 14}
# These also pass for each other, for serials or for Unix times, so their steps must bear them out.
DOUBTFUL_DIGITS = {
    **{"%y%m%d": 6, "%d%m%y": 6, "%m%d%y": 6, "%Y%j": 7},
    **{"%y%m%d%H": 8, "%d%m%Y": 8, "%m%d%Y": 8, "%y%m%d%H%M": 10},
}
PLAUSIBLE_DAYS = (7_000, 60_000)  # after the origin: from 1989 in Unix time, 1919-2064 as serials
UNEVEN = 0.12  # how far from the usual step another may be: February is a tenth short


def numeric_dates(numbers: pd.Series, named_date: bool) -> tuple[pd.Series, str] | None:
    """The dates and their form, from digits such as 20240131, Unix times or spreadsheet serials.

    Six digits and whole serials could be anything, so they need a header that says "date".
    """
    low, high = numbers.min(), numbers.max()
    for form, digits in DIGITS.items():
        scale = 10 ** (digits - 4)
        if 1800 * scale <= low and high < 2100 * scale and (numbers % 1 == 0).all():
            time = _from_digits(numbers, form)
            if time.notna().all() and (digits > 6 or named_date):
                return time, form
    counted = _counted_from_origin(numbers, named_date)
    if not (named_date and (doubtful := _evenest_digits(numbers, bool(counted)))):
        return counted
    time = _from_digits(numbers, doubtful)
    if time.hasnans:
        row = time.isna().idxmax()
        raise InputError(
            f"Column {numbers.name!r}, data row {row + 1}: {numbers[row]} is not a date like the "
            "others. Correct it."
        )
    return in_one_span(time) if "%y" in doubtful else time, doubtful


def _from_digits(numbers: pd.Series, form: str) -> pd.Series:
    """NaT for a number that is no such date. A number has lost its leading zeros."""
    digits = numbers.astype("int64").astype(str).str.zfill((DIGITS | DOUBTFUL_DIGITS)[form])
    return pd.to_datetime(digits, format=form, errors="coerce")


def _evenest_digits(numbers: pd.Series, could_be_counted: bool) -> str | None:
    """The form whose dates run more evenly than the numbers, which leap as a month ends."""
    some = numbers.head(50_000).drop_duplicates().head(1000)
    if (some % 1 != 0).any() or not 0 < some.max() < 10**10:
        return None
    uneven: dict[str | None, int] = {None: _uneven_steps(some.diff().abs())}
    for form, digits in DOUBTFUL_DIGITS.items():
        if digits - len(str(int(numbers.max()))) in (0, 1):
            time = _from_digits(some, form)
            days = time.diff().abs() / pd.Timedelta(days=1)
            # Any count passes for years, when its last two digits are taken as such.
            if time.notna().mean() > 0.9 and days.median() < 365:
                uneven[form] = _uneven_steps(days)
    best = [form for form, count in uneven.items() if count == min(uneven.values())]
    best = [form for form in best if form or could_be_counted]
    if len(best) > 1:
        ways = " or ".join(form or "a spreadsheet serial or Unix time" for form in best)
        raise InputError(
            f"In column {numbers.name!r}, {some.iloc[-1]:.0f} could be {ways}. "
            "Write dates like 2024-01-31."
        )
    return next(iter(best), None)


def _uneven_steps(steps: pd.Series) -> int:
    return int((~np.isclose(steps, steps.median(), rtol=UNEVEN)).sum())


def _counted_from_origin(numbers: pd.Series, named_date: bool) -> tuple[pd.Series, str] | None:
    low, high = numbers.min(), numbers.max()
    for form, (unit, origin) in NUMERIC_DATES.items():
        per_day = pd.Timedelta(days=1) / pd.Timedelta(1, unit)
        in_range = PLAUSIBLE_DAYS[0] <= low / per_day and high / per_day < PLAUSIBLE_DAYS[1]
        if in_range and (form != "serial" or named_date or _counts_minutes(numbers)):
            time = pd.to_datetime(numbers, unit=unit, origin=origin)
            return time.dt.round("s" if form == "serial" else "us"), form
    return None


def _counts_minutes(days: pd.Series) -> bool:
    """Whether steps like 0.0416667 are whole minutes of a day, and no round number themselves."""
    step = days.diff().abs().median()
    minutes, thousandths = step * 1440, step * 1000
    is_round = abs(thousandths - round(thousandths)) <= 1e-3
    return not is_round and minutes > 0.1 and abs(minutes - round(minutes)) < 0.01
