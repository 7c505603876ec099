"""Samples that have a twin: in the training data (a copy), or among themselves (a repeat).

Twins have the same shape in every channel, at any level and scale. Every sample is looked up, among
all shifts of a record, by a short fingerprint of that shape.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import signal, special
from scipy.spatial import KDTree

from ..data.overlap import recurring
from ..series import thin
from .finding import EVERY_CHANNEL, TRAINING, Example, Finding, percent
from .groups import Real
from .information import Information
from .kinds import Tier
from .placement import Placed
from .residuals import Scale, batches, shape_of
from .surrogates import is_clock
from .tails import tail_chance

DIMENSIONS, MOST_CHANNELS = 12, 4  # of a fingerprint
SEARCHED, NEAR, EXACT = 0.16, 0.33, 1e-6  # distances between shapes; unrelated ones have 1.4
CANDIDATES = 8
RIVAL = 3  # times as far as the twin: a shape that real data has twice is no one's secret
MOST_HONEST = 150
STEEPEST = 8  # halving the distance makes an honest twin at most 2^8 times as rare
CHANCES = np.array([1e-10, 1e-7, 1e-5, 1e-3])  # a few sure twins count, and so do many likely ones
MOVED = 0.05  # SDs
ALIKE = 0.01
PLAINLY_MORE, MOST_COUNTED = 0.2, 2000
FEWEST_REPEATS = 0.01
MOST_SINGLED_OUT = 3  # channels


class Fingerprints:
    """Random projections of the shapes of a few channels, each of length 1."""

    def __init__(self, real: np.ndarray, scale: Scale) -> None:
        some = thin(real, 200)
        # The channels in which windows differ from each other most steadily.
        variety = np.median((some - some.mean(axis=0)).std(axis=1), axis=0) / scale.sd
        self._channels, self._scale = np.argsort(-variety)[:MOST_CHANNELS], scale
        size = len(self._channels), real.shape[1], DIMENSIONS // len(self._channels)
        kernels = np.random.default_rng(0).standard_normal(size)
        self._kernels = kernels - kernels.mean(axis=1, keepdims=True)

    def of_windows(self, windows: np.ndarray) -> np.ndarray:
        parts = batches(windows, windows[0].size)
        return np.vstack([self._unit(self._standard(part) @ self._kernels) for part in parts])

    def of_shifts(self, record: np.ndarray) -> np.ndarray:
        """Of the window that starts at each step."""
        length, kernels, prints = self._kernels.shape[1], self._kernels[:, ::-1], []
        for starts in batches(np.arange(len(record) - length + 1), DIMENSIONS):
            steps = self._standard(record[starts[0] : starts[-1] + length])[..., None]
            prints.append(self._unit(signal.oaconvolve(steps, kernels, "valid", axes=1)))
        return np.vstack(prints)

    def _standard(self, values: np.ndarray) -> np.ndarray:
        chosen = [
            (values[..., c] - self._scale.mean[c]) / self._scale.sd[c] for c in self._channels
        ]
        return np.clip(chosen, -1e12, 1e12)

    def _unit(self, responses: np.ndarray) -> np.ndarray:
        norms = np.sqrt(np.vecdot(responses, responses) * len(responses))
        return np.hstack(responses / (norms[..., None] + 1e-4))


class Index:
    """Windows, and every other window of the records behind them."""

    def __init__(self, windows: Placed, prints: Fingerprints, with_shifts: bool) -> None:
        self._windows, self._tape = windows, windows.tape if with_shifts else None
        self.own = points = prints.of_windows(windows.values)
        self.record, self.position = windows.record, windows.position
        if tape := self._tape:
            self._starts = tape.starts(windows.length)
            points = np.vstack([points, prints.of_shifts(tape.values)[self._starts]])
            self.record = np.r_[self.record, tape.record[self._starts]]
            self.position = np.r_[self.position, tape.position[self._starts]]
        self._tree = KDTree(points, balanced_tree=False, compact_nodes=False)
        self.size = len(points)

    def search(self, prints: np.ndarray, within: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
        """Distances and entries, (query, candidate). Those not `within` are infinitely far."""
        distance, entry = self._tree.query(prints, CANDIDATES, eps=1, distance_upper_bound=within)
        return distance, entry % self.size

    def overlap(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        near = np.abs(self.position[first] - self.position[second]) < self._windows.length
        return near & (self.record[first] == self.record[second])

    def values(self, entries: np.ndarray) -> np.ndarray:
        count = len(self.own)
        values = self._windows.values[np.minimum(entries, count - 1)]
        if self._tape:
            shifted = entries >= count
            values[shifted] = self._tape.cut(
                self._starts[entries[shifted] - count], values.shape[1]
            )
        return values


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
        trials = max(round(independent * len(self.chance)), 1)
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
        detail, rows = (
            self._information(self._honest),
            thin(np.arange(len(copies.near)), MOST_COUNTED),
        )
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
        record, position = (
            index.record[entry] - index.record[row],
            index.position[entry] - index.position[row],
        )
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
            ((x - self._scale.mean) / self._scale.sd).clip(-1e12, 1e12).transpose(0, 2, 1).copy()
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


class ChannelTwins:
    """Copies and repeats of single channels, which a quick search by value must suggest."""

    def __init__(self, real: Real, names: list[str]) -> None:
        self._real, self._names = real, names
        self._varies = ~is_clock(thin(real.grouped.values, 50))
        self._studied: dict[int, Twins] = {}

    def __call__(self, samples: Placed) -> list[Finding]:
        if len(self._names) == 1:
            return []
        train = self._real.grouped.values[: len(self._real.train.separate)]
        shares = recurring(samples.separate_values, train) * self._varies
        suspects = np.argsort(-shares)[: min(np.count_nonzero(shares), MOST_SINGLED_OUT)]
        # An index is as large as the record, so only those of the latest suspects are kept.
        self._studied = {it: self._studied.get(it) or self._study(it) for it in suspects}
        return [
            self._in_whole(finding, channel)
            for channel, twins in self._studied.items()
            for finding in twins(samples.of_channel(channel))
        ]

    def _study(self, channel: int) -> Twins:
        values = self._real.grouped.values[..., [channel]]
        train, test = (side.of_channel(channel) for side in (self._real.train, self._real.test))
        scale = Scale(values)
        return Twins(train, test, scale, Information(values, scale))

    def _in_whole(self, finding: Finding, channel: int) -> Finding:
        """A finding on one channel alone, as one on the whole data. It ranks after those on all."""
        assert isinstance(finding.evidence, Example) and finding.evidence.source is not None
        both, count = (finding.evidence.sample, finding.evidence.source), len(self._names)
        example = Example(*(np.broadcast_to(it, (len(it), count)) for it in both))
        name, shared = self._names[channel], finding.over(1 / count)
        text = f"{name}: {finding.description}"
        return replace(shared, channel=name, size=1, description=text, evidence=example)


def _median(series: np.ndarray) -> np.ndarray:
    """Along the last axis. NumPy sorts short rows several times as fast as it finds medians."""
    ordered, length = np.sort(series), series.shape[-1]
    return (ordered[..., (length - 1) // 2] + ordered[..., length // 2]) / 2


def _finding(kind: str, matches: Matches, p: float, text: str) -> Finding:
    size = matches.near.mean() / CHANCES[-1]
    return Finding(EVERY_CHANNEL, kind, size, p, text, matches.example)
