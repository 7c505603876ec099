"""xarray objects and netCDF files."""

import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError
from ...series import DIMS, channels_of, to_numpy, units_of, unnamed_channels
from ..layout import Layout
from ..limits import require_size
from .labels import GROUP_NAME, ID_NAME
from .options import Options, plain
from .places import LATITUDES, LONGITUDES, cell_at_point
from .raw_table import RawTable
from .times import TIME_NAME

BOUNDS = re.compile(r"_(bnds|bounds)$")  # they describe an axis, and are not data


def read_netcdf(path: Path, options: Options) -> RawTable | xr.DataArray:
    from netCDF4 import Dataset

    with Dataset(path) as file:  # xarray loads the axes at once, so their size is checked first
        require_size(sum(map(len, file.dimensions.values())), 1)
    # xarray warns when it turns to cftime for dates that NumPy's nanoseconds cannot hold.
    with (
        warnings.catch_warnings(action="ignore", category=xr.SerializationWarning),
        xr.open_dataset(path, engine="netcdf4") as data,
    ):
        return from_xarray(data, options)


def from_xarray(data: xr.Dataset | xr.DataArray, options: Options) -> RawTable | xr.DataArray:
    if isinstance(data, xr.DataArray):
        data = data.to_dataset(name=data.name or "channel_0")
    elif name := options.find(options.variable, map(str, data.data_vars), "variable"):
        data = data[[name]]
    data = cell_at_point(data, options.point)
    arrays = list(data.data_vars.values())
    if len(arrays) == 1 and set(arrays[0].dims) in (set(DIMS), set(DIMS[1:])):
        return _own_form(arrays[0], options)
    time = _time_axis(data, options)
    data = data.squeeze([axis for axis in data.dims if data.sizes[axis] == 1 and axis != time])
    notes: list[str] = []
    data, others = _one_variable_a_channel(_time_series(data, time, notes), time, options)
    # Each sequence may have a place of its own, which is then no fact about the file.
    useful = {time, *others, "expver", options.group, *(() if others else LATITUDES + LONGITUDES)}
    spare = [it for it in data.coords if it not in useful and not GROUP_NAME.fullmatch(plain(it))]
    notes += [f"Coordinate {it!r} is left out." for it in spare if data[it].size > 1]
    data = data.drop_vars(spare)
    order = [*others, time, *(["expver"] if "expver" in data.dims else [])]
    frame = data.to_dataframe(order).reset_index()
    for header in {*LATITUDES, *LONGITUDES} & set(frame):
        frame[header] = frame[header].astype(float).round(4)
    units = {str(name): str(array.attrs.get("units", "")) for name, array in data.items()}
    # netCDF keeps dates in UTC, whatever zone the caller gives for other files.
    layout = Layout(id=others[0] if others else None, timezone="UTC" if options.timezone else None)
    return RawTable(frame, units, layout, notes=notes)


def _time_series(data: xr.Dataset, time: str, notes: list[str]) -> xr.Dataset:
    """The variables that run along time, with gaps for their invalid values."""
    bounds = {data[it].attrs.get(role) for it in data.coords for role in ("bounds", "climatology")}
    names = [it for it in data.data_vars if it not in bounds and not BOUNDS.search(str(it))]
    timeless = [name for name in names if time not in data[name].dims]
    notes += [f"Variable {name!r} is no time series, and is left out." for name in timeless]
    data = data[[name for name in names if name not in timeless]]
    require_size(int(np.prod(list(data.sizes.values()))), len(data.data_vars))
    for name, array in list(data.items()):
        if (valid := _valid(array)) is not array and (lost := int(array.count() - valid.count())):
            notes.append(f"{name!r}: {lost:,} values outside its valid range count as missing.")
            data[name] = valid
    return data


def _valid(array: xr.DataArray) -> xr.DataArray:
    """NaN outside the range that the file calls valid, which xarray does not apply."""
    ends = [array.attrs.get("valid_min"), array.attrs.get("valid_max")]
    ends = list(np.ravel(array.attrs.get("valid_range", ends)))
    scale, offset = array.encoding.get("scale_factor", 1), array.encoding.get("add_offset", 0)
    for end, sign in zip(ends, (-1, 1), strict=False):
        if isinstance(end, int | np.integer):  # in packed units; half a step allows for rounding
            is_packed = (scale, offset) != (1, 0)
            array = array.where(sign * ((array - offset) / scale - int(end)) <= is_packed / 2)
        elif isinstance(end, float | np.floating):
            array = array.where(sign * (array - end) <= 0)
    return array


def _one_variable_a_channel(
    data: xr.Dataset, time: str, options: Options
) -> tuple[xr.Dataset, list[str]]:
    """The variables, and the axis that numbers their sequences if there is one."""
    names = list(data.data_vars)
    others = [str(axis) for axis in data.dims if axis not in (time, "expver")]
    ids = [it for it in others if it == options.id or _names_sequences(it) or len(names) > 1]
    if len(names) == 1 and len(across := [axis for axis in others if axis not in ids]) == 1:
        require_size(0, data.sizes[across[0]])
        array = data[names[0]].assign_coords({across[0]: data[across[0]].values})
        data, others = array.to_dataset(across[0]), ids
    if len(others) > 1 or not names:
        raise InputError(
            f"Its axes are {dict(data.sizes)}, but at most one besides time can number the "
            "sequences. Select along the others first."
        )
    return data, others


def _names_sequences(axis: str) -> bool:
    return axis == "number" or any(it.fullmatch(plain(axis)) for it in (ID_NAME, GROUP_NAME))


def _time_axis(data: xr.Dataset, options: Options) -> str:
    axes = [str(axis) for axis in data.dims]
    dated = [axis for axis in axes if data[axis].dtype.kind == "M"]
    named = [it for it in axes if TIME_NAME.fullmatch(plain(it)) or plain(it) in ("t", "step")]
    named += [axis for axis in axes if data[axis].attrs.get("axis") == "T"]
    if asked := options.find(options.time, axes, "axis"):
        return asked
    if dated or named or len(axes) == 1:
        return (dated or named or axes)[0]
    raise InputError(f"None of its axes {axes} is called time. Name it with time= (--time).")


def _own_form(array: xr.DataArray, options: Options) -> xr.DataArray:
    """An array that has the library's axes already keeps its coordinates and attributes."""
    array = array.transpose(*DIMS[-array.ndim :]).rename(None)
    count = array.sizes["channel"]
    if not array.size:
        raise InputError(f"The array is empty: its shape is {array.shape}.")
    require_size(array.size // count, count)
    names = channels_of(array) if "channel" in array.coords else unnamed_channels(count)
    array = array.compute().drop_encoding()
    array = array.copy(deep=False, data=to_numpy(array.data))
    array = array.assign_coords(channel=names, units=("channel", units_of(array)))
    if isinstance(index := array.indexes.get("time"), pd.DatetimeIndex) and index.tz:
        array = array.assign_coords(time=index.tz_convert(None))
    if index is not None and index.dtype.kind != "O" and not index.is_monotonic_increasing:
        array = array.sortby("time")
    if chosen := [options.find(name, names, "channel") for name in options.columns or ()]:
        array = array.sel(channel=[name for name in chosen if name])
    return array.drop_vars("time", errors="ignore") if options.consecutive else array
