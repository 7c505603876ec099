"""Drawing from a stored `autoregressive` of version 0.1's design, which is no longer fitted."""

from dataclasses import make_dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from ...errors import InputError
from ..base import Arrays, under
from ..simulation.anomalies import Anomalies, Cycles
from ..simulation.parts import rebuild
from ..simulation.simulator import Simulator
from ..simulation.stretches import Stretches
from .earlier_step import LEVEL_STEPS, Past, Step
from .given import given_history

# These fix the order in which random numbers are used.
USUAL_CHAINS, SHARED_CHAINS, MOST_CHAINS, WINDOWS_A_CHAIN = 256, 512, 2048, 20
SHORTEST_PIECE, OVERLAP = 8000, 800  # steps
REFIT = "This model is of an earlier design, which still has sample and simulate. Fit it again to"


class EarlierAutoregressive(Simulator):
    name = "autoregressive"

    @classmethod
    def stored_config(cls, values: dict[str, Any]) -> Any:
        return make_dataclass("Config", list(values), frozen=True)(**values)

    def learn(self, train: Any, training: Any) -> None:
        raise InputError(f"{REFIT} learn from other data.")

    def transform(self, data: Any, seed: int = 0) -> None:
        raise InputError(f"{REFIT} use transform.")

    @property
    def history(self) -> pd.DataFrame:
        return pd.DataFrame(
            under("history", self.stored), pd.Index(self.stored["epochs"], name="epoch")
        )

    def state(self) -> Arrays:
        return self.stored

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self.stored, self.anomalies = state, rebuild("anomalies", Anomalies, state)
        self.lags, self.lead = state["memory/lags"], self.anomalies.encoding.lead
        self.variables, windy = (
            len(state["memory/cholesky"]),
            self.anomalies.encoding.ends_with_wind,
        )
        cycles, components = rebuild("cycles", Cycles, state), self.config.components
        self.step = Step(state, self.calendar, cycles, self.schema.length, components, windy)

    def generate(self, count: int, rng: np.random.Generator) -> np.ndarray:
        draw = self._dated_windows if self.calendar.dated else self._undated_windows
        return draw(count, rng)

    def _undated_windows(self, count: int, rng: np.random.Generator) -> np.ndarray:
        offsets = np.arange(-self.lead, self.schema.length) * self.calendar.step
        windows, opening = np.empty((count, *self.schema.shape)), self.stored["opening"]
        for part in np.array_split(windows, -(-count // SHARED_CHAINS)):
            seconds = rng.choice(self.calendar.starts, (len(part), 1)) + offsets
            normal = rng.standard_normal((len(part), self.variables), np.float32)
            first = opening[0] + normal @ opening[1:].T
            rest = self._run(Past.beginning(first, self.lags[-1]), seconds[:, 1:], rng)
            part[:] = self.anomalies.decode(np.hstack([first[:, None], rest]), seconds, self.schema)
        return windows

    def _dated_windows(self, count: int, rng: np.random.Generator) -> np.ndarray:
        length, lead = self.schema.length, self.lead
        many = min(count // WINDOWS_A_CHAIN, MOST_CHAINS)
        chains = many if many > SHARED_CHAINS else min(count, USUAL_CHAINS)
        starts = self.calendar.chain_starts(count, chains, length, rng)
        past, path = self._burn_in(starts[:, 0], rng)
        offsets = np.arange(-lead, self.calendar.window_period(length)) * self.calendar.step
        windows = np.empty((starts.shape[1], len(starts), *self.schema.shape))
        for turn, start in zip(windows, starts.T, strict=True):
            seconds, before = start[:, None] + offsets, path[:, path.shape[1] - lead :]
            path = np.hstack([before, self._run(past, seconds[:, lead:], rng)])
            turn[:] = self.anomalies.decode(path, seconds, self.schema)[:, :length]
        return windows.reshape(-1, *self.schema.shape)[:count]

    def run(
        self, seconds: np.ndarray, members: int, history: Any, given: Any, rng: np.random.Generator
    ) -> np.ndarray:
        wanted = len(seconds)
        if history is None:
            past, before = self._burn_in(np.full(members, seconds[0]), rng)
        else:
            past, before, seconds = self._after(history, seconds, members, rng)
        pieces = min(USUAL_CHAINS // members, len(seconds) // SHORTEST_PIECE)
        if pieces < 3:
            path = self._run(past, np.tile(seconds, (members, 1)), rng)
        else:
            path = self._run_in_pieces(past, seconds, pieces, rng)
        path = np.hstack([before, path])[:, -wanted - self.lead :]
        times = seconds[-1] + np.arange(1 - path.shape[1], 1) * self.calendar.step
        return self.anomalies.decode(path, times, self.schema)

    def _after(
        self, history: Any, seconds: np.ndarray, members: int, rng: np.random.Generator
    ) -> tuple[Past, np.ndarray, np.ndarray]:
        """The past at the end of a history, its last anomalies, and all the times from there on."""
        step, record = self.calendar.step, given_history(history, self, seconds[0], members)
        complete = ~np.isnan(record.values[0]).any(axis=1)
        if not complete.any():
            raise InputError("The history has no complete row before the start.")
        record = Stretches.of_record(record.values[0, complete], record.seconds[0, complete], step)
        anomalies = self.anomalies.encode(record, rng)[:, -record.age[0, -1] - 1 :]
        past = Past.beginning(anomalies[:, 0], self.lags[-1])
        whitening = np.linalg.inv(self.stored["memory/cholesky"]).T
        for anomaly in anomalies.swapaxes(0, 1)[1:]:
            forecast = past.predictors(self.lags) @ self.stored["memory/weights"]
            past.remember(anomaly, (anomaly - forecast) @ whitening)
        before = np.pad(anomalies, [(0, 0), (self.lead, 0), (0, 0)], "edge")[:, -self.lead - 1 :]
        missed, alike = (
            round((seconds[0] - record.seconds[0, -1]) / step) - 1,
            np.zeros(members, int),
        )
        return past[alike], before[alike], seconds[0] + np.arange(-missed, len(seconds)) * step

    def _burn_in(self, starts: np.ndarray, rng: np.random.Generator) -> tuple[Past, np.ndarray]:
        spread, steps = self.stored["memory/spread"], self.config.burn_in + self.lead + 1
        drawn = rng.standard_normal((len(starts), len(spread)), np.float32) @ spread.T
        drawn = drawn.reshape(len(starts), 1 + len(LEVEL_STEPS), -1)
        drawn = drawn.clip(*self.stored["memory/limits"])
        past = replace(Past.beginning(drawn[:, 0], self.lags[-1]), levels=drawn[:, 1:])
        seconds = starts[:, None] + np.arange(-steps, 0) * self.calendar.step
        return past, self._run(past, seconds, rng)

    def _run_in_pieces(
        self, past: Past, seconds: np.ndarray, pieces: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Each piece warms up on the noise that the last one ends with; the difference fades."""
        members, size = len(past.recent), -(-len(seconds) // pieces)
        times = seconds[0] + np.arange(-OVERLAP, pieces * size) * self.calendar.step
        times = np.tile(sliding_window_view(times, OVERLAP + size)[::size], (members, 1))
        noise = self._noise((members, OVERLAP + pieces * size), rng)
        noise = sliding_window_view(noise, OVERLAP + size, axis=1)[:, ::size]
        noise = noise.swapaxes(2, 3).reshape(*times.shape, -1)
        chain = np.arange(len(times))
        now, later = past[chain // pieces], chain[chain % pieces > 0]
        self._advance(now, times[:, :OVERLAP], noise[:, :OVERLAP])
        for name, array in vars(now).items():
            array[::pieces] = getattr(past, name)
        gap = now[later]
        path = self._advance(now, times[:, OVERLAP:], noise[:, OVERLAP:])
        gap.recent = now.recent[later - 1] - gap.recent
        gap.levels = now.levels[later - 1] - gap.levels
        for step, taper in enumerate(np.cos(np.linspace(0, np.pi / 2, size))):
            fading = gap.predictors(self.lags) @ self.stored["memory/weights"]
            gap.remember(fading, gap.innovation)
            path[later, step] += fading * taper
        return path.reshape(members, pieces * size, -1)[:, : len(seconds)]

    def _noise(self, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        waits = rng.standard_exponential((*shape, self.config.components), np.float32)
        normal = rng.standard_normal((*shape, self.variables), np.float32)
        return np.concatenate([-np.log(waits + np.float32(1e-30)), normal], axis=-1)

    def _run(self, past: Past, seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._advance(past, seconds, self._noise(seconds.shape, rng))

    def _advance(self, past: Past, seconds: np.ndarray, noise: np.ndarray) -> np.ndarray:
        steps = range(seconds.shape[1])
        return np.stack([self.step(past, seconds[:, t], t + 1, noise[:, t]) for t in steps], axis=1)
