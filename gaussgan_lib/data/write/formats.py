"""One writer for each file format."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...series import DIMS, channels_of, source_of
from ...units import standard_unit
from ..layout import FORMULA_STARTS, Layout
from ..quantities import implied_unit, quantity_of
from .rows import labels_of, times_of, to_frame

Writer = Callable[[xr.DataArray, Path, Layout], None]
NETCDF_NAME = re.compile(r"\w[^/\x00-\x1f]{0,60}")


def write_csv(series: xr.DataArray, path: Path, layout: Layout) -> None:
    frame = to_frame(series, layout, as_text=True)
    for header in {layout.id, layout.group, *layout.constants} & set(frame):
        if frame[header].dtype.kind == "O":
            frame[header] = frame[header].map(_as_text)
    units = {header: layout.units[name] for name, header in layout.channels.items()}
    if layout.units_row:
        below = [_as_text(units.get(header, "")) or "-" for header in frame]
        frame.columns = pd.MultiIndex.from_arrays([list(map(_as_text, frame)), below])
    else:
        frame.columns = [_as_text(_with_unit(header, units.get(header, ""))) for header in frame]
    separator = "\t" if path.suffix.lower() == ".tsv" else layout.separator
    frame.to_csv(path, index=False, sep=separator, decimal=layout.decimal)


def _as_text(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running the cell; `read` takes it off."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def _with_unit(header: str, unit: str) -> str:
    """Weather that loses its unit could not be read back, so a bare name gets it in brackets."""
    is_lost = unit and quantity_of(header) and standard_unit(unit) != implied_unit(header)
    return f"{header} ({unit})" if is_lost else header


def write_parquet(series: xr.DataArray, path: Path, layout: Layout) -> None:
    frame = to_frame(series, layout, as_text=False)
    units = {it: layout.units[name] for name, it in layout.channels.items() if it == name}
    frame.attrs = {"units": units, "source": source_of(series)}
    frame.to_parquet(path, index=False)


def write_netcdf(series: xr.DataArray, path: Path, layout: Layout) -> None:
    """A variable for each channel; or the array as it is, where names or dates rule that out."""
    time, labels = times_of(series, layout), labels_of(series, layout)
    shared = time.reshape(-1, time.shape[-1])[0]
    time_axis = next(iter(layout.time)) if len(layout.time) == 1 else "time"
    axes = [*list(labels)[: series.ndim - 2], time_axis or "time"]
    names = [*channels_of(series), *axes, *labels, *layout.constants]
    is_ragged = series.ndim == 3 and "id" in series.coords
    if is_ragged or (time != shared).any() or not all(map(NETCDF_NAME.fullmatch, names)):
        series.assign_attrs(layout=layout.to_json()).to_netcdf(path, engine="netcdf4")
        return
    variables = {
        name: (axes, series.values[..., index], {"units": unit} if unit else {})
        for index, (name, unit) in enumerate(layout.units.items())
    }
    coords: dict[str, Any] = dict(layout.constants)
    coords |= {axes[-1]: (axes[-1], shared, {"axis": "T"})} if layout.time else {}
    coords |= {header: (axes[0], it) for header, it in labels.items() if series.ndim == 3}
    xr.Dataset(variables, coords, {"source": source_of(series)}).to_netcdf(path, engine="netcdf4")


def write_array(series: xr.DataArray, path: Path, layout: Layout) -> None:
    """In the user's order of axes, where theirs had as many."""
    axes = list(DIMS[-series.ndim :])
    spare = set(axes) ^ set(layout.axes or axes)
    if layout.axes and (not spare or (spare == {"channel"} and series.sizes["channel"] == 1)):
        series, axes = series.squeeze(list(spare)), layout.axes
    with path.open("wb") as file:
        (np.savez if path.suffix.lower() == ".npz" else np.save)(
            file, series.transpose(*axes).values
        )
