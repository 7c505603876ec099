"""Writing series in the form in which the user's own data came."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import xarray as xr

from ...errors import InputError
from ...files import whole_file
from ...series import (
    DIMS,
    channels_of,
    fixed_labels,
    seconds_of,
    units_by_channel,
    unnamed_channels,
)
from ...units import require_same_units
from ..destinations import require_new
from ..layout import Layout
from ..read import read
from ..split import Split
from ..weather_columns import own_columns
from .formats import write_array, write_netcdf, write_parquet
from .text import write_csv

Writer = Callable[[xr.DataArray, Path, Layout], None]
WRITERS: dict[str, Writer] = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".csv.gz", ".csv.bz2", ".csv.xz"), write_csv),
    ".parquet": write_parquet,
    ".nc": write_netcdf,
    ".npy": write_array,
    ".npz": write_array,
}


def write(data: Any, path: str | Path, like: Any = None) -> Path:
    """Write a record or sequences as CSV, Parquet, netCDF, npy or npz, whole or not at all.

    Args:
        data: (time, channel) or (sequence, time, channel), as anything that `read` takes.
            Sequences get an id column. If they have no dates, the time column counts steps.
        path: Its ending chooses the format: `.csv`, `.tsv`, `.csv.gz`, `.parquet`, `.nc`, `.npy`
            or `.npz`.
        like: The user's file, or what `read`, `split` or `weather` returned for it. Its columns,
            units and time format are followed, and the eleven weather channels go back to its
            own columns. A file given here is never overwritten.

    Returns:
        The path that was written.
    """
    path, writer = Path(path).expanduser(), writer_for(path)
    require_new(path, like)
    model = _form_of(like)
    shape = list(getattr(data, "shape", ()))
    is_in_order = len(shape) in (2, 3) and (model is None or shape[-1] == model.sizes["channel"])
    series = read(data, missing=[], axes=DIMS[-len(shape) :] if is_in_order else None)
    if isinstance(data, xr.DataArray) and series.ndim == 3:
        labels = fixed_labels(data).items()
        series = series.assign_coords({name: ("sequence", it) for name, it in labels})
    model = series if model is None else model
    layout = Layout.of(model)
    channels, known = channels_of(series), list(layout.channels)
    if channels == unnamed_channels(len(known)):
        series = series.assign_coords(channel=known, units=("channel", [*layout.units.values()]))
    else:
        series = own_columns(series, layout.units, model.attrs.get("pressure_level"))
    require_same_units(layout.units, units_by_channel(series), "data to write")
    with whole_file(path) as draft:
        writer(series, draft, _fitted(layout, series))
    return path


def _form_of(like: Any) -> xr.DataArray | None:
    if isinstance(like, Split):
        return like.train
    return None if like is None else read(like)


def writer_for(path: str | Path) -> Writer:
    for suffix, writer in WRITERS.items():
        if str(path).lower().endswith(suffix):
            return writer
    raise InputError(f"The name {Path(path).name!r} must end in one of {', '.join(WRITERS)}.")


def _fitted(layout: Layout, series: xr.DataArray) -> Layout:
    """`layout` with exactly the columns that `series` needs."""
    units = units_by_channel(series)
    channels = {
        name: layout.channels.get(name) or (f"{name} ({unit})" if unit else name)
        for name, unit in units.items()
    }
    # These two would pass synthetic data off as a download.
    marks = ("provider", "gaussgan_format") if "gaussgan_format" in layout.constants else ()
    constants = {header: it for header, it in layout.constants.items() if header not in marks}
    layout = replace(layout, channels=channels, units=units, constants=constants)
    layout.fixed = [it for it in fixed_labels(series) if it not in channels.values()]
    taken = {*channels.values(), *constants, *layout.time}
    if series.ndim == 3 and not (layout.id or layout.group):
        layout.id = next(name for name in ("sequence", "sequence_id", "seq") if name not in taken)
    if isinstance(layout.first, str) and "time" not in series.coords and seconds_of(series) is None:
        layout.time, layout.calendar = {layout.stamp_header or "step": "number"}, None
    if "time" in series.coords and not layout.time:
        header = next(name for name in ("time", "timestamp", "date") if name not in taken)
        layout.time = {header: "native" if series["time"].dtype.kind == "M" else "number"}
    needed = [layout.id, layout.group, *layout.time, *channels.values(), *constants]
    needed += layout.fixed
    added = [header for header in needed if header is not None and header not in layout.headers]
    keys = [header for header in added if header not in channels.values()]
    kept = [header for header in layout.headers if header in needed]
    layout.headers = keys + kept + [header for header in added if header not in keys]
    return layout
