"""Between a user's channels and the free, continuous variables that a model learns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import xarray as xr

from ...postprocess.projection import Constraints
from ...series import Schema
from .calendar import Calendar
from .derived import CHECKED_WINDOWS, derived_channels, fill, looks_back
from .marginals import Levels, Marginal, Warp, decimals_of, rounded
from .relations import Relations
from .stretches import Stretches
from .vectors import Vector, polars


@dataclass(frozen=True)
class Encoding:
    """One variable for each of `scalars`, then two for each of `vectors`.

    The other channels follow from those, by the `relations` of the record or by a formula.
    """

    scalars: np.ndarray
    marginals: list[Marginal]
    # (pair, 2): a lower and an upper scalar. The lower one is modelled as its distance below the
    # upper, as a dew point is by its depression.
    gaps: np.ndarray
    vectors: list[Vector]
    decimals: np.ndarray  # of each channel
    relations: Relations
    derived: np.ndarray  # the channels that have a formula
    lead: int  # steps that `decode` uses up, because a formula looks back

    @classmethod
    def fit(
        cls, train: xr.DataArray, stretches: Stretches, calendar: Calendar, rng: np.random.Generator
    ) -> Self:
        constraints = Constraints.fit(train)
        columns = constraints.schema.columns
        some = Stretches.apart(train[:: len(train) // CHECKED_WINDOWS + 1])
        derived = derived_channels(columns, some.values, some.seconds)
        relations = Relations.fit(stretches, calendar, constraints, derived)
        rows = stretches.values.reshape(-1, train.sizes["channel"])
        free = set(relations.free.tolist())
        vectors = [Vector.fit(polar, rows) for polar in polars(columns, rows, free)]
        free -= {channel for vector in vectors for channel in vector.polar.channels}
        pairs = [
            (order.lower.index, order.upper.index)
            for order in columns.orders
            if order.lower.unit == order.upper.unit
            and {order.lower.index, order.upper.index} <= free
        ]
        gaps = np.array(pairs, dtype=int).reshape(-1, 2)
        pressures = [it.index for it in columns if it.unit and np.isfinite(it.variable.margin)]
        marginals = []
        for channel in sorted(free):
            recorded = _recorded(rows, channel, gaps)
            if channel in gaps[:, 0]:
                marginals.append(replace(Marginal.fit(recorded, rng), bounds=np.array([0, np.inf])))
            elif (
                channel in gaps[:, 1] or channel in pressures
            ):  # their cycles add, if left straight
                bounds = relations.bounds[:, channel]
                marginals.append(Marginal(Levels.fit(recorded), Warp.straight(recorded), bounds))
            else:
                marginals.append(Marginal.fit(recorded, rng))
        return cls(
            np.array(sorted(free), dtype=int),
            marginals,
            gaps,
            vectors,
            np.array([decimals_of(column) for column in rows.T]),
            relations,
            np.array(derived, dtype=int),
            looks_back(columns, derived, calendar.step),
        )

    @property
    def ends_with_wind(self) -> bool:
        return bool(self.vectors) and self.vectors[-1].polar.has_speed

    def names(self, channels: list[str]) -> list[str]:
        names = [channels[it] + "_depression" * (it in self.gaps[:, 0]) for it in self.scalars]
        for vector in self.vectors:
            is_the_wind = vector is self.vectors[-1] and self.ends_with_wind
            prefix = "" if is_the_wind else f"{channels[vector.polar.channels[0]]}_"
            names += [f"{prefix}u", f"{prefix}v"]
        return names

    def encode(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        numbers = [
            marginal.encode(_recorded(values, channel, self.gaps), rng)
            for channel, marginal in zip(self.scalars, self.marginals, strict=True)
        ]
        for vector in self.vectors:
            numbers += vector.encode(values, rng)
        return np.stack(numbers, axis=-1)

    def decode(self, numbers: np.ndarray, seconds: np.ndarray, schema: Schema) -> np.ndarray:
        """(row, time, channel), without the first `lead` steps."""
        values = np.zeros((*numbers.shape[:2], len(schema.channels)))
        for place, (channel, marginal) in enumerate(zip(self.scalars, self.marginals, strict=True)):
            values[..., channel] = marginal.decode(numbers[..., place])
        for lower, upper in self.gaps:
            values[..., lower] = values[..., upper] - values[..., lower]
        for place, vector in enumerate(self.vectors):
            vector.decode(numbers[..., len(self.scalars) + 2 * place :], values)
        self._round(values, self.relations.free)
        values = self.relations.complete(values[..., self.relations.free], seconds)
        fill(schema.columns, self.derived.tolist(), values, seconds)
        self._round(values, self.derived)
        return values[:, self.lead :]

    def _round(self, values: np.ndarray, channels: np.ndarray) -> None:
        for channel in channels:
            values[..., channel] = rounded(values[..., channel], self.decimals[channel])


def _recorded(values: np.ndarray, channel: int, gaps: np.ndarray) -> np.ndarray:
    for lower, upper in gaps:
        if lower == channel:
            return (values[..., upper] - values[..., lower]).clip(0).round(9)
    return values[..., channel]
