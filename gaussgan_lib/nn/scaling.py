"""Between the user's units and the range that a network likes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Scaler:
    """A shift and a scale for each channel. A constant channel always comes back constant."""

    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def standard(cls, train: np.ndarray) -> Self:
        """To mean 0 and SD 1."""
        rows = train.reshape(-1, train.shape[-1])
        varies = np.ptp(rows, axis=0) > 0
        return cls(np.where(varies, rows.mean(axis=0), rows[0]), rows.std(axis=0) * varies)

    @classmethod
    def symmetric(cls, train: np.ndarray, channels: Sequence[int]) -> Self:
        """The range of `channels` to [-1, 1]; the others stay as they are."""
        low, high = train.min(axis=0).min(axis=0), train.max(axis=0).max(axis=0)
        scaled = np.isin(np.arange(len(low)), channels)
        return cls(np.where(scaled, (high + low) / 2, 0), np.where(scaled, (high - low) / 2, 1))

    def encode(self, values: np.ndarray) -> np.ndarray:
        return (values - self.centre) / np.where(self.scale > 0, self.scale, 1)

    def decode(self, values: np.ndarray) -> np.ndarray:
        return values * self.scale + self.centre
