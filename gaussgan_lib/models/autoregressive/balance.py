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

from ..simulation.rules import ANGLE, ROOT
from ..simulation.sequences import ages
from .chain import Trace
from .clock import Rows
from .forecast import MEAN_STEPS, regression, targets_of
from .network import Network
from .process import Process

MOST_STEPS, MOST_REPEATS = 120_000, 8  # of the training dates, in a run
MOST_PILED = 0.1  # the share of a variable's pile, beyond which a nudge would not reach it
DAMPING = 0.4  # rain breeds rain, so a full correction of an amount would overshoot
MOST_GAIN = 1.1  # in a round
AMOUNT_ROUNDS = 2  # for each round of the other variables: a run's rain varies much by chance
TRACED = ("predictors", "anomalies")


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
    balance = Balance(process, net, rows, values, scored, rng)
    for share in _shares(rounds):
        balance.nudge_errors(share)
    # Amounts come last, since a small nudge to the humidity or the pressure moves the rain much.
    for share in _shares(AMOUNT_ROUNDS * rounds * int(balance.is_amount.any())):
        balance.nudge_amounts(share)
    return balance.process


def _shares(rounds: int) -> np.ndarray:
    """Of each round's correction. Later ones average out the chance in each run."""
    return 2 / (2 + np.arange(rounds))


class Balance:
    """Each nudge runs `process` over the training dates, and moves it towards the real data."""

    def __init__(
        self,
        process: Process,
        net: Network,
        rows: Rows,
        values: np.ndarray,
        scored: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self.process, self.net, self.rng = process, net, rng
        self.rules, self.fitted = rules, fitted = process.rules, process.forecast
        is_piled = (values == rules.pile).mean(axis=0) >= MOST_PILED
        self.is_free = ~is_piled & ~rules.daily & ~rules.wanders
        self.is_amount = (rules.link == ROOT) & (rules.pile == 0) & ~rules.daily & is_piled
        levels = (1 + len(MEAN_STEPS)) * len(rules.anchor)
        self.constant = levels + (len(fitted.lags) - 1) * len(rules.anchor)  # the first input
        slow = np.r_[:levels, self.constant : len(fitted.weights)]
        self.slow = slow[fitted.weights[slow].any(axis=1)]

        trace = process.run(net.weights(), rows, values, rng, TRACED)
        self.real_drift, self.real_size = self._errors(trace, rows, scored)
        self.real_amounts = self._amounts(values, scored)
        repeats = min(max(MOST_STEPS // len(values), 1), MOST_REPEATS)
        again = np.tile(np.arange(len(values)), repeats)
        age = ages(np.diff(rows.sequence[again], prepend=-1) != 0)
        self.rows, self.seen = replace(rows[again], age=age), scored[again]
        self.starts = np.where(age[:, None] == 0, values[again], np.nan)

    def nudge_errors(self, share: float) -> None:
        trace = self.process.run(
            self.net.weights(), self.rows, self.starts.copy(), self.rng, TRACED
        )
        drift, size = self._errors(trace, self.rows, self.seen)
        weights, scale = self.process.forecast.weights.copy(), self.process.forecast.scale.copy()
        weights[self.slow] += share * (self.real_drift - drift) * self.is_free[self.rules.owner]
        gain = (self.real_size / size).clip(1 / MOST_GAIN, MOST_GAIN) ** share
        scale[1] *= np.where(self.is_free & (self.rules.link != ANGLE), gain, 1)
        self._change(weights=weights, scale=scale)

    def nudge_amounts(self, share: float) -> None:
        drawn = self.starts.copy()
        self.process.run(self.net.weights(), self.rows, drawn, self.rng)
        lacking = (self.real_amounts - self._amounts(drawn, self.seen)).clip(-1, 1)
        odds, size = share * DAMPING * lacking * self.is_amount
        self.net.favour_atoms(odds)
        weights = self.process.forecast.weights.copy()
        weights[self.constant, : len(size)] += size
        self._change(weights=weights)

    def _change(self, **parts: np.ndarray) -> None:
        self.process = replace(self.process, forecast=self.process.forecast._replace(**parts))

    def _errors(self, trace: Trace, rows: Rows, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the forecast as it was fitted: their regression on the slow predictors, and size."""
        fitted = self.fitted
        errors = targets_of(self.rules, trace.anomalies) - trace.predictors @ fitted.weights
        has_past = rows.age >= min(fitted.lags[-1], np.median(rows.age))
        seen = seen[:, self.rules.owner] & has_past[:, None]
        ridge = np.full(errors.shape[1], 1e-4)
        drift = regression(trace.predictors[:, self.slow], errors, seen, ridge)
        left = np.abs(errors - errors @ fitted.coupling[1]) * seen
        size = ((left**1.5).sum(axis=0) / seen.sum(axis=0).clip(1)) ** (1 / 1.5)
        return drift, size[: len(self.is_free)] + 1e-9

    def _amounts(self, values: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """The log odds of a zero, and the root of the mean, in spreads.

        The mean counts the zeros. Raising the forecast adds light rain, so it cannot raise the
        mean of the wet steps alone.
        """
        count = seen.sum(axis=0) + 2
        dry = (seen & (values == 0)).sum(axis=0) + 1
        mean = np.abs(values * seen).sum(axis=0) / count
        return np.array([logit(dry / count), np.sqrt(mean) / self.rules.spread])
