"""The fitted parts together: fitting them in turn, and running them."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
import pandas as pd
import torch

from ...nn.device import CPU, seeded
from ..simulation.rules import Rules
from .chain import Past, Steps, Trace, advance, feature_count
from .clock import Clock, Rows
from .forecast import Forecast, blank_forecast, choose_lags, fit_forecast, regression
from .network import Network, Weights

CHUNK = 20_000  # steps at a time, since their inputs take far more memory than they do
SETTLED = 3  # steps after a break, before which a long record's values are not scored
UNIFORMS = 2  # random numbers for each value
RAREST = 1e-7  # the share of each logistic's tail that is never drawn


@dataclass(frozen=True)
class Process:
    """All but the network."""

    rules: Rules
    clock: Clock
    cycles: np.ndarray  # (input, column): weights that give each column's usual value
    forecast: Forecast

    @classmethod
    def fit(cls, rules: Rules, clock: Clock, rows: Rows, values: np.ndarray, dense: int) -> Self:
        basis, outside = clock.inputs(rows)
        lags = choose_lags(rows.age, clock.calendar, dense, len(rules.anchor))
        cycles = np.zeros((basis.shape[1], len(rules.anchor)), np.float32)
        process = cls(rules, clock, cycles, blank_forecast(rules, lags, outside.shape[1]))
        held = pd.DataFrame(values).ffill().bfill().to_numpy()
        weights = process.untrained(np.zeros((values.shape[1], 2)))

        def traced(*kept: str) -> Trace:
            return process.run(weights, rows, held.copy(), np.random.default_rng(0), kept)

        seen = (~np.isnan(values) | rules.rests)[:, rules.owner]
        ridge = np.full(len(rules.anchor), 0.2 / len(values))  # settles waves that look alike
        cycles = regression(basis, traced("anomalies").anomalies, seen, ridge)
        process = replace(process, cycles=(cycles * (rules.anchor < 0)).astype(np.float32))
        trace, scored = traced("anomalies", "predictors"), process.scored(rows, values)
        first = rows.age == 0 if clock.episodic else np.ones(len(values), bool)
        later = rows.age >= (1 if clock.episodic else max(min(lags[-1], np.median(rows.age)), 1))
        longest_mean = np.inf if clock.episodic else np.median(rows.age)
        forecast = fit_forecast(
            rules,
            lags,
            trace.predictors,
            trace.anomalies,
            scored[:, rules.owner],
            first,
            later,
            longest_mean,
        )
        return replace(process, forecast=forecast)

    def scored(self, rows: Rows, values: np.ndarray) -> np.ndarray:
        """(row, variable): the values that were recorded, and that no rule decides."""
        seen = ~np.isnan(values)
        # The step out of a gap starts from a guess, and is left out where there are enough others.
        follows = seen & (np.roll(seen, 1, axis=0) | (rows.age == 0)[:, None] | self.rules.rests)
        scored = np.where(follows.sum(axis=0) > seen.sum(axis=0) / 4, follows, seen)
        scored &= ~self.clock.zeros(rows.seconds)
        scored &= ~(self.rules.daily & self.clock.same_day(rows)[:, None])
        youngest = 0 if self.clock.episodic else min(SETTLED, np.median(rows.age))
        return scored & (rows.age >= youngest)[:, None]

    def untrained(self, shares: np.ndarray) -> Weights:
        """The linear forecast alone, with one logistic about it."""
        columns, predictors = len(self.rules.anchor), len(self.forecast.weights)
        outside = predictors - len(blank_forecast(self.rules, self.forecast.lags, 0).weights)
        with seeded(CPU, columns):
            return Network(feature_count(self.rules, outside), shares, 1, 1).weights()

    def run(
        self,
        weights: Weights,
        rows: Rows,
        values: np.ndarray,
        rng: np.random.Generator,
        kept: tuple[str, ...] = (),
        past: Past | None = None,
    ) -> Trace:
        """Replace each NaN of the (row, variable) `values` by a draw, in place.

        `kept` names the parts of the trace that are wanted. `past` is moved on.
        """
        rules, clock, forecast = self.rules, self.clock, self.forecast
        past = past or Past.empty(rules, forecast, weights)
        trace = Trace.empty(rules, forecast, weights, len(values), kept)
        for first in range(0, len(values), CHUNK):
            part = slice(first, first + CHUNK)
            some, known = rows[part], values[part]
            known[clock.zeros(some.seconds) & np.isnan(known)] = 0
            basis, outside = clock.inputs(some)
            uniform = rng.uniform(RAREST, 1 - RAREST, (*known.shape, UNIFORMS))
            cycle = basis @ self.cycles
            steps = Steps(known, some.age, clock.same_day(some), cycle, outside, uniform)
            written = Trace(*(it[part] if len(it) > 1 else it for it in trace))
            advance(rules, forecast, weights, past, steps, written)
        return trace

    def run_side_by_side(
        self, weights: Weights, rows: Rows, values: np.ndarray, rng: np.random.Generator
    ) -> None:
        """`run`, with the chains shared among torch's number of threads."""
        begins = np.flatnonzero(rows.age == 0)
        firsts = begins[np.unique(begins // CHUNK, return_index=True)[1]].tolist()
        if len(firsts) == 1:  # on this thread, Ctrl-C can stop a long chain
            self.run(weights, rows, values, rng)
            return

        def run_part(first: int, end: int) -> None:
            # Each part skips to its own random numbers, so threads do not change the result.
            own = _skipped(deepcopy(rng), values[:first])
            self.run(weights, rows[first:end], values[first:end], own)

        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(pool.map(run_part, firsts, [*firsts[1:], len(values)]))
        _skipped(rng, values)


def _skipped(rng: np.random.Generator, values: np.ndarray) -> np.random.Generator:
    """`rng`, moved past the numbers that `run` takes for `values`."""
    cast(np.random.PCG64, rng.bit_generator).advance(UNIFORMS * values.size)
    return rng
