"""The time stamps of a generated series."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import InputError
from ..series import to_seconds
from .layout import zone_of
from .limits import require_size
from .steps import later


def period(real: xr.DataArray, step: float, start: Any, end: Any) -> np.ndarray:
    """UTC stamps on the real data's grid. By default they follow it, for as long as it lasts.

    `start` and `end` are on the file's own clock, and an `end` without a time includes its day.
    """
    zone = zone_of(real)
    if real.ndim == 2:
        origin = real["time"].values[-1]
        count = round(np.ptp(to_seconds(real["time"].values, step)) / step) + 1
    else:
        origin, count = real["start"].values.max(), real.sizes["time"]
    origin = origin.astype("datetime64[us]")

    def steps_to(moment: np.datetime64) -> int:
        """From `origin` to the first stamp at or after `moment`."""
        begins, ends = to_seconds(np.array([origin, moment]), step)
        near = round((ends - begins) / step) + np.arange(-1, 3)
        return int(near[later(origin, near, step) >= moment][0])

    first = steps_to(_moment(str(start), "--start", zone, "start_time")) if start else 1
    if end:
        after = steps_to(_moment(str(end), "--end", zone, "end_time") + np.timedelta64(1, "us"))
        count = after - first
    if count < 1:
        begins = pd.Timestamp(later(origin, np.array(first), step)[()])
        raise InputError(f"--end must come after the start, which is {begins}.")
    require_size(count, real.sizes["channel"], "Choose a shorter period.")
    return later(origin, first + np.arange(count), step)


def _moment(text: str, option: str, zone: str | None, edge: str) -> np.datetime64:
    try:
        stamp = pd.to_datetime(text, format="ISO8601")
        if ":" not in text:  # a whole year, month or day
            stamp = getattr(pd.Period(text), edge).floor("us")
        if stamp.tz is None and zone:
            stamp = stamp.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
    except ValueError as error:
        raise InputError(
            f"{option} {text!r} is not a date like 2030-01-31 or 2030-01-31T13:00."
        ) from error
    return stamp.as_unit("us").to_datetime64()
