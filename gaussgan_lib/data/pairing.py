"""The way in: real data as a split, and synthetic data in its channels."""

import copy
import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from ..errors import InputError
from ..physics import DAY, HOUR, TENDENCY_SPAN
from ..series import (
    Schema,
    channels_of,
    require_step,
    seconds_of,
    step_of,
    units_by_channel,
)
from ..working_days import WORKING_DAY
from .conversion import say_left_out
from .layout import Layout, zone_of
from .read import read
from .read.files import find_files, is_files
from .read.options import NoSuchId, Options, plain
from .split import Split, is_read, split
from .steps import on_grid
from .synthetic import read_synthetic
from .weather_columns import differ_in_form, eleven_channels, extra_units, in_form_of
from .windows import LONGEST_WHOLE, choose_window, cut, cut_each, whole_length

LONGEST_DATED = 130 * DAY  # of a window; the usual lengths reach 120 days

log = logging.getLogger(__name__)


def read_real(
    real: Any, weather: bool | None = False, extra: Sequence[str] = (), **options: Any
) -> tuple[xr.DataArray, xr.DataArray]:
    """The data in its own columns, and in the channels that are modelled or judged."""
    own = real if is_read(real) and not options else read(real, **options)
    if extra and not weather:
        raise InputError("extra= (--extra) adds to weather=True (--weather). Give both or neither.")
    return own, eleven_channels(own, extra=extra_units(extra, own)) if weather else own


def pair(
    real: Any,
    synthetic: Any,
    length: int | None = None,
    stride: int | None = None,
    *,
    weather: bool | None = False,
    extra: Sequence[str] = (),
    groups: Any = None,
    **options: Any,
) -> tuple[Split, xr.DataArray]:
    """The split real data, and the synthetic data in its channels, order and units.

    The synthetic data is not cut. A record stays (time, channel), with its dates, gaps and
    `position`, and in the real data's zone; sequences may be longer than the real windows.
    """
    Options.of(options)  # two arrays are not read, and a misspelt option must not pass
    options = {name: it for name, it in options.items() if it is not None}
    if isinstance(real, Split):
        if length or stride or weather or extra or groups is not None:
            raise InputError(
                "The real data is a Split, whose windows and channels are chosen already. "
                "Leave out length, stride, groups, weather and extra, or pass the record itself."
            )
        data, series = real, read_synthetic(synthetic, real.train, options)
    else:
        real = without_synthetic(real, synthetic)
        judged, series = _read_both(real, synthetic, weather, extra, options)
        length = _own_length(series, judged) if length is None else length
        data = split(judged, length, stride, groups=groups)
        data.set_aside = False
    series = on_grid(series) if series.ndim == 2 else series
    require_step(series, step_of(data.train))
    series = _spelt_like(series, data.train)
    if differ_in_form(units_by_channel(series), units_by_channel(data.train)):
        series = in_form_of(series, data.train)
        data = _without_first_tendencies(data, series)
    selected = Schema.of(data.train).select(series)
    if selected.shape != series.shape:
        spare = [name for name in channels_of(series) if name not in channels_of(selected)]
        say_left_out(spare, "The real data has no such channels.")
    return data, _in_zone(selected, zone_of(data.train))


def windows_like(series: xr.DataArray, data: Split) -> xr.DataArray:
    """What `pair` gave, cut as the real data was."""
    length, stride = choose_window(data.train, data.train.sizes["time"], data.stride)
    if series.ndim == 3 and series.sizes["time"] <= length and np.isfinite(series.values).all():
        return Schema.of(data.train).match(series)
    windows = (cut if series.ndim == 2 else cut_each)(series, length, stride)
    if not len(windows):
        raise InputError(
            f"The synthetic data, of shape {series.shape}, has no unbroken stretch of {length} "
            "steps, the length of the real windows. Give more of it, or a shorter --length."
        )
    if dropped := windows.attrs["dropped"]:
        log.warning(
            f"{dropped:,} synthetic windows touch a gap or a missing value, and are dropped."
        )
    return windows


def without_synthetic(real: Any, synthetic: Any) -> Any:
    """The real data, less synthetic files that lie among its own."""
    if not (is_files(real) and is_files(synthetic)):
        return real
    files, fakes = find_files(real), {file.resolve() for file in find_files(synthetic)}
    return [file for file in files if file.resolve() not in fakes] or files


def _read_both(
    real: Any, synthetic: Any, weather: bool | None, extra: Sequence[str], options: dict[str, Any]
) -> tuple[xr.DataArray, xr.DataArray]:
    """The real channels that are judged, and the synthetic data. One side may lack the `id`."""
    try:
        own, judged = read_real(real, weather, extra, **options)
    except NoSuchId as unknown:
        try:
            own, judged = read_real(real, weather, extra, **options | {"id": None})
        except InputError:
            raise unknown from None
        series = read_synthetic(synthetic, own, options)
        if plain(Layout.of(series).id) != plain(options["id"]):
            raise
        return judged, series
    return judged, read_synthetic(synthetic, own, options)


def _own_length(series: xr.DataArray, real: xr.DataArray) -> int | None:
    """Synthetic windows set the length of the real ones. A long, dated ensemble is no windows."""
    length = whole_length(series)
    if not length or length > real.sizes["time"] or series.shape[1:] == real.shape[:0:-1]:
        return None
    step = step_of(series) or 0
    is_long = length > LONGEST_WHOLE or (step <= WORKING_DAY and length * step > LONGEST_DATED)
    return None if is_long and seconds_of(series) is not None else length


def _spelt_like(series: xr.DataArray, real: xr.DataArray) -> xr.DataArray:
    """Names match in any letter case."""
    names, wanted = channels_of(series), channels_of(real)
    spelling = {plain(name): name for name in wanted if name not in names}
    return series.assign_coords(channel=[spelling.pop(plain(name), name) for name in names])


def _without_first_tendencies(data: Split, series: xr.DataArray) -> Split:
    """Separate windows have no earlier pressure, so the real ones must forget theirs too."""
    is_windows = series.ndim == 3 and series.sizes["time"] == data.train.sizes["time"]
    if not (is_windows and "pressure_tendency" in channels_of(data.train)):
        return data
    channel = channels_of(data.train).index("pressure_tendency")
    steps = round(TENDENCY_SPAN / (step_of(data.train) or HOUR))
    data = copy.copy(data)
    data.train, data.test = data.train.copy(), data.test.copy()
    data.train.values[:, :steps, channel] = data.test.values[:, :steps, channel] = 0
    return data


def _in_zone(series: xr.DataArray, zone: str | None) -> xr.DataArray:
    """People live by the real data's clock, in whatever zone the synthetic stamps were written."""
    if zone is None:
        return series
    layout = replace(Layout.of(series), timezone=zone)
    return series.assign_attrs(layout=layout.to_json())
