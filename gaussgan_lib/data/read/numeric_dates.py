"""Dates that are written as plain numbers."""

import pandas as pd

from ..layout import NUMERIC_DATES

DIGITS = {"%Y%m": 6, "%Y%m%d": 8, "%Y%m%d%H": 10, "%Y%m%d%H%M": 12}
PLAUSIBLE_DAYS = (7_000, 60_000)  # after the origin: from 1989 in Unix time, 1919-2064 as serials


def numeric_dates(numbers: pd.Series, named_date: bool) -> tuple[pd.Series, str] | None:
    """The dates and their form, from digits such as 20240131, Unix times or spreadsheet serials.

    Six digits and whole serials could be anything, so they need a header that says "date".
    """
    low, high = numbers.min(), numbers.max()
    for form, digits in DIGITS.items():
        scale = 10 ** (digits - 4)
        if 1900 * scale <= low and high < 2100 * scale and (numbers % 1 == 0).all():
            time = pd.to_datetime(numbers.astype("int64").astype(str), format=form, errors="coerce")
            if time.notna().all() and (digits > 6 or named_date):
                return time, form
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
