"""The right means and linear correlations alone: how much of a score needs no learning."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from ..series import to_time
from .base import Arrays, Drawn, Seed, Training
from .simulation.anomalies import Anomalies
from .simulation.parts import flatten, rebuild
from .simulation.simulator import Simulator
from .simulation.stretches import Stretches

FEWEST_IN_A_MONTH = 8


@dataclass(frozen=True)
class Config:
    rank: int = 300  # the most windows that a month's covariance is taken from


PROFILES = {"smoke": Config(rank=40), "laptop": Config(), "paper": Config(rank=1000)}


class SeasonalGaussian(Simulator):
    """A baseline: whole windows from one Gaussian for each calendar month.

    Undated data gets a single Gaussian.
    """

    name = "seasonal_gaussian"
    profiles = PROFILES
    anomalies: Anomalies
    gaussians: list[np.ndarray]  # each is the mean, then factors of the covariance

    def learn(self, train: xr.DataArray, training: Training) -> None:
        rng = np.random.default_rng([self.seed, 2])
        stretches = self.read_calendar(train)
        self.anomalies = Anomalies.fit(train, stretches, self.calendar, rng)
        month = self._month(self.calendar.starts)
        self.gaussians = []
        for number in range(12 if self.calendar.yearly else 1):
            chosen = np.flatnonzero(month == number)
            chosen = chosen if len(chosen) >= FEWEST_IN_A_MONTH else np.arange(len(train))
            chosen = rng.permutation(chosen)[: max(self.config.rank, 2)]
            windows = self.anomalies.encode(Stretches.apart(train[chosen]), rng)
            mean = windows.mean(axis=0)
            # A random rotation keeps the covariance, and keeps real windows out of the model.
            rotation = np.linalg.qr(rng.standard_normal((len(chosen),) * 2, np.float32))[0]
            factors = np.tensordot(rotation, windows - mean, 1) / len(chosen) ** 0.5
            self.gaussians.append(np.concatenate([mean[None], factors]))

    def _month(self, seconds: np.ndarray) -> np.ndarray:
        months = to_time(seconds).astype("datetime64[M]").astype(int)
        return months % (12 if self.calendar.yearly else 1)

    def _anomalies(self, starts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        month = self._month(starts)
        windows = np.empty((len(starts), *self.gaussians[0].shape[1:]), np.float32)
        for number, gaussian in enumerate(self.gaussians):
            normal = rng.standard_normal(((month == number).sum(), len(gaussian) - 1), np.float32)
            windows[month == number] = gaussian[0] + np.tensordot(normal, gaussian[1:], 1)
        return windows

    def _decode(self, anomalies: np.ndarray, starts: np.ndarray) -> np.ndarray:
        lead = self.anomalies.encoding.lead
        seconds = starts[:, None] + np.arange(-lead, anomalies.shape[1]) * self.calendar.step
        # Mirrored about the first step, the path gives a tendency of the right size there.
        padded = np.pad(anomalies, [(0, 0), (lead, 0), (0, 0)], "reflect", reflect_type="odd")
        return self.anomalies.decode(padded, seconds, self.schema)

    def draw(self, count: int, seed: Seed, given: Any = None) -> Drawn:
        rng = np.random.default_rng(seed)
        starts = rng.choice(self.calendar.starts, count)
        return Drawn(self._decode(self._anomalies(starts, rng), starts), starts=starts)

    def run(
        self, seconds: np.ndarray, members: int, history: Any, given: Any, rng: np.random.Generator
    ) -> np.ndarray:
        """Independent windows end to end, so the series jumps where they meet."""
        self.refuse_history(history)
        windows = self._anomalies(np.tile(seconds[:: self.schema.length], members), rng)
        anomalies = windows.reshape(members, -1, windows.shape[-1])[:, : len(seconds)]
        return self._decode(anomalies, seconds[:1])

    def state(self) -> Arrays:
        gaussians = flatten("gaussians", self.gaussians)
        return super().state() | flatten("anomalies", self.anomalies) | gaussians

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self.anomalies = rebuild("anomalies", Anomalies, state)
        self.gaussians = rebuild("gaussians", list[np.ndarray], state)
