"""Between a user's channels and the variables that are drawn."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xarray as xr

from ...series import Schema
from .derived import CHECKED_WINDOWS, derived_channels, fill, looks_back
from .marginals import decimals_of, plain_bounds, rounded
from .relations import exact_relations, ordered_pairs
from .rules import TURN, Hints
from .stretches import Stretches
from .vectors import Polar, polar_of_angles, polars

VALUE, LENGTH, DIRECTION = range(3)
MOST_CATEGORIES = 12
FEWEST_WRAPS = 5


@dataclass(frozen=True)
class Variable:
    """A channel's value, or the length or the direction that some channels state."""

    kind: int
    polar: Polar  # for a value, `angle` is its one channel
    codes: np.ndarray  # a category's values, whose ranks are drawn; or what a vane shows in calms

    @property
    def channel(self) -> int:
        return int(self.polar.angle[0])

    def read(self, values: np.ndarray) -> np.ndarray:
        if self.kind == VALUE:
            column = values[..., self.channel]
            ranks = np.arange(len(self.codes))
            return np.interp(column, self.codes, ranks) if len(ranks) else column
        length, angle = self.polar.read(values)
        if self.kind == LENGTH:
            return length
        return np.where((length == 0) & (len(self.codes) > 0), np.nan, angle)


@dataclass(frozen=True)
class Channels:
    """Channels that are not among the `variables` are fixed, or follow from the others."""

    variables: list[Variable]
    summed: np.ndarray  # channels that are constant, or an exact weighted sum of others
    mixing: np.ndarray  # (1 + channel, summed): the constant and the weights
    derived: np.ndarray  # channels that have a formula
    lead: int  # steps that `decode` uses up, because a formula looks back
    bounds: np.ndarray  # (2, channel)
    decimals: np.ndarray
    standardised: bool  # every training window had mean 0 and SD 1 in every channel

    @classmethod
    def fit(
        cls, train: xr.DataArray, rows: np.ndarray, first: list[int], fixed: list[int], step: float
    ) -> Self:
        """`rows` are all the training steps, with gaps. The `first` channels are drawn first."""
        columns, count = Schema.of(train).columns, rows.shape[1]
        some = Stretches.apart(train[:: len(train) // CHECKED_WINDOWS + 1])
        derived = derived_channels(columns, some.values, some.seconds, kept=[*first, *fixed])
        complete = _complete(rows, train)
        basis, weights = exact_relations(complete, [*derived, *first, *fixed])
        free = {*basis.tolist(), *first} - {*derived, *fixed} or {0}
        summed = np.setdiff1d(np.arange(count), [*free, *derived, *fixed])
        mixing = np.zeros((1 + count, count))
        mixing[np.r_[0, 1 + basis]] = weights
        named = polars(columns, complete, free)
        free -= {channel for polar in named for channel in polar.angle}
        unnamed = [it for channel in sorted(free) if (it := _circular(rows, channel))]
        free -= {polar.angle[0] for polar in unnamed}
        variables = [_of_value(rows, channel) for channel in sorted(free)]
        for polar in unnamed + named:
            variables += _of_polar(polar, complete)
        variables.sort(key=lambda it: first.index(it.channel) if it.channel in first else count)
        seen = [column[~np.isnan(column)] for column in rows.T]
        moments = [some.values.mean(axis=1), some.values.std(axis=1) - 1]
        return cls(
            variables,
            summed,
            mixing[:, summed],
            np.array(derived, dtype=int),
            looks_back(columns, derived, step),
            np.transpose([plain_bounds(column) for column in seen]),
            np.array([decimals_of(column) for column in seen]),
            bool(np.allclose(moments, 0, atol=1e-4)),
        )

    def hints(self, train: xr.DataArray, rows: np.ndarray, may_wander: bool) -> Hints:
        schema, count = Schema.of(train), len(self.variables)
        places = {it.channel: j for j, it in enumerate(self.variables) if _is_plain(it)}
        bounds, amount = np.tile([-np.inf, np.inf], (count, 1)), np.zeros(count, bool)
        free_to_wander = np.isin(np.arange(count), list(places.values())) & may_wander
        for column in schema.columns:
            if (j := places.get(column.index)) is not None:
                bounds[j], amount[j] = column.bounds, column.variable.amount
                free_to_wander[j] = False
        plain = np.array(list(places), dtype=int)
        pairs = plain[ordered_pairs(_complete(rows, train), plain, schema)].tolist()
        orders = [it for it in schema.columns.orders if it.lower.unit == it.upper.unit]
        order = np.zeros((count, count), int)
        for lower, upper in pairs + [(it.lower.index, it.upper.index) for it in orders]:
            if lower in places and upper in places:
                order[places[upper], places[lower]], order[places[lower], places[upper]] = 1, -1
        angle = np.array([it.kind == DIRECTION for it in self.variables])
        speed = np.array([self._speed_of(j, places) for j in range(count)])
        rests = (speed >= 0) & np.array([len(it.codes) > 0 for it in self.variables])
        return Hints(angle, speed, rests, amount, free_to_wander, bounds, order)

    def _speed_of(self, j: int, places: dict[int, int]) -> int:
        polar = self.variables[j].polar
        if self.variables[j].kind != DIRECTION or not polar.has_speed:
            return -1
        place = j - 1 if polar.cartesian else places.get(polar.speed[0], j)
        return place if place < j else -1

    def names(self, channels: list[str]) -> list[str]:
        suffixes = {LENGTH: " speed", DIRECTION: " direction"}
        return [
            channels[it.channel].removesuffix("_sin") + suffixes[it.kind] * it.polar.cartesian
            if it.kind != VALUE
            else channels[it.channel]
            for it in self.variables
        ]

    def encode(self, values: np.ndarray) -> np.ndarray:
        """(..., variable) from (..., channel)."""
        return np.stack([variable.read(values) for variable in self.variables], axis=-1)

    def decode(
        self, drawn: np.ndarray, values: np.ndarray, seconds: np.ndarray, schema: Schema
    ) -> np.ndarray:
        """Complete (row, time, channel) `values`, and leave out their first `lead` steps."""
        for j, it in enumerate(self.variables):
            if it.kind == VALUE:
                column = drawn[..., j]
                is_coded = len(it.codes) > 0
                values[..., it.channel] = (
                    it.codes[np.rint(column).astype(int)] if is_coded else column
                )
        for j, it in enumerate(self.variables):
            if it.kind == DIRECTION:
                length = drawn[..., j - 1] if it.polar.cartesian else it.polar.read(values)[0]
                it.polar.write(values, length, drawn[..., j])
                for channel, shown in zip(it.polar.angle, it.codes, strict=False):
                    values[..., channel][length == 0] = shown
                self._round(values, it.polar.angle)
        sums = self.mixing[0] + values @ self.mixing[1:]
        values[..., self.summed] = sums.clip(*self.bounds[:, self.summed])
        fill(schema.columns, self.derived.tolist(), values, seconds)
        self._round(values, self.derived)
        values = values[:, self.lead :]
        if self.standardised:
            values -= values.mean(axis=1, keepdims=True)
            values /= values.std(axis=1, keepdims=True).clip(1e-12)
        return values

    def _round(self, values: np.ndarray, channels: np.ndarray) -> None:
        for channel in channels:
            values[..., channel] = rounded(values[..., channel], self.decimals[channel])


def _complete(rows: np.ndarray, train: xr.DataArray) -> np.ndarray:
    complete = rows[~np.isnan(rows).any(axis=1)]
    return complete if len(complete) > len(rows) / 20 else train.values.reshape(-1, rows.shape[1])


def _is_plain(variable: Variable) -> bool:
    return variable.kind == VALUE and not len(variable.codes)


def _of_value(rows: np.ndarray, channel: int) -> Variable:
    """A few values at uneven distances are codes, and the distances mean nothing."""
    distinct = np.unique(rows[~np.isnan(rows[:, channel]), channel])
    gaps = np.diff(distinct)
    is_coded = 2 < len(distinct) <= min(MOST_CATEGORIES, len(rows) / 20)
    codes = distinct if is_coded and gaps.max() > 1.5 * gaps.min() else np.empty(0)
    return Variable(VALUE, Polar(np.empty(0, int), np.array([channel])), codes)


def _of_polar(polar: Polar, rows: np.ndarray) -> list[Variable]:
    in_calms = np.unique(rows[polar.read(rows)[0] == 0][:, polar.angle], axis=0)
    direction = Variable(DIRECTION, polar, in_calms[0] if len(in_calms) == 1 else np.empty(0))
    return [Variable(LENGTH, polar, np.empty(0)), direction] if polar.cartesian else [direction]


def _circular(rows: np.ndarray, channel: int) -> Polar | None:
    """A channel that spans one turn, and jumps from end to end far more often than halfway."""
    column = rows[~np.isnan(rows[:, channel]), channel]
    for turn in (360.0, TURN):
        jumps = np.abs(np.diff(column)) / turn
        wraps, halves = (jumps > 0.8).sum(), (np.abs(jumps - 0.5) < 0.1).sum()
        starts_right = min(abs(column.min()), abs(column.min() + turn / 2)) < 0.05 * turn
        spans = 0.93 * turn < np.ptp(column) <= 1.001 * turn
        is_varied = len(np.unique(column)) > MOST_CATEGORIES
        if starts_right and spans and is_varied and wraps >= max(FEWEST_WRAPS, 2 * halves):
            return polar_of_angles(channel, turn, np.empty(0, int), column)
    return None
