"""Choosing one cell of a grid, in either longitude convention."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError
from ..sites import as_point
from .options import plain

LATITUDES, LONGITUDES = ("latitude", "lat"), ("longitude", "lon", "long")
ERA5_CELL = 0.25  # degrees


def cell_at_point(data: xr.Dataset, point: Any) -> xr.Dataset:
    """The nearest cell of a gridded data set; a single cell needs no point."""
    north, east = _axes(data.dims)
    if not (north and east):
        return data
    latitudes, longitudes = data[north].values, data[east].values
    if point is None and len(latitudes) * len(longitudes) > 1:
        raise _needs_point(latitudes, longitudes)
    latitude, longitude = (latitudes[0], longitudes[0]) if point is None else _checked(point)
    return data.isel({north: _nearest(latitudes, latitude), east: _nearest(longitudes, longitude)})


def rows_at_point(frame: pd.DataFrame, point: Any) -> pd.DataFrame:
    """The rows of a table for the nearest cell."""
    north, east = _axes([] if point is None else frame.select_dtypes("number"))
    if not (north and east):
        return frame
    rows = np.ones(len(frame), bool)
    for header, wanted in zip((north, east), _checked(point), strict=True):
        values = frame[header].dropna().unique()
        rows &= frame[header].to_numpy() == values[_nearest(values, wanted)]
    if not rows.any():
        raise InputError(f"No row is at the point {point}.")
    return frame[rows]


def point_among(facts: Mapping[str, Any]) -> list[float] | None:
    """The latitude and longitude, where these hold both."""
    with suppress(InputError):
        if point := as_point([facts.get(name) for name in _axes(facts)]):
            return list(point)
    return None


def _axes(names: Iterable[Any]) -> list[Any]:
    return [
        next((name for name in names if plain(name) in spellings), None)
        for spellings in (LATITUDES, LONGITUDES)
    ]


def _checked(point: Any) -> tuple[float, float]:
    if checked := as_point(point):
        return checked
    raise InputError(f"The point must be (latitude, longitude), not {point!r}.")


def _nearest(degrees: np.ndarray, wanted: float) -> int:
    distance = np.abs((degrees - wanted + 180) % 360 - 180)
    spacing = np.median(np.diff(np.sort(degrees))) if len(degrees) > 1 else 0
    if distance.min() > max(spacing, ERA5_CELL):
        raise InputError(
            f"The point's {wanted:g}° is outside the data, which covers "
            f"{degrees.min():g}° to {degrees.max():g}°. The order is latitude, longitude."
        )
    return int(distance.argmin())


def _needs_point(latitudes: np.ndarray, longitudes: np.ndarray) -> InputError:
    return InputError(
        f"It holds a grid of {len(latitudes)} × {len(longitudes)} cells, at latitudes "
        f"{latitudes.min():g} to {latitudes.max():g} and longitudes {longitudes.min():g} to "
        f"{longitudes.max():g}. Choose one with point=(LAT, LON) (--point LAT LON)."
    )
