"""Which channels of an array hold known variables, and the rules that hold between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .units import standard_unit
from .variables import Variable, implied_unit, variable_in

MOST_BROKEN = 0.02  # the share of real values that may break a rule which still counts
CHECKED_ROWS = 5000
OFF_CIRCLE = 0.02  # how far rounding may move a sine and its cosine from the unit circle


@dataclass(frozen=True)
class Column:
    """A channel that holds a known variable. Columns of one `place` belong together."""

    index: int
    variable: Variable
    place: str
    unit: str  # as `variable.units` spells it, or "" where it is not known

    @property
    def quantity(self) -> str:
        """Its name whatever the channel is called: "temperature", or "trento_precipitation"."""
        return f"{self.place}_{self.variable.name}" if self.place else self.variable.name

    @property
    def conversion(self) -> tuple[float, float]:
        return self.variable.units.get(self.unit, (1, 0))

    def to_standard(self, values: Any) -> Any:
        factor, offset = self.conversion
        # Dividing keeps whole pascals exact in hectopascals.
        return (values / 100 if factor == 0.01 else values * factor) + offset

    def from_standard(self, values: Any) -> Any:
        factor, offset = self.conversion
        return (values - offset) / factor

    @property
    def bounds(self) -> np.ndarray:
        """(lower, upper) in the channel's own unit."""
        return self.from_standard(np.array(self.variable.bounds, dtype=float))


@dataclass(frozen=True)
class Order:
    """`lower` never exceeds `upper`, as the dew point never exceeds the temperature."""

    lower: Column
    upper: Column

    def ceiling(self, upper: Any, tolerant: bool = True) -> Any:
        """The most that `lower` can be beside values of `upper`, each in its channel's unit."""
        if self.lower.conversion != self.upper.conversion:
            upper = self.lower.from_standard(self.upper.to_standard(upper))
        return upper + tolerant * self.lower.variable.tolerance / self.lower.conversion[0]

    def is_broken(self, values: np.ndarray) -> np.ndarray:
        return values[..., self.lower.index] > self.ceiling(values[..., self.upper.index])

    def cap(self, values: np.ndarray, tolerant: bool = True) -> None:
        """Bring `lower` down to its ceiling, in place in (..., channel) values."""
        lower = values[..., self.lower.index]
        np.minimum(lower, self.ceiling(values[..., self.upper.index], tolerant), out=lower)


class Columns:
    """The known variables among some channels, by name alone. `Schema.columns` also checks values.

    Iterating gives each `Column`, in the order of the channels.
    """

    def __init__(
        self, channels: Sequence[str], units: Sequence[str], only: Sequence[int] | None = None
    ) -> None:
        self.count = len(channels)
        self._columns: list[Column] = []
        for index in range(self.count) if only is None else only:
            unit = standard_unit(units[index] or implied_unit(channels[index]))
            if found := variable_in(channels[index], unit):
                self._columns.append(Column(index, *found, unit))
        self._by_name = {(it.variable.name, it.place): it for it in reversed(self._columns)}

    def __iter__(self) -> Iterator[Column]:
        return iter(self._columns)

    def get(self, name: str, place: str = "") -> Column | None:
        """The first column of a variable."""
        return self._by_name.get((name, place))

    def pairs(self, first: str, second: str) -> list[tuple[Column, Column]]:
        """The two variables, at every place that has both."""
        ours = [it for (name, _), it in reversed(self._by_name.items()) if name == first]
        return [(it, other) for it in ours if (other := self.get(second, it.place))]

    @property
    def orders(self) -> list[Order]:
        return [
            Order(lower, upper)
            for lower in self
            if (upper := self.get(lower.variable.at_most, lower.place))
        ]

    @property
    def circles(self) -> list[tuple[int, int]]:
        """Positions of the (sine, cosine) pairs."""
        return sorted((sine.index, cosine.index) for sine, cosine in self.pairs("sin", "cos"))

    @property
    def scalars(self) -> list[int]:
        """Positions of all channels, known or not, that are not half of a circle."""
        circular = {index for pair in self.circles for index in pair}
        return [index for index in range(self.count) if index not in circular]

    def borne_out(self, values: np.ndarray) -> list[int]:
        """Positions of the columns whose real (..., channel) values act as their names say.

        Scaled data keeps its names, and a furnace has a temperature too.
        """
        if not self._columns:
            return []
        shape = values.shape[:-1]
        count = int(np.prod(shape))
        some = np.random.default_rng(0).choice(count, min(count, CHECKED_ROWS), replace=False)
        rows = values[np.unravel_index(some, shape)]
        wrong = {it.index for it in self if not _fits(it, rows[:, it.index])}
        wrong |= {it.lower.index for it in self.orders if it.is_broken(rows).mean() > MOST_BROKEN}
        for pair in self.circles:
            if np.mean(np.abs(np.hypot(*rows[:, pair].T) - 1) > OFF_CIRCLE) > MOST_BROKEN:
                wrong |= set(pair)
        return [it.index for it in self if it.index not in wrong]


def _fits(column: Column, recorded: np.ndarray) -> bool:
    variable, values = column.variable, column.to_standard(recorded[np.isfinite(recorded)])
    if not len(values) or (len(variable.name) == 1 and not column.unit):  # V is as often volts
        return False
    if variable.angle:  # under half a turn, it is in some other unit or never wraps
        return bool(column.unit) and 180 < np.ptp(values) <= 360
    (low, high), (lowest, highest) = variable.bounds, variable.seen
    is_usual = not column.unit or lowest <= np.median(values) <= highest
    return is_usual and np.mean((values < low) | (values > high)) <= MOST_BROKEN
