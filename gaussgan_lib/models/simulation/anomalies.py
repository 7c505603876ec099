"""Between a user's channels and continuous variables with their usual cycles removed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xarray as xr

from ...series import Schema
from ..base import chunks
from .calendar import Calendar, fit_waves, waves
from .encoding import Encoding
from .stretches import Stretches

CROSSED_HARMONICS = 4
CHUNK = 20_000  # steps at a time, since their waves take far more memory than they do


@dataclass(frozen=True)
class Cycles:
    """Each variable's mean by season, weekday and time of day."""

    frequencies: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(cls, seconds: np.ndarray, numbers: np.ndarray, calendar: Calendar) -> Self:
        frequencies = calendar.frequencies(CROSSED_HARMONICS)
        return cls(frequencies, fit_waves(seconds, numbers, frequencies).astype(np.float32))

    def __call__(self, seconds: np.ndarray) -> np.ndarray:
        parts = np.array_split(seconds.ravel(), seconds.size // CHUNK + 1)
        means = np.concatenate([waves(part, self.frequencies) @ self.weights for part in parts])
        return means.reshape(*seconds.shape, -1)


@dataclass(frozen=True)
class Anomalies:
    encoding: Encoding
    cycles: Cycles
    standardised: bool  # every training window had mean 0 and SD 1 in every channel

    @classmethod
    def fit(
        cls, train: xr.DataArray, stretches: Stretches, calendar: Calendar, rng: np.random.Generator
    ) -> Self:
        encoding = Encoding.fit(train, stretches, calendar, rng)
        cycles = Cycles.fit(stretches.seconds, encoding.encode(stretches.values, rng), calendar)
        some = train.values[:: len(train) // 200 + 1]
        standardised = np.allclose([some.mean(axis=1), some.std(axis=1) - 1], 0, atol=1e-4)
        return cls(encoding, cycles, standardised)

    def encode(self, stretches: Stretches, rng: np.random.Generator) -> np.ndarray:
        numbers = self.encoding.encode(stretches.values, rng) - self.cycles(stretches.seconds)
        return numbers.astype(np.float32)

    def decode(self, anomalies: np.ndarray, seconds: np.ndarray, schema: Schema) -> np.ndarray:
        """(row, time, channel), without the first `encoding.lead` steps."""
        seconds = np.broadcast_to(seconds, anomalies.shape[:2])
        numbers, steps = anomalies + self.cycles(seconds), anomalies.shape[1] - self.encoding.lead
        values = np.empty((len(numbers), steps, len(schema.channels)))
        for rows in chunks(values.shape):
            part = self.encoding.decode(numbers[rows], seconds[rows], schema)
            if self.standardised:
                part -= part.mean(axis=1, keepdims=True)
                part /= part.std(axis=1, keepdims=True).clip(1e-12)
            values[rows] = part
        return values
