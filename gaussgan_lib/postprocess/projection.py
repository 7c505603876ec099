"""Physical constraints: counting violations, and projecting them away."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xarray as xr

from ..physics import CHANNELS, DEW_POINT_TOLERANCE, is_weather
from ..series import Schema, as_sequences

TEMPERATURE, DEW_POINT, PRESSURE, HUMIDITY = (
    CHANNELS.index(name) for name in ("temperature", "dew_point", "pressure", "humidity")
)
PRESSURE_MARGIN = 0.25  # of the training range, either side: room for a new record low


@dataclass(frozen=True)
class Constraints:
    """Bounds for each channel and, for weather, a dew point no higher than the temperature.

    Weather bounds humidity and pressure. Elsewhere, a channel that was never negative in
    training is bounded by zero. Make one with `Constraints.fit`.

    These are the StatD2GAN paper's constraints, which leave the wind speed alone: it is
    `Calibration` that keeps it, like every channel, within the training range.
    """

    schema: Schema
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def fit(cls, train: Any, pressure_bounds: tuple[float, float] | None = None) -> Self:
        """Find the bounds of (sequence, time, channel) training data.

        Args:
            pressure_bounds: For weather, the lowest and highest pressure in hPa. By default the
                training range, widened by a quarter on each side.
        """
        train = as_sequences(train, "training data")
        schema = Schema.of(train)
        upper = np.full(len(schema.channels), np.inf)
        if not is_weather(schema.channels):
            never_negative = train.values.min(axis=0).min(axis=0) >= 0
            return cls(schema, np.where(never_negative, 0, -np.inf), upper)
        lower = -upper
        pressure = train.values[..., PRESSURE]
        margin = PRESSURE_MARGIN * np.ptp(pressure)
        seen = (pressure.min() - margin, pressure.max() + margin)
        lower[PRESSURE], upper[PRESSURE] = pressure_bounds or seen
        lower[HUMIDITY], upper[HUMIDITY] = 0, 100
        return cls(schema, lower, upper)

    def violations(self, samples: Any) -> np.ndarray:
        """A (sequence, time) array that is true at the steps that break a constraint."""
        values = self.schema.match(samples).values
        broken = np.zeros(values.shape[:2], dtype=bool)
        for channel in np.flatnonzero(np.isfinite(self.lower)):
            column = values[..., channel]
            broken |= (column < self.lower[channel]) | (column > self.upper[channel])
        if is_weather(self.schema.channels):
            broken |= values[..., DEW_POINT] > _highest_dew_point(values)
        return broken

    def project(self, samples: Any) -> xr.DataArray:
        """A copy of (sequence, time, channel) samples, each offending value moved to its limit."""
        samples = self.schema.match(samples)
        values = samples.values.clip(self.lower, self.upper)
        if is_weather(self.schema.channels):
            values[..., DEW_POINT] = np.minimum(values[..., DEW_POINT], _highest_dew_point(values))
        return samples.copy(data=values)


def _highest_dew_point(values: np.ndarray) -> np.ndarray:
    return values[..., TEMPERATURE] + DEW_POINT_TOLERANCE
