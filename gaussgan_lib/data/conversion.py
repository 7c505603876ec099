"""From the channels that a series has to those that are wanted, by their variables."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from ..columns import Column, Columns
from ..errors import InputError
from ..physics import Derivation, derivation
from ..series import channels_of, labelled, seconds_of, units_of
from ..units import PRESSURE

MOST_IMPOSSIBLE = 0.2  # beyond this share of the values, it is the unit that is wrong

log = logging.getLogger(__name__)


class Conversion:
    """What each wanted channel, given with its unit, follows from in a series.

    A channel that is no known variable is taken by its name.

    Attributes:
        lacking: The wanted channels that do not follow.
        unused: The channels of the series that none follows from.
    """

    def __init__(self, series: xr.DataArray, wanted: Mapping[str, str]) -> None:
        self.series, self.wanted = series, dict(wanted)
        self._channels, self._seconds = channels_of(series), seconds_of(series)
        self._columns = {it.index: it for it in Columns(self._channels, units_of(series))}
        self._targets = {it.index: it for it in Columns(list(wanted), list(wanted.values()))}
        self._sources = _by_quantity(self._channels, self._columns)
        known = [*self._sources, *(["seconds"] if self._seconds is not None else [])]
        self._derivations: dict[int, Derivation] = {}
        for index, name in enumerate(wanted):
            quantity = self._targets[index].quantity if index in self._targets else f"={name}"
            if found := derivation(quantity, known):
                self._derivations[index] = found
        self.inputs = {name for it in self._derivations.values() for name in it.inputs}
        used = {index for quantity, index in self._sources.items() if quantity in self.inputs}
        self.lacking = [it for index, it in enumerate(wanted) if index not in self._derivations]
        self.unused = [it for index, it in enumerate(self._channels) if index not in used]

    def result(self, checked: bool = False) -> xr.DataArray:
        """The wanted channels that follow. Where `checked`, impossible values become gaps."""
        inputs = {quantity: self._standard(quantity, checked) for quantity in sorted(self.inputs)}
        names, units, columns = list(self.wanted), list(self.wanted.values()), []
        for index, derive in self._derivations.items():
            values = np.broadcast_to(derive(inputs), self.series.shape[:-1])
            if target := self._targets.get(index):
                values = target.from_standard(values)
                units[index] = units[index] or target.unit or target.variable.unit
            columns.append(values)
        names, units = ([it[index] for index in self._derivations] for it in (names, units))
        result = labelled(np.stack(columns, axis=-1), names, units).assign_attrs(self.series.attrs)
        return result.assign_coords(self.series.isel(channel=0, drop=True).coords)

    def _standard(self, quantity: str, checked: bool) -> np.ndarray:
        if quantity == "seconds":
            return np.asarray(self._seconds)
        index = self._sources[quantity]
        name, values = self._channels[index], self.series.values[..., index]
        if index not in self._columns:
            return values
        column = _with_unit(self._columns[index], name, values)
        values = column.to_standard(values)
        return _possible(values, column, name) if checked else values


def say_left_out(channels: Iterable[str], why: str) -> None:
    if names := [repr(name) for name in channels]:
        more = f" and {len(names) - 12:,} more" if names[12:] else ""
        log.warning(f"Left out: {', '.join(names[:12])}{more}. {why}")


def _by_quantity(channels: list[str], columns: Mapping[int, Column]) -> dict[str, int]:
    """The first channel that holds each. The sign marks names that are no variable."""
    found = [columns[i].quantity if i in columns else f"={it}" for i, it in enumerate(channels)]
    return {quantity: index for index, quantity in reversed(list(enumerate(found)))}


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


def _possible(values: np.ndarray, column: Column, name: str) -> np.ndarray:
    variable = column.variable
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
