"""Two scores that read all features at once, for faults that no single summary shows."""

import numpy as np
from scipy import linalg

from .floor import Floor, Gaps
from .groups import Grouped

RIDGE = 0.2
MOST_FEATURES = 1000
STRANGEST = 8  # SDs


class Learned:
    """Whitens features by the covariance of real data, each fold by that of the others.

    The covariance includes the differences between groups, so directions in which subjects or
    years differ count for little.
    """

    def __init__(self, real: Grouped, features: np.ndarray, floor: Floor) -> None:
        self._real, self._floor = real, floor
        self.used = np.sort(np.random.default_rng(0).permutation(features.shape[1])[:MOST_FEATURES])
        features = features[:, self.used]
        self._folds, self._white = [], np.empty_like(features)
        products = features.T @ features
        for fold in np.unique(real.fold):
            inside = real.fold == fold
            own, mean = features[inside], features[~inside].mean(axis=0)
            covariance = (products - own.T @ own) / int((~inside).sum()) - np.outer(mean, mean)
            covariance[np.diag_indices(len(mean))] += RIDGE
            self._folds.append(
                (mean, linalg.cholesky(covariance.T, lower=True, check_finite=False))
            )
            self._white[inside] = self._whiten(own, fold)
        self._distance = _log_distance(self._white)
        self._leak = self._leaks()

    def _whiten(self, features: np.ndarray, fold: int) -> np.ndarray:
        mean, factor = self._folds[fold]
        return linalg.solve_triangular(
            factor, (features - mean).T, lower=True, check_finite=False
        ).T

    def strangeness(self, features: np.ndarray) -> Gaps:
        """Each sequence's Mahalanobis distance from real data: high for a share of wild ones."""
        features, folds = features[:, self.used], len(self._folds)
        distance = np.concatenate(
            [_log_distance(self._whiten(features[k::folds], k)) for k in range(folds)]
        )
        real, synthetic = (
            np.minimum((values - self._distance.mean()) / (self._distance.std() + 1e-6), STRANGEST)
            for values in (self._distance, distance)
        )
        return self._floor.gaps(real[:, None], synthetic.mean(keepdims=True), len(synthetic))

    def discriminant(self, features: np.ndarray) -> Gaps:
        """Fisher's discriminant, learned on half of the samples and scored on the other half."""
        halves = np.stack([features[start::2, self.used].mean(axis=0) for start in (0, 1)])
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
        real group in the same way measures how much that is worth.
        """
        floor, white = self._floor, self._white
        even = (np.arange(len(white)) % 2 == 0)[:, None]
        first, second = floor.totals(white * even), floor.totals(white * ~even)
        # A fold's own mean is off by some error, which both halves share without being alike.
        others = floor.count * (1 - 1 / len(self._folds))
        error = np.sum((first + second) ** 2) / floor.count / (others + floor.sizes.mean())
        shared = 4 * np.vecdot(first, second) - floor.sizes**2 * error
        groups = floor.held_out / floor.sizes.mean()
        mean = max(shared.mean(), 0) * groups / floor.held_out**2
        variance = shared.var(ddof=1) * groups * (1 + groups / len(shared)) / floor.held_out**4
        if self._real.inferred:
            held_out = self._real.held_out
            apart = [
                white[held_out & h].mean(0) - white[~held_out & h].mean(0)
                for h in (even[:, 0], ~even[:, 0])
            ]
            seen = max(float(apart[0] @ apart[1]), 0)
            mean, variance = max(mean, seen) * floor.caution, max(variance, seen**2 / 4)
        return mean, variance


def _log_distance(white: np.ndarray) -> np.ndarray:
    return np.log(np.vecdot(white, white) + 1e-9)
