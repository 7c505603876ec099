"""What the model remembers of the past."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

LEVEL_STEPS = np.array([6, 24, 96, 500], np.float32)  # time constants of the running means
QUICK_LEVELS = 2
VOLATILITY_STEPS = np.array([1, 4, 16], np.float32)  # and of the running sizes of the innovations


class Known(NamedTuple):
    """What a forecast is made from, for each row."""

    predictors: np.ndarray
    volatility: np.ndarray
    innovation: np.ndarray

    @property
    def quick(self) -> np.ndarray:
        """The predictors without the slow means, which only the linear forecast may use.

        They would tell a network which week it is in, and it would learn that week by heart.
        """
        return self.predictors[:, : (QUICK_LEVELS - len(LEVEL_STEPS)) * self.innovation.shape[1]]


@dataclass
class Past:
    """All that the next step depends on. Each array is (chain, ..., variable)."""

    recent: np.ndarray  # anomalies, the latest last
    levels: np.ndarray
    volatility: np.ndarray
    innovation: np.ndarray  # the latest one

    def __getitem__(self, chains: np.ndarray | slice) -> "Past":
        return Past(*(array[chains] for array in vars(self).values()))

    def __setitem__(self, chains: np.ndarray | slice, other: "Past") -> None:
        for name, array in vars(self).items():
            array[chains] = getattr(other, name)

    def remember(self, anomaly: np.ndarray, innovation: np.ndarray) -> None:
        self.recent = np.concatenate([self.recent[:, 1:], anomaly[:, None]], axis=1)
        self.levels = self.levels + (anomaly[:, None] - self.levels) / LEVEL_STEPS[:, None]
        self.volatility = (
            self.volatility
            + (abs(innovation)[:, None] - self.volatility) / VOLATILITY_STEPS[:, None]
        )
        self.innovation = innovation
