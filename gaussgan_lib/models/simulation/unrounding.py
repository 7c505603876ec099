"""Placing rounded values within their rounding so that a smooth series stays smooth.

Values placed at random carry three times the rounding noise of the record once a generator has
learned them and its output is rounded in turn. So they are drawn from an autoregression that is
held within the cells, and refitted as the draws improve (stochastic EM, by Metropolis steps).
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import correlate1d

ORDER, SWEEPS = 6, 40
FITTED_STEPS = 20_000


def unround(low: np.ndarray, high: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(..., time) values between `low` and `high`."""
    values = rng.uniform(low, high)
    if values.ndim < 2:
        return values
    if np.mean(high - low) > values.std():
        # Between so few levels, as of a switch, a gap keeps a model from slipping across.
        return low + (high - low) * rng.beta(8, 8, values.shape)
    if values.shape[1] < 4 * ORDER:
        return values
    taps, variance = _autoregression(values, rng)
    coarse, smooth = np.mean((high - low) ** 2) / 12 > variance / 100, variance < values.var() / 10
    if not (coarse and smooth):
        return values
    centre, scored = values.mean(), np.arange(values.shape[1]) >= ORDER
    for _ in range(SWEEPS):
        curvature = _over_next(scored.astype(float), taps**2)
        # Steps further apart than the order do not touch each other, and so move together.
        for first in range(ORDER + 1):
            moved = np.s_[..., first :: ORDER + 1]
            errors = correlate1d(values - centre, taps[::-1], origin=ORDER // 2) * scored
            shift = rng.uniform(low[moved], high[moved]) - values[moved]
            cost = shift * (_over_next(errors, taps)[moved] + shift * curvature[moved] / 2)
            values[moved] += shift * (cost < variance * rng.standard_exponential(shift.shape))
        taps, variance = _autoregression(values, rng)
    return values


def _over_next(series: np.ndarray, taps: np.ndarray) -> np.ndarray:
    return correlate1d(series, taps, mode="constant", origin=-(ORDER // 2))


def _autoregression(values: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """The filter that leaves the errors, latest step first, and the errors' variance."""
    runs = sliding_window_view(values - values.mean(), ORDER + 1, axis=1)
    runs = runs[tuple(rng.integers(size, size=FITTED_STEPS) for size in runs.shape[:2])][:, ::-1]
    gram = runs.T @ runs / len(runs)
    taps = np.r_[1, -np.linalg.lstsq(gram[1:, 1:], gram[1:, 0])[0]]
    return taps, float(taps @ gram @ taps)
