"""From the channels that a series has to those that are wanted, by their variables."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from ..columns import Column, Columns
from ..errors import InputError
from ..physics import DAY, HOUR, derivation
from ..series import channels_of, labelled, seconds_of, units_of
from ..units import NONE, PRESSURE
from ..variables import Variable
from .limits import PACKING_ERROR

MOST_IMPOSSIBLE = 0.2  # beyond this share of the values, it is the unit that is wrong
FEWEST_RESTARTS = 2  # of a running total

log = logging.getLogger(__name__)


class Conversion:
    """What each wanted channel, given with its unit, follows from in a series.

    A channel that is no known variable is taken by its name.

    Attributes:
        lacking: The wanted channels that do not follow.
        unused: The channels of the series that none follows from.
    """

    def __init__(self, series: xr.DataArray, wanted: Mapping[str, str]) -> None:
        self.series, self._wanted = series, wanted
        self._channels, self._seconds = channels_of(series), seconds_of(series)
        columns = _every_column(self._channels, units_of(series))
        self._sources = {it.quantity: it for it in reversed(columns)}  # the first that holds each
        known = [*self._sources, *(["seconds"] if self._seconds is not None else [])]
        targets = _every_column(list(wanted), list(wanted.values()))
        self._ways = {
            name: (target, derive)
            for name, target in zip(wanted, targets, strict=True)
            if (derive := derivation(target.quantity, known))
        }
        self._inputs = {quantity for _, derive in self._ways.values() for quantity in derive.inputs}
        used = {it.index for quantity, it in self._sources.items() if quantity in self._inputs}
        self.lacking = [name for name in wanted if name not in self._ways]
        self.unused = [it for index, it in enumerate(self._channels) if index not in used]

    def result(self, checked: bool = False) -> xr.DataArray:
        """The wanted channels that follow. Where `checked`, impossible values become gaps."""
        inputs = {quantity: self._standard(quantity, checked) for quantity in sorted(self._inputs)}
        values, units = np.empty((*self.series.shape[:-1], len(self._ways))), []
        for index, (name, (target, derive)) in enumerate(self._ways.items()):
            values[..., index] = target.from_standard(derive(inputs))
            units.append(self._wanted[name] or target.unit or target.variable.unit)
        result = labelled(values, list(self._ways), units).assign_attrs(self.series.attrs)
        return result.assign_coords(self.series.isel(channel=0, drop=True).coords)

    def _standard(self, quantity: str, checked: bool) -> np.ndarray:
        if quantity == "seconds":
            return np.asarray(self._seconds)
        column = self._sources[quantity]
        name, values = self._channels[column.index], self.series.values[..., column.index]
        values = _with_unit(column, name, values).to_standard(values)
        if column.variable.amount and self._seconds is not None:
            values = _by_hour(values, self._seconds, name)
        return _possible(values, column.variable, name) if checked else values


def say_left_out(channels: Iterable[str], why: str) -> None:
    if names := [repr(name) for name in channels]:
        more = f" and {len(names) - 12:,} more" if names[12:] else ""
        log.warning(f"Left out: {', '.join(names[:12])}{more}. {why}")


def _every_column(channels: list[str], units: list[str]) -> list[Column]:
    """A channel that holds no known variable is one of its own, which the sign marks."""
    known = {column.index: column for column in Columns(channels, units)}
    return [
        known.get(index) or Column(index, Variable(f"={name}", NONE), place="", unit="")
        for index, name in enumerate(channels)
    ]


def _with_unit(column: Column, name: str, values: np.ndarray) -> Column:
    known = column.variable.units
    if not column.unit and known is PRESSURE:  # its units differ tenfold, so the size tells
        typical = np.nanmedian(values)
        unit = next((it for it in known if 500 < typical * known[it][0] < 1100), "")
        column = replace(column, unit=unit)
    if column.unit not in known:
        raise InputError(
            f"The unit of {name!r} is not given. Put one of {', '.join(known)} in its header, "
            f"like '{name} ({column.variable.unit})'."
        )
    return column


def _by_hour(amounts: np.ndarray, seconds: np.ndarray, name: str) -> np.ndarray:
    """ERA5-Land's amounts are totals since midnight UTC, which fall only at 01:00."""
    follows = np.diff(seconds, prepend=np.nan) == HOUR
    gains = np.where(follows, np.diff(amounts, prepend=np.nan), np.nan)
    is_first = np.broadcast_to(seconds % DAY == HOUR, amounts.shape)
    falls = gains < -PACKING_ERROR * np.fmax.reduce(amounts, axis=None)
    if falls[~is_first].any() or falls.sum() < FEWEST_RESTARTS:
        return amounts
    log.warning(f"{name!r} holds totals since midnight, so each hour's gain is used.")
    return np.where(is_first, amounts, gains)


def _possible(values: np.ndarray, variable: Variable, name: str) -> np.ndarray:
    impossible = (values < variable.seen[0]) | (values > variable.seen[1])
    is_fraction = variable.unit == "%" and np.nanmax(values) <= 1
    if impossible.mean() > MOST_IMPOSSIBLE or is_fraction:
        raise InputError(
            f"The values of {name!r} are impossible in the unit that was taken for them. "
            f"Put the right one in its header, like '{name} ({variable.unit})'."
        )
    if impossible.any():
        log.warning(f"{name!r}: {impossible.sum():,} impossible values count as missing.")
    # Packing and instruments leave amounts a little below zero.
    return np.where(impossible, np.nan, values.clip(0) if variable.amount else values)
