"""What the model remembers of the past, and the linear forecast that it makes from it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.signal import lfilter

from ..simulation.calendar import Calendar
from ..simulation.stretches import DAY, Stretches

LEVEL_STEPS = np.array([6, 24, 96, 500], np.float32)  # time constants of the running means
QUICK_LEVELS = 2
UNREST_STEPS = np.array([1, 4, 16], np.float32)  # and of the running sizes of the surprises
LONGEST_DAY = 300  # steps
MARGIN = 0.15  # of the range seen, by which an anomaly may pass it


class Known(NamedTuple):
    """What a forecast is made from, for each row."""

    predictors: np.ndarray
    unrest: np.ndarray
    surprise: np.ndarray

    @property
    def quick(self) -> np.ndarray:
        """The predictors without the slow means, which only the linear forecast may use.

        They would tell a network which week it is in, and it would learn that week by heart.
        """
        return self.predictors[:, : (QUICK_LEVELS - len(LEVEL_STEPS)) * self.surprise.shape[1]]


@dataclass
class Past:
    """All that the next step depends on. Each array is (chain, ..., variable)."""

    recent: np.ndarray  # anomalies, the latest last
    levels: np.ndarray
    unrest: np.ndarray
    surprise: np.ndarray  # the latest one

    def __getitem__(self, chains: np.ndarray | slice) -> "Past":
        return Past(*(array[chains] for array in vars(self).values()))

    def __setitem__(self, chains: np.ndarray, other: "Past") -> None:
        for name, array in vars(self).items():
            array[chains] = getattr(other, name)

    def remember(self, anomaly: np.ndarray, surprise: np.ndarray) -> None:
        self.recent = np.concatenate([self.recent[:, 1:], anomaly[:, None]], axis=1)
        self.levels = self.levels + (anomaly[:, None] - self.levels) / LEVEL_STEPS[:, None]
        self.unrest = self.unrest + (abs(surprise)[:, None] - self.unrest) / UNREST_STEPS[:, None]
        self.surprise = surprise


def choose_lags(stretches: Stretches, calendar: Calendar, dense: int) -> np.ndarray:
    """Every recent step, ever fewer further back, and the same time yesterday."""
    lags = [*range(1, dense + 1), 12, 16, 20, 24, 32, 40, 48]
    day = round(DAY / calendar.step)
    if calendar.daily and day <= LONGEST_DAY:
        lags += [max(day - 1, 1), day, day + 1]
    reach = max(np.median(stretches.age), 1)
    return np.unique([lag for lag in lags if lag <= reach])


@dataclass(frozen=True)
class Memory:
    """A vector autoregression on lags and running means. Its whitened error is the *surprise*."""

    lags: np.ndarray
    weights: np.ndarray  # (predictor, variable)
    colour: np.ndarray  # lower triangular: error = colour @ surprise
    limits: np.ndarray  # (2, variable)

    @classmethod
    def fit(cls, anomalies: np.ndarray, rows: np.ndarray, lags: np.ndarray, windy: bool) -> Self:
        """`rows` are the steps to learn from, as positions in the flattened (row, time)."""
        flat = anomalies.reshape(-1, anomalies.shape[-1])
        margin = MARGIN * np.ptp(flat, axis=0)
        limits = np.array([flat.min(axis=0) - margin, flat.max(axis=0) + margin])
        blank = cls(lags, np.empty(0), np.empty(0), limits)
        predictors, targets = blank._all_predictors(anomalies, rows).astype(float), flat[rows]
        gram = predictors.T @ predictors
        # The ridge is as strong as the series is rough, and fades fast as rows outnumber
        # predictors: even a slight pull towards zero makes long runs too tame.
        roughness = (targets - flat[rows - 1]).var() / max(targets.var(), 1e-12)
        ridge = np.diag(gram) * roughness * (len(gram) / len(rows)) ** 2 / 2 + 1e-9
        weights = np.linalg.solve(gram + np.diag(ridge), predictors.T @ targets)
        colour = cholesky_of(targets - predictors @ weights)
        if windy:  # the wind's surprise stays a vector that can be turned
            colour[-2:] = np.eye(len(colour))[-2:] * np.sqrt(np.sum(colour[-2:] ** 2) / 2)
        return replace(blank, weights=weights.astype(np.float32), colour=colour)

    @property
    def reach(self) -> int:
        return int(self.lags[-1])

    @cached_property
    def whitening(self) -> np.ndarray:
        return np.linalg.inv(self.colour).T

    def beginning(self, first: np.ndarray) -> Past:
        """The past of chains that have only their (chain, variable) first step."""
        past = Past(
            np.repeat(first[:, None], self.reach, axis=1),
            np.zeros((len(first), len(LEVEL_STEPS), first.shape[1]), np.float32),
            np.ones((len(first), len(UNREST_STEPS), first.shape[1]), np.float32),
            np.zeros_like(first),
        )
        past.remember(first, past.surprise)
        return past

    def recall(self, past: Past) -> Known:
        predictors = _predictors(past.recent[:, -self.lags], past.levels)
        return Known(predictors, past.unrest, past.surprise)

    def next(self, predictors: np.ndarray, surprise: np.ndarray) -> np.ndarray:
        anomaly = predictors @ self.weights + surprise @ self.colour.T
        return np.minimum(np.maximum(anomaly, self.limits[0]), self.limits[1])

    def fading(self, past: Past, other: Past, steps: int) -> np.ndarray:
        """(chain, time, variable): how forecasts from `past` exceed those from `other`."""
        gap = replace(past, recent=past.recent - other.recent, levels=past.levels - other.levels)
        path = []
        for _ in range(steps):
            path.append(self.recall(gap).predictors @ self.weights)
            gap.remember(path[-1], gap.surprise)
        # The taper ends even a difference that the forecast would keep for ever.
        return np.stack(path, axis=1) * np.cos(np.linspace(0, np.pi / 2, steps))[:, None]

    def replay(self, anomalies: np.ndarray, rows: np.ndarray) -> tuple[Known, np.ndarray]:
        """What was known before each of `rows`, and the surprise that came."""
        surprises = self._all_surprises(anomalies)
        unrest = _running_means(np.abs(surprises) - 1, UNREST_STEPS, rows - 1) + 1
        surprises = surprises.reshape(-1, surprises.shape[-1])
        known = Known(self._all_predictors(anomalies, rows), unrest, surprises[rows - 1])
        return known, surprises[rows]

    def after(self, anomalies: np.ndarray) -> Past:
        """The past at the end of one (time, variable) history."""
        last, surprises = np.array([len(anomalies) - 1]), self._all_surprises(anomalies[None])
        return Past(
            anomalies[None, np.maximum(last + np.arange(1 - self.reach, 1), 0)],
            _running_means(anomalies[None], LEVEL_STEPS, last),
            _running_means(np.abs(surprises) - 1, UNREST_STEPS, last) + 1,
            surprises[:, -1],
        )

    def _all_predictors(self, anomalies: np.ndarray, rows: np.ndarray) -> np.ndarray:
        first = rows - rows % anomalies.shape[1]  # stands in for the steps before it
        flat = anomalies.reshape(-1, anomalies.shape[-1])
        lagged = flat[np.maximum(rows[:, None] - self.lags, first[:, None])]
        return _predictors(lagged, _running_means(anomalies, LEVEL_STEPS, rows - 1))

    def _all_surprises(self, anomalies: np.ndarray) -> np.ndarray:
        """(row, time, variable), with 0 for each row's first step."""
        length, weights = anomalies.shape[1], self.weights.reshape(-1, *self.colour.shape)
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


def _predictors(lagged: np.ndarray, levels: np.ndarray) -> np.ndarray:
    # Differences between lags are far less alike than the lags themselves.
    parts = [lagged[:, :1], lagged[:, 1:] - lagged[:, :-1], levels]
    return np.concatenate(parts, axis=1).reshape(len(lagged), -1)


def _running_mean(values: np.ndarray, steps: float) -> np.ndarray:
    return lfilter([1 / steps], [1, 1 / steps - 1], values, axis=1).astype(np.float32)


def _running_means(values: np.ndarray, time_constants: np.ndarray, rows: np.ndarray) -> np.ndarray:
    means = (_running_mean(values, steps).reshape(-1, values.shape[-1]) for steps in time_constants)
    return np.stack([mean[rows] for mean in means], axis=1)
