"""Winds and other directions as points in a plane, where 359° lies beside 1°."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...columns import Columns
from ...variables import variable_in
from .marginals import PILE, Levels

SEAM = np.radians(5)  # where angles wrap: between the steps of a station's vane, not on one
FLUTTER = 0.18  # of a cell in a step
RING = Levels(np.ones(1), np.array([0.8, 1.2]))  # the lengths of a direction that has no speed


@dataclass(frozen=True)
class Polar:
    """How some channels state a length and an angle."""

    speed: np.ndarray  # its channel, if there is one
    angle: np.ndarray  # one channel of angles; or two, a sine and a cosine or else u and v
    cartesian: bool = False  # u and v
    turn: float = 360.0  # in the unit of a channel of angles
    lowest: float = 0.0  # where that channel's turn begins

    @property
    def channels(self) -> list[int]:
        return [*self.speed, *self.angle]

    @property
    def has_speed(self) -> bool:
        return self.cartesian or len(self.speed) > 0

    def read(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The length, and the angle in radians, of (..., channel) values."""
        parts = [values[..., channel] for channel in self.angle]
        angle = np.arctan2(*parts) if len(parts) == 2 else parts[0] * 2 * np.pi / self.turn
        if self.cartesian:
            return np.hypot(*parts), _wrapped(angle)
        speed = values[..., self.speed[0]] if self.has_speed else np.ones_like(angle)
        return speed, _wrapped(angle)

    def write(self, values: np.ndarray, speed: np.ndarray, angle: np.ndarray) -> None:
        """The inverse of `read`, in place."""
        values[..., self.speed] = speed[..., None]
        if len(self.angle) == 1:
            angle = (angle * self.turn / (2 * np.pi)).round(6)
            values[..., self.angle[0]] = ((angle - self.lowest) % self.turn + self.lowest).round(6)
        else:
            length = speed if self.cartesian else 1
            values[..., self.angle[0]] = length * np.sin(angle)
            values[..., self.angle[1]] = length * np.cos(angle)


def polars(columns: Columns, rows: np.ndarray, free: set[int]) -> list[Polar]:
    """Every wind and direction whose channels are all `free`, with the winds last."""

    def speed_beside(direction: str) -> np.ndarray:
        variable, place = variable_in(direction, "°") or (None, "")
        is_wind = variable and variable.name == "wind_direction"
        speed = columns.get("wind_speed", place) if is_wind else None
        return np.array([speed.index] if speed and speed.index in free else [], dtype=int)

    found = [
        Polar(np.empty(0, int), np.array([u.index, v.index]), cartesian=True)
        for u, v in columns.pairs("u", "v")
    ]
    for it in (it for it in columns if it.variable.angle):
        speed = speed_beside(it.quantity)
        angles = rows[(rows[:, speed] > 0).all(axis=1), it.index]
        found.append(polar_of_angles(it.index, it.from_standard(360), speed, angles))
    found += [
        Polar(speed_beside(sine.place), np.array([sine.index, cosine.index]))
        for sine, cosine in columns.pairs("sin", "cos")
    ]
    chosen = []
    for polar in found:
        if free.issuperset(polar.channels):
            chosen.append(polar)
            free = free.difference(polar.channels)
    return sorted(chosen, key=lambda polar: polar.has_speed)


def polar_of_angles(channel: int, turn: float, speed: np.ndarray, angles: np.ndarray) -> Polar:
    """They run from -180, from 0, or from just above 0 where north is 360."""
    lowest = turn * 1e-9 if angles.min() > 0 and angles.max() == turn else 0.0
    lowest = -turn / 2 if angles.min() < 0 else lowest
    return Polar(speed, np.array([channel]), turn=turn, lowest=lowest)


@dataclass(frozen=True)
class Vector:
    """Two free variables. A station's calms and steps of speed and direction are kept."""

    polar: Polar
    speeds: Levels
    directions: Levels
    scale: float  # one for both variables, so that they still form a vector
    calm: np.ndarray  # what the angle's channels show in every calm; empty if the vane turns on

    @classmethod
    def fit(cls, polar: Polar, rows: np.ndarray) -> Self:
        speed, angle = polar.read(rows)
        directions = Levels.fit(angle[speed > 0])
        directions = replace(directions, edges=directions.edges.clip(SEAM, SEAM + 2 * np.pi))
        scale = float(np.sqrt(np.mean(speed**2) / 2))
        in_calms = np.unique(rows[speed == 0][:, polar.angle], axis=0)
        calm = in_calms[0] if len(in_calms) == 1 else np.empty(0)
        return cls(polar, _speeds(speed) if polar.has_speed else RING, directions, scale, calm)

    def encode(self, values: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        speed, angle = self.polar.read(values)
        speed, calm = self.speeds.spread(speed, rng), speed == 0
        if len(self.speeds.values):  # calms fill their disc evenly
            speed = np.where(calm, np.sqrt(np.abs(speed) * self.speeds.edges[1]), speed)
        speed = speed / self.scale
        if len(self.directions.values):
            # The place in the cell changes slowly, or a steady wind would seem to flutter.
            wander = rng.normal(0, FLUTTER, speed.shape).cumsum(axis=-1) + 2 * rng.random()
            low, high = self.directions.cells(angle)
            angle = low + (high - low) * np.abs(wander % 2 - 1)
        angle = np.where(calm, rng.uniform(0, 2 * np.pi, speed.shape), angle)
        return [speed * np.sin(angle), speed * np.cos(angle)]

    def decode(self, numbers: np.ndarray, values: np.ndarray) -> None:
        """Write (..., 2) numbers into their channels of `values`."""
        u, v = numbers[..., 0] * self.scale, numbers[..., 1] * self.scale
        angle = self.directions.round(_wrapped(np.arctan2(u, v)))
        speed = self.speeds.round(np.hypot(u, v))
        self.polar.write(values, speed, angle)
        for channel, value in zip(self.polar.angle, self.calm, strict=False):
            values[..., channel][speed == 0] = value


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
