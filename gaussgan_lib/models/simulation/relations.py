"""The rules that a record plainly obeys, whatever its channels are called."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...physics import DAY
from ...postprocess.projection import Constraints
from ...series import Schema
from ...units import standard_unit
from .calendar import Calendar
from .marginals import plain_bounds
from .stretches import Stretches

EXACT = 1e-6  # of an SD
FEWEST_DAYS = 20
FEWEST_ROWS_IN_ORDER = 200


@dataclass(frozen=True)
class Relations:
    """What gives every channel from the `free` ones.

    Kept are: constants, repeats and other exact sums; one channel that never passes another
    which it runs close to; times of day that are always zero; and bounds.
    """

    free: np.ndarray  # the channels that are modelled
    mixing: np.ndarray  # (1 + free, channel): each channel from a constant and the free ones
    bounds: np.ndarray  # (2, channel)
    ordered: np.ndarray  # (pair, 2): a lower and an upper place in `free`
    idle: np.ndarray  # (step of the day, channel): true where always zero

    @classmethod
    def fit(
        cls, stretches: Stretches, calendar: Calendar, constraints: Constraints, derived: list[int]
    ) -> Self:
        """The `derived` channels have a formula, and are left to it."""
        rows = stretches.values.reshape(-1, stretches.values.shape[-1])
        free, mixing = exact_relations(rows, derived)
        lower, upper = np.transpose([plain_bounds(column) for column in rows.T])
        return cls(
            free,
            mixing,
            np.array([np.maximum(lower, constraints.lower), np.minimum(upper, constraints.upper)]),
            ordered_pairs(rows, free, constraints.schema),
            idle_times(rows, stretches.seconds.ravel(), calendar),
        )

    def complete(self, free: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """(..., channel) from (..., free) values, which it changes."""
        free[self.idle[:, self.free][slot_of(seconds, len(self.idle))]] = 0
        for lower, upper in self.ordered:
            free[..., lower] = np.minimum(free[..., lower], free[..., upper])
        return (self.mixing[0] + free @ self.mixing[1:]).clip(*self.bounds)


def exact_relations(rows: np.ndarray, derived: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The free channels, and every channel as a constant plus a sum of those."""
    count, channels = rows.shape
    mean, sd = rows.mean(axis=0), rows.std(axis=0)
    varies = np.setdiff1d(np.flatnonzero(np.ptp(rows, axis=0) > 0), derived).astype(int)
    standard = (rows - mean) / np.where(sd > 0, sd, 1)
    correlation = standard.T @ standard / count
    free: list[int] = []
    weights = np.zeros((channels, channels))
    # Small channels come first, so that a total follows from its parts.
    for channel in varies[np.argsort((mean**2 + sd**2)[varies], kind="stable")]:
        share = np.linalg.lstsq(correlation[np.ix_(free, free)], correlation[free, channel])[0]
        if len(free) < count / 2 and 1 - share @ correlation[free, channel] < EXACT**2:
            found = share * sd[channel] / sd[free] * (np.abs(share) > EXACT)
            weights[free, channel] = _tidied(found, EXACT * np.abs(found))
        else:
            free.append(channel)
            weights[channel, channel] = 1
    offset = rows[0] - rows[0] @ weights
    offset[varies] = _tidied(offset[varies], EXACT * sd[varies])
    # A table of constants keeps one variable, which nothing depends on.
    kept = np.array(sorted(free) or [0])
    return kept, np.vstack([offset, weights[kept]])


def _tidied(numbers: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    """Whole numbers made exact, so that a repeated channel is equal to the last bit."""
    return np.where(np.abs(numbers - numbers.round()) <= tolerance, numbers.round(), numbers)


def ordered_pairs(rows: np.ndarray, free: np.ndarray, schema: Schema) -> np.ndarray:
    """Such as a day's low and its high, or a wind and its gusts; highest pairs first."""
    units = [standard_unit(schema.units[channel]) for channel in free]
    scalars = np.isin(free, schema.columns.scalars)
    columns = np.ascontiguousarray(rows[:, free].T)
    falling = list(np.argsort(-columns.mean(axis=1))) if len(rows) >= FEWEST_ROWS_IN_ORDER else []
    pairs = [
        (lower, upper)
        for place, upper in enumerate(falling)
        for lower in falling[place + 1 :]
        if scalars[lower] and scalars[upper] and len({units[lower], units[upper]} - {""}) < 2
        if columns[lower].max() > columns[upper].min() and (columns[lower] <= columns[upper]).all()
    ]
    return np.array(pairs, dtype=int).reshape(-1, 2)


def slot_of(seconds: np.ndarray, slots: int) -> np.ndarray:
    return (seconds % DAY / DAY * slots + 1e-6).astype(int) % slots


def idle_times(rows: np.ndarray, seconds: np.ndarray, calendar: Calendar) -> np.ndarray:
    """Such as a solar panel's nights: zero too often for chance, given the channel's zeros."""
    if not calendar.daily:
        return np.zeros((1, rows.shape[1]), dtype=bool)
    slots = min(round(DAY / calendar.step), 1440)
    slot = slot_of(seconds, slots)
    seen = np.bincount(slot, minlength=slots)[:, None]
    busy = np.transpose([np.bincount(slot, column != 0, slots) for column in rows.T])
    expected = seen * (rows != 0).mean(axis=0)
    return (busy == 0) & (seen >= FEWEST_DAYS) & (expected > 7)
