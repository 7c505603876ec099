"""Channels that a formula gives from others, such as a humidity, and so need no model."""

from collections.abc import Collection

import numpy as np

from ...columns import Columns
from ...physics import FORMULAS, TENDENCY_SPAN, derivation

CHECKED_WINDOWS = 200
CLOSE = 0.1  # of an SD, which allows for a humidity in whole per cent
MOST_OFF = 0.01  # the share of steps that may differ, as just after a gap


def looks_back(columns: Columns, derived: Collection[int], step: float) -> int:
    """How many earlier steps the `derived` channels need."""
    tendency = columns.get("pressure_tendency")
    is_needed = tendency and tendency.index in derived and TENDENCY_SPAN % step == 0
    return int(TENDENCY_SPAN / step) if is_needed else 0


def derived_channels(
    columns: Columns, windows: np.ndarray, seconds: np.ndarray, kept: Collection[int] = ()
) -> list[int]:
    """Those, not `kept`, that real (window, time, channel) values show to follow from the rest."""
    derived: list[int] = []
    by_quantity = {column.quantity: column.index for column in columns}
    for name in dict.fromkeys(name for name, _, _ in FORMULAS if name in by_quantity):
        index = by_quantity[name]
        expected = _derive(columns, index, [*derived, index], windows, seconds)
        if expected is not None and index not in kept:
            lead = looks_back(columns, [index], seconds[0, 1] - seconds[0, 0])
            error = np.abs(expected - windows[..., index])[:, lead:]
            tolerance = CLOSE * windows[..., index].std() + 1e-9
            if error.size and np.mean(error <= tolerance) >= 1 - MOST_OFF:
                derived.append(index)
    return derived


def fill(
    columns: Columns, derived: Collection[int], values: np.ndarray, seconds: np.ndarray
) -> None:
    """Work out the `derived` channels of (row, time, channel) values, in place."""
    for index in derived:
        values[..., index] = _derive(columns, index, derived, values, seconds)


def _derive(
    columns: Columns, index: int, unknown: Collection[int], values: np.ndarray, seconds: np.ndarray
) -> np.ndarray | None:
    (target,) = (column for column in columns if column.index == index)
    known = {column.quantity: column for column in columns if column.index not in unknown}
    if not (derive := derivation(target.quantity, [*known, "seconds"])):
        return None
    inputs = {
        name: known[name].to_standard(values[..., known[name].index])
        for name in derive.inputs & known.keys()
    }
    return target.from_standard(derive(inputs | {"seconds": seconds}))
