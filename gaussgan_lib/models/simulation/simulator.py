"""Generators that also give one long, dated series."""

import warnings
from abc import abstractmethod
from typing import Any

import numpy as np
import xarray as xr

from ...errors import InputError, require_whole
from ...physics import YEAR
from ..base import Arrays, Generator, require_seed
from .calendar import LONGEST_UNSEEN_SEASON, Calendar
from .parts import flatten, rebuild
from .stretches import Stretches

MOST_SIMULATED_VALUES = 2 * 10**8


class Simulator(Generator):
    calendar: Calendar

    @property
    def wanders(self) -> bool:
        """Whether some channel never forgets where it began, and so needs a `history`."""
        return False

    def read_calendar(self, train: xr.DataArray) -> Stretches:
        """Fit `calendar`, and return the training data as unbroken as its coordinates allow."""
        joined = Stretches.joined(train)
        stretches = joined or Stretches.apart(train)
        self.calendar = Calendar.fit(train, stretches, dated=joined is not None)
        return stretches

    @abstractmethod
    def run(
        self, seconds: np.ndarray, members: int, history: Any, given: Any, rng: np.random.Generator
    ) -> np.ndarray:
        """(member, time, channel) values at these evenly spaced times."""

    def simulate(
        self,
        start: Any,
        end: Any,
        *,
        seed: int = 0,
        members: int | None = None,
        history: Any = None,
        given: Any = None,
    ) -> xr.DataArray:
        """Generate one unbroken, dated series at the training data's step, in its units.

        The model must have been fitted on windows of a dated record.

        Args:
            start, end: Both are included. They are UTC unless they carry an offset, and a date
                alone means its midnight.
            seed: The same seed and arguments give the same series.
            members: The size of an ensemble.
            history: A dated (time, channel) record to continue, for "autoregressive" only. Only
                what precedes `start` is used.
            given: For "autoregressive" only: a dated table of the columns that `gg.fit` was told
                are known in advance, or a dict of what is fixed in a sequence, as in `sample`.

        Returns:
            A (time, channel) `DataArray`, or (sequence, time, channel) with `members`: at most
            200 million values.
        """
        require_seed(seed)
        self.require_given(given)
        if not self.calendar.dated:
            raise InputError(
                f"This {self.name} was fitted on windows that form no dated record, so it has no "
                "calendar to simulate. Draw windows with sample, or fit it on a table with dates."
            )
        count = 1 if members is None else members
        require_whole("The members", count)
        most = MOST_SIMULATED_VALUES // (count * len(self.schema.channels))
        seconds, stamps = self.calendar.span(start, end, most)
        self._warn_of_unseen_seasons(seconds)
        values = self.run(seconds, int(count), history, given, np.random.default_rng(seed))
        return self._labelled(values[0] if members is None else values).assign_coords(time=stamps)

    def _warn_of_unseen_seasons(self, seconds: np.ndarray) -> None:
        if self.calendar.yearly or self.calendar.step > YEAR / 2:
            return
        seen, asked = (t[:: len(t) // 500 + 1] for t in (self.calendar.starts, seconds))
        apart = np.abs((asked[:, None] - seen + YEAR / 2) % YEAR - YEAR / 2).min(axis=1)
        if apart.max() > LONGEST_UNSEEN_SEASON:
            warnings.warn(
                "The training data does not cover a whole year, so the series has no seasons: "
                "every month looks like the months that were seen.",
                stacklevel=3,
            )

    def refuse_history(self, history: Any) -> None:
        if history is not None:
            raise InputError(f"{self.name} cannot continue a history; autoregressive can.")

    def state(self) -> Arrays:
        return Generator.state(self) | flatten("calendar", self.calendar)

    def restore(self, state: Arrays) -> None:
        Generator.restore(self, state)
        self.calendar = rebuild("calendar", Calendar, state)
