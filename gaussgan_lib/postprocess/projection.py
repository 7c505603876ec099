"""Physical constraints: counting violations, and projecting them away."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xarray as xr

from ..series import Schema, as_sequences


@dataclass(frozen=True)
class Constraints:
    """Bounds for each channel, and the order between known variables.

    Make one with `Constraints.fit`. A known variable has its own bounds, such as 0 and 100 for a
    humidity, and a dew point is at most 0.1 K above its temperature. Any other channel that was
    never negative in training is bounded by zero.
    """

    schema: Schema
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def fit(cls, train: Any, pressure_bounds: tuple[float, float] | None = None) -> Self:
        """Find the bounds of (sequence, time, channel) training data.

        Args:
            pressure_bounds: The lowest and highest air pressure, in hPa. By default the training
                range, widened by a quarter on each side.
        """
        train = as_sequences(train, "training data")
        schema = Schema.of(train)
        lowest, highest = train.values.min(axis=0).min(axis=0), train.values.max(axis=0).max(axis=0)
        lower, upper = np.where(lowest >= 0, 0, -np.inf), np.full(len(lowest), np.inf)
        for column in schema.columns:
            index, margin = column.index, column.variable.margin
            if np.isfinite(margin) and pressure_bounds:
                lower[index], upper[index] = column.from_standard(np.array(pressure_bounds))
            elif np.isfinite(margin):
                room = margin * (highest[index] - lowest[index])
                lower[index] = max(lower[index], lowest[index] - room)
                upper[index] = highest[index] + room
            elif not column.variable.angle:
                lower[index], upper[index] = column.bounds
        return cls(schema, lower, upper)

    def violations(self, samples: Any) -> np.ndarray:
        """A (sequence, time) array that is true at the steps that break a constraint."""
        values = self.schema.match(samples).values
        broken = np.zeros(values.shape[:2], dtype=bool)
        for channel in np.flatnonzero(np.isfinite(self.lower)):
            column = values[..., channel]
            broken |= (column < self.lower[channel]) | (column > self.upper[channel])
        for order in self.schema.columns.orders:
            broken |= order.is_broken(values)
        return broken

    def project(self, samples: Any) -> xr.DataArray:
        """A copy of (sequence, time, channel) samples, each offending value moved to its limit."""
        samples = self.schema.match(samples)
        values = samples.values.clip(self.lower, self.upper)
        for order in self.schema.columns.orders:
            order.cap(values)
        return samples.copy(data=values)
