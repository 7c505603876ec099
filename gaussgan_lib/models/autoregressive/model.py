"""The autoregressive generator.

Channels become continuous base variables, less their usual cycles. A linear autoregression
forecasts each step, and a network gives its error a Gaussian mixture that depends on the past
and the calendar. Run forwards, the model maps a series to Gaussian noise; run backwards, it
generates.
"""

import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError
from ...nn.learner import weights_of
from ...series import labelled, source_of, to_time
from ..base import Arrays, Training
from ..simulation.anomalies import Anomalies, Cycles
from ..simulation.parts import flatten, rebuild
from ..simulation.simulator import MOST_SIMULATED_VALUES, Simulator
from .balance import Aim, balanced
from .chains import MOST_CHAINS, SHARED_CHAINS, USUAL_CHAINS, Balance, Chains
from .config import PROFILES
from .density import Density
from .given import given_record, given_windows, is_record
from .inputs import Inputs, squashed
from .memory import ROWS_A_PREDICTOR, Memory, cholesky_of, choose_lags
from .network import MixtureNetwork
from .past import Known, Past

MOST_LEARNED_VALUES = 2_000_000  # steps x variables; a longer record is thinned at random
CHUNK = 20_000
WINDOWS_A_CHAIN = 20  # at least, where many are drawn, so that each chain repays its burn-in


class Autoregressive(Simulator):
    """A likelihood model of the next step, given the past and the calendar.

    It keeps a table's signs, bounds, zeros, rounding and exact sums, and weather's physics.
    """

    name = "autoregressive"
    profiles = PROFILES
    density: Density
    anomalies: Anomalies
    memory: Memory
    balance: Balance
    cycles: Cycles  # as the network learned them; those in `anomalies` are recentred
    opening: np.ndarray  # the mean, then the Cholesky factor, of an undated window's first step

    def learn(self, train: xr.DataArray, training: Training) -> None:
        rng = np.random.default_rng([self.seed, 2])
        stretches = self.read_calendar(train)
        self.anomalies = Anomalies.fit(train, stretches, self.calendar, rng)
        anomalies, self.cycles = self.anomalies.encode(stretches, rng), self.anomalies.cycles
        lags = choose_lags(stretches, self.calendar, self.config.lags, anomalies.shape[-1])
        rows = np.flatnonzero(stretches.age >= (lags[-1] if self.calendar.dated else 1))
        most = MOST_LEARNED_VALUES // anomalies.shape[-1]
        rows = np.sort(rng.choice(rows, min(most, len(rows)), replace=False))
        self.memory = Memory.fit(anomalies, rows, lags, self._windy)
        mean = anomalies[:, 0].mean(axis=0)
        self.opening = np.vstack([mean, cholesky_of(anomalies[:, 0] - mean)])

        known, innovations = self.memory.replay(anomalies, rows)
        of_time = self._inputs.of_time(stretches.seconds.flat[rows], stretches.age.flat[rows])
        view = self._inputs.view(known, of_time)
        scaler = self._inputs.fit_scaler(view.inputs[rng.permutation(len(rows))[:CHUNK]])
        columns = (squashed(view.inputs, scaler), view.persistence, view.into_frame(innovations))
        self.density = Density(self.config, self.schema, self.seed, self.profile)
        self.density.learn_rows(columns, scaler, train, training)
        self.balance = Balance.none(innovations.shape[1])
        if self.calendar.dated:
            self._balance(anomalies, self._inputs.drift_basis(known, of_time), innovations, rng)

    def _balance(
        self,
        anomalies: np.ndarray,
        basis: np.ndarray,
        innovations: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        if len(basis) < ROWS_A_PREDICTOR * basis.shape[1]:
            return  # too short a record to say what long runs should be like
        rounds, steps = self.config.balancing_rounds, self.config.burn_in + 1
        aim = Aim.of(anomalies, basis, innovations)
        self.balance, cycles = balanced(self._chains, aim, rounds, steps, rng)
        self.anomalies = replace(self.anomalies, cycles=cycles)

    @property
    def _windy(self) -> bool:
        return self.anomalies.encoding.ends_with_wind

    @property
    def _inputs(self) -> Inputs:
        return Inputs(self.calendar, self.cycles, self.memory, self.schema.length, self._windy)

    @property
    def _chains(self) -> Chains:
        weights, components = weights_of(self.net), self.config.components
        scaler = self.density.scaler
        return Chains(self.memory, self._inputs, scaler, weights, components, self.balance)

    def generate(self, count: int, rng: np.random.Generator) -> np.ndarray:
        draw = self._dated_windows if self.calendar.dated else self._undated_windows
        return draw(count, rng)

    def _undated_windows(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Each window is a chain of its own."""
        chains, lead = self._chains, self.anomalies.encoding.lead
        offsets = np.arange(-lead, self.schema.length) * self.calendar.step
        windows = np.empty((count, *self.schema.shape))
        for part in np.array_split(windows, -(-count // SHARED_CHAINS)):
            seconds = rng.choice(self.calendar.starts, (len(part), 1)) + offsets
            normal = rng.standard_normal((len(part), self.opening.shape[1]), np.float32)
            first = self.opening[0] + normal @ self.opening[1:].T
            rest = chains.run(self.memory.beginning(first), seconds[:, 1:], rng)
            part[:] = self.anomalies.decode(np.hstack([first[:, None], rest]), seconds, self.schema)
        return windows

    def _dated_windows(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Hundreds of chains each give windows in turn, at the dates of training windows."""
        length, step, lead = self.schema.length, self.calendar.step, self.anomalies.encoding.lead
        many = min(count // WINDOWS_A_CHAIN, MOST_CHAINS)
        side_by_side = many if many > SHARED_CHAINS else min(count, USUAL_CHAINS)
        starts = self.calendar.chain_starts(count, side_by_side, length, rng)
        chains, period = self._chains, self.calendar.window_period(length)
        past, path = self._burn_in(starts[:, 0], rng)
        windows = np.empty((starts.shape[1], len(starts), *self.schema.shape))
        for turn, start in zip(windows, starts.T, strict=True):
            seconds = start[:, None] + np.arange(-lead, period) * step
            before = path[:, path.shape[1] - lead :]
            path = np.hstack([before, chains.run(past, seconds[:, lead:], rng)])
            turn[:] = self.anomalies.decode(path, seconds, self.schema)[:, :length]
        return windows.reshape(-1, *self.schema.shape)[:count]

    def _burn_in(self, starts: np.ndarray, rng: np.random.Generator) -> tuple[Past, np.ndarray]:
        steps = self.config.burn_in + self.anomalies.encoding.lead + 1
        return self._chains.burn_in(starts, steps, rng)

    def run(
        self, seconds: np.ndarray, members: int, history: Any, rng: np.random.Generator
    ) -> np.ndarray:
        step, lead, wanted = self.calendar.step, self.anomalies.encoding.lead, len(seconds)
        if history is None:
            past, before = self._burn_in(np.full(members, seconds[0]), rng)
        else:
            known = given_record(history, self.schema, self.calendar, "history", seconds[0])
            missed = round((seconds[0] - known.seconds[0, -1]) / step) - 1
            if missed * members * len(self.schema.channels) > MOST_SIMULATED_VALUES // 10:
                raise InputError(f"The history ends {missed:,} steps before the start: too early.")
            seconds = seconds[0] + np.arange(-missed, wanted) * step
            anomalies = self.anomalies.encode(known, rng)[0, -known.age[0, -1] - 1 :]
            past = self.memory.after(anomalies)[np.zeros(members, int)]
            before = np.pad(anomalies, [(lead, 0), (0, 0)], "edge")[None, -lead - 1 :]
            before = before.repeat(members, axis=0)
        path = np.hstack([before, self._chains.run_long(past, seconds, rng)])[:, -wanted - lead :]
        return self.anomalies.decode(
            path, seconds[-1] + np.arange(1 - path.shape[1], 1) * step, self.schema
        )

    def transform(self, data: Any, seed: int = 0) -> xr.DataArray:
        """The noise behind data: independent and standard Gaussian, if the model is right.

        Args:
            data: A dated (time, channel) record, or (sequence, time, channel) windows. A model
                of dated data needs their dates, which windows from `gg.split` have.
            seed: Places rounded values within their rounding.

        Returns:
            A `DataArray` of the same dimensions, with one channel for each base variable. Steps
            with too little past before them are left out.
        """
        record = is_record(data)
        given = given_record if record else given_windows
        stretches = given(data, self.schema, self.calendar, "data")
        usable = stretches.age >= (self.memory.reach if self.calendar.dated else 1)
        if not usable.any():
            raise InputError(
                f"The data needs over {self.memory.reach} steps in a row. "
                "If its windows are shorter, give the record that they were cut from."
            )
        rows, chains = np.flatnonzero(usable), self._chains
        anomalies = self.anomalies.encode(stretches, np.random.default_rng(seed))
        known, noise = self.memory.replay(anomalies, rows)
        seconds, age = stretches.seconds[usable], stretches.age[usable]
        for first in range(0, len(rows), CHUNK):
            part = slice(first, first + CHUNK)
            some = Known(*(array[part] for array in known))
            of_time = chains.inputs.of_time(seconds[part], age[part])
            view, mixture = chains.forecast(some, of_time)
            innovations = view.into_frame(noise[part] - chains.shift(some, of_time))
            noise[part] = mixture.to_gaussian(innovations)
        names = self.anomalies.encoding.names(self.schema.channels)
        source = source_of(data) if isinstance(data, xr.DataArray) else "user data"
        noise = noise.astype(float).reshape(len(usable), -1, len(names))
        if record:
            return labelled(noise[0], names, source=source).assign_coords(time=to_time(seconds))
        return labelled(noise, names, source=source)

    def state(self) -> Arrays:
        own = flatten("memory", self.memory) | flatten("balance", self.balance)
        own |= flatten("cycles", self.cycles) | {"opening": self.opening}
        return super().state() | self.density.state() | flatten("anomalies", self.anomalies) | own

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self.anomalies = rebuild("anomalies", Anomalies, state)
        self.memory, self.opening = rebuild("memory", Memory, state), state["opening"]
        self.cycles = rebuild("cycles", Cycles, state)
        self.balance = rebuild("balance", Balance, state)
        self.density = Density(self.config, self.schema, self.seed, self.profile)
        self.density.restore(state)

    def to(self, device: str | None = None) -> Self:
        self.density.to(device)
        return self

    @property
    def net(self) -> MixtureNetwork:
        return self.density.net

    @property
    def history(self) -> pd.DataFrame:
        """A table of the training and validation losses by epoch."""
        return self.density.history

    @property
    def saved_epochs(self) -> list[int]:
        """The one epoch whose weights are kept: the latest that validates about as well as any."""
        return self.density.saved_epochs

    def at(self, epoch: int) -> Self:
        """A copy of the model as it was after the one of `saved_epochs`."""
        earlier = copy.copy(self)
        earlier.density = self.density.at(epoch)
        return earlier
