"""Between a file's own weather columns and the StatD2GAN paper's eleven channels."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from ..columns import Columns
from ..errors import InputError, require_choice
from ..papers.statd2gan import CHANNELS, UNITS
from ..physics import HOUR, derivation
from ..series import (
    channels_of,
    has_starts,
    seconds_of,
    source_of,
    step_of,
    units_by_channel,
    with_step,
)
from ..variables import VARIABLES, variable_named
from .conversion import Conversion, say_left_out

LEVELS = {"sea": "sea_level_pressure", "surface": "pressure"}
# The paper works out all its channels from these, even a humidity that was measured.
BASE = {"temperature": "°C", "dew_point": "°C", "pressure": "hPa", "u": "m/s", "v": "m/s"}
NEEDS = {
    "temperature": "temperature (t2m)",
    "dew_point": "dew point (d2m) or relative humidity",
    "pressure": "surface pressure (sp)",
    "sea_level_pressure": "sea-level pressure (msl)",
    "u": "10 m wind (u10 and v10, or speed and direction)",
}


def extra_units(extra: str | Sequence[str], series: xr.DataArray | None = None) -> dict[str, str]:
    """What `extra=` asks for: variables under their own names, or columns of `series`."""
    own, units = {} if series is None else units_by_channel(series), {}
    for name in [extra] if isinstance(extra, str) else map(str, extra or ()):
        if variable := variable_named(name):
            units[variable.name] = variable.unit
        else:
            require_choice("extra", name, [*(it.name for it in VARIABLES if it.cds), *own])
            units[name] = own[name]
    return {name: unit for name, unit in units.items() if name not in UNITS}


def eleven_channels(
    series: xr.DataArray,
    pressure: str | None = None,
    extra: dict[str, str] | None = None,
    *,
    checked: bool = True,
    quiet: bool = False,
) -> xr.DataArray:
    """The paper's channels, then the `extra` ones. Pressure is at sea level unless told or absent.

    Where `checked`, impossible values become gaps; synthetic data must keep its faults. Unless
    `quiet`, a note names the columns that are left out.
    """
    extra, channels = extra or {}, channels_of(series)
    if is_ready := set(CHANNELS) <= set(channels):
        wanted = UNITS
        series = series.assign_coords(units=("channel", _units_or_papers(series)))
    else:
        has_sea = LEVELS["sea"] in _quantities(units_by_channel(series))
        level = pressure or ("sea" if has_sea else "surface")
        require_choice("pressure", level, LEVELS)
        wanted = {LEVELS[level] if it == "pressure" else it: unit for it, unit in BASE.items()}
    conversion = Conversion(series, wanted | extra)
    lacks = [NEEDS.get(name, name) for name in conversion.lacking if name != "v"]
    if lacks := lacks + ([] if is_ready else _lacking_time(series)):
        raise InputError(
            f"As weather, {source_of(series)} lacks: {'; '.join(lacks)}. "
            f"It has {', '.join(channels[:12])}, which gg.read takes as they are."
        )
    if not quiet:
        say_left_out(conversion.unused, "The eleven channels need none; extra= adds further ones.")
    if is_ready:
        return conversion.result()
    base = conversion.result(checked)
    names = [*BASE, *(name for name in extra if name not in wanted)]
    eleven = Conversion(base.assign_coords(channel=names), UNITS | extra).result()
    return eleven.assign_attrs(pressure_level=level)


def _units_or_papers(series: xr.DataArray) -> list[str]:
    return [unit or UNITS.get(name, "") for name, unit in units_by_channel(series).items()]


def _quantities(units: dict[str, str]) -> set[str]:
    return {column.quantity for column in Columns(list(units), list(units.values()))}


def _lacking_time(series: xr.DataArray) -> list[str]:
    if (seconds := seconds_of(series)) is None:
        return ["dates"]
    return [] if seconds.shape[-1] > 1 and np.median(np.diff(seconds)) == HOUR else ["hourly steps"]


def differ_in_form(own: dict[str, str], other: dict[str, str]) -> bool:
    """Whether two sets of channels, with their units, both hold weather but in different ones."""
    shared = {name: unit for name, unit in own.items() if name in other}
    return _holds_weather(own) and _holds_weather(other) and not _holds_weather(shared)


def _holds_weather(units: dict[str, str]) -> bool:
    known = _quantities(units)
    known |= {"pressure"} if LEVELS["sea"] in known else set()
    return all(derivation(name, known) for name in BASE)


def in_form_of(synthetic: xr.DataArray, real: xr.DataArray) -> xr.DataArray:
    """Synthetic weather in the real data's channels, as far as they follow from it."""
    wanted = units_by_channel(real)
    if set(CHANNELS) <= wanted.keys():
        extra = {name: unit for name, unit in wanted.items() if name not in CHANNELS}
        level = real.attrs.get("pressure_level")
        if synthetic.ndim == 3 and seconds_of(synthetic) is None and has_starts(real):
            # Undated windows begin at the hour of the real ones, but on no day in particular.
            start = ("sequence", real["start"].values[:1].repeat(len(synthetic)))
            timed = with_step(synthetic, step_of(real)).assign_coords(start=start)
            return eleven_channels(timed, level, extra, checked=False).drop_vars("start")
        return eleven_channels(synthetic, level, extra, checked=False)
    conversion = _to_columns(synthetic, wanted, synthetic.attrs.get("pressure_level"))
    say_left_out(conversion.unused, "The real data has no such channels.")
    return conversion.result()


def own_columns(series: xr.DataArray, units: dict[str, str], level: str | None) -> xr.DataArray:
    """Weather in the columns of a file that also holds weather. Other channels stay as they are."""
    own = units_by_channel(series)
    if not differ_in_form(own, units):
        return series
    conversion = _to_columns(series, units, level)
    others = [name for name in conversion.unused if name not in UNITS and name in own]
    converted = conversion.result()
    return xr.concat([converted, series.sel(channel=others)], "channel") if others else converted


def _to_columns(series: xr.DataArray, units: dict[str, str], level: str | None) -> Conversion:
    """To a file's channels, named with their `units`. `level` is that of the channel `pressure`."""
    channels = channels_of(series)
    # A model's samples do not say, but the eleven channels prefer the sea.
    is_at_sea = level == "sea" if level else "hour_sin" in channels
    if is_at_sea and LEVELS["sea"] in _quantities(units) and LEVELS["sea"] not in channels:
        channels = [LEVELS["sea"] if name == "pressure" else name for name in channels]
    labels = {"channel": channels, "units": ("channel", _units_or_papers(series))}
    return Conversion(series.assign_coords(labels), units)
