"""Every summary of every sequence, with nothing scored by a model that was fitted on it."""

from itertools import chain

import numpy as np
import pandas as pd

from . import summaries
from .groups import Grouped
from .residuals import Predictor, Scale, batches, lagged, quadratic, shape_of, totals

MOST_PAIRS = 66


class Features:
    """`real` is (sequence, feature). `columns` names the first of them; random filters follow."""

    def __init__(self, real: Grouped) -> None:
        self.scale = Scale(real.values)
        self._each = real.values[0].size
        channels = real.values.shape[2]
        standard = self.scale(real.values, np.random.default_rng(1))
        scores = self.scale.normal_scores(standard)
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
                (family, aspect, *which)
                for family, aspect in self._aspects
                for which in (self._pairs.T if family == "pairs" else singles)
            ],
            columns=["family", "aspect", "channel", "other"],
        )

    def __call__(self, values: np.ndarray, seed: int = 2) -> np.ndarray:
        """Features of sequences that are not real data; the folds' models take turns."""
        rng, parts, order = np.random.default_rng(seed), [], []
        for k, predictor in enumerate(self._predictors):
            for rows in batches(np.arange(k, len(values), len(self._predictors)), self._each):
                standard = self.scale(values[rows], rng)
                parts.append(
                    self._summarise(standard, self.scale.normal_scores(standard), predictor)
                )
                order.append(rows)
        return np.vstack(parts)[np.concatenate(order).argsort()]

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """(sequence, time, channel) values that are white, unit-variance noise for real data."""
        scores = self.scale.normal_scores(self.scale(values, np.random.default_rng(2)))
        return (self._predictors[0].all_past @ lagged(scores)).transpose(0, 2, 1)

    def _summarise(self, x: np.ndarray, scores: np.ndarray, predictor: Predictor) -> np.ndarray:
        past, future, power = lagged(scores), lagged(scores[..., ::-1]), summaries.spectrum(x)
        error, white = predictor.own_past @ past, predictor.all_past @ past
        families = {
            "values": summaries.of_values(x, predictor),
            "changes": summaries.of_changes(x, predictor),
            "spectrum": summaries.of_spectrum(power, x.shape[2]),
            "surprises": summaries.of_surprises(error, predictor.own_past @ future, scores),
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
