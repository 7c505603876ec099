"""The block bootstrap, with blocks one window long.

It scores at the floor of every distance and invents nothing, so a sound evaluation has to call it
a copy.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from ..physics import DAY, WEEK, YEAR
from .base import Arrays, Drawn, Seed, Training
from .registry import PROFILE_NAMES
from .simulation.derived import CHECKED_WINDOWS, derived_channels, fill, looks_back
from .simulation.parts import flatten, rebuild
from .simulation.simulator import Simulator
from .simulation.stretches import Stretches


@dataclass(frozen=True)
class Config:
    season_days: float = 10.0  # how far a block's date may be from the date that it fills


class BlockBootstrap(Simulator):
    """A baseline that copies: windows of the training data, drawn with replacement.

    Its samples and its saved file are the training data itself.
    """

    name = "block_bootstrap"
    profiles = dict.fromkeys(PROFILE_NAMES, Config())
    stretches: Stretches

    def learn(self, train: xr.DataArray, training: Training) -> None:
        self.stretches = self.read_calendar(train)

    def _block_starts(self) -> np.ndarray:
        """Positions in the flattened stretches from which a whole block follows."""
        return np.flatnonzero(self.stretches.age >= self.schema.length - 1) - self.schema.length + 1

    def _blocks(self, firsts: np.ndarray) -> np.ndarray:
        rows = self.stretches.values.reshape(-1, len(self.schema.channels))
        return rows[firsts[..., None] + np.arange(self.schema.length)]

    def draw(self, count: int, seed: Seed, given: Any = None) -> Drawn:
        firsts, seconds = self._block_starts(), self.stretches.seconds.ravel()
        # Blocks start where training windows did, and so at the same times of day.
        starts, origin, step = self.calendar.starts, self.calendar.starts[0], self.calendar.step
        steps = np.round((seconds[firsts] - origin) / step)
        aligned = firsts[np.isin(steps, np.round((starts - origin) / step))]
        chosen = np.random.default_rng(seed).choice(aligned, count)
        return Drawn(self._blocks(chosen), starts=seconds[chosen])

    def run(
        self, seconds: np.ndarray, members: int, history: Any, given: Any, rng: np.random.Generator
    ) -> np.ndarray:
        """Blocks of the same time of day, weekday and season, end to end."""
        self.refuse_history(history)
        calendar, firsts = self.calendar, self._block_starts()
        times = self.stretches.seconds.ravel()[firsts]
        cycle = WEEK if calendar.weekly else DAY if calendar.daily else calendar.step
        phases = np.round(times % cycle / calendar.step)
        wanted = seconds[:: self.schema.length]
        wanted_phases = np.round(wanted % cycle / calendar.step)
        chosen = np.empty((members, len(wanted)), int)
        for phase in np.unique(wanted_phases):
            gap = np.abs(phases - phase)
            fitting, places = np.flatnonzero(gap == gap.min()), wanted_phases == phase
            picks = self._in_season(times[fitting], np.tile(wanted[places], (members, 1)), rng)
            chosen[:, places] = firsts[fitting[picks]]
        values = self._blocks(chosen).reshape(members, -1, len(self.schema.channels))
        self._mend_joins(values, firsts)
        return values[:, : len(seconds)]

    def _mend_joins(self, values: np.ndarray, firsts: np.ndarray) -> None:
        """A pressure tendency looks back into the block before, so it is worked out anew."""
        columns, step = self.schema.columns, self.calendar.step
        some = self._blocks(firsts[:: len(firsts) // CHECKED_WINDOWS + 1])
        seconds = np.arange(values.shape[1])[None] * step
        for channel in derived_channels(columns, some, seconds[:, : self.schema.length]):
            if lead := looks_back(columns, [channel], step):
                opening = values[:, :lead].copy()
                fill(columns, [channel], values, seconds)
                values[:, :lead] = opening

    def _in_season(
        self, offered: np.ndarray, wanted: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """For each wanted time, the position of a random offered one near its day of the year."""
        if not self.calendar.yearly:
            return rng.integers(len(offered), size=wanted.shape)
        order = np.argsort(offered % YEAR)
        season = np.concatenate([offered[order] % YEAR + shift for shift in (-YEAR, 0, YEAR)])
        reach = self.config.season_days * DAY
        low, high = (np.searchsorted(season, wanted % YEAR + shift) for shift in (-reach, reach))
        return order[rng.integers(low, np.maximum(high, low + 1)) % len(order)]

    def state(self) -> Arrays:
        return super().state() | flatten("stretches", self.stretches)

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self.stretches = rebuild("stretches", Stretches, state)
