"""Climate models' calendars on real dates, so that seasons stay where they are.

A date keeps its month and day. The days of February that the real year lacks share its last day
with it, in equal parts, so that every stamp has a place of its own and can be told again.
"""

import cftime
import numpy as np

COMMON_YEAR = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
MONTH_LENGTHS = {
    "noleap": np.array(COMMON_YEAR),
    "all_leap": np.array([31, 29, *COMMON_YEAR[2:]]),
    "360_day": np.full(12, 30),
}
CLOCK_UNITS = "seconds since 1970-01-01"
ONE_DAY, ONE_MONTH = np.timedelta64(86_400 * 10**6, "us"), np.timedelta64(1, "M")


def from_cftime(dates: list[cftime.datetime]) -> np.ndarray:
    """Stamps for dates of any calendar and century."""
    calendar = dates[0].calendar
    month = np.array([12 * (it.year - 1970) + it.month - 1 for it in dates], "datetime64[M]")
    seconds = [((it.day - 1) * 24 + it.hour) * 3600 + it.minute * 60 + it.second for it in dates]
    into_month = np.array(seconds, "timedelta64[s]").astype(ONE_DAY.dtype)
    if calendar not in MONTH_LENGTHS:
        # Julian leap days would be lost, so all but monthly dates count from the first.
        elapsed = (np.array(dates) - dates[0]).astype(ONE_DAY.dtype)
        is_monthly = len(np.unique(month)) == len(np.unique(elapsed))
        return month + into_month if is_monthly else month[0] + into_month[0] + elapsed
    last_day, sharing = _last_day(month, calendar)
    return month + np.minimum(into_month, last_day + (into_month - last_day) // sharing)


def model_clock(time: np.ndarray, calendar: str | None) -> np.ndarray | None:
    """The seconds since 1970 in `calendar`; None unless the stamps keep to that calendar.

    A series that was generated from a model's record has the real calendar's days.
    """
    if calendar not in MONTH_LENGTHS or time.dtype.kind != "M":
        return None
    month, lengths = time.astype("datetime64[M]"), MONTH_LENGTHS[calendar]
    last_day, sharing = _last_day(month, calendar)
    into_month = np.maximum(time - month, last_day + (time - month - last_day) * sharing)
    year, number = np.divmod(month.astype(int), 12)
    clock = (year * lengths.sum() + np.cumsum([0, *lengths])[number]) * ONE_DAY + into_month
    if (into_month >= lengths[number] * ONE_DAY).any() or _uneven(clock) > _uneven(time):
        return None
    return clock / np.timedelta64(1, "s")


def _last_day(month: np.ndarray, calendar: str) -> tuple[np.ndarray, np.ndarray]:
    """How far into each real month its last day starts, and how many model days share it."""
    days = ((month + ONE_MONTH) - month.astype("datetime64[D]")) // ONE_DAY
    surplus = MONTH_LENGTHS[calendar][month.astype(int) % 12] - days
    return (days - 1) * ONE_DAY, 1 + np.maximum(surplus, 0)


def _uneven(time: np.ndarray) -> int:
    """How often the step changes."""
    return int(np.count_nonzero(np.diff(time, 2)))
