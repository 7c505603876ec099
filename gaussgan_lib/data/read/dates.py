"""Dates as people write them. pandas guesses the formats; nothing ambiguous is accepted."""

import re
import warnings
from contextlib import suppress
from datetime import timezone as fixed_zone

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from ...errors import InputError

DAY_AND_MONTH = re.compile(r"\d{1,2}([./-])\d{1,2}\1(\d{4}|\d{2})(?!\d)")
SHORT_DATE = re.compile(r"\d\d([./-])\d\d\1\d\d(?!\d)")
DAY_AND_NAME = re.compile(r"\d{1,2}([ -])[A-Za-z]{3}\1(\d{2})(?![\d:])")
OFFSET = re.compile(r"(?<=\d) ?(Z|UTC|GMT|[-+]\d\d:?\d\d|[-+]\d\d)$")
CLOCK = re.compile(r"\d+:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?")
PLAIN_ISO = re.compile(r"%Y-%m-%d([ T]%H:%M(:%S(\.%f)?)?)?")
MOST_SPELLINGS = 4  # in one column; spreadsheets drop the clock at midnight, for one


def guess_format(stamp: str, dayfirst: bool = True, yearfirst: bool = False) -> str | None:
    """The strftime format of a stamp, or None if it is no date."""
    date = ""
    if found := DAY_AND_MONTH.match(stamp):
        parts = ["%d", "%m"] if dayfirst else ["%m", "%d"]
        parts = ["%y", "%m", "%d"] if yearfirst else [*parts, "%Y" if found[2][2:] else "%y"]
        date = found[1].join(parts)
    elif found := DAY_AND_NAME.match(stamp):
        date = found[1].join(["%d", "%b", "%y"])
    # pandas cannot guess from two-digit years or a 12-hour clock, so it is shown a plain stand-in.
    probe = "2001-11-23" + stamp[found.end() :] if found else stamp
    probe = re.sub(r"\d{1,2}(:[\d:.]+ ?)[AaPp][Mm]", r"09\1AM", probe)
    if not re.search(r"\d{4}", probe) or re.fullmatch(r"[-+]?[\d ',]*\.?[\d,]*", probe):
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        form = guess_datetime_format(probe)
    return form.replace("%Y-%m-%d", date) if form and date else form


def parse_dates(stamps: pd.Series, dayfirst: bool | None) -> tuple[pd.Series, str, str | None]:
    """The stamps (in UTC if they have offsets), their format, and the zone that it is true of."""
    stamps = stamps.astype(str).str.strip()
    yearfirst = _is_yearfirst(stamps)
    if dayfirst is None and not yearfirst and DAY_AND_MONTH.match(stamps.iloc[0]):
        dayfirst = _is_dayfirst(stamps)
    closes_day = stamps.str.contains(" 24:00", regex=False)  # as meters write midnight
    if closes_day.any():
        stamps = stamps.str.replace(" 24:00", " 00:00")
    forms: dict[str, str] = {}  # with an example of each
    parts, left = [], stamps
    while len(left):
        form = guess_format(left.iloc[0], bool(dayfirst), yearfirst)
        parsed = _parse(left, form) if form and len(forms) < MOST_SPELLINGS else None
        if form is None or parsed is None or pd.isna(parsed.iloc[0]):
            raise InputError(
                f"Column {stamps.name!r}, data row {left.index[0] + 1}: {left.iloc[0][:40]!r} is "
                "not a date like the others. Correct it, or name the column with time= (--time)."
            )
        forms[form] = left.iloc[0]
        parts.append(parsed.dropna())
        left = left[parsed.isna()]
    if len({_has_zone(form) for form in forms}) > 1:
        raise InputError(f"Only some stamps in column {stamps.name!r} have a time zone offset.")
    time = parts[0] if len(parts) == 1 else pd.concat(parts).sort_index()
    if closes_day.any():
        time += pd.to_timedelta(closes_day.astype(int), "D")
    form = max(forms, key=len)
    time = _in_one_span(time) if "%y" in form else time
    if _has_zone(form) and (offset := OFFSET.search(forms[form])):
        zone = fixed_zone(pd.to_datetime(forms[form], format=form).utcoffset())
        return time, re.sub("%[zZ]", offset[1], form), str(zone)
    return time, form, None


def _has_zone(form: str) -> bool:
    return "%z" in form.lower()


def _parse(stamps: pd.Series, form: str) -> pd.Series:
    """UTC, with NaT for the stamps of another form."""
    if PLAIN_ISO.fullmatch(form) and np.ptp(stamps.str.len()) == 0:
        with suppress(pa.ArrowInvalid):  # it takes a tenth of the time, but names no row
            return pa.array(stamps).cast(pa.timestamp("us")).to_pandas().set_axis(stamps.index)
    day_form, _, clock_form = form.partition(" ")
    if form.startswith("%Y-%m-%d") or not clock_form.startswith(("%H", "%I")):
        return _strptime(stamps, form)
    # pandas is quick with ISO stamps only. In others, each distinct day and clock is parsed once.
    halves = pc.split_pattern(pa.array(stamps + " "), " ", max_splits=1)
    parsed = []
    for index, half_form in enumerate((day_form, clock_form)):
        codes, distinct = pd.factorize(pc.list_element(halves, index).to_pandas())
        parsed.append(_strptime(pd.Series(distinct).str.strip(), half_form).to_numpy()[codes])
    days, clocks = parsed
    return pd.Series(days + (clocks - np.datetime64("1900-01-01")), stamps.index)


def _strptime(stamps: pd.Series, form: str) -> pd.Series:
    return pd.to_datetime(stamps, format=form, errors="coerce", utc=True).dt.tz_localize(None)


def _is_yearfirst(stamps: pd.Series) -> bool:
    """Whether dates like 24-01-13 follow each other more closely with the year first."""
    if not (found := SHORT_DATE.match(stamps.iloc[0])):
        return False
    dates = stamps.str[:8].drop_duplicates()

    def days_travelled(*parts: str) -> float:
        time = _parse(dates, found[1].join(parts))
        is_read = time.notna().mean() > 0.99  # a slip is reported later, with its row
        return (time.dropna().diff().abs() / pd.Timedelta(days=1)).sum() if is_read else np.inf

    year_last = min(days_travelled("%d", "%m", "%y"), days_travelled("%m", "%d", "%y"))
    if days_travelled("%y", "%m", "%d") >= year_last:
        return False
    if year_last < np.inf and dates.str[:6].nunique() == 1 and len(dates) == len(stamps):
        raise InputError(
            f"In column {stamps.name!r}, {stamps.iloc[-1]!r} could start or end with the year. "
            "Write years with four digits."
        )
    return True


def _in_one_span(time: pd.Series) -> pd.Series:
    """Two-digit years are read as 1969 to 2068, which tears a record that holds both."""
    years = np.unique(time.dt.year)
    widest = np.diff(years, append=years[0] + 100).argmax()
    return time.mask(time.dt.year > years[widest], time - pd.DateOffset(years=100))


def _is_dayfirst(stamps: pd.Series) -> bool:
    over_12 = r"(?:1[3-9]|[23]\d)[./-]"
    if stamps.str.match(over_12).any():
        return True
    if stamps.str.match(r"\d+[./-]" + over_12).any():
        return False
    raise InputError(
        f"In column {stamps.name!r}, {stamps.iloc[-1]!r} could be day/month or month/day. "
        "Say which with dayfirst=True or False (--dayfirst, --no-dayfirst)."
    )


def to_utc(time: pd.Series, zone: str) -> pd.Series:
    """UTC for local stamps. The hour that repeats in autumn is told apart by the rows' order."""
    try:
        return time.dt.tz_localize(zone, ambiguous="infer").dt.tz_convert(None)
    except KeyError as error:
        raise InputError(f"Unknown time zone {zone!r}; use a name like Europe/Oslo.") from error
    except ValueError as error:
        raise InputError(f"The time stamps do not fit the time zone {zone}: {error}") from error
