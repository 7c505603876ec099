"""The linear forecast of the next step, on which the network builds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.signal import lfilter

from ...physics import DAY
from ..simulation.calendar import Calendar
from ..simulation.stretches import Stretches
from .past import LEVEL_STEPS, VOLATILITY_STEPS, Known, Past

ROWS_A_PREDICTOR = 20
FEWEST_SPANS = 40  # of its time constant that a record needs before a running mean is used
LONGEST_DAY = 300  # steps
MARGIN = 0.15  # of the range seen, by which an anomaly may pass it


def choose_lags(stretches: Stretches, calendar: Calendar, dense: int, variables: int) -> np.ndarray:
    """Every recent step, ever fewer further back, and the same time yesterday."""
    lags = [*range(1, dense + 1), 12, 16, 20, 24, 32, 40, 48]
    day = round(DAY / calendar.step)
    if calendar.daily and day <= LONGEST_DAY:
        lags += [max(day - 1, 1), day, day + 1]
    reach = max(np.median(stretches.age), 1)
    affordable = max(stretches.age.size // (ROWS_A_PREDICTOR * variables), 2)
    return np.unique([lag for lag in lags if lag <= reach])[:affordable]


@dataclass(frozen=True)
class Memory:
    """A vector autoregression on lags and running means. Its whitened error is the *innovation*."""

    lags: np.ndarray
    weights: np.ndarray  # (predictor, variable)
    cholesky: np.ndarray  # lower triangular: error = cholesky @ innovation
    limits: np.ndarray  # (2, variable)
    spread: np.ndarray  # a Cholesky factor of the last step and the running means together

    @classmethod
    def fit(cls, anomalies: np.ndarray, rows: np.ndarray, lags: np.ndarray, windy: bool) -> Self:
        """`rows` are the steps to learn from, as positions in the flattened (row, time)."""
        flat = anomalies.reshape(-1, anomalies.shape[-1])
        margin = MARGIN * np.ptp(flat, axis=0)
        limits = np.array([flat.min(axis=0) - margin, flat.max(axis=0) + margin])
        blank = cls(lags, np.empty(0), np.empty(0), limits, np.empty(0))
        predictors, targets = blank._all_predictors(anomalies, rows).astype(float), flat[rows]
        by_lag = predictors.reshape(len(rows), -1, flat.shape[1])
        spread = cholesky_of(
            by_lag[:, [0, *range(len(lags), by_lag.shape[1])]].reshape(len(rows), -1)
        )
        # A mean too slow for the record would be fitted to its trend, and then feed on itself.
        by_lag[:, len(lags) + np.flatnonzero(len(rows) < FEWEST_SPANS * LEVEL_STEPS)] = 0
        # Each variable's ridge is as strong as it is rough, and fades fast as rows outnumber
        # predictors: even a slight pull towards zero makes long runs too tame.
        roughness = (targets - flat[rows - 1]).var(axis=0) / targets.var(axis=0).clip(1e-12)
        weights = _ridge(
            predictors, targets, roughness * (predictors.shape[1] / len(rows)) ** 2 / 2
        )
        cholesky = cholesky_of(targets - predictors @ weights)
        if windy:  # the wind's innovation stays a vector that can be turned
            cholesky[-2:] = np.eye(len(cholesky))[-2:] * np.sqrt(np.sum(cholesky[-2:] ** 2) / 2)
        return replace(blank, weights=weights.astype(np.float32), cholesky=cholesky, spread=spread)

    @property
    def reach(self) -> int:
        return int(self.lags[-1])

    @cached_property
    def whitening(self) -> np.ndarray:
        return np.linalg.inv(self.cholesky).T

    def beginning(self, first: np.ndarray) -> Past:
        """The past of chains that have only their (chain, variable) first step."""
        past = Past(
            np.repeat(first[:, None], self.reach, axis=1),
            np.zeros((len(first), len(LEVEL_STEPS), first.shape[1]), np.float32),
            np.ones((len(first), len(VOLATILITY_STEPS), first.shape[1]), np.float32),
            np.zeros_like(first),
        )
        past.remember(first, past.innovation)
        return past

    def anywhere(self, chains: int, rng: np.random.Generator) -> Past:
        """Pasts that are spread as in training, so that slow variables need no long burn-in."""
        drawn = rng.standard_normal((chains, len(self.spread)), np.float32) @ self.spread.T
        drawn = drawn.reshape(chains, 1 + len(LEVEL_STEPS), -1).clip(*self.limits)
        return replace(self.beginning(drawn[:, 0]), levels=drawn[:, 1:])

    def recall(self, past: Past) -> Known:
        predictors = _predictors(past.recent[:, -self.lags], past.levels)
        return Known(predictors, past.volatility, past.innovation)

    def next(self, predictors: np.ndarray, innovation: np.ndarray) -> np.ndarray:
        anomaly = predictors @ self.weights + innovation @ self.cholesky.T
        return np.minimum(np.maximum(anomaly, self.limits[0]), self.limits[1])

    def fading(self, past: Past, other: Past, steps: int) -> np.ndarray:
        """(chain, time, variable): how forecasts from `past` exceed those from `other`."""
        gap = replace(past, recent=past.recent - other.recent, levels=past.levels - other.levels)
        path = []
        for _ in range(steps):
            path.append(self.recall(gap).predictors @ self.weights)
            gap.remember(path[-1], gap.innovation)
        # The taper ends even a difference that the forecast would keep for ever.
        return np.stack(path, axis=1) * np.cos(np.linspace(0, np.pi / 2, steps))[:, None]

    def replay(self, anomalies: np.ndarray, rows: np.ndarray) -> tuple[Known, np.ndarray]:
        """What was known before each of `rows`, and the innovation that came."""
        innovations = self._all_innovations(anomalies)
        volatility = _running_means(np.abs(innovations) - 1, VOLATILITY_STEPS, rows - 1) + 1
        innovations = innovations.reshape(-1, innovations.shape[-1])
        known = Known(self._all_predictors(anomalies, rows), volatility, innovations[rows - 1])
        return known, innovations[rows]

    def after(self, anomalies: np.ndarray) -> Past:
        """The past at the end of one (time, variable) history."""
        last, innovations = np.array([len(anomalies) - 1]), self._all_innovations(anomalies[None])
        return Past(
            anomalies[None, np.maximum(last + np.arange(1 - self.reach, 1), 0)],
            _running_means(anomalies[None], LEVEL_STEPS, last),
            _running_means(np.abs(innovations) - 1, VOLATILITY_STEPS, last) + 1,
            innovations[:, -1],
        )

    def _all_predictors(self, anomalies: np.ndarray, rows: np.ndarray) -> np.ndarray:
        first = rows - rows % anomalies.shape[1]  # stands in for the steps before it
        flat = anomalies.reshape(-1, anomalies.shape[-1])
        lagged = flat[np.maximum(rows[:, None] - self.lags, first[:, None])]
        return _predictors(lagged, _running_means(anomalies, LEVEL_STEPS, rows - 1))

    def _all_innovations(self, anomalies: np.ndarray) -> np.ndarray:
        """(row, time, variable), with 0 for each row's first step."""
        length, weights = anomalies.shape[1], self.weights.reshape(-1, *self.cholesky.shape)
        # The same forecast as `predictors @ weights`, one lag at a time to spare memory.
        by_lag = weights[: len(self.lags)].copy()
        by_lag[:-1] -= by_lag[1:].copy()
        errors = anomalies.copy()
        for lag, weight in zip(self.lags, by_lag, strict=True):
            errors -= anomalies[:, np.maximum(np.arange(length) - lag, 0)] @ weight
        for steps, weight in zip(LEVEL_STEPS, weights[len(self.lags) :], strict=True):
            errors[:, 1:] -= _running_mean(anomalies, steps)[:, :-1] @ weight
        errors[:, 0] = 0
        return errors @ self.whitening


def cholesky_of(errors: np.ndarray) -> np.ndarray:
    """A factor of the mean square of (row, variable) errors that is sure to have an inverse."""
    square = errors.T.astype(float) @ errors / len(errors)
    steadying = np.diag(square) * len(square) / len(errors) + 1e-8
    return np.linalg.cholesky(square + np.diag(steadying)).astype(np.float32)


def _ridge(predictors: np.ndarray, targets: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """Regression weights with one penalty for each target, on predictors of equal size."""
    gram = predictors.T @ predictors
    size = np.sqrt(np.diag(gram))[:, None] + 1e-9
    values, vectors = np.linalg.eigh(gram / size / size.T)
    projected = vectors.T @ (predictors.T @ targets / size)
    return vectors @ (projected / (values[:, None] + strengths + 1e-12)) / size


def _predictors(lagged: np.ndarray, levels: np.ndarray) -> np.ndarray:
    # Differences between lags are far less alike than the lags themselves.
    parts = [lagged[:, :1], lagged[:, 1:] - lagged[:, :-1], levels]
    return np.concatenate(parts, axis=1).reshape(len(lagged), -1)


def _running_mean(values: np.ndarray, steps: float) -> np.ndarray:
    return lfilter([1 / steps], [1, 1 / steps - 1], values, axis=1).astype(np.float32)


def _running_means(values: np.ndarray, time_constants: np.ndarray, rows: np.ndarray) -> np.ndarray:
    means = (_running_mean(values, steps).reshape(-1, values.shape[-1]) for steps in time_constants)
    return np.stack([mean[rows] for mean in means], axis=1)
