"""xarray objects and netCDF files."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError
from ...series import DIMS, channels_of, to_numpy, units_of, unnamed_channels
from ..layout import Layout
from ..limits import require_size
from .labels import GROUP_NAME, ID_NAME
from .options import Options, Table, plain
from .places import LATITUDES, LONGITUDES, cell_at_point
from .times import TIME_NAME


def read_netcdf(path: Path, options: Options) -> Table | xr.DataArray:
    from netCDF4 import Dataset

    with Dataset(path) as file:  # xarray loads the axes at once, so their size is checked first
        require_size(sum(map(len, file.dimensions.values())), 1)
    with xr.open_dataset(path, engine="netcdf4") as data:
        return from_xarray(data, options)


def from_xarray(data: xr.Dataset | xr.DataArray, options: Options) -> Table | xr.DataArray:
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
    data, others = _one_variable_a_channel(data, time, options)
    require_size(int(np.prod(list(data.sizes.values()))), len(data.data_vars))
    useful = {time, *others, "expver", *LATITUDES, *LONGITUDES, options.group}
    spare = [it for it in data.coords if it not in useful and not GROUP_NAME.fullmatch(plain(it))]
    data = data.drop_vars(spare)
    if others:
        data = data.drop_vars([*LATITUDES, *LONGITUDES], errors="ignore")
    order = [*others, time, *(["expver"] if "expver" in data.dims else [])]
    frame = data.to_dataframe(order).reset_index()
    if isinstance(data.indexes.get(time), xr.CFTimeIndex):
        frame[time] = frame[time].astype(str)
    for header in {*LATITUDES, *LONGITUDES} & set(frame):
        frame[header] = frame[header].astype(float).round(4)
    units = {str(name): str(array.attrs.get("units", "")) for name, array in data.items()}
    # netCDF keeps dates in UTC, whatever zone the caller gives for other files.
    layout = Layout(id=others[0] if others else None, timezone="UTC" if options.timezone else None)
    return Table(frame, units, layout)


def _one_variable_a_channel(
    data: xr.Dataset, time: str, options: Options
) -> tuple[xr.Dataset, list[str]]:
    """The variables along time, and the axis that numbers their sequences if there is one."""
    # Bounds, such as time_bnds, describe the axes and are not data.
    names = [it for it in data.data_vars if time in data[it].dims and not str(it).endswith("nds")]
    data = data[names]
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
