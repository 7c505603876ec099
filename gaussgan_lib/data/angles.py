"""Directions as a sine and a cosine, for models that know no angles: 359° then lies by 1°."""

import numpy as np
import xarray as xr

from ..columns import Column
from ..series import channels_of, columns_of, units_of


def unwrapped(series: xr.DataArray) -> xr.DataArray:
    """Each direction as its sine, with its cosine in a new last channel."""
    if not (angles := _angles(series)):
        return series
    names, units, count = channels_of(series), units_of(series), series.sizes["channel"]
    result = series.isel(channel=[*range(count), *(angle.index for angle in angles)])
    for cosine, angle in enumerate(angles, count):
        radians = np.radians(angle.to_standard(series.values[..., angle.index]))
        result.values[..., angle.index] = np.sin(radians)
        result.values[..., cosine] = np.cos(radians)
        names.append(f"{names[angle.index]} cos")
        units.append("")
        names[angle.index], units[angle.index] = f"{names[angle.index]} sin", ""
    return result.assign_coords(channel=names, units=("channel", units))


def wrapped(samples: xr.DataArray, like: xr.DataArray) -> xr.DataArray:
    """The inverse of `unwrapped(like)`."""
    count = like.sizes["channel"]
    result = samples.isel(channel=list(range(count)))
    for cosine, angle in enumerate(_angles(like), count):
        radians = np.arctan2(samples.values[..., angle.index], samples.values[..., cosine])
        real = like.values[..., angle.index]
        decimals = 6 if (real % 1 > 0).any() else 0  # rounded first, or 359.6 would become 360
        turned = angle.from_standard(np.degrees(radians)).round(decimals)
        is_signed = (real < 0).any()
        result.values[..., angle.index] = turned if is_signed else turned % angle.from_standard(360)
    return result.assign_coords(channel=channels_of(like), units=("channel", units_of(like)))


def _angles(series: xr.DataArray) -> list[Column]:
    return [column for column in columns_of(series) if column.variable.angle]
