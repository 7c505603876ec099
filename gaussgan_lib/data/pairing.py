"""Putting a synthetic file beside a real one: the same channels, units and windows."""

import logging

import numpy as np
import xarray as xr

from ..errors import InputError
from ..physics import CHANNELS, is_weather
from ..series import (
    channels_of,
    labelled,
    require_step,
    step_of,
    units_by_channel,
    units_of,
    unnamed_channels,
)
from ..units import require_same_units
from .read.options import plain
from .split import Split, split
from .steps import is_dated, on_grid
from .weather_columns import eleven_channels, lacking, weather_names
from .windows import choose_window, cut, cut_each, whole_length

TENDENCY_HOURS = 3

log = logging.getLogger(__name__)


def as_weather_if_it_is(series: xr.DataArray, weather: bool | None) -> xr.DataArray:
    """The eleven channels if asked for or, by default, if they determine every column."""
    channels = channels_of(series)
    names = weather_names(channels)
    loses_nothing = len(names) == len(channels) and not {"sea", "surface"} <= set(names)
    if weather is None and loses_nothing and not lacking(channels):
        try:
            return eleven_channels(series)
        except InputError as error:
            log.warning(f"{error} The columns are taken as they are.")
    return eleven_channels(series) if weather else series


def pair(
    real: xr.DataArray,
    synthetic: xr.DataArray,
    length: int | None = None,
    stride: int | None = None,
    weather: bool | None = None,
) -> tuple[Split, xr.DataArray]:
    """The split real data and the synthetic windows, from two results of `read`."""
    theirs = channels_of(synthetic)
    is_timed = is_dated(synthetic) or "start" in synthetic.coords
    if weather is None and is_weather(theirs) and not lacking(channels_of(real)):
        weather = True
    elif weather is None and not is_weather(theirs) and (lacking(theirs) or not is_timed):
        weather = False
    real = as_weather_if_it_is(real, weather)
    data = split(real, whole_length(synthetic) if length is None else length, stride)
    if _lacks_first_tendencies(synthetic, data.train):
        for windows in (data.train, data.test):  # so that none is compared
            windows.values[:, :TENDENCY_HOURS, -1] = 0
    return data, windows_like(synthetic, data)


def windows_like(synthetic: xr.DataArray, data: Split) -> xr.DataArray:
    """A synthetic record or set of sequences, cut as the real data was."""
    synthetic = on_grid(synthetic) if synthetic.ndim == 2 else synthetic
    require_step(synthetic, step_of(data.train))
    first_tendencies = data.train.values[:, :TENDENCY_HOURS, -1]
    if _lacks_first_tendencies(synthetic, data.train) and first_tendencies.any():
        raise InputError(
            "A file of separate weather windows cannot hold their first pressure tendencies. "
            "Pass the samples themselves, or judge the file with `gaussgan evaluate`."
        )
    if _is_unconverted_weather(synthetic, data.train):
        synthetic = _synthetic_weather(synthetic, data.train.attrs.get("pressure_level"))
    synthetic = _with_channels_of(synthetic, data.train)
    length, stride = choose_window(data.train, data.train.sizes["time"], data.stride)
    if synthetic.ndim == 2:
        windows = cut(on_grid(synthetic), length, stride)
    else:
        windows = cut_each(synthetic, length, stride)
    if not len(windows):
        raise InputError(
            f"The synthetic data, of shape {synthetic.shape}, has no unbroken stretch of {length} "
            "steps, the length of the real windows. Give more of it, or a shorter --length."
        )
    if dropped := windows.attrs["dropped"]:
        log.warning(
            f"{dropped:,} synthetic windows touch a gap or a missing value, and are dropped."
        )
    return windows


def _is_unconverted_weather(synthetic: xr.DataArray, real: xr.DataArray) -> bool:
    names = channels_of(synthetic)
    has_all_eleven = set(CHANNELS) <= set(map(plain, names))
    return is_weather(channels_of(real)) and bool(weather_names(names)) and not has_all_eleven


def _lacks_first_tendencies(synthetic: xr.DataArray, real: xr.DataArray) -> bool:
    """Separate windows in a file's own columns have no earlier pressure."""
    is_windows = synthetic.ndim == 3 and synthetic.sizes["time"] == real.sizes["time"]
    return is_windows and _is_unconverted_weather(synthetic, real)


def _with_channels_of(synthetic: xr.DataArray, real: xr.DataArray) -> xr.DataArray:
    """Names are matched in any letter case; columns that the real data lacks are left out."""
    units = units_by_channel(real)
    spelling = {plain(name): name for name in units}
    names = [it if it in units else spelling.get(plain(it), it) for it in channels_of(synthetic)]
    synthetic = synthetic.assign_coords(channel=names)
    require_same_units(units, units_by_channel(synthetic), "synthetic data")
    if set(units) < set(names) and list(units) != unnamed_channels(len(units)):
        return synthetic.sel(channel=list(units))
    return synthetic


def _synthetic_weather(series: xr.DataArray, pressure: str | None) -> xr.DataArray:
    if series.ndim == 2 or "start" not in series.coords:
        return eleven_channels(series, pressure, checked=False)
    # Laid end to end, days apart and at their own hours, the sequences convert as one record.
    count, steps, _ = series.shape
    start = series["start"].values.astype("datetime64[s]")
    time_of_day = start - start.astype("datetime64[D]")
    days = (np.arange(count) * (steps // 24 + 3)).astype("datetime64[D]")
    time = (days + time_of_day)[:, None] + np.arange(steps).astype("timedelta64[h]")
    flat = labelled(series.values.reshape(count * steps, -1), channels_of(series), units_of(series))
    record = eleven_channels(flat.assign_coords(time=time.ravel()), pressure, checked=False)
    values = record.values.reshape(count, steps, -1)
    sequences = labelled(values, channels_of(record), units_of(record), 3600, **series.attrs)
    return sequences.assign_coords(start=series["start"])
