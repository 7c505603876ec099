"""The parts of the scores that train nothing."""

import math

import numpy as np
from scipy import stats

DRAWN_SHARE, DIVISOR = 5, 10  # the published recipe's, whatever the number of channels
Moments = tuple[np.ndarray, np.ndarray]


def correlational(real: np.ndarray, synthetic: np.ndarray, rng: np.random.Generator) -> float:
    """The summed gap between the channels' correlations, in draws of a fifth as many windows.

    It is NaN for one channel, where the recipe gives a perfect 0 to anything.
    """
    if real.shape[2] == 1:
        return math.nan
    count = len(real) // DRAWN_SHARE
    one, other = (_correlations(rng.choice(windows, count)) for windows in (real, synthetic))
    return float(np.abs(np.tril(one - other)).sum() / DIVISOR)


def _correlations(windows: np.ndarray) -> np.ndarray:
    """A constant channel correlates with nothing."""
    steps = windows.reshape(-1, windows.shape[2]).astype(float)
    steps -= steps.mean(axis=0)
    steps /= np.where(np.ptp(steps, axis=0) > 0, steps.std(axis=0), np.inf)
    return steps.T @ steps / len(steps)


def moments(codes: np.ndarray) -> Moments:
    return codes.mean(axis=0, dtype=float), np.cov(codes, rowvar=False)


def frechet_distance(one: Moments, other: Moments) -> float:
    """|m - n|² + trace(A + B - 2 (AB)^½), between the Gaussians (m, A) and (n, B)."""
    (mean, covariance), (other_mean, other_covariance) = one, other
    variances, axes = np.linalg.eigh(covariance)
    root = axes * np.sqrt(variances.clip(0))
    shared = np.sqrt(np.linalg.eigvalsh(root.T @ other_covariance @ root).clip(0)).sum()
    spread = np.trace(covariance + other_covariance) - 2 * shared
    return max(float(np.square(mean - other_mean).sum() + spread), 0.0)


def t_interval(values: list[float]) -> tuple[float, float, float]:
    """The mean, and the ends of its 95% interval, which one value does not have."""
    mean = float(np.mean(values))
    if len(values) < 2 or math.isnan(mean):
        return mean, math.nan, math.nan
    margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return mean, max(mean - margin, 0.0), mean + margin
