"""How a user's file looked, so that results can be given back in the same form."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from .calendar_columns import CALENDAR

FORMAT_VERSION = 1
# Numbers that stand for dates: the unit and origin of each.
NUMERIC_DATES = {
    "serial": ("D", "1899-12-30"),
    **{f"unix {unit}": (unit, "1970-01-01") for unit in ("s", "ms", "us", "ns")},
}
# A stamp that ends a step shows the clock as it ran this long before.
INSTANT = pd.Timedelta(microseconds=1)


@dataclass
class Layout:
    """Kept as JSON in the attribute `layout`, which survives windowing and netCDF."""

    headers: list[str] = field(default_factory=list)  # all the columns that are kept, in order
    channels: dict[str, str] = field(default_factory=dict)  # the header of each channel
    units: dict[str, str] = field(default_factory=dict)  # the unit of each channel
    constants: dict[str, Any] = field(default_factory=dict)  # such as latitude, by header
    integers: list[str] = field(default_factory=list)  # the channels that came as integers
    # By header: a strftime format, a key of NUMERIC_DATES or CALENDAR, "native" or "number".
    time: dict[str, str] = field(default_factory=dict)
    timezone: str | None = None  # None where the stamps are kept as they were written
    keeps_clock: bool = False  # whether the stamps are days on that zone's clock, and not UTC
    ends_step: bool = False  # whether local stamps end their step, which shows when clocks change
    calendar: str | None = None  # a climate model's; see `model_calendars`
    point: list[float] | None = None  # latitude and longitude
    first: str | float = 0  # the first time stamp, in UTC where there is a zone
    step: float = 1  # between two rows of a "number" column
    id: str | None = None
    group: str | None = None
    fixed: list[str] = field(default_factory=list)  # columns of text that is fixed in a sequence
    separator: str = ","
    decimal: str = "."
    units_row: bool = False
    axes: list[str] | None = None  # of an array

    @property
    def stamp_header(self) -> str | None:
        """The column that holds the whole time, unless that is spread over several."""
        headers = [header for header, form in self.time.items() if form not in CALENDAR]
        return headers[0] if len(headers) == 1 else None

    def local(self, time: pd.Series) -> pd.Series:
        """A record's stamps on the file's own clock."""
        if not self.timezone:
            return time
        if self.keeps_clock:
            return time.dt.tz_localize(self.timezone, ambiguous=True, nonexistent="shift_forward")
        if self.ends_step:
            before = (time - INSTANT).dt.tz_localize("UTC").dt.tz_convert(self.timezone)
            return before.dt.tz_localize(None) + INSTANT
        return time.dt.tz_localize("UTC").dt.tz_convert(self.timezone)

    def to_json(self) -> str:
        return json.dumps({"version": FORMAT_VERSION, **vars(self)}, default=str)

    @classmethod
    def of(cls, series: xr.DataArray) -> Self:
        """The default one, where `series` has none that this version can follow."""
        try:
            fields = json.loads(series.attrs["layout"])
            return cls(**fields) if fields.pop("version") == FORMAT_VERSION else cls()
        except (AttributeError, KeyError, TypeError, ValueError):
            return cls()


def zone_of(series: xr.DataArray) -> str | None:
    """The file's zone, such as "Europe/Oslo" or "UTC+01:00"; None if the stamps keep its clock."""
    layout = Layout.of(series)
    return None if layout.keeps_clock else layout.timezone


def calendar_of(series: xr.DataArray) -> str | None:
    """The calendar of a climate model's file."""
    return Layout.of(series).calendar


def local_time(series: xr.DataArray, stamps: np.ndarray) -> np.ndarray:
    """What the clocks in the zone of `series` showed at these UTC stamps, of any shape."""
    local = Layout(timezone=zone_of(series)).local(pd.Series(np.ravel(stamps)))
    return local.dt.tz_localize(None).to_numpy().reshape(np.shape(stamps))


def point_of(series: xr.DataArray) -> tuple[float, float] | None:
    """The latitude and longitude that the file gave."""
    point = Layout.of(series).point
    return (point[0], point[1]) if point else None
