"""The cycles that a record is long enough to show, and the times at which to generate."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from ...data.steps import later
from ...errors import InputError
from ...physics import DAY, WEEK, YEAR
from ...series import columns_of, to_seconds, to_time
from .stretches import Stretches, clock_of, hour_circle

LONGEST_UNSEEN_SEASON = 45 * DAY
BRIDGED_SEASON = 120 * DAY  # one wave can span this: a single year, less its held-out fifth
FEWEST_DAYS, FEWEST_WEEKS = 3, 8
LAST_YEAR = 9999
FITTED_STEPS = 300_000  # at a time, since their waves take far more memory than they do
CACHED_STEPS = 512  # whose waves fit in the processor's cache


def waves(seconds: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """(..., 1 + 2 frequencies): a constant, then a cosine and a sine at each frequency in Hz."""
    times, count = seconds.reshape(-1, 1), len(frequencies)
    basis = np.ones((len(times), 1 + 2 * count), np.float32)
    for first in range(0, len(times), CACHED_STEPS):
        rows = slice(first, first + CACHED_STEPS)
        turns = times[rows] * frequencies
        angle = (turns - np.floor(turns)).astype(np.float32) * np.float32(2 * np.pi)
        basis[rows, 1 : 1 + count], basis[rows, 1 + count :] = np.cos(angle), np.sin(angle)
    return basis.reshape(*seconds.shape, basis.shape[1])


def fit_waves(seconds: np.ndarray, values: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Least-squares weights of `waves` for (..., variable) values."""
    times, targets = seconds.ravel(), values.reshape(seconds.size, values.shape[-1])
    # The small ridge settles frequencies that the steps cannot tell apart.
    gram = 0.1 * np.eye(1 + 2 * len(frequencies))
    moments = np.zeros((len(gram), targets.shape[1]))
    for first in range(0, len(times), FITTED_STEPS):
        basis = waves(times[first : first + FITTED_STEPS], frequencies).astype(np.float64)
        gram += basis.T @ basis
        moments += basis.T @ targets[first : first + FITTED_STEPS]
    return np.linalg.solve(gram, moments)


@dataclass(frozen=True)
class Calendar:
    """Times are seconds since 1970 in UTC. Undated data has at most the cycle of the day."""

    dated: bool
    step: float
    starts: np.ndarray  # of the training windows
    yearly: int  # how many harmonics each cycle has
    weekly: int
    daily: int

    @classmethod
    def fit(cls, train: xr.DataArray, stretches: Stretches, dated: bool) -> Self:
        starts, step = clock_of(train)
        seconds = stretches.seconds.ravel()
        seen = seconds.size * step if dated or hour_circle(train) else 0
        season = np.sort(seconds % YEAR)
        unseen = np.diff(season, append=season[0] + YEAR).max()

        def harmonics(period: float, most: int, shown: Any) -> int:
            return min(most, int(period / step / 2)) if shown else 0

        return cls(
            dated,
            step,
            starts,
            yearly=harmonics(
                YEAR, 3 if unseen < LONGEST_UNSEEN_SEASON else 1, dated and unseen < BRIDGED_SEASON
            ),
            weekly=harmonics(
                WEEK, 3, dated and not _is_outdoors(train) and seen >= FEWEST_WEEKS * WEEK
            ),
            daily=harmonics(DAY, 12, seen >= FEWEST_DAYS * DAY),
        )

    def frequencies(self, crossed: int = 0) -> np.ndarray:
        """Every cycle's harmonics. The first `crossed` daily ones vary with season and weekday."""
        year, week, day = (
            np.arange(1, count + 1) / period
            for count, period in ((self.yearly, YEAR), (self.weekly, WEEK), (self.daily, DAY))
        )
        slow = np.concatenate([year[:2], week])
        sidebands = day[:crossed, None] + np.concatenate([slow, -slow])
        return np.concatenate([year, week, day, sidebands.ravel()])

    def chain_starts(
        self, count: int, chains: int, length: int, rng: np.random.Generator
    ) -> np.ndarray:
        """(chain, window): starts of training windows, at least `count` of them.

        The chains begin evenly round the year, and their windows follow each other in time.
        """
        steps = np.unique(np.round((self.starts - self.starts.min()) / self.step).astype(int))
        period = self.window_period(length)
        in_order = steps[np.lexsort((steps, steps % period))] * self.step + self.starts.min()
        by_season = np.argsort(in_order % YEAR + rng.random(len(in_order)) * WEEK)
        first = by_season[((np.arange(chains) + rng.random()) / chains * len(steps)).astype(int)]
        following = rng.permutation(first)[:, None] + np.arange(-(-count // chains))
        return in_order[following % len(steps)]

    def window_period(self, length: int) -> int:
        """The fewest strides that hold a window, in steps."""
        stride = np.gcd.reduce(np.round((self.starts - self.starts[0]) / self.step).astype(int))
        return int(-(-length // stride) * stride) if 0 < stride <= 2 * length else length

    def span(self, start: Any, end: Any, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Seconds and stamps on the training data's grid from `start` to `end`, both included.

        The two differ only for calendar months, which the seconds take as equally long.
        """
        origin, ends = self.starts[0], np.array([_seconds_of(it, self.step) for it in (start, end)])
        first, last = np.round((ends - origin) / self.step).astype(int)
        if last - first >= most:
            raise InputError(
                f"From {start} to {end} are {last - first + 1:,} steps, but at most {most:,} "
                "can be simulated at once. Ask for a shorter span or fewer members."
            )
        steps = np.arange(first, last + 1)
        stamps = later(to_time(origin, self.step), steps, self.step)
        inside = (stamps >= to_time(ends[0], self.step)) & (stamps <= to_time(ends[1], self.step))
        if not inside.any():
            raise InputError(f"There is no time step from {start} to {end}; give the start first.")
        return origin + steps[inside] * self.step, stamps[inside]


def _is_outdoors(train: xr.DataArray) -> bool:
    """Known variables alone, a wind among them: such a record has no weekdays."""
    names = [column.variable.name for column in columns_of(train)]
    return len(names) == train.sizes["channel"] and bool({"wind_speed", "u"} & set(names))


def _seconds_of(date: Any, step: float) -> float:
    try:
        # A bare number is a year, not nanoseconds.
        stamp = pd.Timestamp(str(date) if isinstance(date, int | float) else date)
    except (TypeError, ValueError):
        stamp = pd.NaT
    if pd.isna(stamp) or not 1 <= stamp.year <= LAST_YEAR:
        raise InputError(f"{date!r} is not a date; write it like 2030-01-01 or 2030-01-01 23:00.")
    return float(to_seconds(stamp.to_datetime64(), step))
