"""Dates as people write them. pandas guesses the formats; nothing ambiguous is accepted."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from ...errors import InputError

# Dates such as 01/02/24 and 1-Feb-24, whose order or century pandas cannot tell.
SHORT_DATE = re.compile(
    r"(?<![\d./:-])\d\d?(?P<mark>[./-]| (?=[A-Z]))(?:\d\d?|(?P<name>[A-Za-z]{3}))(?P=mark)"
    r"\d\d(?P<century>\d\d)?(?![\d:])"
)
MODEL_DATE = re.compile(r"^0\d{3}-\d\d-\d\d|^\d{4}-02-(29|30)")
WEEKDAY = re.compile(r"(Mon|Tue|Wed|Thu|Fri|Sat|Sun)([a-z]*day)?")
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "%d %m %y", "%m %d %y", "%y %m %d"
MOST_SPELLINGS = 4  # in one column; spreadsheets drop the clock at midnight, for one


def guess_format(stamp: str, order: str = DAY_FIRST) -> str | None:
    """The strftime format of a stamp, or None if it is no date."""
    # pandas cannot guess from short or unreal dates or a 12-hour clock, so it is shown stand-ins.
    probe = MODEL_DATE.sub("2001-11-23", stamp).replace(" 24:", " 00:")
    if date := SHORT_DATE.search(stamp):
        probe = WEEKDAY.sub(lambda it: "Friday" if it[2] else "Fri", probe)
        probe = probe.replace(date[0], "2001-11-23", 1)
    probe = re.sub(r"\d{1,2}(:[\d:.]+ ?)[AaPp][Mm]", r"09\1AM", probe)
    if not re.search(r"\d{4}", probe) or re.fullmatch(r"[-+]?[\d ',]*\.?[\d,]*", probe):
        return None
    with warnings.catch_warnings(action="ignore"):
        form = guess_datetime_format(probe)
    return form.replace("%Y-%m-%d", _date_format(date, order)) if form and date else form


def _date_format(date: re.Match[str], order: str) -> str:
    form = ("%d %b %y" if date["name"] else order).replace(" ", date["mark"])
    return form.replace("%y", "%Y") if date["century"] else form


def parse_dates(stamps: pd.Series, dayfirst: bool | None) -> tuple[pd.Series, str]:
    """The stamps, in UTC if they have offsets, and their format."""
    stamps = stamps.astype(str)
    form = guess_format(stamps.iloc[stamps.str.len().argmax()]) or ""
    if form.startswith("%Y-%m-%d"):
        with suppress(pa.ArrowInvalid):  # Arrow takes a tenth of the time, but names no row
            time = pa.array(stamps).cast(pa.timestamp("us", "UTC" if has_zone(form) else None))
            return pd.Series(time.to_numpy(), stamps.index), form
    stamps = stamps.str.strip()
    closes_day = stamps.str.contains(" 24:00", regex=False)  # as meters write midnight
    time, form = _in_any_spelling(stamps.str.replace(" 24:00", " 00:00"), _order(stamps, dayfirst))
    time = time.mask(closes_day, time + pd.Timedelta(days=1))
    return in_one_span(time) if "%y" in form else time, form


def has_zone(form: str) -> bool:
    return "%z" in form.lower()


def _in_any_spelling(stamps: pd.Series, order: str) -> tuple[pd.Series, str]:
    parts: dict[str, pd.Series] = {}
    while len(stamps):
        form = guess_format(stamps.iloc[0], order)
        parsed = _parse(stamps, form) if form and len(parts) < MOST_SPELLINGS else None
        if form is None or parsed is None or pd.isna(parsed.iloc[0]):
            raise InputError(
                f"Column {stamps.name!r}, data row {stamps.index[0] + 1}: {stamps.iloc[0][:40]!r} "
                "is not a date like the others. Correct it, name the column with time= (--time), "
                "or a climate model's calendar with calendar= (--calendar)."
            )
        parts[form], stamps = parsed.dropna(), stamps[parsed.isna()]
    if len(set(map(has_zone, parts))) > 1:
        raise InputError(f"Only some stamps in column {stamps.name!r} have a time zone offset.")
    return pd.concat(parts.values()).sort_index(), max(parts, key=len)


def _parse(stamps: pd.Series, form: str) -> pd.Series:
    """UTC, with NaT for the stamps of another form."""
    day_form, _, clock_form = form.partition(" ")
    if not clock_form.startswith(("%H", "%I")):
        return _strptime(stamps, form)
    # Days and clocks repeat, though stamps do not, and each is parsed once.
    halves = pc.split_pattern(pa.array(stamps + " "), " ", max_splits=1)
    days, clocks = (pc.list_element(halves, half).to_pandas() for half in (0, 1))
    since_midnight = _strptime(clocks, clock_form) - pd.Timestamp("1900-01-01")
    return (_strptime(days, day_form) + since_midnight).set_axis(stamps.index)


def _strptime(stamps: pd.Series, form: str) -> pd.Series:
    codes, distinct = pd.factorize(stamps)
    time = pd.to_datetime(distinct.str.strip(), format=form, errors="coerce", utc=True)
    return pd.Series(time.tz_localize(None)[codes], stamps.index)


def _order(stamps: pd.Series, dayfirst: bool | None) -> str:
    """The order of the parts of short dates. Where two fit, every library picks one silently."""
    sample = stamps.iloc[:: 1 + len(stamps) // 5000].tolist()
    found = [date for date in map(SHORT_DATE.search, sample) if date and not date["name"]]
    if not found:
        return DAY_FIRST
    dates = pd.Series([date[0] for date in found]).drop_duplicates()
    day, month, year = (
        _strptime(dates, _date_format(found[0], order))
        for order in (DAY_FIRST, MONTH_FIRST, YEAR_FIRST)
    )
    year_last = min(_days_travelled(day), _days_travelled(month))
    if _days_travelled(year) < year_last:
        if year_last < np.inf and dates.str[:6].nunique() == 1 and len(dates) == len(stamps):
            raise InputError(
                f"In column {stamps.name!r}, {stamps.iloc[-1]!r} could start or end with the "
                "year. Write years with four digits."
            )
        return YEAR_FIRST
    if dayfirst is None and day.isna().equals(month.isna()):
        raise InputError(
            f"In column {stamps.name!r}, {stamps.iloc[-1]!r} could be day/month or month/day. "
            "Say which with dayfirst=True or False (--dayfirst, --no-dayfirst)."
        )
    is_dayfirst = day.count() >= month.count() if dayfirst is None else dayfirst
    return DAY_FIRST if is_dayfirst else MONTH_FIRST


def _days_travelled(time: pd.Series) -> float:
    """Dates follow each other most closely when they are read in the right order."""
    is_read = time.notna().mean() > 0.99  # a slip is reported later, with its row
    return (time.dropna().diff().abs() / pd.Timedelta(days=1)).sum() if is_read else np.inf


def in_one_span(time: pd.Series) -> pd.Series:
    """Two-digit years are read as 1969 to 2068, which tears a record that holds both."""
    years = np.unique(time.dt.year)
    widest = np.diff(years, append=years[0] + 100).argmax()
    return time.mask(time.dt.year > years[widest], time - pd.DateOffset(years=100))
