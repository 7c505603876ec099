"""Between a file's own weather columns and the eleven channels."""

import logging

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import InputError, require_choice
from ..physics import (
    BASE_VARIABLES,
    dew_point_at,
    is_weather,
    weather_record,
    wind_components,
    wind_from_degrees,
)
from ..series import channels_of, labelled, units_by_channel
from ..units import standard_unit
from .quantities import PRESSURE, QUANTITIES, quantity_of
from .steps import is_dated

# What has ever been seen at the surface, with room to spare, in °C, hPa, m/s, % and degrees.
POSSIBLE = {
    "temperature": (-95, 65),
    "dew_point": (-105, 45),
    "humidity": (0.01, 110),
    "sea": (850, 1100),
    "surface": (300, 1100),
    "u": (-75, 75),
    "v": (-75, 75),
    "speed": (0, 100),
    "direction": (0, 360),
}
PRESSURE_LEVELS = {"sea": "sea-level pressure (msl)", "surface": "surface pressure (sp)"}

log = logging.getLogger(__name__)


def weather_names(channels: list[str]) -> dict[str, str]:
    """The channel that holds each weather quantity that is there."""
    return {quantity: name for name in channels[::-1] if (quantity := quantity_of(name))}


def lacking(channels: list[str], pressure: str | None = None) -> list[str]:
    """What the eleven channels need and these lack."""
    has = set(weather_names(channels))
    levels = [pressure] if pressure else list(PRESSURE_LEVELS)
    has_wind = has >= {"u", "v"} or has >= {"speed", "direction"}
    needs = {
        "temperature (t2m)": "temperature" in has,
        "dew point (d2m) or relative humidity": has & {"dew_point", "humidity"},
        " or ".join(PRESSURE_LEVELS[level] for level in levels): has & set(levels),
        "10 m wind (u10 and v10, or speed and direction)": has_wind,
    }
    return [need for need, met in needs.items() if not met]


def eleven_channels(
    record: xr.DataArray, pressure: str | None = None, checked: bool = True
) -> xr.DataArray:
    """The weather channels of a record from `read`; sea-level pressure unless told or absent.

    Where `checked`, impossible values become gaps. Synthetic data must keep its faults.
    """
    channels = channels_of(record)
    if is_weather(channels):
        return record
    if pressure is not None:
        require_choice("pressure", pressure, PRESSURE_LEVELS)
    _require_hourly_weather(record, pressure)
    names = weather_names(channels)
    level = pressure or ("sea" if "sea" in names else "surface")
    units = units_by_channel(record)

    def get(quantity: str) -> np.ndarray:
        values = record.values[:, channels.index(names[quantity])]
        factor, offset = _conversion(quantity, names[quantity], units[names[quantity]], values)
        # Dividing keeps whole pascals exact in hectopascals.
        values = (values / 100 if factor == 0.01 else values * factor) + offset
        return _possible(values, quantity, names[quantity]) if checked else values

    temperature = get("temperature")
    if "dew_point" in names:
        dew_point = get("dew_point")
    else:
        dew_point = dew_point_at(temperature, get("humidity"))
    if {"u", "v"} <= set(names):
        u, v = get("u"), get("v")
    else:
        u, v = wind_components(get("speed"), get("direction"))
    base = np.stack([temperature, dew_point, get(level), u, v]).T
    attrs = record.attrs | {"pressure_level": level}
    return weather_record(pd.DataFrame(base, record["time"].values, BASE_VARIABLES), **attrs)


def _require_hourly_weather(record: xr.DataArray, pressure: str | None) -> None:
    channels, lacks = channels_of(record), lacking(channels_of(record), pressure)
    if record.ndim != 2 or not is_dated(record):
        lacks.append("a single dated record")
    elif len(record) < 2 or np.median(np.diff(record["time"].values)) != np.timedelta64(1, "h"):
        lacks.append("hourly steps")
    if lacks:
        raise InputError(
            f"As weather, {record.attrs.get('source', 'the data')} lacks: {'; '.join(lacks)}. "
            f"It has {', '.join(channels[:12])}, which gg.read takes as they are."
        )


def _conversion(quantity: str, name: str, unit: str, values: np.ndarray) -> tuple[float, float]:
    known = QUANTITIES[quantity][0]
    if not unit and known is PRESSURE:  # its units differ tenfold, so the size tells
        typical = np.nanmedian(values)
        unit = next((it for it in known if 500 < typical * known[it][0] < 1100), "")
    if standard_unit(unit) not in known:
        raise InputError(
            f"The unit of {name!r} is {repr(unit) if unit else 'not given'}. Put one of "
            f"{', '.join(known)} in its header, like '{name} ({next(iter(known))})'."
        )
    return known[standard_unit(unit)]


def _possible(values: np.ndarray, quantity: str, name: str) -> np.ndarray:
    low, high = POSSIBLE[quantity]
    impossible = (values < low) | (values > high)
    if impossible.mean() > 0.2 or (quantity == "humidity" and np.nanmax(values) <= 1):
        example = next(iter(QUANTITIES[quantity][0]))
        raise InputError(
            f"The values of {name!r} are impossible in the unit that was taken for them. "
            f"Put the right one in its header, like '{name} ({example})'."
        )
    if impossible.any():
        log.warning(f"{name!r}: {impossible.sum():,} impossible values count as missing.")
    return np.where(impossible, np.nan, values)


def own_columns(weather: xr.DataArray, units: dict[str, str], level: str | None) -> xr.DataArray:
    """Those of a file's channels, named with their `units`, that the eleven determine."""
    level = level or ("sea" if "sea" in weather_names(list(units)) else "surface")
    of = dict(zip(channels_of(weather), np.moveaxis(weather.values, -1, 0), strict=True))
    towards = np.arctan2(of["wind_dir_sin"], of["wind_dir_cos"])
    u, v = of["wind_speed"] * np.sin(towards), of["wind_speed"] * np.cos(towards)
    # Rounded first, so that north is 0 and never 359.99999; a calm is 0 by convention.
    direction = np.where(of["wind_speed"] == 0, 0, wind_from_degrees(u, v).round(6) % 360)
    of |= {level: of["pressure"], "u": u, "v": v, "speed": of["wind_speed"], "direction": direction}
    columns = {}
    for quantity, name in weather_names(list(units)).items():
        if quantity in of:
            factor, offset = _conversion(quantity, name, units[name], of[quantity])
            columns[name] = (of[quantity] - offset) / factor
    names = [name for name in units if name in columns]
    values = np.stack([columns[name] for name in names], axis=-1)
    result = labelled(values, names, [units[name] for name in names], **weather.attrs)
    return result.assign_coords(weather.isel(channel=0).drop_vars(["channel", "units"]).coords)
