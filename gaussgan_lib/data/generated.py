"""Between a user's columns and what `gaussgan generate` gives a model, and back."""

import re

import numpy as np
import xarray as xr

from ..series import channels_of, units_by_channel, units_of
from ..units import standard_unit
from .weather_columns import weather_names

DIRECTION = re.compile(r"dir(ection)?(?![a-z])|^wd|heading|bearing", re.IGNORECASE)


def unwrapped(series: xr.DataArray) -> xr.DataArray:
    """Each direction as its sine, with its cosine in a new last channel, so 359° lies by 1°."""
    if not (angles := _directions(series)):
        return series
    names, radians = channels_of(series), np.radians(series.values[..., angles])
    result = series.isel(channel=[*range(len(names)), *angles])
    result.values[..., angles], result.values[..., len(names) :] = np.sin(radians), np.cos(radians)
    return result.assign_coords(channel=names + [f"cosine of {names[it]}" for it in angles])


def restored(samples: xr.DataArray, like: xr.DataArray) -> xr.DataArray:
    """The inverse of `unwrapped(like)`. Counts stay whole, and dew points below the temperature."""
    channels, units, angles = channels_of(like), units_of(like), _directions(like)
    result = samples.isel(channel=list(range(len(channels))))
    values = result.values
    radians = np.arctan2(values[..., angles], samples.values[..., len(channels) :])
    values[..., angles] = np.degrees(radians).round(6)
    real = like.values.reshape(-1, len(channels))
    whole = ~(np.rint(real) != real).any(axis=0, where=~np.isnan(real))
    values[..., whole] = np.rint(values[..., whole])
    values[..., angles] %= 360
    names = weather_names(channels)
    if {"temperature", "dew_point"} <= set(names):
        air, dew = (channels.index(names[it]) for it in ("temperature", "dew_point"))
        if units[air] and standard_unit(units[air]) == standard_unit(units[dew]):
            values[..., dew] = np.minimum(values[..., dew], values[..., air])
    return result


def _directions(series: xr.DataArray) -> list[int]:
    return [
        index
        for index, (name, unit) in enumerate(units_by_channel(series).items())
        if DIRECTION.search(name) and standard_unit(unit) == "°"
    ]
