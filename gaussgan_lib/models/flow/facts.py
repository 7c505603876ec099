"""What the training windows show before any network is trained."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
import xarray as xr

from ...data.overlap import locate
from ...physics import DAY
from ...series import thin
from ..simulation.sequences import Sequences, unbroken
from ..simulation.stretches import clock_of
from .recording import Recording
from .rhythm import is_rhythmic

CHECKED_WINDOWS = 500


@dataclass(frozen=True)
class Facts:
    windows: Sequences  # their starts, and what is fixed within each
    step: float  # seconds
    distinct_steps: int
    recording: Recording
    rhythmic: bool

    @classmethod
    def of(cls, train: xr.DataArray) -> Self:
        starts, step = clock_of(train)
        # Without their dates, windows are not joined, so each is a sequence of its own.
        windows = unbroken(train.drop_vars("start", errors="ignore"), None)[2]
        rows = _distinct_steps(train)
        fixed = [it.channel for it in windows.fixed if it.channel >= 0]
        recording = Recording.fit(train, rows, fixed, step)
        some = torch.from_numpy(recording.encode(thin(train.values, CHECKED_WINDOWS)))
        rhythmic = is_rhythmic(some.movedim(0, -1))
        return cls(replace(windows, starts=starts), step, len(rows), recording, rhythmic)

    def conditions(self, of: Sequences) -> np.ndarray:
        """(window, condition): what is fixed, and the time of day at the start if that varies."""
        parts = [self.windows.conditions(of)]
        if self.step < DAY and np.ptp(self.windows.starts % DAY) > 0:
            hour = 2 * np.pi * of.starts[:, None] / DAY
            parts += [np.sin(hour), np.cos(hour)]
        return np.hstack(parts)


def _distinct_steps(train: xr.DataArray) -> np.ndarray:
    """(step, channel), with each step once, however many windows hold it."""
    length = train.sizes["time"]
    if {"record", "position"} <= set(train.coords):
        record, position = (
            np.unique(train["record"], return_inverse=True)[1],
            train["position"].values,
        )
    else:
        record, position = locate(train.values)
    steps = (record * (position.max() + length) + position)[:, None] + np.arange(length)
    window, step = np.divmod(np.unique(steps, return_index=True)[1], length)
    return train.values[window, step]
