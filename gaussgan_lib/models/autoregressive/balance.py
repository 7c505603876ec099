"""Making the model's own long runs as steady and as lively as the data.

A likelihood judges one step at a time, after a real past. It barely notices a bias of a few
hundredths of an error, or a spread a few per cent too narrow, but both add up when the model runs
on its own output. So the linear forecast is nudged until its errors in such runs have the size of
the real ones, and their regression on the slow predictors. An amount gets its real share of zeros
and its real mean instead.
"""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from .clock import Rows
from .forecast import MEAN_STEPS, regression, targets_of
from .network import Network
from .process import Process
from .rules import ANGLE, ROOT
from .sequences import ages

MOST_STEPS, MOST_REPEATS = 120_000, 8  # of the training dates, in a run
MOST_PILED = 0.1  # the share of a variable's pile, beyond which a nudge would not reach it
DAMPING = 0.4  # rain breeds rain, so a full correction of an amount would overshoot
MOST_GAIN = 1.1  # in a round


def balanced(
    process: Process,
    net: Network,
    rows: Rows,
    values: np.ndarray,
    scored: np.ndarray,
    rounds: int,
    rng: np.random.Generator,
) -> Process:
    """`values` are the training data at `rows`, with their gaps filled. It changes `net`."""
    rules, fitted = process.rules, process.forecast
    is_free = ((values == rules.pile).mean(axis=0) < MOST_PILED) & ~rules.daily & ~rules.wanders
    levels = (1 + len(MEAN_STEPS)) * len(rules.anchor)
    inputs = levels + (len(fitted.lags) - 1) * len(rules.anchor)
    slow = np.r_[:levels, inputs : len(fitted.weights)]
    slow = slow[fitted.weights[slow].any(axis=1)]

    def errors_in(
        rows: Rows, values: np.ndarray, seen: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        trace = process.run(net.weights(), rows, values, rng, ("predictors", "anomalies"))
        errors = targets_of(rules, trace.anomalies) - trace.predictors @ fitted.weights
        seen = (
            seen[:, rules.owner] & (rows.age >= min(fitted.lags[-1], np.median(rows.age)))[:, None]
        )
        ridge = np.full(errors.shape[1], 1e-4)
        left = np.abs(errors - errors @ fitted.coupling[1]) * seen
        size = ((left**1.5).sum(axis=0) / seen.sum(axis=0).clip(1)) ** (1 / 1.5)
        return regression(trace.predictors[:, slow], errors, seen, ridge), size[
            : len(is_free)
        ] + 1e-9

    def amounts_in(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """The log odds of a zero, and the root of the mean of the rest, in spreads."""
        wet = seen & (values != 0)
        count = wet.sum(axis=0) + 1
        mean = np.abs(values * wet).sum(axis=0) / count
        return np.array([-logit(count / (seen.sum(axis=0) + 2)), np.sqrt(mean) / rules.spread])

    is_amount = (rules.link == ROOT) & (rules.pile == 0) & ~rules.daily & ~is_free
    real_drift, real_size = errors_in(rows, values, scored)
    repeats = min(max(MOST_STEPS // len(values), 1), MOST_REPEATS)
    run = rows[np.tile(np.arange(len(values)), repeats)]
    run = replace(run, age=ages(np.diff(run.sequence, prepend=-1) != 0))
    seen = np.tile(scored, (repeats, 1))
    for done in range(rounds):
        blank = np.full((len(run.age), len(is_free)), np.nan)
        blank[run.age == 0] = np.tile(values, (repeats, 1))[run.age == 0]
        drift, size = errors_in(run, blank, seen)
        share = 2 / (2 + done)  # later rounds average out the chance in each run
        nudged, scale = process.forecast.weights.copy(), process.forecast.scale.copy()
        nudged[slow] += share * (real_drift - drift) * is_free[rules.owner]
        lacking = (amounts_in(values, scored) - amounts_in(blank, seen)).clip(-1, 1) * is_amount
        net.favour_atoms(share * DAMPING * lacking[0])
        nudged[inputs, : len(is_free)] += share * DAMPING * lacking[1]  # the constant's weight
        gain = (real_size / size).clip(1 / MOST_GAIN, MOST_GAIN) ** share
        scale[1] *= np.where(is_free & (rules.link != ANGLE), gain, 1)
        process = replace(process, forecast=process.forecast._replace(weights=nudged, scale=scale))
    return process
