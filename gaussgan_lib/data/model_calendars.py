"""Climate models' calendars on real dates, so that seasons stay where they are.

A date keeps its month and day. The days of February that the real year lacks share its last day
with it, in equal parts, so that every stamp has a place of its own and can be told again.
"""

import numpy as np

COMMON_YEAR = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
MONTH_LENGTHS = {
    "noleap": np.array(COMMON_YEAR),
    "all_leap": np.array([31, 29, *COMMON_YEAR[2:]]),
    "360_day": np.full(12, 30),
}
ONE_DAY, ONE_MONTH = np.timedelta64(86_400 * 10**6, "us"), np.timedelta64(1, "M")


def real_dates(month: np.ndarray, into_month: np.ndarray, calendar: str) -> np.ndarray:
    """The stamps for a model's dates, each given as a month and the time since its start."""
    last_day, sharing = _last_day(month, calendar)
    return month + np.minimum(into_month, last_day + (into_month - last_day) // sharing)


def model_clock(time: np.ndarray, calendar: str | None) -> np.ndarray | None:
    """The time since 1970 in `calendar`; None unless the stamps keep to that calendar.

    A series that was generated from a model's record has the real calendar's days.
    """
    if calendar not in MONTH_LENGTHS or time.dtype.kind != "M":
        return None
    month, lengths = time.astype("datetime64[M]"), MONTH_LENGTHS[calendar]
    last_day, sharing = _last_day(month, calendar)
    into_month = np.maximum(time - month, last_day + (time - month - last_day) * sharing)
    year, number = np.divmod(month.astype(int), 12)
    clock = (year * lengths.sum() + np.cumsum([0, *lengths])[number]) * ONE_DAY + into_month
    has_the_days = (into_month < lengths[number] * ONE_DAY).all()
    return clock if has_the_days and _uneven_steps(clock) <= _uneven_steps(time) else None


def _last_day(month: np.ndarray, calendar: str) -> tuple[np.ndarray, np.ndarray]:
    """How far into each real month its last day starts, and how many model days share it."""
    days = ((month + ONE_MONTH) - month.astype("datetime64[D]")) // ONE_DAY
    surplus = MONTH_LENGTHS[calendar][month.astype(int) % 12] - days
    return (days - 1) * ONE_DAY, 1 + np.maximum(surplus, 0)


def _uneven_steps(time: np.ndarray) -> int:
    return np.count_nonzero(np.diff(time, 2))
