"""A record by its steps, its days and its longer periods, in local time and standardised."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import xarray as xr
from scipy import sparse

from ...data.layout import local_time
from ...data.steps import MONTH
from ...physics import DAY
from ..placement import Tape
from ..residuals import FARTHEST, Scale

WHOLE_DAY, ENOUGH_DAYS = 0.9, 0.5  # the share of a day's steps, and of a period's days
DAYS_IN = {"D": 1, "W": 7, "M": MONTH / DAY, "Y": 12 * MONTH / DAY}
RECORD_GAP = 2**32  # days; keeps the days of two records apart
THURSDAY = 3  # the weekday of day 0


def month_of(dates: np.ndarray) -> np.ndarray:
    """From 0 for January."""
    return dates.astype("datetime64[M]").astype(int) % 12


def means(index: np.ndarray, count: int, values: np.ndarray) -> np.ndarray:
    """The mean of the rows that have each index, without NaN; NaN where there are none."""
    members = sparse.csr_array(
        (np.ones(len(index), np.float32), (index, np.arange(len(index)))), (count, len(index))
    )
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return (members @ np.where(present, values, 0)) / (members @ present.astype(np.float32))


def earlier(key: np.ndarray, values: np.ndarray, lag: int) -> np.ndarray:
    """For each row, the one whose ascending `key` is `lag` less; NaN where that is missing."""
    row = np.searchsorted(key, key - lag).clip(max=len(key) - 1)
    return np.where((key[row] == key - lag)[:, None], values[row], np.nan)


def mean_of(values: np.ndarray) -> Any:
    """Over the rows that are not NaN; NaN, without a warning, where there are none."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.sum(~np.isnan(values), axis=0)


@dataclass(frozen=True)
class Steps:
    values: np.ndarray
    record: np.ndarray
    position: np.ndarray
    time: np.ndarray | None
    row: np.ndarray  # of the tape

    @classmethod
    def of(cls, tape: Tape, scale: Scale, like: xr.DataArray) -> Self:
        row = np.lexsort((tape.position if tape.time is None else tape.time, tape.record))
        values = ((tape.values[row] - scale.mean) / scale.sd).clip(-FARTHEST, FARTHEST)
        time = None if tape.time is None else local_time(like, tape.time[row])
        return cls(values.astype(np.float32), tape.record[row], tape.position[row], time, row)

    @cached_property
    def hours(self) -> np.ndarray:
        """Since 1970."""
        assert self.time is not None
        return self.time.astype("datetime64[h]").astype(int)


class Days:
    """The whole days of a record. Where a step is longer than a day, each step counts as one."""

    def __init__(self, steps: Steps, step_seconds: float) -> None:
        assert steps.time is not None
        self.steps, self.step_seconds = steps, step_seconds
        self.days_each = max(step_seconds / DAY, 1)
        tick = steps.position if step_seconds > DAY else steps.hours // 24
        key = steps.record * RECORD_GAP + tick
        first = np.flatnonzero(np.diff(key, prepend=key[0] - 1))
        counts = np.diff(first, append=len(key))
        whole = counts >= np.floor(WHOLE_DAY * DAY / step_seconds)
        self.first, self._key = first[whole], key[first[whole]]
        self.date, self.record = steps.time[self.first], steps.record[self.first]
        self.of_step = np.repeat(np.where(whole, whole.cumsum() - 1, -1), counts)
        self.mean = (np.add.reduceat(steps.values, first) / counts[:, None])[whole]
        self.high = np.maximum.reduceat(steps.values, first)[whole]
        self.low = np.minimum.reduceat(steps.values, first)[whole]

    @property
    def weekday(self) -> np.ndarray:
        return (self.date.astype("datetime64[D]").astype(int) + THURSDAY) % 7

    def before(self, values: np.ndarray, days: int) -> np.ndarray:
        return earlier(self._key, values, days)

    def periods(self, unit: str) -> "Periods":
        return Periods(self, unit)


class Periods:
    """The days, weeks, months or years of a record that have enough of their days."""

    def __init__(self, days: Days, unit: str) -> None:
        self.days, self.unit, start = days, unit, days.date.astype(f"datetime64[{unit}]")
        key = days.record * RECORD_GAP + start.astype(int)
        _, first, self._index, counts = np.unique(key, True, True, True)
        coverage = counts * days.days_each / DAYS_IN[unit]
        self._kept = coverage >= ENOUGH_DAYS
        self._first, self.first = first, first[self._kept]
        self.start, self.coverage = start[self.first], coverage[self._kept]
        self.record = days.record[self.first]
        self.month = month_of(self.start)

    def __len__(self) -> int:
        return len(self.first)

    def mean(self, daily: np.ndarray) -> np.ndarray:
        return means(self._index, len(self._kept), daily)[self._kept]

    def highest(self, daily: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(daily, self._first)[self._kept]

    def profile(
        self, day: np.ndarray, slot: np.ndarray, slots: int, values: np.ndarray
    ) -> np.ndarray:
        """(period, slot, channel): the mean of the rows in each slot, less that of all slots."""
        index = self._index[day] * slots + slot
        profile = means(index, len(self._kept) * slots, values).reshape(-1, slots, values.shape[1])
        profile = profile[self._kept]
        return profile - mean_of(profile.swapaxes(0, 1))[:, None]
