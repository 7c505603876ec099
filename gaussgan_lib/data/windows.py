"""Cutting records and sequences into windows that touch no gap."""

import math
from typing import Any

import numpy as np
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view

from ..errors import InputError, require_whole
from ..series import channels_of, fixed_labels, labelled, restarted, step_of, units_of, with_step
from ..working_days import WORKING_DAY
from .layout import calendar_of
from .limits import require_size
from .steps import is_dated, later, on_grid, steps_a_day, steps_since_midnight

USUAL_LENGTHS = (120, 48, 24, 12)
BETWEEN_HOLIDAYS = 15  # working days; longer windows would leave out the whole of winter
FEWEST_APART = 40  # windows that share no step; with fewer, no verdict can be reached
LONGEST_WHOLE = 512  # sequences in a table up to this length are taken as windows already
FEWEST_WHOLE = 10


def cut(record: xr.DataArray, length: int, stride: int) -> xr.DataArray:
    """Windows of a record from `on_grid`; the attribute `dropped` counts those lost to gaps."""
    span = record["position"].values
    possible = 0
    if len(span):
        earliest = math.ceil(span[0] / stride) * stride
        possible = len(range(earliest, span[-1] - length + 2, stride))
    rows = np.flatnonzero(np.isfinite(record.values).all(axis=1))
    position = span[rows]
    first = np.arange(max(len(position) - length + 1, 0))
    whole = position[first + length - 1] - position[first] == length - 1
    first = rows[first[whole & (position[first] % stride == 0)]]
    number = np.zeros(len(first), int)
    windows = _gather(record, record.values[None], number, first, length, possible)
    windows = windows.assign_coords(position=("sequence", span[first]), record=("sequence", number))
    if is_dated(record):
        windows = windows.assign_coords(start=("sequence", record["time"].values[first]))
    return windows


def cut_each(sequences: xr.DataArray, length: int, stride: int) -> xr.DataArray:
    """Windows within each of many sequences, which are padded with NaN to one length."""
    sequences = restarted(sequences)
    gridded = on_grid(sequences)
    position, step = gridded["position"].values, step_of(gridded)
    start = _starts(sequences)
    steps = lengths_of(sequences)
    # Windows start at the same time of day, in the sequences that have room for that.
    skip = np.zeros(len(sequences), int)
    if start is not None and step and steps_a_day(step):
        has_room = steps >= length + stride - 1
        skip = np.where(has_room, -steps_since_midnight(start, step) % stride, 0)
    counts = np.maximum((steps - skip - length) // stride + 1, 0)
    number = np.repeat(np.arange(len(sequences)), counts)
    first = skip[number] + stride * (np.arange(len(number)) - (np.cumsum(counts) - counts)[number])
    last = first + length - 1
    missing = ~np.isfinite(sequences.values).all(axis=2)
    holes = np.cumsum(missing, axis=1, dtype=np.int32)
    whole = (holes[number, last] == holes[number, first]) & ~missing[number, first]
    whole &= position[last] - position[first] == length - 1
    number, first = number[whole], first[whole]
    windows = _gather(gridded, sequences.values, number, first, length, int(counts.sum()))
    offset = position[first] - position[0]
    # Sequences that were cut from a record before keep their place in it.
    own = {
        name: sequences[name].values[number]
        for name in ("record", "position", "group", *fixed_labels(sequences))
        if name in sequences.coords and sequences[name].dims == ("sequence",)
    }
    coords = {"record": number, **own, "position": offset + own.get("position", 0)}
    if start is not None and step:
        coords["start"] = later(start[number], offset, step, calendar_of(sequences))
    return windows.assign_coords({name: ("sequence", values) for name, values in coords.items()})


def training_part(series: xr.DataArray, train: xr.DataArray) -> xr.DataArray | None:
    """Of what `train` was cut from, all that lies among its windows, gaps included."""
    is_source = isinstance(series, xr.DataArray) and "channel" in series.coords
    if not (is_source and channels_of(series) == channels_of(train) and "record" in train.coords):
        raise InputError("`whole` must be what gg.read gave, and `train` the .train of its split.")
    if series.ndim == 2:
        position, starts = on_grid(series)["position"].values, train["position"].values
        return series[(position >= starts.min()) & (position < starts.max() + train.sizes["time"])]
    if "record" in series.coords or len(series) == 1:
        return None  # `record` and `position` then count in something else
    number = np.arange(len(series))
    kept = (number >= train["record"].values.min()) & (number <= train["record"].values.max())
    if "group" in series.coords and len(np.unique(series["group"])) > 1:
        kept &= np.isin(series["group"], train["group"])
    return series[kept]


def _starts(sequences: xr.DataArray) -> np.ndarray | None:
    if is_dated(sequences):
        return np.full(len(sequences), sequences["time"].values[0])
    return sequences["start"].values if "start" in sequences.coords else None


def _gather(
    like: xr.DataArray,
    values: np.ndarray,
    number: np.ndarray,
    first: np.ndarray,
    length: int,
    possible: int,
) -> xr.DataArray:
    require_size(len(first) * length, values.shape[2], "Use a larger stride (--stride).")
    if len(first):
        # Windows of a table's columns would come out in their order, and need a second copy.
        every = sliding_window_view(np.ascontiguousarray(values), length, axis=1)
        taken = every.transpose(0, 1, 3, 2)[number, first]
    else:
        taken = np.empty((0, length, values.shape[2]))
    windows = labelled(np.ascontiguousarray(taken), channels_of(like), units_of(like))
    step = step_of(like) if len(first) else None  # an absurd length must cost nothing
    return with_step(windows, step).assign_attrs(like.attrs, dropped=possible - len(first))


def lengths_of(sequences: xr.DataArray) -> np.ndarray:
    """The steps in each sequence, without its padding."""
    present = ~np.isnan(sequences.values).all(axis=2)
    return (present.shape[1] - present[:, ::-1].argmax(axis=1)) * present.any(axis=1)


def whole_length(series: xr.DataArray) -> int | None:
    """The length of sequences that are windows already; None for a record or long sequences."""
    if series.ndim == 2:
        return None
    lengths = lengths_of(series)
    steps = int(lengths.max())
    if ("id" in series.coords and steps > LONGEST_WHOLE) or np.mean(lengths == steps) < 0.9:
        return None
    return steps if len(series) >= FEWEST_WHOLE else None


def choose_window(series: xr.DataArray, length: Any, stride: Any) -> tuple[int, int]:
    """Check a length and a stride, or choose them from the time step and the amount of data."""
    step = step_of(series)
    day = 1 if step == WORKING_DAY else steps_a_day(step)
    if length is None:
        length = whole_length(series) or _usual_length(series, day)
    require_count("length", length)
    if stride is None:
        stride = day if day and day <= length else max(1, length // 7)
    require_count("stride", stride)
    return int(length), int(stride)


def _usual_length(series: xr.DataArray, day: int | None) -> int:
    """A week, else a day, else less: the longest that leaves enough windows."""
    lengths = list(USUAL_LENGTHS)
    if step_of(series) == WORKING_DAY:
        lengths = [BETWEEN_HOLIDAYS, lengths[-1]]
    elif day:
        week = 28 if day == 1 else 7 * day
        calendar = [week] if day < 12 else [week, day] if day <= 24 else [day]
        lengths = calendar + [length for length in lengths if length < calendar[-1]]
    steps = np.array([series.sizes["time"]]) if series.ndim == 2 else lengths_of(series)
    # Under 24 steps a window shows little, so those are only for records that allow no more.
    room = max(steps.sum() // FEWEST_APART, min(24, steps.sum() // 10))
    room = min(room, np.quantile(steps, 0.1, method="lower"))
    if series.ndim == 3 and 4 <= np.median(steps) < lengths[-1]:
        return int(np.median(steps))
    return next((length for length in lengths if length <= room), lengths[-1])


def require_count(name: str, value: Any) -> None:
    require_whole(f"The {name}, in steps,", value, most=2**31 - 1)
