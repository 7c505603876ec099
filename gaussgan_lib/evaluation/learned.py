"""Scores that read all features at once, for faults that no single summary shows."""

import numpy as np
from scipy import linalg

from .floor import Floor, Gaps
from .groups import Grouped

RIDGE = 0.5
MOST_FEATURES = 1200
RUNS = 6
LOWEST_SCORE, HIGHEST_SCORE = -1, 6  # SDs


class Learned:
    """Whitens features by the covariance of real data, each fold by that of the others.

    The covariance includes the differences between groups, so directions in which subjects or
    years differ count for little. `losses` maps a name to how the features of the real `rows`
    change when one kind of structure is taken out of them.
    """

    def __init__(
        self,
        real: Grouped,
        features: np.ndarray,
        floor: Floor,
        rows: np.ndarray,
        losses: dict[str, np.ndarray],
    ) -> None:
        self._real, self._floor, self._names = real, floor, ["strangeness", *losses]
        self._used = np.random.default_rng(0).permutation(features.shape[1])[:MOST_FEATURES]
        features = features[:, self._used]
        self._folds, self._directions, self._white = [], [], np.empty_like(features)
        self._scores = np.empty((len(features), len(self._names)))
        products = features.T @ features
        for fold in np.unique(real.fold):
            inside = real.fold == fold
            own, mean = features[inside], features[~inside].mean(axis=0)
            covariance = (products - own.T @ own) / int((~inside).sum()) - np.outer(mean, mean)
            covariance[np.diag_indices(len(mean))] += RIDGE
            factor = linalg.cholesky(covariance.T, lower=True, check_finite=False)
            self._folds.append((mean, factor))
            shifts = np.array([~inside[rows] @ loss[:, self._used] for loss in losses.values()])
            self._directions.append(self._whiten(mean + shifts / len(rows), fold))
            self._white[inside] = self._whiten(own, fold)
            self._scores[inside] = self._score(self._white[inside], fold)
        self._leak = self._leaks()

    def __call__(self, features: np.ndarray) -> dict[str, Gaps]:
        """Tests in which only a high score is a fault."""
        folds = len(self._folds)
        parts = (features[k::folds].take(self._used, axis=1) for k in range(folds))
        scores = np.vstack([self._score(self._whiten(part, k), k) for k, part in enumerate(parts)])
        centre, spread = self._scores.mean(axis=0), self._scores.std(axis=0) + 1e-6
        real, synthetic = (
            ((values - centre) / spread).clip(LOWEST_SCORE, HIGHEST_SCORE)
            for values in (self._scores, scores)
        )
        if self._real.inferred:
            # Guessed folds may share subjects and so score too low. Held-out data does not.
            synthetic -= np.maximum(real[self._real.held_out].mean(axis=0) - real.mean(axis=0), 0)
        return {"discriminant": self._discriminant(features)} | {
            name: self._floor.gaps(real[:, [k]], synthetic[:, [k]].mean(axis=0), len(synthetic))
            for k, name in enumerate(self._names)
        }

    def along(self, loss: str, features: np.ndarray | None) -> np.ndarray:
        """How far each sample, or else each real window, lies along one loss, in real SDs."""
        column = self._names.index(loss)
        scores = real = self._scores[:, column]
        if features is not None:
            scores, folds = np.empty(len(features)), len(self._folds)
            for k, (mean, factor) in enumerate(self._folds):
                # Carrying the one direction back is far cheaper than whitening every sample.
                white = self._directions[k][column - 1]
                axis = linalg.solve_triangular(factor, white, "T", lower=True, check_finite=False)
                scores[k::folds] = (features[k::folds, self._used] - mean) @ axis
        return (scores - np.median(real)) / (real.std() + 1e-6)

    def _whiten(self, features: np.ndarray, fold: int) -> np.ndarray:
        mean, factor = self._folds[fold]
        centred = (features - mean).T
        return linalg.solve_triangular(factor, centred, lower=True, check_finite=False).T

    def _score(self, white: np.ndarray, fold: int) -> np.ndarray:
        """Each sequence's Mahalanobis distance, and how far it lies along each loss."""
        distance = np.log(np.vecdot(white, white) + 1e-9)
        return np.column_stack([distance, white @ self._directions[fold].T])

    def _discriminant(self, features: np.ndarray) -> Gaps:
        """Fisher's discriminant, learned on half of the samples and scored on the other half."""
        # Runs of neighbours stay together, in case they overlap in some way that was not seen.
        half = np.arange(len(features)) * RUNS // len(features) % 2
        sides = np.stack([half == 0, half == 1], dtype=features.dtype)
        halves = (sides @ features / sides.sum(axis=1, keepdims=True))[:, self._used]
        real, synthetic = np.empty(len(self._white)), 0.0
        for fold in range(len(self._folds)):
            inside = self._real.fold == fold
            first, second = self._whiten(halves, fold)
            real[inside] = self._white[inside] @ (first + second) / 2
            synthetic += inside.mean() * float(first @ second)
        unit = real.std() + 1e-9
        gaps = self._floor.gaps(real[:, None] / unit, np.array([synthetic / unit]), len(features))
        leak, leak_variance = self._leak
        # The direction is noisy too, which doubles the variance of a product of two halves.
        floor = np.sqrt(2 * gaps.floor**2 + leak_variance / unit**2)
        return Gaps(gaps.gap - leak / unit, floor, gaps.freedom)

    def _leaks(self) -> tuple[float, float]:
        """Mean and variance of what the discriminant gains by recognising fresh real groups.

        Samples carry no labels, so both halves may hold the same subjects or years. Halving each
        real group measures how much that is worth. With a and b the sums of a group's two halves
        of whitened features, a group of n adds 4 a·b, less n² times the squared error of the mean
        that they were centred on, to the h² pairs of the held-out amount h.
        """
        floor, white, held_out = self._floor, self._white, self._real.held_out
        even = np.arange(len(white)) % 2 == 0
        first, second = (floor.totals(white * half[:, None]) for half in (even, ~even))
        # The mean of the other folds is off by some error, which both halves share.
        others = floor.count * (1 - 1 / len(self._folds))
        error = np.sum((first + second) ** 2) / floor.count / (others + floor.sizes.mean())
        shared = 4 * np.vecdot(first, second) - floor.sizes**2 * error
        groups = floor.held_out / floor.sizes.mean()
        mean = max(shared.mean(), 0) * groups / floor.held_out**2
        variance = shared.var(ddof=1) * groups * (1 + groups / len(shared)) / floor.held_out**4
        if self._real.inferred:
            # Guessed groups may hide subjects, whom the two sides of the split do not share.
            first, second = (
                white[half & held_out].mean(axis=0) - white[half & ~held_out].mean(axis=0)
                for half in (even, ~even)
            )
            seen = max(float(first @ second), 0)
            mean, variance = max(mean, seen) * floor.inflation, max(variance, seen**2 / 4)
        return mean, variance
