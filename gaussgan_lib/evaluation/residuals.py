"""Mapping series to Gaussian noise in closed form: normal scores, then an autoregression.

This is the Rosenblatt transform that the Gaussian GAN sets out to learn (Pan 2022, section 3),
exact for a Gaussian process seen through any monotone map. Arrays here are float32 and
(sequence, channel, time), since every summary runs along time.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

RESOLUTION = 0.003  # of a channel's SD
KNOTS = np.linspace(-3, 3, 25)
FARTHEST = 1e3  # SDs; keeps the fourth powers of a diverged sample finite
BATCH_VALUES = 100_000  # a batch and its intermediate results stay in the processor's cache
MOST_PRODUCT_CHANNELS = 16


def batches(rows: np.ndarray, values_each: int) -> list[np.ndarray]:
    size = max(1, BATCH_VALUES // values_each)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class Scale:
    """Each channel's mean and SD. That of a constant channel is above float32's round-off."""

    def __init__(self, real: np.ndarray) -> None:
        rows = real.reshape(-1, real.shape[2])
        ones = np.full(len(rows), 1 / len(rows))
        self.mean = rows[0] + ones @ (rows - rows[0])
        float32_error = 1e-7 * np.abs(self.mean)
        self.sd = np.maximum(
            np.sqrt(ones @ (rows - self.mean) ** 2), 10 * float32_error / RESOLUTION
        )
        self.sd[self.sd == 0] = 1

    def standardised(self, values: np.ndarray, farthest: float = FARTHEST) -> np.ndarray:
        """(..., channel) values in SDs from the mean, and at most `farthest`."""
        standard = values - self.mean
        standard /= self.sd
        return standard.clip(-farthest, farthest, out=standard)

    def __call__(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Standardised (sequence, channel, time), blurred so that round-off is no fault.

        The blur also gives constant, discrete and duplicated channels a spread to judge by.
        """
        standard = self.standardised(values).transpose(0, 2, 1).astype(np.float32, order="C")
        return standard + (rng.random(standard.shape, np.float32) - 0.5) * (12**0.5 * RESOLUTION)


class NormalScores:
    """The monotone map that gives each real, standardised channel a Gaussian's quantiles."""

    def __init__(self, standard: np.ndarray) -> None:
        sample = standard[:: len(standard) // 1000 + 1]
        ordered = np.sort(sample.transpose(1, 0, 2).reshape(standard.shape[1], -1))
        inner = ordered[:, (special.ndtr(KNOTS) * ordered.shape[1]).astype(int)]
        # Past the outer knots the map goes on straight, but not steeply: a channel may be bounded.
        reach = 2 * FARTHEST * np.maximum(np.diff(inner) / np.diff(KNOTS), 1)
        ends = inner[:, 0] - reach[:, 0], inner[:, -1] + reach[:, -1]
        self._quantiles = np.column_stack([ends[0], inner, ends[1]])
        self._scores = np.r_[KNOTS[0] - 2 * FARTHEST, KNOTS, KNOTS[-1] + 2 * FARTHEST]

    def __call__(self, standard: np.ndarray) -> np.ndarray:
        scores = np.empty_like(standard)
        for channel, quantiles in enumerate(self._quantiles):
            scores[:, channel] = np.interp(standard[:, channel], quantiles, self._scores)
        return scores


def lag_count(channels: int, length: int) -> int:
    return min(max(48 // channels, 2), 12, length // 4)


def lagged(scores: np.ndarray) -> np.ndarray:
    """Rows: each channel now, one step back, two steps back, ..., and a constant."""
    _, channels, length = scores.shape
    lags = lag_count(channels, length)
    shifted = [scores[..., lags - lag : length - lag] for lag in range(lags + 1)]
    return np.concatenate([*shifted, np.ones_like(shifted[0][:, :1])], axis=1)


def _factors(channels: int) -> tuple[np.ndarray, np.ndarray]:
    """Each term of a quadratic as two channels, of which number `channels` is the constant 1."""
    first, second = np.triu_indices(channels + 1)
    keep = (second == channels) | (channels <= MOST_PRODUCT_CHANNELS)
    return first[keep], second[keep]


def quadratic(standard: np.ndarray) -> np.ndarray:
    """The terms of a quadratic in all channels, at every fifth step."""
    some = standard[..., ::5].clip(-8, 8)
    some = np.concatenate([some, np.ones_like(some[:, :1])], axis=1)
    first, second = _factors(standard.shape[1])
    return some.take(first, axis=1) * some.take(second, axis=1)


def totals(standard: np.ndarray, scores: np.ndarray) -> Iterator[np.ndarray]:
    """The sums that `Predictor.fit` needs. Those of several batches add up."""
    for terms in (lagged(scores), quadratic(standard)):
        rows = terms.transpose(1, 0, 2).reshape(terms.shape[1], -1)
        yield (rows @ rows.T).astype(np.float64)
    yield shape_of(standard).sum(axis=0)
    yield shape_of(np.abs(np.diff(standard))).sum(axis=0)


def shape_of(series: np.ndarray) -> np.ndarray:
    """Each series centred and of length 1, so that a dot product is a correlation."""
    centred = series - series.mean(axis=-1, keepdims=True)
    return centred / np.sqrt(np.vecdot(centred, centred) + 1e-12)[..., None]


@dataclass(frozen=True)
class Predictor:
    """What real data leads one to expect. Each matrix turns its terms into prediction errors."""

    own_past: np.ndarray  # from `lagged`: each channel given its own past
    all_past: np.ndarray  # from `lagged`: given all pasts and the channels before it; white
    all_else: np.ndarray  # from `lagged`: given all pasts and all other channels
    same_step: np.ndarray  # from `quadratic`: given the other channels at that step
    usual_shape: np.ndarray
    usual_timing: np.ndarray

    @classmethod
    def fit(
        cls, lags: np.ndarray, products: np.ndarray, shapes: np.ndarray, timings: np.ndarray
    ) -> "Predictor":
        """From the four `totals` of real data."""
        count, term = len(shapes), np.arange(len(lags))
        channels = np.arange(count)[:, None]
        first, second = _factors(count)
        own = (term % count == channels) | (term == term[-1])
        linear = np.flatnonzero(second == count)[:-1]
        return cls(
            _errors(lags, term, own),
            _errors(lags, term, (term <= channels) | (term >= count)),
            _errors(lags, term, np.ones_like(own)),
            _errors(products, linear, (first != channels) & (second != channels)),
            shape_of(shapes),
            shape_of(timings),
        )


def _errors(sums: np.ndarray, targets: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Row c gives the least-squares error of term `targets[c]` from `allowed[c]`, with SD 1."""
    moments = sums / sums[-1, -1]
    moments = moments + np.diag(1e-5 * (1 + moments.diagonal()))
    matrix = np.zeros(allowed.shape, np.float32)
    factored = np.zeros(len(moments), bool)
    for row, target, terms in zip(matrix, targets, allowed, strict=False):
        wanted = np.arange(len(moments)) == target
        terms = terms | wanted
        if (terms != factored).any():  # rows often share their terms, and wide data has many
            factored, factors = terms, linalg.lu_factor(moments[terms][:, terms])
        weights = linalg.lu_solve(factors, wanted[terms] * 1.0)
        row[terms] = weights / np.sqrt(np.abs(weights[wanted[terms]]))
    return matrix
