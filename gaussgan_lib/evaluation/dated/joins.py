"""Jumps at regular steps, where windows that were drawn one by one have been joined."""

from collections.abc import Iterator

import numpy as np
from scipy import fft, special

from ...physics import DAY
from ...series import Schema
from ..finding import Curves, Finding
from .days import Steps, means

FEWEST_JOINS, LONGEST_PERIOD = 8, 5000
ROOM = 1.25  # times the largest such ratio in the real record
CAP = 8  # times the usual change; a few spikes are no joins
MONTHLY = 0  # in place of a period: joins between calendar months
SHOWN = 6  # steps on each side of a join
SLOTS = 7 * 24
FEWEST_IN_SLOT = 20


class Joins:
    """Changes are measured against the real ones at their hour of the week."""

    def __init__(self, real: Steps, group: np.ndarray, schema: Schema) -> None:
        self._schema, self._real, self._group = schema, real, group[real.row]
        rows, sizes = _changes(real)
        self._slots = next(n for n in (SLOTS, 24, 1) if n == 1 or len(rows) > FEWEST_IN_SLOT * n)
        typical = sizes.mean(axis=0) + 0.003
        usual = means(self._slot(real, rows), self._slots, sizes)
        self._usual = np.where(np.isnan(usual), typical, usual) + typical / 4
        self._typical = typical
        self._real_ratios = self._ratios(real)

    def __call__(self, steps: Steps) -> list[Finding]:
        rows, ratios = self._ratios(steps)
        shape = 1 / (ratios.var(axis=0) + 1e-3)  # of the gamma distribution that they roughly have
        best: dict[int, Finding] = {}
        for period in sorted(set(self._periods(ratios))) + [MONTHLY] * (steps.time is not None):
            fold = _fold(steps, rows, ratios, period)
            ratio, count, phase = _peak(*fold)
            excess = count * shape * ratio / (ROOM * self._largest_real(period))
            trials = max(period, 1) * LONGEST_PERIOD * len(shape)
            p_values = special.gammaincc(count * shape, excess) * trials
            sizes = (ratio - 1) * np.sqrt(count * shape)
            for channel in np.flatnonzero((p_values < 1) & (count >= FEWEST_JOINS)).tolist():
                if channel not in best or best[channel].size < sizes[channel]:
                    name = self._schema.channels[channel]
                    where = f"every {period} steps" if period else "from one month to the next"
                    text = f"{name} jumps {where}, by {ratio[channel]:.1f} times the usual change"
                    curves = self._curves(fold[0][:, channel], period, phase[channel], channel)
                    size, p = sizes[channel], p_values[channel]
                    best[channel] = Finding(name, "joins", size, p, text, curves)
        return list(best.values())

    def _curves(self, folded: np.ndarray, period: int, phase: int, channel: int) -> Curves:
        reach = min(len(folded) // 2, SHOWN)
        steps = range(-reach, reach + 1)
        rows = (phase + np.array(steps)) % len(folded)
        real = _fold(self._real, *self._real_ratios, period)[0][rows, channel]
        return Curves(real, folded[rows], "steps from the join", "change, over the usual", steps)

    def _largest_real(self, period: int) -> np.ndarray:
        """Reanalyses jump where they take in observations, and by more in some years."""
        rows, ratios = self._real_ratios
        group = self._group[rows] * (0 < period <= DAY / (self._schema.step_seconds or np.inf))
        parts = (group == number for number in np.unique(group))
        peaks = [_peak(*_fold(self._real, rows[it], ratios[it], period))[0] for it in parts]
        return np.max(peaks, axis=0).clip(1)

    def _slot(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        is_dated = steps.time is not None and self._real.time is not None
        return steps.hours[rows] % self._slots if is_dated else np.zeros(len(rows), int)

    def _ratios(self, steps: Steps) -> tuple[np.ndarray, np.ndarray]:
        """The rows that follow another, and their change over the usual one, with a mean of 1."""
        rows, sizes = _changes(steps)
        usual = self._usual[self._slot(steps, rows)] if steps.time is not None else self._typical
        ratios = np.minimum(sizes / usual, CAP) + 0.05
        return rows, ratios / ratios.mean(axis=0)

    def _periods(self, ratios: np.ndarray) -> Iterator[int]:
        """The usual lengths of a window, and the lag at which large changes recur most sharply."""
        step = self._schema.step_seconds or np.inf
        usual = [self._schema.length, int(DAY // step), int(7 * DAY // step)]
        longest = min(len(ratios) // FEWEST_JOINS, LONGEST_PERIOD)
        if longest > 3:
            some = ratios[: 40 * LONGEST_PERIOD] - 1
            size = fft.next_fast_len(len(some) + longest + 1, real=True)
            power = np.abs(fft.rfft(some.T / (some.std(axis=0)[:, None] + 1e-9), size)) ** 2
            sharp = (-np.diff(fft.irfft(power, size)[:, 1 : longest + 2], 2)).max(axis=0)
            lag = int(sharp[1:].argmax()) + 3
            usual += [lag // parts for parts in range(1, 9) if lag % parts == 0]
        return (period for period in usual if 2 <= period <= longest)


def _changes(steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    follows = (np.diff(steps.position) == 1) & (np.diff(steps.record) == 0)
    return np.flatnonzero(follows) + 1, np.abs(np.diff(steps.values, axis=0))[follows]


def _fold(
    steps: Steps, rows: np.ndarray, ratios: np.ndarray, period: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean ratios at each step of the period, and how many they are of."""
    if period != MONTHLY:
        phase = steps.position[rows] % period
    else:
        month = (
            np.zeros(len(steps.row)) if steps.time is None else steps.time.astype("datetime64[M]")
        )
        phase, period = (month[rows] == month[rows - 1]) * 1, 2
    return np.nan_to_num(means(phase, period, ratios)), np.bincount(phase, minlength=period)


def _peak(folded: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each channel, the ratio that stands out most, its count, and its step of the period."""
    phase = ((folded - 1) * np.sqrt(counts)[:, None]).argmax(axis=0)
    return folded[phase, np.arange(len(phase))], counts[phase], phase
