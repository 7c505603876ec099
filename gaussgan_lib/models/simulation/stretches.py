"""Unbroken stretches of data, rebuilt from windows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xarray as xr

from ...data.layout import calendar_of
from ...physics import DAY
from ...series import columns_of, has_starts, step_of, to_seconds


def hour_circle(windows: xr.DataArray) -> tuple[int, int] | None:
    """The channels `hour_sin` and `hour_cos`, by which undated windows still tell the time."""
    circles = {
        sine.place: (sine.index, it.index) for sine, it in columns_of(windows).pairs("sin", "cos")
    }
    return circles.get("hour")


def clock_of(windows: xr.DataArray) -> tuple[np.ndarray, float]:
    """Each window's start and the step, in seconds."""
    if has_starts(windows) and (step := step_of(windows)):
        return to_seconds(windows["start"].values, step), step
    if not (circle := hour_circle(windows)):
        return np.zeros(len(windows)), 1.0
    sine, cosine = (windows.values[:, :2, channel] for channel in circle)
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
        if not (has_starts(windows) and step_of(windows)):
            return None
        starts, step = clock_of(windows)
        record = windows["record"].values if "record" in windows.coords else np.zeros(len(starts))
        order = np.lexsort((starts, record))
        starts, record, length = starts[order], record[order], windows.sizes["time"]
        # In a climate model's calendar, dates skip the days that it lacks, but positions do not.
        steps = windows["position"].values[order] if calendar_of(windows) else starts / step
        advance = np.round(np.diff(steps, prepend=-np.inf))
        advance[1:][record[1:] != record[:-1]] = length
        known = (length - np.minimum(advance, length)).astype(int)  # steps the last window had
        later = np.flatnonzero(known)
        values = windows.values
        if not np.allclose(values[order[later], 0], values[order[later - 1], -known[later]]):
            return None
        window, offset = np.nonzero(np.arange(length) >= known[:, None])
        return cls.of_record(values[order[window], offset], starts[window] + offset * step, step)
