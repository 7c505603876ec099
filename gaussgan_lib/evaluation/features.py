"""Every summary of every sequence, with nothing scored by a model that was fitted on it."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from . import summaries
from .groups import Grouped
from .residuals import NormalScores, Predictor, Scale, batches, lagged, quadratic, shape_of, totals

MOST_PAIRS = 66
MOST_CHANNELS = 32  # in one block; the cost of a block grows with the cube of its width
FAMILY_KINDS = {
    "values": "distribution",
    "spectrum": "cycles",
    "relations": "relation",
    "pairs": "relation",
}


class Features:
    """`real` is (sequence, feature). `columns` names the first of them; random filters follow.

    Wide data is taken in blocks of the channels that move together most.
    """

    def __init__(self, real: Grouped) -> None:
        self._channels = _blocks(real.values)
        self._blocks = [
            Block(replace(real, values=real.values[..., channels])) for channels in self._channels
        ]
        numbers, tables = np.arange(real.values.shape[2]), []
        for block, channels in zip(self._blocks, self._channels, strict=True):
            places = {side: numbers[channels][block.columns[side]] for side in ("channel", "other")}
            tables.append(block.columns.assign(**places))
        self.first_block = numbers[self._channels[0]]
        self.columns = pd.concat(tables, ignore_index=True)
        self.real = self._joined([block.real for block in self._blocks])

    def __call__(self, values: np.ndarray, seed: int = 2) -> np.ndarray:
        """Features of sequences that are not real data."""
        parts = zip(self._blocks, self._channels, strict=True)
        return self._joined([block(values[..., channels], seed) for block, channels in parts])

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """(sequence, time, channel) values that are white, unit-variance noise for real data.

        They are those of the channels in `first_block`, which has all but those of wide data.
        """
        return self._blocks[0].residuals(values[..., self._channels[0]])

    def _joined(self, parts: list[np.ndarray]) -> np.ndarray:
        pairs = zip(parts, self._blocks, strict=True)
        named, unnamed = zip(
            *(np.hsplit(x, [len(block.columns)]) for x, block in pairs), strict=True
        )
        return np.hstack(named + unnamed)


def _blocks(real: np.ndarray) -> list[np.ndarray | slice]:
    channels = real.shape[2]
    if channels <= MOST_CHANNELS:
        return [slice(None)]
    from scipy.cluster import hierarchy  # slow to import, and only wide data needs it

    changes = np.diff(real[:: real.size // (5000 * channels) + 1], axis=1).reshape(-1, channels)
    shapes = shape_of(changes.T / (changes.std(axis=0)[:, None] + 1e-300))
    distances = (1 - np.abs(shapes @ shapes.T))[np.triu_indices(channels, 1)].clip(0)
    order = hierarchy.leaves_list(hierarchy.linkage(distances, "average"))
    return [np.sort(part) for part in np.array_split(order, -(-channels // MOST_CHANNELS))]


class Block:
    """The features of a few channels."""

    def __init__(self, real: Grouped) -> None:
        self._scale = Scale(real.values)
        self._each = real.values[0].size
        channels = real.values.shape[2]
        standard = self._scale(real.values, np.random.default_rng(1))
        self._normal_scores = NormalScores(standard)
        scores = self._normal_scores(standard)
        self._pairs = _closest_pairs(standard)
        self._filters = summaries.RandomFilters(3 * channels)
        self._change_sd = np.diff(scores).std(axis=(0, 2))[:, None]

        folds = [batches(np.flatnonzero(real.fold == k), self._each) for k in np.unique(real.fold)]
        sums = [_add([list(totals(standard[r], scores[r])) for r in fold]) for fold in folds]
        self._predictors = [
            Predictor.fit(*_add(sums[:k] + sums[k + 1 :])) for k in range(len(sums))
        ]
        parts = [
            self._summarise(standard[rows], scores[rows], predictor)
            for fold, predictor in zip(folds, self._predictors, strict=True)
            for rows in fold
        ]
        self.real = np.vstack(parts)[np.concatenate(list(chain(*folds))).argsort()]

        singles = [(channel, channel) for channel in range(channels)]
        self.columns = pd.DataFrame(
            [
                (family, aspect.kind or FAMILY_KINDS.get(family, family), aspect, *which)
                for family, aspect in self._aspects
                for which in (self._pairs.T if family == "pairs" else singles)
            ],
            columns=["family", "kind", "aspect", "channel", "other"],
        )

    def __call__(self, values: np.ndarray, seed: int) -> np.ndarray:
        """The folds' models take turns."""
        rng = np.random.default_rng(seed)
        features = np.empty((len(values), self.real.shape[1]), self.real.dtype)
        for k, predictor in enumerate(self._predictors):
            for rows in batches(np.arange(k, len(values), len(self._predictors)), self._each):
                standard = self._scale(values[rows], rng)
                features[rows] = self._summarise(standard, self._normal_scores(standard), predictor)
        return features

    def residuals(self, values: np.ndarray) -> np.ndarray:
        scores = self._normal_scores(self._scale(values, np.random.default_rng(2)))
        return (self._predictors[0].all_past @ lagged(scores)).transpose(0, 2, 1)

    def _summarise(self, x: np.ndarray, scores: np.ndarray, predictor: Predictor) -> np.ndarray:
        past, future, power = lagged(scores), lagged(scores[..., ::-1]), summaries.spectrum(x)
        error, white = predictor.own_past @ past, predictor.all_past @ past
        families = {name: family(x, predictor) for name, family in summaries.FAMILIES.items()}
        families |= {
            "spectrum": summaries.of_spectrum(power, x.shape[2]),
            "innovations": summaries.of_innovations(error, predictor.own_past @ future, scores),
        }
        if x.shape[1] > 1:
            families["relations"] = summaries.of_relations(
                predictor.all_else @ past,
                predictor.all_else @ future,
                predictor.same_step @ quadratic(x),
            )
            families["pairs"] = summaries.of_pairs(x, error, power, self._pairs)
        named = [((family, a), value) for family, some in families.items() for a, value in some]
        self._aspects = [label for label, _ in named]
        steps = white.shape[2]
        views = [scores[..., -steps:], np.diff(scores)[..., -steps:] / self._change_sd, white]
        return np.hstack([*(value for _, value in named), self._filters(np.hstack(views))])


def _add(lists: list[list[np.ndarray]]) -> list[np.ndarray]:
    return [np.sum(parts, axis=0) for parts in zip(*lists, strict=True)]


def _closest_pairs(standard: np.ndarray) -> np.ndarray:
    """All pairs of channels, as (2, pair); of many channels, those that move together most."""
    pairs = np.array(np.triu_indices(standard.shape[1], 1))
    if pairs.shape[1] <= MOST_PAIRS:
        return pairs
    changes = shape_of(np.diff(standard))
    closeness = np.abs(np.tensordot(changes, changes, axes=([0, 2], [0, 2])))[*pairs]
    return pairs[:, np.sort(np.argsort(-closeness)[:MOST_PAIRS])]
