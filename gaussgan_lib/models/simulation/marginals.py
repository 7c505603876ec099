"""Between a variable as it was recorded and a continuous number that is easy to model."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from .unrounding import unround

SAME = 1e-3  # SDs within which values may be one level, written with too few digits
COMMON = 10  # sightings that make a level more than an accident
PILE = 0.002  # the share of equal values that makes an extreme a bound
TOLERATED_SLOPE = 2.0
MOST_STRAY = 0.01
UNROUNDED = 5  # decimals that count as no rounding


@dataclass(frozen=True)
class Levels:
    """The values that a rounded variable takes, and the cell of the number line that each owns.

    A variable that is not rounded has no levels, and passes unchanged.
    """

    values: np.ndarray
    edges: np.ndarray

    @classmethod
    def fit(cls, recorded: np.ndarray) -> Self:
        values, counts = np.unique(recorded, return_counts=True)
        # One huge value would inflate the SD until all the others counted as one level.
        spread = min(recorded.std(), np.ptp(np.quantile(values, [0.05, 0.95])))
        values, counts = _merged(values, counts, SAME * spread)
        repeats = len(values) <= len(recorded) / 8
        if len(values) < 2 or not (repeats or (recorded % 1 == 0).all()):
            return cls(np.empty(0), np.empty(0))
        values, counts = _with_unseen(
            values, counts, np.quantile(np.diff(values), 0.5, method="lower")
        )
        # A rare level gets a narrow cell, so that the density between levels is smooth.
        share = (counts[:-1] + COMMON) / (counts[:-1] + counts[1:] + 2 * COMMON)
        inner = values[:-1] + np.diff(values) * share
        return cls(values, np.r_[2 * values[0] - inner[0], inner, 2 * values[-1] - inner[-1]])

    def spread(self, recorded: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each value moved to a likely place in its cell."""
        if not len(self.values):
            return recorded
        return unround(*self.cells(recorded), rng)

    def cells(self, recorded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lower and upper edges of the nearest levels."""
        level = np.searchsorted((self.values[:-1] + self.values[1:]) / 2, recorded)
        return self.edges[level], self.edges[level + 1]

    def round(self, numbers: np.ndarray) -> np.ndarray:
        if not len(self.values):
            return numbers
        return self.values[np.searchsorted(self.edges[1:-1], numbers)]


def _merged(values: np.ndarray, counts: np.ndarray, tolerance: float) -> tuple:
    """Tight clusters of values, such as speeds worked out from u and v, as one level each."""
    firsts = np.flatnonzero(np.diff(values, prepend=-np.inf) > tolerance)
    lasts = np.r_[firsts[1:], len(values)] - 1
    totals = np.add.reduceat(counts, firsts)
    if totals[values[lasts] - values[firsts] > 2 * tolerance].sum() > counts.sum() / 20:
        return _merged(values, counts, tolerance / 1000)  # a continuum, or a finer grid
    return values[(firsts + lasts) // 2], totals


def _with_unseen(values: np.ndarray, counts: np.ndarray, spacing: float) -> tuple:
    """Add the levels that the tails, and the range just beyond, happened not to show."""
    ends = np.arange(1, min(len(values) // 4 + 1, 1000)) * spacing
    rare = np.minimum(counts[:-1], counts[1:]) < COMMON
    missing = (rare * (np.round(np.diff(values) / spacing) - 1)).clip(0, 20).astype(int)
    between = [
        values[gap] + spacing * np.arange(1, missing[gap] + 1) for gap in np.flatnonzero(missing)
    ]
    unseen = np.concatenate([values[0] - ends, *between, values[-1] + ends])
    unseen = unseen.round(9 - int(np.log10(spacing)))  # 0.1 + 0.2 is to be 0.3
    values, counts = np.r_[values, unseen], np.r_[counts, np.zeros(len(unseen))]
    order = np.argsort(values)
    return values[order], counts[order]


def plain_bounds(recorded: np.ndarray) -> np.ndarray:
    """(lower, upper): a sign that never changes, a full share or percentage, or a pile-up."""
    low, high = recorded.min(), recorded.max()
    bounds = [0 if low >= 0 else -np.inf, 0 if high <= 0 else np.inf]
    for full in (1, 100):
        if 0.95 * full <= high <= full:
            bounds[1] = full
        if -full <= low <= -0.95 * full:
            bounds[0] = -full
    for side, extreme in enumerate((low, high)):
        if (recorded == extreme).sum() >= max(3, PILE * len(recorded)):
            bounds[side] = extreme
    return np.array(bounds, dtype=float)


@dataclass(frozen=True)
class Warp:
    """A rising, piecewise linear map to numbers of mean 0 and SD 1.

    It is straight wherever the variable is roughly Gaussian, which keeps linear relations linear.
    It stretches a pile-up at a bound and shrinks a very long tail. A value that is often hit
    exactly, such as a zero, owns a whole interval.
    """

    recorded: np.ndarray
    warped: np.ndarray

    @classmethod
    def fit(cls, recorded: np.ndarray, rng: np.random.Generator) -> Self:
        ordered, count = np.sort(recorded), len(recorded)
        reach = max(-ndtri(min(COMMON / count, 0.5)), 1.0)
        ranks = np.r_[0, ndtr(np.linspace(-reach, reach, 25)) * count, count - 1].astype(int)
        knots = np.r_[ordered[ranks], [0.0] * int((ordered == 0).any())]
        first, last = np.searchsorted(ordered, knots), np.searchsorted(ordered, knots, "right") - 1
        # A value that piles up has a knot at its first and at its last rank.
        piled = (last - first >= max(2, PILE * count)) | np.isin(knots, ordered[[0, -1]])
        ranks = np.union1d(first, np.extract(piled, last))
        knots = ordered[ranks]
        gaussian = np.diff(ndtri((ranks + 0.5) / count))
        straight = np.diff(knots) / (recorded.std() or 1)
        widths = straight.clip(gaussian / TOLERATED_SLOPE, gaussian * TOLERATED_SLOPE)
        warp = cls(knots, np.r_[0, widths.cumsum()])
        numbers = warp.apply(recorded, rng)
        return cls(knots, (warp.warped - numbers.mean()) / numbers.std())

    @classmethod
    def straight(cls, recorded: np.ndarray) -> Self:
        return cls(recorded.mean() + recorded.std() * np.array([-4, 4]), np.array([-4.0, 4.0]))

    def apply(self, recorded: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        knots, warped = self._extended()
        highest = np.interp(recorded, knots, warped)
        lowest = -np.interp(-recorded, -knots[::-1], -warped[::-1])
        seen = (recorded >= self.recorded[0]) & (recorded <= self.recorded[-1])
        for end in (lowest, highest):  # a pile at an extreme does not own all that lies beyond
            end[seen] = end[seen].clip(self.warped[0], self.warped[-1])
        return lowest + rng.random(recorded.shape) * (highest - lowest)

    def undo(self, numbers: np.ndarray) -> np.ndarray:
        knots, warped = self._extended()
        return np.interp(numbers, warped, knots)

    def _extended(self) -> tuple[np.ndarray, np.ndarray]:
        """The outermost pieces go on straight, so new records can be set."""
        warped = np.r_[self.warped[0] - 50, self.warped, self.warped[-1] + 50]
        slope = np.diff(self.recorded) / np.diff(self.warped)
        slope = slope.clip(max=np.ptp(self.recorded) / 8)  # however long the tail was
        low, high = self.recorded[0] - 50 * slope[0], self.recorded[-1] + 50 * slope[-1]
        return np.r_[low, self.recorded, high], warped


@dataclass(frozen=True)
class Marginal:
    levels: Levels
    warp: Warp
    bounds: np.ndarray
    decimals: int = UNROUNDED

    @classmethod
    def fit(cls, recorded: np.ndarray, rng: np.random.Generator) -> Self:
        levels = Levels.fit(recorded)
        warp = Warp.fit(levels.spread(recorded, rng), rng)
        return cls(levels, warp, plain_bounds(recorded), decimals_of(recorded))

    def encode(self, recorded: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.warp.apply(self.levels.spread(recorded, rng), rng)

    def decode(self, numbers: np.ndarray) -> np.ndarray:
        values = self.levels.round(self.warp.undo(numbers))
        return rounded(values, self.decimals).clip(*self.bounds)


def decimals_of(recorded: np.ndarray) -> int:
    """Those of nearly all the distinct values: a few that were filled in may have more."""
    values = np.unique(recorded)
    exact = (n for n in range(UNROUNDED) if np.mean(values.round(n) != values) < MOST_STRAY)
    return next(exact, UNROUNDED)


def rounded(values: np.ndarray, decimals: int) -> np.ndarray:
    return values.round(decimals) if decimals < UNROUNDED else values
