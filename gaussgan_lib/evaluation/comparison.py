"""The tests on summaries of windows: each named one, and scores that read them all."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from scipy.sparse.linalg import svds

from .features import Features
from .floor import ALPHA, LEAST_SPREAD, MARGIN, Floor, Gaps, TightFloor
from .groups import Grouped
from .learned import Learned
from .residuals import batches
from .shares import SHARES
from .surrogates import surrogates

BASIC = ("level", "spread", "changes")  # what users ask about first, so they get their own share
MOST_SURROGATES = 200
CLIP = 4  # SDs: a few wild sequences, which real data has too, cannot carry a mean
VARIETY_CAP = 1.25  # SDs: one unusual subject would otherwise outweigh all the rest
LEAST_VARIETY_SPREAD = 0.3
ENDED = ("level", "changes")  # summaries whose lowest and highest sequences must not go missing
ENDS = np.array([0.1, 0.2])  # those sequences' share of the real ones
FEWEST_TRUSTED = 5  # groups; fewer can be alike by luck, so their pass has to show more


@dataclass(frozen=True)
class Tests:
    """`named` has a row for each summary's mean and variety, and for the ends of some."""

    named: pd.DataFrame
    overall: dict[str, tuple[float, float]]  # size and adjusted p

    @property
    def p_values(self) -> np.ndarray:
        return np.r_[self.named["p_adjusted"], [p for _, p in self.overall.values()]]

    @property
    def p_value(self) -> float:
        return float(np.nanmin(self.p_values))


class Comparison:
    """Real data's features, and their spread between groups."""

    def __init__(self, real: Grouped) -> None:
        self.real, self.features = real, Features(real)
        raw, columns = self.features.real, self.features.columns
        self._named = len(columns)
        self._centre = np.median(raw, axis=0)
        self._spread = np.maximum(raw.std(axis=0), LEAST_SPREAD)
        standard = self._standard(raw)
        variety = _distance(standard[:, : self._named])
        self._variety_sd = np.maximum(variety.std(axis=0), LEAST_VARIETY_SPREAD)
        self._is_basic = np.array([aspect.name in BASIC for aspect in columns["aspect"]])
        is_ended = np.array([aspect.name in ENDED for aspect in columns["aspect"]])
        self._ended = np.flatnonzero(is_ended & (self._spread[: self._named] > LEAST_SPREAD))
        self._ends = np.quantile(raw[:, self._ended], [ENDS, 1 - ENDS], axis=0)
        self._end_sd = np.tile(np.sqrt(ENDS * (1 - ENDS)).repeat(len(self._ended)), 2)
        self._scores = self._score(raw)
        self.floor = Floor(real, self._scores[:, : 2 * self._named])
        rows = np.random.default_rng(0).permutation(len(raw))[:MOST_SURROGATES]
        losses = {
            name: self._standard(self.features(surrogate, seed=3)) - standard[rows]
            for name, surrogate in surrogates(real.values[rows])
        }
        self._main_axis = _main_axis(standard)
        self._mix = standard @ self._main_axis
        self._learned = Learned(real, standard, self.floor, rows, losses)

    def test(self, raw: np.ndarray) -> Tests:
        """Of the samples whose features are `raw`."""
        standard = self._standard(raw)
        overall = {
            name: (max(found.size[0], 0), found.p_above()[0])
            for name, found in self._learned(standard).items()
        }
        mix = self.floor.gaps(self._mix, standard.mean(axis=0) @ self._main_axis, len(raw))
        overall["mix"] = abs(mix.size[0]), mix.p_either()[0]
        adjusted = {name: (size, min(p / SHARES[name], 1.0)) for name, (size, p) in overall.items()}
        return Tests(self.named_tests(self.floor, slice(None), raw), adjusted)

    def named_tests(
        self, floor: Floor | TightFloor, rows: np.ndarray | slice, raw: np.ndarray
    ) -> pd.DataFrame:
        """The features `raw` against those of the real `rows`."""
        real, ends = self._scores[rows], slice(2 * self._named, None)
        sums = [self._score(part).sum(axis=0, dtype=float) for part in batches(raw, raw.shape[1])]
        mean = np.sum(sums, axis=0) / len(raw)
        # A share's arcsine has the same error at every share, so a vanished end stands out.
        shares = [
            (np.count_nonzero(self._in_ends(x), axis=0) + 3 / 8) / (len(x) + 3 / 4)
            for x in (self.features.real[rows], raw)
        ]
        before, after = 2 * np.arcsin(np.sqrt(shares))
        # Shares are bounded, so they need no margin for heavy tails.
        mean[ends] = real[:, ends].mean(axis=0) + MARGIN * np.minimum(after - before, 0)
        gaps = floor.gaps(real, mean, len(raw))
        return self._table(gaps, self.features.real[rows], raw, shares)

    def drift(self) -> pd.DataFrame | None:
        """The named tests of held-out against training data, if they find a difference."""
        later = self.real.held_out
        train = Grouped(later[~later], self.real.label[~later], later[~later], False)
        if train.count < 3:
            return None
        floor = Floor(train, self._scores[~later, : 2 * self._named], fresh=int(later.sum()))
        table = self.named_tests(floor, ~later, self.features.real[later])
        return table if table["p_adjusted"].min() < ALPHA else None

    def growth_needed(self, count: int) -> int:
        """How many times more data would let a gross shift of a typical summary be seen."""
        gaps = self.floor.gaps(self._scores, self._scores[0], count)
        factor = np.arange(1, 100)
        gross = np.where(factor * self.real.count < FEWEST_TRUSTED, CLIP / 2, CLIP)
        freedom = gaps.freedom + (factor - 1) * self.real.count
        threshold = -special.stdtrit(freedom, ALPHA * SHARES["named"] / len(gaps.gap) / 2)
        return int(factor[np.argmax(threshold * np.median(gaps.floor) / np.sqrt(factor) < gross)])

    def arrow(self, raw: np.ndarray | None = None) -> np.ndarray:
        """How far each sample, or else each real window, leans towards running backwards."""
        return self._learned.along("arrow of time", None if raw is None else self._standard(raw))

    def standardised(self, raw: np.ndarray) -> np.ndarray:
        centred = raw - self._centre
        return np.divide(centred, self._spread, out=centred)

    def _standard(self, raw: np.ndarray) -> np.ndarray:
        standard = self.standardised(raw)
        return standard.clip(-CLIP, CLIP, out=standard)

    def _score(self, raw: np.ndarray) -> np.ndarray:
        """Each named summary, its distance from the real median, and the ends that it lies in."""
        named = self._standard(raw)[:, : self._named]
        scores = [named, _distance(named) / self._variety_sd, self._in_ends(raw) / self._end_sd]
        return np.hstack(scores, dtype=np.float32)

    def _in_ends(self, raw: np.ndarray) -> np.ndarray:
        ended = raw[:, None, self._ended]
        return np.hstack([ended <= self._ends[0], ended >= self._ends[1]]).reshape(len(raw), -1)

    def _table(
        self, gaps: Gaps, real: np.ndarray, other: np.ndarray, shares: list[np.ndarray]
    ) -> pd.DataFrame:
        means = self.features.columns.assign(
            real=real[:, : self._named].mean(axis=0, dtype=float),
            synthetic=other[:, : self._named].mean(axis=0, dtype=float),
            fixed=self._spread[: self._named] <= LEAST_SPREAD,
        )
        ends = means.iloc[np.tile(self._ended, 2 * len(ENDS))].assign(
            real=shares[0], synthetic=shares[1]
        )
        ends["test"] = np.repeat(["low end", "high end"], len(ends) // 2)
        table = pd.concat([means.assign(test="mean"), means.assign(test="variety"), ends])
        budget = np.r_[np.where(self._is_basic, "basic", "named"), ["named"] * len(means)]
        budget = pd.Series(np.r_[budget, ["ends"] * len(ends)])
        share = (budget.map(SHARES) / budget.map(budget.value_counts())).to_numpy()
        p_values = gaps.p_either() / np.where(budget == "ends", 2, 1)  # only too few is a fault
        p_adjusted = np.minimum(p_values / share, 1)
        return table.reset_index(drop=True).assign(size=gaps.size, p_adjusted=p_adjusted)


def _distance(standard: np.ndarray) -> np.ndarray:
    return np.minimum(np.abs(standard), VARIETY_CAP)


def _main_axis(standard: np.ndarray) -> np.ndarray:
    """The first principal component, as a column that gives scores of SD 1.

    It is often the season. A generator that never draws some kinds of sequence moves along it,
    which the learned scores would overlook, since they discount what varies most.
    """
    centred = standard - standard.mean(axis=0)
    axis = svds(centred, 1, tol=1e-2, rng=np.random.default_rng(0))[2].T
    return axis / ((centred @ axis).std() + 1e-6)
