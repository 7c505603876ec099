"""Weather as five free variables, from which all eleven channels follow."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...physics import CHANNELS, weather_channels
from ...postprocess.projection import PRESSURE, Constraints
from .scales import PILE, Levels, Scale, Warp
from .stretches import DAY, HOUR

SPEED, SINE, COSINE, TENDENCY = (
    CHANNELS.index(name)
    for name in ("wind_speed", "wind_dir_sin", "wind_dir_cos", "pressure_tendency")
)
SEAM = np.radians(5)  # where angles wrap: between the steps of a station's vane, not on one
FLUTTER = 0.18  # of a cell in a step


def tendency_lag(step: float) -> int:
    """Three hours in steps; 0, which makes the tendency 0, if that is no whole number."""
    return int(3 * HOUR / step) if 3 * HOUR % step == 0 else 0


def tendency(pressure: np.ndarray, lag: int) -> np.ndarray:
    """The change over `lag` steps of (..., time) pressures, and 0 at the start."""
    change = np.zeros_like(pressure)
    if lag:
        change[..., lag:] = pressure[..., lag:] - pressure[..., :-lag]
    return change


@dataclass(frozen=True)
class WeatherVariables:
    """Temperature, dew-point depression, pressure, u and v.

    A station's calms and steps of speed and direction are kept, by rounding the wind as it did.
    """

    scales: list[Scale]
    speeds: Levels
    directions: Levels
    wind_scale: float  # one for u and v, so that they still form a vector
    lead: int  # steps that `decode` uses up, because the tendency looks back

    @classmethod
    def fit(
        cls, rows: np.ndarray, step: float, constraints: Constraints, rng: np.random.Generator
    ) -> Self:
        speed = rows[:, SPEED]
        directions = Levels.fit(_direction(rows)[speed > 0])
        directions = replace(directions, edges=directions.edges.clip(SEAM, SEAM + 2 * np.pi))
        temperature, depression, pressure = _air(rows)
        pressures = np.array([constraints.lower[PRESSURE], constraints.upper[PRESSURE]])
        scales = [
            Scale(Levels.fit(temperature), Warp.straight(temperature), np.array([-np.inf, np.inf])),
            replace(Scale.fit(depression, rng), bounds=np.array([0, np.inf])),
            Scale(Levels.fit(pressure), Warp.straight(pressure), pressures),
        ]
        wind_scale = float(np.sqrt(np.mean(speed**2) / 2)) or 1.0
        return cls(scales, _speeds(speed), directions, wind_scale, tendency_lag(step))

    @property
    def channels(self) -> int:
        return len(CHANNELS)

    def names(self, channels: list[str]) -> list[str]:
        return ["temperature", "dew_point_depression", "pressure", "u", "v"]

    def encode(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        air = [scale.encode(x, rng) for scale, x in zip(self.scales, _air(values), strict=True)]
        speed, calm = self.speeds.spread(values[..., SPEED], rng), values[..., SPEED] == 0
        if len(self.speeds.values):  # calms fill their disc evenly
            speed = np.where(calm, np.sqrt(np.abs(speed) * self.speeds.edges[1]), speed)
        speed = speed / self.wind_scale
        towards = _direction(values)
        if len(self.directions.values):
            # The place in the cell changes slowly, or a steady wind would seem to flutter.
            wander = rng.normal(0, FLUTTER, speed.shape).cumsum(axis=-1) + 2 * rng.random()
            low, high = self.directions.cells(towards)
            towards = low + (high - low) * np.abs(wander % 2 - 1)
        towards = np.where(calm, rng.uniform(0, 2 * np.pi, speed.shape), towards)
        return np.stack([*air, speed * np.sin(towards), speed * np.cos(towards)], axis=-1)

    def decode(self, numbers: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        temperature, depression, pressure = (
            scale.decode(numbers[..., index]) for index, scale in enumerate(self.scales)
        )
        u, v = (numbers[..., index] * self.wind_scale for index in (3, 4))
        speed = self.speeds.round(np.hypot(u, v))
        values = weather_channels(
            (temperature, temperature - depression, pressure),
            wind=(speed, self.directions.round(_wrapped(np.arctan2(u, v)))),
            share_of_day=seconds % DAY / DAY,
            tendency=tendency(pressure, self.lead),
        )
        return values[:, self.lead :]


def _speeds(recorded: np.ndarray) -> Levels:
    """An anemometer reports light winds as calm, so those levels get the cells of a smooth wind.

    Below the median they are the rings of a round Gaussian that hold the observed shares.
    """
    levels = Levels.fit(recorded)
    if not len(levels.values):
        return levels
    possible = levels.values >= 0
    values, edges = levels.values[possible], np.r_[0, levels.edges[1:][possible]]
    below = np.asarray(np.sort(recorded).searchsorted(edges)) / (len(recorded) + 1)
    middle = int(np.searchsorted(below, 0.5))
    if (recorded == 0).mean() > PILE:
        edges[:middle] = edges[middle] * np.sqrt(
            np.log1p(-below[:middle]) / np.log1p(-below[middle])
        )
    return Levels(values, edges)


def _wrapped(angle: np.ndarray) -> np.ndarray:
    return (angle - SEAM) % (2 * np.pi) + SEAM


def _direction(values: np.ndarray) -> np.ndarray:
    return _wrapped(np.arctan2(values[..., SINE], values[..., COSINE]))


def _air(values: np.ndarray) -> list[np.ndarray]:
    temperature, dew_point, pressure = np.moveaxis(values[..., :3], -1, 0)
    return [temperature, (temperature - dew_point).clip(0).round(9), pressure]
