"""How far samples lie from the real data, in units of how far fresh real data would.

With g the gap between the two means of a score, and w one over the square of its floor,

    distance² = Σ w (g² - s²/m + r²/h) / Σ w f²

where s² and r² are the score's variances over the m samples and over the real windows, h is the
held-out amount, and f² is the mean g² of that much fresh real data. So the samples' own noise is
exchanged for that of h windows, and their number does not matter. The verdict asks whether a gap is
significant, which every poor model's is. This says how large it is, and so it can rank.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from .comparison import Comparison
from .floor import ALPHA, MARGIN

BLOCKS = 6  # runs of neighbouring samples; long, since they may come by subject or by year
ARROW_WEIGHT = 0.05  # beside all other scores together, nearly all of which are blind to reversal


@dataclass(frozen=True)
class Jackknife:
    """An estimate with each part of its data left out in turn, and each part's share of it."""

    estimates: pd.Series
    shares: pd.Series

    @property
    def variance(self) -> float:
        return float((1 - self.shares) @ (self.estimates - self.estimates.mean()) ** 2)

    @property
    def freedom(self) -> float:
        return max(1 / float(self.shares @ self.shares) - 1, 1)

    def __sub__(self, other: "Jackknife") -> "Jackknife":
        """Of the difference between two estimates, paired by part."""
        ours, theirs = (it.estimates - it.estimates.mean() for it in (self, other))
        shares = self.shares.add(other.shares, fill_value=0) / 2
        return Jackknife(ours.sub(theirs, fill_value=0), shares)


@dataclass(frozen=True)
class Distance:
    """Its square, and how that varies over the real `groups` and the samples' `blocks`."""

    squared: float
    groups: Jackknife
    blocks: Jackknife

    @property
    def value(self) -> float:
        return _root(self.squared)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval, with the unit taken as given."""
        error, freedom = _pooled(self.groups, self.blocks)
        reach = -special.stdtrit(freedom, ALPHA / 2) * error
        return _root(self.squared - reach), _root(self.squared + reach)

    def p_beyond(self, other: "Distance") -> float:
        """The one-sided p of lying no farther off than `other`, a set drawn apart from this one."""
        error, freedom = _pooled(self.groups - other.groups, self.blocks, other.blocks)
        return float(special.stdtr(freedom, (other.squared - self.squared) / error))


class Yardstick:
    """The real scores' means and weights. Call it with the samples' features."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, floor = comparison, comparison.floor
        real = self._scores(comparison.features.real, comparison.arrow())
        self._mean = real.mean(axis=0, dtype=float)
        real = real - self._mean
        weights = floor.gaps(real, np.zeros(1), floor.held_out).floor ** -2
        weights[-1] *= ARROW_WEIGHT * len(weights)
        effect, variance = floor.design_effect(real)
        weights /= weights @ (effect * variance) * (1 / floor.held_out + 1 / floor.count)
        self._held_out_noise = weights @ variance / floor.held_out
        self._factor = np.sqrt(weights)
        # How the real mean moves when each group is left out.
        self._moves = -floor.totals(real) * self._factor / (floor.count - floor.sizes[:, None])
        self._shares = pd.Series(floor.sizes / floor.count, pd.unique(comparison.real.label))

    def __call__(self, features: np.ndarray) -> Distance:
        arrow = self._comparison.arrow(features)
        blocks = np.array_split(np.arange(len(features)), BLOCKS)
        totals, squares = [], []
        for rows in blocks:
            gaps = (self._scores(features[rows], arrow[rows]) - self._mean) * self._factor
            totals.append(gaps.sum(axis=0))
            squares.append(np.vdot(gaps, gaps))
        total, square, count = np.sum(totals, axis=0), np.sum(squares), len(features)
        sizes = np.array([len(rows) for rows in blocks])
        whole = self._squared(total, square, count)
        by_block = self._squared(total - totals, square - squares, count - sizes)
        by_group = whole + np.vecdot(self._moves, self._moves - 2 * total / count)
        return Distance(
            float(whole),
            Jackknife(pd.Series(by_group, self._shares.index), self._shares),
            Jackknife(pd.Series(by_block), pd.Series(sizes / count)),
        )

    def _scores(self, features: np.ndarray, arrow: np.ndarray) -> np.ndarray:
        """Each summary, its size, and the learned arrow of time.

        The sizes show samples that are right on average but too alike, or too unlike. Unlike the
        verdict's clipping, asinh tames a wild sequence and still lets a larger fault count more.
        """
        tamed = np.arcsinh(self._comparison.standardised(features))
        return np.column_stack([tamed, np.abs(tamed), np.arcsinh(arrow)])

    def _squared(
        self, total: np.ndarray, square: np.ndarray, count: np.ndarray | int
    ) -> np.ndarray:
        """The mean product of two different samples' gaps, which is free of their noise."""
        return (np.vecdot(total, total) - square) / (count * (count - 1)) + self._held_out_noise


def _pooled(*parts: Jackknife) -> tuple[float, float]:
    """The standard error from independent sources, and its degrees of freedom (Satterthwaite).

    It has the floors' margin, since groups and runs are few and their means not quite Gaussian.
    """
    variances = np.array([part.variance for part in parts]) + 1e-24
    freedom = variances.sum() ** 2 / np.sum(variances**2 / [part.freedom for part in parts])
    return MARGIN * np.sqrt(variances.sum()), freedom


def _root(squared: float) -> float:
    return float(np.sqrt(np.maximum(squared, 0)))
