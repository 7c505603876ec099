"""Writing Parquet, netCDF, npy and npz."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ...series import DIMS, channels_of, source_of
from ..layout import Layout
from ..model_calendars import CLOCK_UNITS, model_clock
from .rows import labels_of, times_of, to_frame

NETCDF_NAME = re.compile(r"\w[^/\x00-\x1f]{0,60}")


def write_parquet(series: xr.DataArray, path: Path, layout: Layout) -> None:
    frame = to_frame(series, layout, as_text=False)
    units = {it: layout.units[name] for name, it in layout.channels.items() if it == name}
    frame.attrs = {"units": units, "source": source_of(series)}
    frame.to_parquet(path, index=False)


def write_netcdf(series: xr.DataArray, path: Path, layout: Layout) -> None:
    """A variable for each channel; or the array as it is, where names or dates rule that out."""
    time, labels = times_of(series, layout), labels_of(series, layout)
    shared = time.reshape(-1, time.shape[-1])[0]
    # The first label, an id or else a subject, names the axis of the sequences.
    axes = [*list(labels)[: series.ndim - 2], layout.stamp_header or "time"]
    names = [*channels_of(series), *axes, *labels, *layout.constants]
    is_ragged = series.ndim == 3 and "id" in series.coords
    if is_ragged or (time != shared).any() or not all(map(NETCDF_NAME.fullmatch, names)):
        _save(series.assign_attrs(layout=layout.to_json()), path)
        return
    variables = {
        name: (axes, series.values[..., index], {"units": unit} if unit else {})
        for index, (name, unit) in enumerate(layout.units.items())
    }
    coords: dict[str, Any] = dict(layout.constants)
    if (clock := model_clock(shared, layout.calendar)) is not None:
        coords[axes[-1]] = (axes[-1], clock, {"units": CLOCK_UNITS, "calendar": layout.calendar})
    elif layout.time:
        coords[axes[-1]] = (axes[-1], shared, {"axis": "T"})
    coords |= {header: (axes[0], it) for header, it in labels.items() if series.ndim == 3}
    _save(xr.Dataset(variables, coords, {"source": source_of(series)}), path)


def _save(data: xr.Dataset | xr.DataArray, path: Path) -> None:
    try:
        data.to_netcdf(path, engine="netcdf4")
    except RuntimeError as error:  # the netCDF library hides the system's reason
        raise OSError(f"{error}; the disk may be full") from error


def write_array(series: xr.DataArray, path: Path, layout: Layout) -> None:
    """In the user's order of axes, where theirs had as many."""
    axes = list(DIMS[-series.ndim :])
    spare = set(axes) ^ set(layout.axes or axes)
    if layout.axes and (not spare or (spare == {"channel"} and series.sizes["channel"] == 1)):
        series, axes = series.squeeze(list(spare)), layout.axes
    save = np.savez if path.suffix.lower() == ".npz" else np.save
    with path.open("wb") as file:
        save(file, series.transpose(*axes).values)
