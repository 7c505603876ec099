"""Unbroken stretches of data, rebuilt from windows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xarray as xr

from ...physics import CHANNELS, is_weather
from ...series import channels_of, step_of

HOUR, DAY = 3600.0, 86400.0
WEEK, YEAR = 7 * DAY, 365.2425 * DAY
EPOCH = np.datetime64("1970-01-01", "us")


def to_seconds(time: np.ndarray) -> np.ndarray:
    return (time.astype("datetime64[us]") - EPOCH) / np.timedelta64(1, "s")


def to_time(seconds: np.ndarray) -> np.ndarray:
    return EPOCH + np.round(seconds * 1e6).astype("timedelta64[us]")


def has_dates(windows: xr.DataArray) -> bool:
    return "start" in windows.coords and windows["start"].dtype.kind == "M"


def clock_of(windows: xr.DataArray) -> tuple[np.ndarray, float]:
    """Each window's start and the step, in seconds. Undated weather still tells the hour."""
    step = step_of(windows)
    if step and has_dates(windows):
        return to_seconds(windows["start"].values), float(step)
    if not is_weather(channels_of(windows)):
        return np.zeros(len(windows)), 1.0
    sine, cosine = (windows.values[:, :2, CHANNELS.index(c)] for c in ("hour_sin", "hour_cos"))
    first, second = np.round(np.arctan2(sine, cosine).T / (2 * np.pi) * DAY) % DAY
    return first, float(np.median((second - first) % DAY) or DAY)


@dataclass(frozen=True)
class Stretches:
    """Rows of values in time order. A row may have breaks, after which `age` starts again at 0."""

    values: np.ndarray  # (row, time, channel)
    seconds: np.ndarray  # (row, time)
    age: np.ndarray  # (row, time): steps since the last break

    @classmethod
    def apart(cls, windows: xr.DataArray) -> Self:
        """One row a window."""
        starts, step = clock_of(windows)
        age = np.broadcast_to(np.arange(windows.sizes["time"]), windows.shape[:2])
        return cls(windows.values, starts[:, None] + age * step, age)

    @classmethod
    def of_record(cls, values: np.ndarray, seconds: np.ndarray, step: float) -> Self:
        """One row, broken wherever time does not move on by one step."""
        index = np.arange(len(seconds))
        broken = np.abs(np.diff(seconds, prepend=-np.inf) - step) > step / 2
        age = index - np.maximum.accumulate(index * broken)
        return cls(values[None], seconds[None], age[None])

    @classmethod
    def joined(cls, windows: xr.DataArray) -> Self | None:
        """The dated records behind `windows`, end to end and each step once.

        None if there are no dates, or if windows disagree where they overlap, as they do when
        each was standardised alone.
        """
        if not (has_dates(windows) and step_of(windows)):
            return None
        starts, step = clock_of(windows)
        record = windows["record"].values if "record" in windows.coords else np.zeros(len(starts))
        order = np.lexsort((starts, record))
        starts, record, length = starts[order], record[order], windows.sizes["time"]
        advance = np.round(np.diff(starts, prepend=-np.inf) / step)
        advance[1:][record[1:] != record[:-1]] = length
        known = (length - np.minimum(advance, length)).astype(int)  # steps the last window had
        later = np.flatnonzero(known)
        values = windows.values
        if not np.allclose(values[order[later], 0], values[order[later - 1], -known[later]]):
            return None
        window, offset = np.nonzero(np.arange(length) >= known[:, None])
        return cls.of_record(values[order[window], offset], starts[window] + offset * step, step)
