"""Where windows lie in their records, and those records put together again."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from math import ceil, gcd
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view

from ..data.overlap import apart, locate
from ..data.steps import later

SLIGHT_OVERLAP = 0.2
MEANINGFUL_DATES = np.timedelta64(60, "D")
DENSE = 8  # starts within one window


def staggered(position: np.ndarray, skip: int, every: int, period: int) -> slice:
    """Of windows `every` steps apart, each `skip`th or so: those that soon go round a cycle.

    Side by side, windows of a day would all start at one hour, and those of a week on one weekday.
    Nor may they all be the first of their stretch, where gaps come at regular intervals.
    """
    breaks = np.flatnonzero(np.diff(position) != every)
    stretch = int(np.bincount(np.diff(breaks)).argmax()) if len(breaks) > 2 else 1
    while every < period and (
        gcd(skip * every, period) != every
        or skip * every % period < period // 7
        or gcd(skip, stretch) > 1
    ):
        skip += 1
    return slice(None, None, skip)


@dataclass(frozen=True)
class Tape:
    """Records end to end, each step once. Every field has a row for each step."""

    values: np.ndarray
    record: np.ndarray
    position: np.ndarray
    window: np.ndarray  # the one that the step was taken from
    time: np.ndarray | None  # in UTC

    def starts(self, length: int) -> np.ndarray:
        """The rows from which `length` steps follow without a gap."""
        first = np.arange(max(len(self.values) - length + 1, 0))
        last = first + length - 1
        whole = self.position[last] - self.position[first] == length - 1
        return first[whole & (self.record[last] == self.record[first])]

    def cut(self, starts: np.ndarray, length: int) -> np.ndarray:
        windows = sliding_window_view(self.values, length, axis=0).transpose(0, 2, 1)
        return np.ascontiguousarray(windows[starts])

    def followed_by(self, other: Self) -> Self:
        def joined(name: str) -> Any:
            parts = [getattr(self, name), getattr(other, name)]
            return None if any(part is None for part in parts) else np.concatenate(parts)

        return replace(self, **{field.name: joined(field.name) for field in fields(self)})


@dataclass(frozen=True, eq=False)
class Placed:
    """Windows with the `record` that each was cut from, and its first step's `position` there."""

    values: np.ndarray
    record: np.ndarray
    position: np.ndarray
    start: np.ndarray | None  # in UTC
    step_seconds: float | None
    labelled: bool  # whether the places came with the windows, or were found from their values

    @classmethod
    def of(cls, sequences: xr.DataArray, step_seconds: float | None, trusted: bool = True) -> Self:
        """Labels that are not `trusted` count only if windows agree where they claim to overlap."""
        values, coords = np.ascontiguousarray(sequences.values), sequences.coords
        start = coords["start"].values if "start" in coords and step_seconds else None
        start = start if start is not None and start.dtype.kind == "M" else None
        if "record" in coords and np.any(coords.get("position", 0)):
            record = np.unique(coords["record"].values, return_inverse=True)[1]
            placed = cls(values, record, coords["position"].values, start, step_seconds, True)
            if trusted or placed._agree:
                return placed
            start = None
        # Separate samples may all carry one day's dates, only to tell the hour.
        if not trusted and start is not None and np.ptp(start) < MEANINGFUL_DATES:
            start = None
        return cls(values, *locate(values), start, step_seconds, False)

    def of_channel(self, channel: int) -> Self:
        return replace(self, values=self.values[..., [channel]])

    @property
    def length(self) -> int:
        return self.values.shape[1]

    @cached_property
    def separate(self) -> np.ndarray:
        """Indices, in time order, of about as many windows as share no step."""
        if self.labelled:
            return apart(self.record, self.position, self.length)
        # Calm windows cannot be located. Skipping evenly keeps them in their right share.
        order, advance = self._advances
        skip = ceil(self.length / np.minimum(advance, self.length).mean() - SLIGHT_OVERLAP)
        every = int(np.gcd.reduce(advance[advance < self.length], initial=self.length))
        if skip > 1 and every <= self.length // DENSE:
            return order[staggered(self.position[order], skip, every, self.length)]
        return order[::skip]

    @cached_property
    def separate_values(self) -> np.ndarray:
        """Those windows. As a rule they are all of a generator's samples, and so need no copy."""
        is_all = np.array_equal(self.separate, np.arange(len(self.values)))
        return self.values if is_all else self.values[self.separate]

    @cached_property
    def places(self) -> int:
        """How many windows there are, if those that repeat another whole count once."""
        return len(np.unique(np.column_stack([self.record, self.position]), axis=0))

    @property
    def independent(self) -> float:
        """The share of the windows that count as separate trials."""
        return len(self.separate) / self.places

    @cached_property
    def tape(self) -> Tape | None:
        """None unless windows run on into each other, and agree where they overlap."""
        order, advance = self._advances
        if not ((advance > 0) & (advance <= self.length)).any() or not self._agree:
            return None
        rank, offset = np.nonzero(np.arange(self.length) >= self.length - advance[:, None])
        window, time = order[rank], None
        if self.start is not None and self.step_seconds:
            time = later(self.start[window], offset, self.step_seconds)
        position = self.position[window] + offset
        return Tape(self.values[window, offset], self.record[window], position, window, time)

    @cached_property
    def _advances(self) -> tuple[np.ndarray, np.ndarray]:
        """The windows in time order, and how many steps each starts after the one before."""
        order = np.lexsort((self.position, self.record))
        follows = np.diff(self.record[order], prepend=-1) == 0
        return order, np.where(follows, np.diff(self.position[order], prepend=0), self.length + 1)

    @cached_property
    def _agree(self) -> bool:
        """Windows that were each standardised, or spoiled, do not."""
        order, advance = self._advances
        rank = np.flatnonzero(advance < self.length)
        shared = self.values[order[rank], 0], self.values[order[rank - 1], advance[rank]]
        return bool(np.allclose(*shared, rtol=1e-6, atol=0))
