"""Telling a fault from a level or scale that has merely wandered, as a price's does."""

import numpy as np

from .floor import walk_variance
from .gross import CHANGES, LEVEL, Gross
from .groups import Grouped
from .residuals import Scale

LEAST_WALK = 0.05  # of the logarithm of a scale
LEFT = 0.3  # SDs of the real levels, by which the samples' must differ in mean or in spread


class Drift:
    """Knows the directions in which the real windows' levels wander, and the scales that do.

    Prices that move together wander in one direction only, so a gap between them stays a fault.
    """

    def __init__(self, real: Grouped, gross: Gross, scale: Scale) -> None:
        self._gross, self._scale = gross, scale
        level = gross.real[:, LEVEL]
        axes = np.linalg.svd(level - level.mean(axis=0), full_matrices=False)[2].T
        self._axes = axes[:, walk_variance(level @ axes, real.group) > 0]
        self._rescaled = gross.walk[CHANGES] > LEAST_WALK**2

    def undone(self, samples: np.ndarray, measures: np.ndarray) -> np.ndarray | None:
        """The samples at the real levels and scales; None if they are there, or nothing wanders."""
        real, theirs = self._wandering(self._gross.real), self._wandering(measures)
        gaps = [theirs.mean(axis=0) - real.mean(axis=0), theirs.std(axis=0) - real.std(axis=0)]
        if not (np.abs(gaps) > LEFT * real.std(axis=0)).any():
            return None
        # Each sample moves to the real window of its own rank, along the main direction.
        rank = theirs[:, 0].argsort().argsort()
        donor = real[:, 0].argsort()[(2 * rank + 1) * len(real) // (2 * len(rank))]
        shift, log_ratio = np.hsplit(real[donor] - theirs, [self._axes.shape[1]])
        stretch = np.ones((len(samples), 1, samples.shape[2]))
        stretch[:, 0, self._rescaled] = np.exp(log_ratio)
        level = samples.mean(axis=1, keepdims=True)
        return (
            level + (shift @ self._axes.T * self._scale.sd)[:, None] + (samples - level) * stretch
        )

    def _wandering(self, measures: np.ndarray) -> np.ndarray:
        scales = np.log(measures[:, CHANGES, self._rescaled])
        return np.hstack([measures[:, LEVEL] @ self._axes, scales])
