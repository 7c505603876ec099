"""The tests behind the verdict. Each gets a fixed share of the 5% of false alarms (Bonferroni)."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special
from scipy.sparse.linalg import svds

from .features import Features
from .floor import Floor, Gaps
from .groups import Grouped
from .learned import Learned
from .surrogates import SURROGATES, surrogates

ALPHA = 0.05
SHARES = {"basic": 0.12, "named": 0.33, "discriminant": 0.12, "strangeness": 0.08}
SHARES |= dict.fromkeys(["mix", "copies", *SURROGATES], 0.07)
BASIC = ("level", "spread", "changes")  # what users ask about first, so they get their own share
MOST_SURROGATES = 200
CLIP = 4  # SDs: a few wild sequences, which real data has too, cannot carry a mean
LEAST_SPREAD = 0.02  # of a summary between sequences; deterministic channels have none


@dataclass(frozen=True)
class Tests:
    """`named` has a row for each summary's mean, then one for each summary's variety."""

    named: pd.DataFrame
    overall: dict[str, tuple[float, float]]  # size and adjusted p

    @property
    def p_value(self) -> float:
        return min(self.named["p_adjusted"].min(), *(p for _, p in self.overall.values()))


class Comparison:
    """Real data's features, and their spread between groups."""

    def __init__(self, real: Grouped) -> None:
        self.real, self.features = real, Features(real)
        raw, self._named = self.features.real, len(self.features.columns)
        self._centre = np.median(raw, axis=0)
        self._spread = np.maximum(raw.std(axis=0), LEAST_SPREAD)
        standard = self._standard(raw)
        self._variety_sd = np.maximum(_distance(standard[:, : self._named]).std(axis=0), 0.3)
        self._scores = self._with_variety(standard)
        self.floor = Floor(real, self._scores)
        rows = np.random.default_rng(0).permutation(len(raw))[:MOST_SURROGATES]
        losses = {
            name: self._standard(self.features(surrogate, seed=3)) - standard[rows]
            for name, surrogate in surrogates(real.values[rows])
        }
        self._main_axis = _main_axis(standard)
        self._mix = standard @ self._main_axis
        self._learned = Learned(real, standard, self.floor, rows, losses)

    def test(self, samples: np.ndarray) -> Tests:
        raw = self.features(samples)
        standard = self._standard(raw)
        gaps = self.floor.gaps(self._scores, self._with_variety(standard).mean(axis=0), len(raw))
        overall = {
            name: (max(found.size[0], 0), found.p_above()[0])
            for name, found in self._learned(standard).items()
        }
        mix = self.floor.gaps(self._mix, standard.mean(axis=0) @ self._main_axis, len(raw))
        overall["mix"] = abs(mix.size[0]), mix.p_either()[0]
        adjusted = {name: (size, min(p / SHARES[name], 1.0)) for name, (size, p) in overall.items()}
        return Tests(self._table(gaps, self.features.real, raw), adjusted)

    def drift(self) -> pd.DataFrame | None:
        """The named tests of held-out against training data, if they find a difference."""
        later, raw = self.real.held_out, self.features.real
        groups = pd.factorize(self.real.group[~later])[0]
        if groups.max() < 2:
            return None
        train = replace(self.real, group=groups, held_out=later[~later], inferred=False)
        floor = Floor(train, self._scores[~later], fresh=int(later.sum()))
        gaps = floor.gaps(self._scores[~later], self._scores[later].mean(axis=0), later.sum())
        table = self._table(gaps, raw[~later], raw[later])
        return table if table["p_adjusted"].min() < ALPHA else None

    def growth_needed(self, count: int) -> int:
        """How many times more data would let a gross shift of a typical summary be seen."""
        gaps = self.floor.gaps(self._scores, self._scores[0], count)
        factor = np.arange(1, 100)
        # A handful of groups can be alike by luck, so their pass has to show more.
        gross = np.where(factor * self.real.count < 5, CLIP / 2, CLIP)
        freedom = gaps.freedom + (factor - 1) * self.real.count
        threshold = -special.stdtrit(freedom, ALPHA * SHARES["named"] / len(gaps.gap) / 2)
        return int(factor[np.argmax(threshold * np.median(gaps.floor) / np.sqrt(factor) < gross)])

    def _standard(self, raw: np.ndarray) -> np.ndarray:
        return ((raw - self._centre) / self._spread).clip(-CLIP, CLIP)

    def _with_variety(self, standard: np.ndarray) -> np.ndarray:
        """Each named summary, and its distance from the real median."""
        named = standard[:, : self._named]
        return np.hstack([named, _distance(named) / self._variety_sd])

    def _table(self, gaps: Gaps, real: np.ndarray, other: np.ndarray) -> pd.DataFrame:
        columns = self.features.columns
        means = columns.assign(
            real=real[:, : self._named].mean(axis=0, dtype=float),
            synthetic=other[:, : self._named].mean(axis=0, dtype=float),
            fixed=self._spread[: self._named] <= LEAST_SPREAD,
            sd=self.features.scale.sd[columns["channel"]],
        )
        table = pd.concat([means.assign(variety=False), means.assign(variety=True)])
        basic = np.array([aspect.name in BASIC for aspect in table["aspect"]]) & ~table["variety"]
        share = np.where(basic, SHARES["basic"] / basic.sum(), SHARES["named"] / (~basic).sum())
        p_adjusted = np.minimum(gaps.p_either() / share, 1)
        return table.reset_index(drop=True).assign(size=gaps.size, p_adjusted=p_adjusted)


def _distance(standard: np.ndarray) -> np.ndarray:
    """Capped early, since one unusual subject would otherwise outweigh all the rest."""
    return np.minimum(np.abs(standard), 1.25)


def _main_axis(standard: np.ndarray) -> np.ndarray:
    """The first principal component, as a column that gives scores of SD 1.

    It is often the season. A generator that never draws some kinds of sequence moves along it,
    which the learned scores would overlook, since they discount what varies most.
    """
    centred = standard - standard.mean(axis=0)
    axis = svds(centred, 1, tol=1e-2, rng=np.random.default_rng(0))[2].T
    return axis / ((centred @ axis).std() + 1e-6)
