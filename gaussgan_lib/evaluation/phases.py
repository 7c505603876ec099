"""Real windows that start where the samples do: in the day, the week and the year.

Windows of a week, thinned until none overlap, all start on one weekday. Any weekly cycle would then
tell them from samples that start on another, or on any.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import fft, ndimage

from ..data.steps import DAY, MONTH
from ..physics import WEEK
from ..series import thin, to_seconds
from .dated.days import month_of
from .groups import Grouped, Real
from .placement import Placed, staggered
from .residuals import Scale

FEWEST_CYCLES = 8
STANDS_OUT = 15  # times the power of noise, for a harmonic to count as part of the cycle
NEIGHBOURS = 9  # harmonics over which the power of noise is averaged
LARGEST_CHANGE = 5  # times a channel's usual one
MOST_CHANNELS, MOST_SAMPLES, MOST_STEPS = 32, 500, 170
LONGEST_CYCLE = 2016  # steps: a week of five minutes
UNEVEN_SEASONS = 0.03  # a gap in the mean of a yearly wave of amplitude 1


class Starts(NamedTuple):
    """Windows start `first` steps into the cycle, or any multiple of `every` steps after."""

    every: int
    first: int


class Cycle:
    """The real record's mean week, or its mean window if it has no dates."""

    def __init__(self, real: Real, scale: Scale) -> None:
        self._real, self._length, self._sd = real, real.train.length, scale.sd[:MOST_CHANNELS]
        self._mean: np.ndarray | None = None
        self._origin: np.ndarray | None = None
        if (tape := real.tape) is None:
            return
        step, self._period = real.train.step_seconds, self._length
        self._phase = tape.position
        # Without dates, only the steps of one record are known to be in phase with each other.
        known = tape.record == np.bincount(tape.record).argmax()
        if tape.time is not None and step and (period := _calendar_period(step)):
            self._period, self._origin, self._step = period, to_seconds(tape.time[0], step), step
            self._phase, known = self._steps_to(tape.time), tape.record >= 0
        self._is_aligned = bool(known.all())
        rows = tape.starts(2)
        rows = rows[known[rows]]
        if len(rows) < FEWEST_CYCLES * self._period or self._period > LONGEST_CYCLE:
            return
        change = np.diff(tape.values[:, :MOST_CHANNELS], axis=0)[rows]
        change /= self._sd
        self._usual = np.sqrt(np.einsum("sc,sc->c", change, change) / len(change)) + 1e-3
        self._mean = self._recurring(self._profile(change), self._phase[rows])
        given = _first_rows(tape.window, real.rows, self._length)
        self._given = self._phase[given[known[given]]] % self._period

    def starts_of(self, samples: Placed) -> Starts | None:
        """Where the samples start, by their dates or their mean; None if where the real ones do."""
        if self._mean is None or not self._mean.any() or not len(self._given):
            return None
        period, steps = self._period, thin(np.arange(self._length - 1), MOST_STEPS)
        expected = self._mean[(np.arange(period)[:, None] + steps) % period]
        expected = (expected - expected.mean(axis=1, keepdims=True)).reshape(period, -1)
        rows = thin(samples.separate, MOST_SAMPLES)
        if samples.start is not None and self._origin is not None:
            phase = self._steps_to(samples.start[samples.separate]) % period
            seen, error = np.bincount(phase, minlength=period) @ expected / len(phase), 0.0
        else:
            change = np.diff(samples.values[rows, :, :MOST_CHANNELS], axis=1)[:, steps] / self._sd
            seen, error = self._profile(change).mean(axis=0), 1 / np.sqrt(len(rows))
            seen = (seen - seen.mean(axis=0)).ravel()
        given = np.bincount(self._given, minlength=period) @ expected / len(self._given)
        best, misfit = None, np.sum((seen - given) ** 2)
        # Undated windows must between them cover the cycle: days that are all Sundays are a fault.
        widest = period if not error else self._length if self._is_aligned else 1
        for every in range(1, widest + 1):
            if period % every == 0:
                means = expected.reshape(-1, every, len(seen)).mean(axis=0)
                # Leaving the given starts, or picking among many, must pay for more than noise.
                noise = np.linalg.norm(means - given, axis=1) * 2 * error
                misfits = np.sum((seen - means) ** 2, axis=1) + noise + 1e-3 * (1 + every / period)
                if misfits.min() < misfit:
                    best, misfit = Starts(every, int(misfits.argmin())), misfits.min()
        return best

    def windows(self, starts: Starts) -> Grouped:
        """Real windows that share no step, and take the allowed starts in turn."""
        tape, period = self._real.tape, self._period
        assert tape
        rows = tape.starts(self._length)
        rows = rows[self._phase[rows] % starts.every == starts.first]
        skip = -(-self._length // starts.every)
        return self._real.cut(rows[staggered(tape.position[rows], skip, starts.every, period)])

    def _steps_to(self, time: np.ndarray) -> np.ndarray:
        return np.rint((to_seconds(time, self._step) - self._origin) / self._step).astype(int)

    def _profile(self, change: np.ndarray) -> np.ndarray:
        """Changes and their sizes, which are far less autocorrelated than values."""
        change = change / self._usual
        change = change.clip(-LARGEST_CHANGE, LARGEST_CHANGE, out=change).astype(np.float32)
        return np.concatenate([change, np.abs(change)], axis=-1)

    def _recurring(self, profile: np.ndarray, phase: np.ndarray) -> np.ndarray:
        """The mean cycle, in those harmonics on which alternate visits to each phase agree."""
        phase = phase % self._period
        slot = phase + pd.Series(phase).groupby(phase).cumcount().to_numpy() % 2 * self._period
        counts = np.bincount(slot, minlength=2 * self._period).clip(1)
        centred = (profile - profile.mean(axis=0)).T
        means = np.array([np.bincount(slot, column, len(counts)) / counts for column in centred])
        even, odd = fft.rfft(means.T.reshape(2, self._period, -1), axis=1)
        noise = ndimage.uniform_filter1d(np.abs(even - odd) ** 2, NEIGHBOURS, axis=0)
        recurs = np.abs(even + odd) ** 2 > STANDS_OUT * noise + 1e-6
        return fft.irfft((even + odd) / 2 * recurs, self._period, axis=0).astype(np.float32)


def _calendar_period(step: float) -> int | None:
    """The steps in a week; failing that, in a day or in a year of months."""
    counts = (span / step for span in (WEEK, DAY, 12 * MONTH))
    return next(
        (round(n) for n in counts if 1 < n <= LONGEST_CYCLE and abs(n - round(n)) < 1e-6), None
    )


def _first_rows(window: np.ndarray, wanted: np.ndarray, length: int) -> np.ndarray:
    """The row of a tape at which each `wanted` window starts, counted back from its last step."""
    last = np.full(window.max() + 1, -1)
    last[window] = np.arange(len(window))
    found = last[wanted[wanted < len(last)]]
    return found[found >= 0] - (length - 1)


def in_same_seasons(real: np.ndarray, samples: np.ndarray) -> np.ndarray | None:
    """Which `real` dates to keep, so that they cover the months as the `samples` do.

    None if they do already, or if the samples lie in months that the real data lacks.
    """
    month, theirs = month_of(real), month_of(samples)
    have, want = (np.bincount(it, minlength=12) / len(it) for it in (month, theirs))
    uneven = np.abs(fft.rfft(want - have)[1:3]).max() > UNEVEN_SEASONS
    if not uneven or want[have == 0].sum() > UNEVEN_SEASONS:
        return None
    weight = np.divide(want, have, out=np.zeros(12), where=have > 0)
    share = np.minimum(weight / np.quantile(weight[weight > 0], 0.75), 1)
    keep = np.zeros(len(real), bool)
    for number in range(12):  # evenly through the years
        rows = np.flatnonzero(month == number)
        keep[rows] = np.diff(np.rint(np.arange(len(rows) + 1) * share[number])) > 0
    return keep
