"""Quantile calibration: give any generator the training data's marginals."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xarray as xr

from ..series import Schema, as_sequences

LEVELS = np.linspace(0, 1, 1000)


@dataclass(frozen=True)
class Calibration:
    """A monotone map for each channel, from a generator's quantiles to the training data's.

    Make one with `Calibration.fit`, and call it on samples.

    It leaves every rank alone, so it cannot mend dependence between channels or over time.
    Values beyond the fitted range are clipped. Sine and cosine channels pass unchanged.
    """

    schema: Schema
    generated: np.ndarray  # (calibrated channel, level)
    real: np.ndarray

    @classmethod
    def fit(cls, train: Any, generated: Any) -> Self:
        """Match 1,000 quantiles of each channel.

        Args:
            train: Real (sequence, time, channel) training data.
            generated: Raw samples of the same length and channels. They should be a draw of
                their own, not the one that is then scored.
        """
        train = as_sequences(train, "training data")
        schema = Schema.of(train)
        generated = schema.match(generated)
        return cls(
            schema, quantiles_of(generated.values, schema), quantiles_of(train.values, schema)
        )

    def __call__(self, samples: Any) -> xr.DataArray:
        """A calibrated copy of (sequence, time, channel) samples."""
        samples = self.schema.match(samples).copy()
        channels = self.schema.columns.scalars
        for channel, generated, real in zip(channels, self.generated, self.real, strict=True):
            # A value that fills many quantiles maps to the mean of their targets.
            knots, knot_of = np.unique(generated, return_inverse=True)
            targets = np.bincount(knot_of, real) / np.bincount(knot_of)
            targets = np.maximum.accumulate(targets.clip(real[0], real[-1]))  # undo rounding
            samples.values[..., channel] = np.interp(samples.values[..., channel], knots, targets)
        return samples


def quantiles_of(values: np.ndarray, schema: Schema) -> np.ndarray:
    """(calibrated channel, level) quantiles of (..., channel) values."""
    # One sort is several times faster than np.quantile's thousand partitions.
    rank, channels = np.arange(values[..., 0].size, dtype=float), schema.columns.scalars
    return np.array(
        [np.interp(LEVELS * rank[-1], rank, np.sort(values[..., c], axis=None)) for c in channels]
    )
