"""Cutting one record into windows that touch no gap."""

import numpy as np
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view

from ..errors import InputError
from ..series import channels_of, labelled, units_of


def is_dated(record: xr.DataArray) -> bool:
    return "time" in record.coords and record["time"].dtype.kind == "M"


def on_grid(record: xr.DataArray) -> xr.DataArray:
    """Give each row its `position`, in steps. Dated rows count from the first day's midnight."""
    if not is_dated(record) or record.sizes["time"] < 2:
        return record.assign_coords(position=("time", np.arange(record.sizes["time"])))
    time = record["time"].values
    steps, counts = np.unique(np.diff(time), return_counts=True)
    step = steps[counts.argmax()]
    if steps[0] <= np.timedelta64(0) or ((time - time[0]) % step).any():
        raise InputError("The time stamps repeat, run backwards or are not evenly spaced.")
    position = (time - time[0].astype("datetime64[D]")) // step
    record = record.assign_coords(position=("time", position))
    return record.assign_attrs(step_seconds=float(step / np.timedelta64(1, "s")))


def cut(record: xr.DataArray, length: int, stride: int) -> xr.DataArray:
    """Windows of a record from `on_grid`; the attribute `dropped` counts those lost to gaps."""
    span = record["position"].values
    possible = len(range(-(-span[0] // stride) * stride, span[-1] - length + 2, stride))
    record = record.isel(time=np.isfinite(record.values).all(axis=1))
    position = record["position"].values
    first = np.arange(max(len(position) - length + 1, 0))
    whole = position[first + length - 1] - position[first] == length - 1
    first = first[whole & (position[first] % stride == 0)]
    if len(first):
        values = sliding_window_view(record.values, length, axis=0).transpose(0, 2, 1)[first]
    else:
        values = np.empty((0, length, record.sizes["channel"]))
    windows = labelled(np.ascontiguousarray(values), channels_of(record), units_of(record))
    windows = windows.assign_attrs(record.attrs, dropped=possible - len(first))
    windows = windows.assign_coords(
        position=("sequence", position[first]), record=("sequence", np.zeros(len(first), int))
    )
    if is_dated(record):
        windows = windows.assign_coords(start=("sequence", record["time"].values[first]))
    return windows
