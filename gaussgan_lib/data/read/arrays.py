"""Unlabelled arrays: npy and npz files, NumPy arrays, tensors and lists of them."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import xarray as xr

from ...errors import InputError
from ...series import DIMS, labelled, padded, to_numpy, unnamed_channels
from ..layout import Layout
from ..limits import require_size
from ..overlap import overlaps
from .options import Options

FEWEST_STEPS_IN_A_ROW = 12
PROBED_VALUES, PROBE_EVERY = 2_000_000, 20


def read_npy(path: Path, options: Options) -> xr.DataArray:
    with path.open("rb") as file:
        if b"|O" in file.read(128):
            raise InputError("It holds pickled objects, which are never loaded. Save numbers.")
    # Mapped, so that the shape is checked before any memory is taken.
    return from_array(np.load(path, mmap_mode="r"), options)


def npz_member(archive: ZipFile, options: Options) -> str:
    """The array that is meant: the one named, or the only one."""
    names = [name.removesuffix(".npy") for name in archive.namelist()]
    name = options.find(options.variable, names, "array")
    if name is None and len(names) > 1:
        raise InputError(f"It holds the arrays {names[:10]}. Choose with variable= (--variable).")
    return f"{name or names[0]}.npy"


def from_array(array: Any, options: Options) -> xr.DataArray:
    if isinstance(array, list | tuple) and len({np.shape(item) for item in array}) > 1:
        return _from_ragged(array, options)
    if not hasattr(array, "shape"):
        array = to_numpy(array)
    if getattr(array.dtype, "kind", "f") in "cMmV":
        raise InputError(f"The array holds {array.dtype} values, not real numbers.")
    shape = tuple(array.shape)
    if not shape or 0 in shape:
        raise InputError(f"The array is empty: its shape is {shape}.")
    if len(shape) > 3:
        shape = tuple(size for size in shape if size > 1)
    axes = _evident_axes(array, shape, options) or _axes(shape, options)
    channels = dict(zip(axes, shape, strict=True)).get("channel", 1)
    require_size(int(np.prod(shape)) // channels, channels)
    values = np.array(array, np.float64) if isinstance(array, np.memmap) else to_numpy(array)
    data = xr.DataArray(values.reshape(shape), dims=axes)
    data = data if "channel" in axes else data.expand_dims("channel")
    values = np.ascontiguousarray(data.transpose(*DIMS[-data.ndim :]).values)
    if options.axes is None and not options.is_synthetic and _changes_along_rows(values):
        raise InputError(
            f"Its {len(values):,} rows look like sequences of {channels} steps. Say which with "
            "axes='sequence,time' or 'time,channel' (--axes)."
        )
    return labelled(values, unnamed_channels(channels), layout=Layout(axes=axes).to_json())


def oriented(table: xr.DataArray, options: Options) -> xr.DataArray:
    """A table without a time column may hold a sequence in each row, as an array may."""
    if "time" in table.coords or not _changes_along_rows(table.values):
        return table
    given = replace(options, axes=options.axes if len(options.axes or ()) == 2 else None)
    array = from_array(table.values, given)
    return array if array.ndim == 3 else table


def _changes_along_rows(values: np.ndarray) -> bool:
    """Whether a value is far nearer to the one beside it than to the one below it."""
    if values.ndim != 2 or min(values.shape) < FEWEST_STEPS_IN_A_ROW:
        return False
    sample = np.nan_to_num(values[:1000], posinf=0, neginf=0)
    beside, below = (np.abs(np.diff(sample, axis=axis)).mean() for axis in (1, 0))
    return bool(2 * beside < below)


def _evident_axes(array: Any, shape: tuple[int, ...], options: Options) -> list[str] | None:
    """Windows that overlap slide along time, and synthetic ones have the real data's channels."""
    if options.axes is not None or len(shape) != 3 or shape[2] < FEWEST_STEPS_IN_A_ROW:
        return None
    if shape[2] == options.real_channels != shape[1]:
        return list(DIMS)
    count = PROBED_VALUES // (shape[1] * shape[2])
    if min(count, shape[0]) <= PROBE_EVERY:
        return None
    some = to_numpy(array[:count]).reshape(-1, *shape[1:])
    along_rows, along_columns = _slide(some), _slide(some.transpose(0, 2, 1))
    if along_rows == along_columns:
        return None
    return list(DIMS) if along_rows else ["sequence", "channel", "time"]


def _slide(windows: np.ndarray) -> bool:
    is_probe = np.arange(len(windows)) % PROBE_EVERY == 0
    return bool(overlaps(windows[is_probe], windows[~is_probe]).mean() > 0.5)


def _axes(shape: tuple[int, ...], options: Options) -> list[str]:
    axes = options.axes
    if axes is not None and (not options.is_synthetic or len(axes) == len(shape)):
        names_each_once = len(set(axes) & set(DIMS)) == len(axes) == len(shape)
        if not names_each_once or "time" not in axes:
            raise InputError(
                f"axes must name the {len(shape)} axes of shape {shape} in order, from sequence, "
                f"time and channel, with time among them; not {','.join(map(str, axes))!r}."
            )
        return axes
    if len(shape) == 1:
        return ["time"]
    if not 1 < len(shape) <= 3:
        raise InputError(f"The array has shape {shape}; (sequence, time, channel) is the most.")
    *first, time, channel = DIMS[-len(shape) :]
    if shape[-1] >= shape[-2]:
        raise InputError(
            f"The shape {shape} leaves open which axis is time. Name the axes in order with "
            f"axes='{','.join([*first, channel, time])}' or '{','.join([*first, time, channel])}' "
            "(--axes)."
        )
    return [*first, time, channel]


def _from_ragged(arrays: Any, options: Options) -> xr.DataArray:
    """Sequences of unequal length, each (time, channel) or (time,), padded with NaN."""
    parts = [to_numpy(array) for array in arrays]
    if options.axes is not None and _axes(parts[0].shape, options)[0] == "channel":
        parts = [part.T for part in parts]
    if len({part.shape[1:] for part in parts}) > 1 or not all(0 < it.ndim < 3 for it in parts):
        raise InputError(
            "Sequences must each be (time, channel), with the same channels; "
            "for the other order, give axes='channel,time'."
        )
    length, channels = max(map(len, parts)), int(np.prod(parts[0].shape[1:]))
    require_size(len(parts) * length, channels)
    values = padded([part.reshape(len(part), channels) for part in parts])
    sequences = labelled(values, unnamed_channels(channels))
    return sequences.assign_coords(id=("sequence", np.arange(len(parts))))
