"""Climate models' calendars on real dates, so that seasons stay where they are.

A date keeps its month and day. The days of February that the real year lacks share its last day
with it, in equal parts, so that every stamp has a place of its own and can be told again.
A model's own *clock* counts the seconds since 1970 in its calendar.
"""

import cftime
import numpy as np

from ..physics import DAY

COMMON_YEAR = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
MONTH_LENGTHS = {
    **dict.fromkeys(("noleap", "365_day"), COMMON_YEAR),
    **dict.fromkeys(("all_leap", "366_day"), (31, 29, *COMMON_YEAR[2:])),
    "360_day": (30,) * 12,
}
CLOCK_UNITS = "seconds since 1970-01-01"
SECOND = np.timedelta64(1, "s")


def from_cftime(dates: list[cftime.datetime]) -> np.ndarray:
    """Stamps for dates of any calendar and century."""
    clock = cftime.date2num(dates, CLOCK_UNITS)
    if dates[0].calendar in MONTH_LENGTHS:
        return from_clock(clock, dates[0].calendar)
    if len({(date.year, date.month) for date in dates}) == len(set(clock)):  # monthly
        return np.array([date.isoformat() for date in dates], "datetime64[us]")
    # Counted from the first date, since some Julian leap days have no stamp.
    return np.datetime64(dates[0].isoformat(), "us") + np.rint(clock - clock[0]) * SECOND


def from_clock(clock: np.ndarray, calendar: str) -> np.ndarray:
    starts = _month_starts(calendar)
    year, into_year = np.divmod(clock, starts[12])
    number = np.searchsorted(starts, into_year, "right") - 1
    month = (12 * year.astype(int) + number).astype("datetime64[M]")
    into_month = into_year - starts[number]
    last_day, sharing = _last_day(month, calendar)
    into_month = np.minimum(into_month, last_day + (into_month - last_day) / sharing)
    return month + np.rint(into_month * 1e6).astype("timedelta64[us]")


def to_clock(time: np.ndarray, calendar: str) -> np.ndarray:
    month, starts = time.astype("datetime64[M]"), _month_starts(calendar)
    year, number = np.divmod(month.astype(int), 12)
    into_month, (last_day, sharing) = (time - month) / SECOND, _last_day(month, calendar)
    into_month = np.maximum(into_month, last_day + (into_month - last_day) * sharing)
    return year * starts[12] + starts[number] + into_month


def model_clock(time: np.ndarray, calendar: str | None) -> np.ndarray | None:
    """None unless the stamps keep to `calendar`. A generated series has the real one's days."""
    if calendar not in MONTH_LENGTHS or time.dtype.kind != "M":
        return None
    clock = to_clock(time, calendar)
    is_as_even = np.count_nonzero(np.diff(clock, 2)) <= np.count_nonzero(np.diff(time, 2))
    return clock if is_as_even and (from_clock(clock, calendar) == time).all() else None


def _month_starts(calendar: str) -> np.ndarray:
    return DAY * np.cumsum([0, *MONTH_LENGTHS[calendar]])


def _last_day(month: np.ndarray, calendar: str) -> tuple[np.ndarray, np.ndarray]:
    """How many seconds into each real month its last day starts, and how many days share it."""
    days = (month + np.timedelta64(1, "M") - month.astype("datetime64[D]")).astype(int)
    surplus = np.take(MONTH_LENGTHS[calendar], month.astype(int) % 12) - days
    return (days - 1) * DAY, 1 + np.maximum(surplus, 0)
