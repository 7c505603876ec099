"""Records of Monday to Friday, such as prices.

Models and tests take equal steps, so these days are spread evenly over their week. Seasons and
weekdays then stay where they are. Stamps are always the true ones; only seconds are spread.
A holiday is a gap: a window that closed over one would have its weekdays in the wrong places.
"""

import numpy as np

from .physics import DAY, WEEK

WORKING_DAY = WEEK / 5  # the `step_seconds` of such a record
FIRST_MONDAY = 4 * DAY  # of 1970
WEEKEND_SHRINKS = 5  # times, to fit between Friday's end and Monday
HALF_A_DAY = np.timedelta64(12, "h")
FEWEST_WEEKENDS = 3
FEWEST_NEIGHBOURS = 0.8  # the share of rows that follow the one before by one working day


def may_be_days(time: np.ndarray) -> bool:
    """Whether the first stamps are dates over half a day apart. It spares long records a search."""
    return time.dtype.kind == "M" and len(time) > 1 and abs(time[1] - time[0]) > HALF_A_DAY


def working_days_between(time: np.ndarray, within: np.ndarray | None = None) -> np.ndarray | None:
    """From each stamp to the next; None unless these are a record of working days.

    `within` marks the pairs of stamps that belong to one sequence.
    """
    if not may_be_days(time) or np.isnat(time).any():
        return None
    days = time.astype("datetime64[D]")
    pairs = slice(None) if within is None else within
    spans = np.diff(days)[pairs].astype(int)
    if np.sum(spans == 3) < FEWEST_WEEKENDS or spans.min() < 1 or not np.is_busday(days).all():
        return None
    counts = np.busday_count(days[:-1], days[1:])
    return counts if np.mean(counts[pairs] == 1) >= FEWEST_NEIGHBOURS else None


def spread(seconds: np.ndarray) -> np.ndarray:
    """Seconds since 1970 on the clock where a working day follows every `WORKING_DAY`."""
    week, into_week = np.divmod(seconds - FIRST_MONDAY, WEEK)
    day = np.minimum(into_week // DAY, 4)
    into_day = into_week - day * DAY
    into_day = np.minimum(into_day, DAY + (into_day - DAY) / WEEKEND_SHRINKS)
    return FIRST_MONDAY + week * WEEK + day * WORKING_DAY + into_day


def gathered(seconds: np.ndarray) -> np.ndarray:
    """The inverse of `spread`."""
    week, into_week = np.divmod(seconds - FIRST_MONDAY, WEEK)
    day, into_day = np.divmod(into_week, WORKING_DAY)
    into_day = np.maximum(into_day, DAY + (into_day - DAY) * WEEKEND_SHRINKS)
    return FIRST_MONDAY + week * WEEK + day * DAY + into_day
