"""The linear forecast of the next step, on which the network builds."""

from typing import NamedTuple

import numpy as np

from ...physics import DAY
from ..simulation.calendar import Calendar
from ..simulation.rules import ANGLE, Rules

MEAN_STEPS = (6.0, 24.0, 96.0, 500.0)  # time constants of the running means
FEWEST_SPANS = 40  # of its time constant that a record needs before a running mean is used
ROWS_A_PREDICTOR = 20
MOST_PREDICTORS = 600
LONGEST_DAY = 300  # steps
RECORD_ERROR = 1.2  # times the largest real error
SMALLEST_SCALE = 1e-4  # of a column's spread


class Forecast(NamedTuple):
    """A vector autoregression. Stage 0 is a chain's first step, which has no past."""

    lags: np.ndarray
    weights: np.ndarray  # (predictor, column)
    coupling: np.ndarray  # (stage, column, column): on the errors of earlier variables
    scale: np.ndarray  # (stage, variable): of the error that is left
    widest: np.ndarray  # (stage, variable): the largest error that is drawn, in scales


def choose_lags(age: np.ndarray, calendar: Calendar, dense: int, columns: int) -> np.ndarray:
    """Every recent step, ever fewer further back, and the same time yesterday."""
    lags = [*range(1, dense + 1), 12, 16, 20, 24, 32, 40, 48]
    day = round(DAY / calendar.step)
    if calendar.daily and day <= LONGEST_DAY:
        lags += [max(day - 1, 1), day, day + 1]
    affordable = max(min(len(age) // ROWS_A_PREDICTOR, MOST_PREDICTORS) // columns, 2)
    return np.unique([lag for lag in lags if lag <= max(np.median(age), 1)])[:affordable]


def blank_forecast(rules: Rules, lags: np.ndarray, outside: int) -> Forecast:
    columns = len(rules.anchor)
    weights = np.zeros(((len(lags) + len(MEAN_STEPS)) * columns + outside, columns), np.float32)
    ones = np.ones((2, len(rules.link)))
    return Forecast(lags, weights, np.zeros((2, columns, columns)), ones, np.inf * ones)


def fit_forecast(
    rules: Rules,
    lags: np.ndarray,
    predictors: np.ndarray,
    anomalies: np.ndarray,
    scored: np.ndarray,
    first: np.ndarray,
    later: np.ndarray,
    longest_mean: float,
) -> Forecast:
    """`first` and `later` mark the rows for each stage, and `scored` the (row, column) values."""
    columns, changes = len(rules.anchor), np.diff(anomalies, axis=0, prepend=anomalies[:1])
    targets = targets_of(rules, anomalies)
    # A mean too slow for the record would be fitted to its trend, and then feed on itself. One
    # that gaps keep resetting is never seen at the size that it has in a long run.
    slowest = min(later.sum() / FEWEST_SPANS, longest_mean)
    for place, steps in enumerate(MEAN_STEPS, 1):
        predictors[:, place * columns : (place + 1) * columns] *= steps < slowest
    # Each column's ridge is as strong as it is rough, and fades fast as rows outnumber
    # predictors: even a slight pull towards zero makes long runs too tame.
    roughness = changes[later].var(axis=0) / targets[later].var(axis=0).clip(1e-12)
    ridge = roughness * (predictors.shape[1] / later.sum()) ** 2 / 2
    weights = regression(predictors, targets, scored & later[:, None], ridge).astype(np.float32)
    stages = [
        _coupled(rules, targets[first], scored[first]),
        _coupled(rules, (targets - predictors @ weights)[later], scored[later]),
    ]
    return Forecast(lags, weights, *(np.array(part) for part in zip(*stages, strict=True)))


def targets_of(rules: Rules, anomalies: np.ndarray) -> np.ndarray:
    """What is forecast: the anomaly, or the change of a column that wanders."""
    return np.where(rules.anchor >= 0, np.diff(anomalies, axis=0, prepend=anomalies[:1]), anomalies)


def _coupled(rules: Rules, errors: np.ndarray, scored: np.ndarray) -> tuple[np.ndarray, ...]:
    errors, owner = errors * scored, rules.owner
    coupling, gram = np.zeros((len(owner), len(owner))), errors.T @ errors
    gram += np.diag(np.diag(gram) * (len(gram) / len(errors)) ** 2 + 1e-9)
    for column, variable in enumerate(owner):
        earlier = np.flatnonzero(owner < variable)
        coupling[earlier, column] = np.linalg.solve(
            gram[earlier][:, earlier], gram[earlier, column]
        )
    left = (errors - errors @ coupling) * scored
    variance = (left**2).sum(axis=0) / scored.sum(axis=0).clip(1)
    variance = (variance[: len(rules.link)] + variance[rules.cosine]) / 2
    scale = np.sqrt(variance).clip(SMALLEST_SCALE)
    widest = RECORD_ERROR * np.abs(left).max(axis=0)[: len(scale)] / scale
    return coupling, scale, np.where(rules.link == ANGLE, np.inf, widest.clip(4))


def regression(
    predictors: np.ndarray, targets: np.ndarray, seen: np.ndarray, ridge: np.ndarray
) -> np.ndarray:
    """(predictor, target) weights, each target from the rows where it is `seen`.

    `ridge` is each target's penalty on predictors of equal size.
    """
    rows = seen.any(axis=1)
    predictors, targets, seen = predictors[rows].astype(float), targets[rows], seen[rows]
    whole, moments = predictors.T @ predictors, predictors.T @ (targets * seen)
    size = np.diag(whole) + 1e-6
    weights = np.zeros(moments.shape)
    for target, strength in enumerate(ridge):
        unseen = predictors[~seen[:, target]]
        gram = whole - unseen.T @ unseen + np.diag(size * (strength + 1e-9))
        weights[:, target] = np.linalg.solve(gram, moments[:, target])
    return weights
