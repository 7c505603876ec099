"""What the time of a step tells: the local clock, the sun, and the age of its sequence."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from ...data.layout import Layout
from ...physics import DAY, HOUR, sun_height
from ...series import thin, to_seconds, to_time
from ..simulation.anomalies import CROSSED_HARMONICS
from ..simulation.calendar import Calendar, waves
from ..simulation.relations import idle_times, slot_of

LONGEST_SUNLIT_STEP = 6 * HOUR
MOST_MISLIT = 0.05  # the share of steps at which a sunlit variable may disagree with the sun
STRAY_LIGHT = 0.05  # a height of the sun at which fewer steps are lit is night, with sensor noise
AGE_HARMONICS, AGE_STEPS = 4, (0.3, 1, 3, 10)


@dataclass(frozen=True)
class Rows:
    """Steps of one chain after another."""

    seconds: np.ndarray  # UTC
    age: np.ndarray  # steps since its chain began
    sequence: np.ndarray  # a row of `lengths` and `conditions`
    lengths: np.ndarray
    conditions: np.ndarray  # (sequence, input): what is fixed, as the network takes it

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return replace(
            self, seconds=self.seconds[rows], age=self.age[rows], sequence=self.sequence[rows]
        )


@dataclass(frozen=True)
class Clock:
    calendar: Calendar
    zone: str
    episodic: bool  # short sequences, each with a beginning and an end
    site: np.ndarray  # latitude and longitude as the stamps see the sun, if anything follows it
    dusk: np.ndarray  # by variable: the sun's height below which it is zero
    idle: np.ndarray  # (step of the day, variable): true where always zero

    @classmethod
    def plain(cls, calendar: Calendar, zone: str | None, episodic: bool) -> Self:
        zone = zone if zone and calendar.dated and calendar.step < DAY else ""
        return cls(calendar, zone, episodic, np.empty(0), np.empty(0), np.empty(0))

    def with_nights(
        self, seconds: np.ndarray, values: np.ndarray, point: tuple[float, float] | None
    ) -> Self:
        """Find which of the (row, variable) values follow the sun, or else the time of day."""
        site, dusk = np.empty(0), np.full(values.shape[1], -np.inf)
        can_tell = self.calendar.dated and self.calendar.step <= LONGEST_SUNLIT_STEP
        for j, column in enumerate(values.T if can_tell and self.calendar.daily else []):
            times, lit = seconds[~np.isnan(column)], column[~np.isnan(column)] != 0
            if 0.15 < lit.mean() < 0.85:
                found = site if len(site) else _site_of(times, lit, point)
                height = sun_height(times, *found)
                if np.mean((height > np.quantile(height, 1 - lit.mean())) != lit) < MOST_MISLIT:
                    site, dusk[j] = found, _dusk(height, lit)
        idle = idle_times(np.nan_to_num(values), self.local(seconds), self.calendar)
        # A value that is only recorded at some hours is not zero at the others.
        idle &= ~idle_times(~np.isnan(values), self.local(seconds), self.calendar)
        return replace(self, site=site, dusk=dusk, idle=idle & np.isinf(dusk))

    def local(self, seconds: np.ndarray) -> np.ndarray:
        if not self.zone:
            return seconds
        stamps = Layout(timezone=self.zone).local(pd.Series(to_time(seconds)))
        return to_seconds(stamps.dt.tz_localize(None).to_numpy())

    def same_day(self, rows: Rows) -> np.ndarray:
        if not self.calendar.daily:
            return np.zeros(len(rows.age), bool)
        now, before = (self.local(rows.seconds - it) // DAY for it in (0, self.calendar.step))
        return (now == before) & (rows.age > 0)

    def zeros(self, seconds: np.ndarray) -> np.ndarray:
        """(row, variable): true where the value is sure to be zero."""
        idle = self.idle[slot_of(self.local(seconds), len(self.idle))]
        return (
            idle | (sun_height(seconds, *self.site)[:, None] < self.dusk)
            if len(self.site)
            else idle
        )

    def inputs(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """What the usual cycles are a weighted sum of, and what the network is told.

        The network gets only one wave of the year, or it would learn dates by heart.
        """
        calendar, local = self.calendar, self.local(rows.seconds)
        shared = [rows.conditions[rows.sequence]]
        if len(self.site):
            height = sun_height(rows.seconds, *self.site)[:, None]
            shared += [height, 2 * height.clip(0), np.sqrt(height.clip(0)), np.tanh(8 * height)]
        if self.episodic:
            lengths = rows.lengths[rows.sequence]
            gone = np.minimum(rows.age / lengths, 1)
            shared.append(waves(gone, np.arange(1, AGE_HARMONICS + 1) / 2)[:, 1:])
            shared.append(np.exp(-np.minimum(rows.age[:, None] / AGE_STEPS, 20)))
        cycles = waves(local, calendar.frequencies(CROSSED_HARMONICS))
        plain = np.arange(calendar.yearly + calendar.weekly + calendar.daily)
        told = 1 + plain[(plain == 0) | (plain >= calendar.yearly)]
        told = np.r_[0, told, told + cycles.shape[1] // 2]
        return (
            np.concatenate([cycles, *shared], axis=1, dtype=np.float32),
            np.ascontiguousarray(np.concatenate([cycles[:, told], *shared], axis=1), np.float32),
        )


def _dusk(height: np.ndarray, lit: np.ndarray) -> float:
    downwards = np.argsort(-height)
    return height[downwards[np.cumsum(lit[downwards] - STRAY_LIGHT).argmax()]]


def _site_of(seconds: np.ndarray, lit: np.ndarray, point: tuple[float, float] | None) -> np.ndarray:
    """Where the sun is up when `lit` is true.

    The longitude is always fitted, since it takes up a clock that is not UTC and stamps that end
    their step.
    """
    some = thin(np.arange(len(lit)), 4000)
    seconds, lit = seconds[some], lit[some]
    noon = np.angle(np.sum((lit - lit.mean()) * np.exp(2j * np.pi * seconds / DAY)), deg=True)

    def site(guess: np.ndarray) -> np.ndarray:
        return np.array([point[0] if point else 90 * np.tanh(guess[0]), guess[1] * 90])

    def misfit(guess: np.ndarray) -> float:
        height = sun_height(seconds, *site(guess)) - guess[2]
        return float(np.mean((expit(height / 0.03) - lit) ** 2))

    first = np.array([0, (180 - noon) / 90, 0])
    simplex = first + np.vstack([np.zeros(3), np.diag([0.4, 0.05, 0.1])])
    options = {"initial_simplex": simplex, "xatol": 1e-3, "maxfev": 200}
    return site(minimize(misfit, first, method="Nelder-Mead", options=options).x)
