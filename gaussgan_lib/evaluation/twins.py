"""Samples that have a twin: in the training data (a copy), or among themselves (a repeat).

Twins have the same shape in every channel, at any level and scale. Every sample is looked up, among
all shifts of a record, by a short fingerprint of that shape.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from ..series import thin
from .finding import EVERY_CHANNEL, TRAINING, Example, Finding, percent
from .fingerprints import FARTHEST, Fingerprints, Index
from .information import Information
from .kinds import Tier
from .placement import Placed
from .residuals import Scale, batches, shape_of
from .tails import tail_chance, trial_count

SEARCHED, NEAR, EXACT = 0.16, 0.33, 1e-6  # distances between shapes; unrelated ones have 1.4
RIVAL = 3  # times as far as the twin: a shape that real data has twice is no one's secret
MOST_HONEST = 150
STEEPEST = 8  # halving the distance makes an honest twin at most 2^8 times as rare
CHANCES = np.array([1e-10, 1e-7, 1e-5, 1e-3])  # a few sure twins count, and so do many likely ones
MOVED = 0.05  # SDs
ALIKE = 0.01
PLAINLY_MORE, MOST_COUNTED = 0.2, 2000
FEWEST_REPEATS = 0.01


@dataclass(frozen=True)
class Matches:
    """The `chance` that an honest sample has so near a twin: 1 for a sample that has none."""

    samples: np.ndarray
    index: Index
    entry: np.ndarray
    chance: np.ndarray
    near: np.ndarray  # whether it has a twin at all, by luck or not

    @property
    def share(self) -> float:
        return float(np.mean(self.chance <= CHANCES[-1]))

    @property
    def example(self) -> Example:
        best = np.lexsort((~self.near, self.chance))[0]
        return Example(self.samples[best], self.index.values(self.entry[[best]])[0])

    def p_value(self, independent: float, usual: float = 0) -> float:
        """A binomial tail at each of `CHANCES`, above the `usual` share of twins."""
        trials = trial_count(independent, len(self.chance))
        counts = np.ceil((self.chance[:, None] <= CHANCES).mean(axis=0) * trials - 1e-9)
        tails = special.bdtrc(counts - 1, trials, np.minimum(CHANCES + usual, 1))
        return float(len(CHANCES) * tails.min())


class Twins:
    """Held-out data shows how near honest samples come, and `Information` how near by luck."""

    def __init__(
        self,
        train: Placed,
        test: Placed,
        scale: Scale,
        information: Information,
        name: str = TRAINING,
    ) -> None:
        """A finding calls `train` by `name`."""
        self._train, self._scale, self._information, self._name = train, scale, information, name
        self._honest = test.values[thin(test.separate, MOST_HONEST)]
        self._prints = Fingerprints(train.values, scale)
        self._index = Index(train, self._prints, with_shifts=True)

    def __call__(self, samples: Placed) -> list[Finding]:
        own = Index(samples, self._prints, with_shifts=samples.labelled)
        return self.copies(samples, own.own) + self._too_few_distinct(samples, own)

    def copies(self, samples: Placed, prints: np.ndarray | None = None) -> list[Finding]:
        prints = self._prints.of_windows(samples.values) if prints is None else prints
        copies, independent = self._copies(samples.values, prints), samples.independent
        excess, p_excess = self._too_many(copies, independent) if copies.near.any() else (0, 1)
        if not (copies.share or excess):
            return []
        gap = (copies.example.sample - copies.example.source) / self._scale.sd
        moved = np.abs(gap.mean(axis=0)).max() > MOVED
        text = f"{percent(max(copies.share, excess))} of the samples repeat {self._name}"
        text += ", at another level or scale" if moved else ""
        return [_finding("copies", copies, min(copies.p_value(independent), p_excess), text)]

    def _too_few_distinct(self, samples: Placed, own: Index) -> list[Finding]:
        repeats, count = self._repeats(samples.values, own), len(samples.values)
        if repeats.share < FEWEST_REPEATS:
            return []
        usual = 2 * self._real_repeats * max(count / len(self._train.values), 1)
        text = f"only {np.sum(~repeats.near):,} of the {count:,} samples are distinct"
        if samples.labelled and samples.tape:
            share = percent(float(repeats.near.mean()))
            text = f"{share} of the synthetic record repeats an earlier part"
        found = _finding("repeats", repeats, repeats.p_value(samples.independent, usual), text)
        # Smoothing makes some samples of a cycle nearly alike. That is a symptom, and no collapse.
        gap = (repeats.example.sample - repeats.example.source) / self._scale.sd
        is_symptom = repeats.near.mean() < 1 / 2 and np.abs(gap).max() > MOVED
        return [replace(found, tier=Tier.ECHO) if is_symptom else found]

    def _copies(self, samples: np.ndarray, prints: np.ndarray) -> Matches:
        distance, entry = self._index.search(prints, SEARCHED)
        elsewhere = ~self._index.overlap(entry, entry[:, :1])
        rivalled = (elsewhere & (distance <= RIVAL * distance[:, :1] + ALIKE)).any(axis=1)
        matches = self._matches(samples, self._index, entry[:, 0], np.isfinite(distance[:, 0]))
        return replace(matches, chance=np.where(rivalled, 1, matches.chance))

    def _too_many(self, copies: Matches, independent: float) -> tuple[float, float]:
        """Twins that could each be luck, as of a few counts: their excess share, and its p.

        Only the more detailed half counts, so that samples that are too calm are no copies.
        """
        detail = self._information(self._honest)
        rows = thin(np.arange(len(copies.near)), MOST_COUNTED)
        honest = self._honest_copies.near[detail >= np.median(detail)]
        ours = copies.near[rows][self._information(copies.samples[rows]) >= np.median(detail)]
        share, trials = ours.sum() / max(len(ours), 1), round(independent * len(ours))
        if share < honest.mean() + PLAINLY_MORE:
            return 0, 1
        # The chance that a share known from so few honest windows is as high as the samples'.
        least = special.betaincinv(share * trials + 1e-9, (1 - share) * trials + 1, CHANCES[-2])
        p = special.bdtr(honest.sum(), len(honest), least) + CHANCES[-2]
        return (share - honest.mean()) / (1 - honest.mean()), float(p)

    def _repeats(self, samples: np.ndarray, index: Index) -> Matches:
        """A repeat's twin comes before it, and has its level and scale."""
        distance, entry = index.search(index.own, SEARCHED)
        row = np.arange(len(samples))[:, None]
        record = index.record[entry] - index.record[row]
        position = index.position[entry] - index.position[row]
        earlier = np.where(record == 0, position < 0, record < 0) & ~index.overlap(entry, row)
        # Among more twins than candidates, a sample may not find itself, nor the first of them.
        crowded = (entry != row).all(axis=1, keepdims=True)
        earlier |= crowded & ~index.overlap(entry, row)
        again = ((entry < row) | crowded) & (record == 0) & (position == 0)
        valid = np.isfinite(distance) & (earlier | again)
        entry = entry[row[:, 0], valid.argmax(axis=1)]
        return self._matches(samples, index, entry, valid.any(axis=1), same_level=True)

    def _matches(
        self,
        samples: np.ndarray,
        index: Index,
        entry: np.ndarray,
        found: np.ndarray,
        same_level: bool = False,
    ) -> Matches:
        chance, is_near = np.ones(len(samples)), np.zeros(len(samples), bool)
        for rows in batches(np.flatnonzero(found), samples[0].size):
            twins = index.values(entry[rows])
            distance = self._distance(samples[rows], twins, same_level)
            if (near := distance < NEAR).any():
                by_luck = index.size * np.exp(-self._information(twins[near]))
                by_nature = tail_chance(self._honest_nearness, 1 / distance[near], STEEPEST)
                by_nature *= max(index.size / self._index.size, 1)
                chance[rows[near]] = np.maximum(by_luck, by_nature)
                is_near[rows[near]] = True
        return Matches(samples, index, entry, chance, is_near)

    def _distance(self, samples: np.ndarray, twins: np.ndarray, same_level: bool) -> np.ndarray:
        """The root mean square gap, as a share of the twin's spread. Calm channels count less."""
        ours, theirs = (
            self._scale.standardised(x, FARTHEST).transpose(0, 2, 1).copy()
            for x in (samples, twins)
        )
        weights = np.minimum(theirs.var(axis=2), 1) + 1e-12
        # A spike that two samples share must not outweigh all else.
        ours, theirs = map(np.arcsinh if same_level else shape_of, (ours, theirs))
        gap, spread = np.abs(ours - theirs), theirs.std(axis=2) + 1e-9
        # Two sequences with one spike are alike in the mean square, but not at their usual step.
        usual = _median(np.abs(theirs - _median(theirs)[..., None]))
        at_usual_step = np.minimum(_median(gap) / (usual + 1e-4 * spread), 1)
        squared = np.maximum(np.mean(gap**2, axis=2) / spread**2, at_usual_step**2)
        return np.sqrt(np.average(squared, axis=1, weights=weights)) + EXACT

    @cached_property
    def _honest_nearness(self) -> np.ndarray:
        """Of the held-out windows that are too detailed to have a twin by luck."""
        luck = self._index.size * np.exp(-self._information(self._honest))
        honest = self._honest[(luck <= CHANCES[-1]) | (luck <= np.median(luck))]
        entry = self._index.search(self._prints.of_windows(honest))[1][:, 0]
        return 1 / self._distance(honest, self._index.values(entry), same_level=False)

    @cached_property
    def _honest_copies(self) -> Matches:
        return self._copies(self._honest, self._prints.of_windows(self._honest))

    @cached_property
    def _real_repeats(self) -> float:
        return self._repeats(self._train.values, self._index).share


def _median(series: np.ndarray) -> np.ndarray:
    """Along the last axis. NumPy sorts short rows several times as fast as it finds medians."""
    ordered, length = np.sort(series), series.shape[-1]
    return (ordered[..., (length - 1) // 2] + ordered[..., length // 2]) / 2


def _finding(kind: str, matches: Matches, p: float, text: str) -> Finding:
    size = matches.near.mean() / CHANCES[-1]
    return Finding(EVERY_CHANNEL, kind, size, p, text, matches.example)
