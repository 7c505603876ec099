"""From tidy rows to one array: joined, sorted, each time stamp once."""

import logging

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError
from ...series import labelled
from ..layout import Layout
from ..limits import require_size
from ..steps import count_steps
from .columns import Tidy
from .numbers import mask_missing
from .options import Options, plain
from .places import LATITUDES, LONGITUDES

# Two files that pack one value as int16 with different scales agree to this share of its range.
PACKING_ERROR = 1e-4

log = logging.getLogger(__name__)


def join(parts: list[Tidy], names: list[str], options: Options) -> Tidy:
    """Dated files make one record. Undated ones, or any with id="file", are a sequence each."""
    first = parts[0]
    if len(parts) == 1:
        return first
    layout, frames = first.layout, []
    for part, name in zip(parts, names, strict=True):
        _require_alike(first, part, f"{name} and {names[0]}", options)
        spelling = {plain(channel): channel for channel in layout.channels}
        own = list(part.layout.channels)
        channels = [it if it in layout.channels else spelling.get(plain(it), it) for it in own]
        frames.append(pd.DataFrame(part.values, columns=channels, copy=False))
        for channel in (it for it in own if plain(it) not in spelling):
            layout.channels[channel] = part.layout.channels[channel]
            layout.units[channel] = part.layout.units[channel]
            layout.headers.append(layout.channels[channel])
    keys = pd.concat([part.keys for part in parts], ignore_index=True)
    if options.id == "file" or not _is_dated(first):
        file = np.repeat(np.arange(len(parts)), [len(part.keys) for part in parts])
        keys["file"] = file
        keys["id"] = keys.get("id", pd.Series(np.array(names)[file]))
    return Tidy(pd.concat(frames)[list(layout.channels)].to_numpy(copy=True), keys, layout)


def _is_dated(part: Tidy) -> bool:
    return "time" in part.keys and part.keys["time"].dtype.kind == "M"


def _require_alike(first: Tidy, other: Tidy, both: str, options: Options) -> None:
    if (set(first.keys) ^ set(other.keys)) - {"expver"} or _is_dated(first) != _is_dated(other):
        raise InputError(f"{both} do not have the same time, id and group columns.")
    for channel, unit in other.layout.units.items():
        if first.layout.units.get(channel, unit) != unit:
            raise InputError(f"{both} give {channel!r} in different units.")
    for header, value in other.layout.constants.items():
        if plain(header) in (*LATITUDES, *LONGITUDES) and options.id != "file":
            apart = (first.layout.constants.get(header, value) - value + 180) % 360 - 180
            if abs(apart) > 0.01:
                raise InputError(
                    f"{both} are for different places. Read them apart, or with id='file'."
                )


def assemble(rows: Tidy, options: Options) -> xr.DataArray:
    """(time, channel), or (sequence, time, channel) with NaN for gaps and padding."""
    layout, channels = rows.layout, list(rows.layout.channels)
    values = mask_missing(rows.values, channels, options.missing)
    values, keys = _in_order(values, rows.keys, channels, options.consecutive)
    if options.consecutive:
        layout.headers = [header for header in layout.headers if header not in layout.time]
        layout.time = {}
    time = keys["time"].to_numpy()
    if layout.time:
        layout.first = str(time.min()) if time.dtype.kind == "M" else time[0].item()
    if keys["sequence"].any():
        return _sequences(values, keys, layout)
    if layout.time and time.dtype.kind != "M":
        layout.step = count_steps(time)[1]
    record = labelled(values, channels, list(layout.units.values()), layout=layout.to_json())
    return record.assign_coords(time=time) if layout.time else record


def _in_order(
    values: np.ndarray, keys: pd.DataFrame, channels: list[str], consecutive: bool
) -> tuple[np.ndarray, pd.DataFrame]:
    """The rows by sequence and time, each stamp once. The keys gain both, if they lack them."""
    number = _sequence_numbers(keys)
    time = keys["time"].to_numpy() if "time" in keys else np.arange(len(keys))
    keys = keys.assign(sequence=number, time=time)
    is_later = np.where(np.diff(number) == 0, time[1:] > time[:-1], np.diff(number) > 0)
    if is_later.all():
        return values, keys
    # Final data, expver 1, sorts before preliminary data.
    version = pd.to_numeric(keys["expver"]).to_numpy() if "expver" in keys else np.ones(len(keys))
    order = np.lexsort((version, time, number))
    values, time, number = values[order], time[order], number[order]
    fresh = np.concatenate([[True], (time[1:] != time[:-1]) | (number[1:] != number[:-1])])
    if fresh.all() or (consecutive and "expver" not in keys):
        return values, keys.iloc[order]
    values = _merge_repeats(values, np.cumsum(fresh), version[order], time, channels)
    return values, keys.iloc[order[fresh]]


def _sequences(values: np.ndarray, keys: pd.DataFrame, layout: Layout) -> xr.DataArray:
    number, time = keys["sequence"].to_numpy(), keys["time"].to_numpy()
    joins = number[1:] != number[:-1]
    steps, step = count_steps(time, joins) if layout.time else (np.where(joins, 0, 1), 1)
    first = np.flatnonzero(np.concatenate([[True], joins]))
    position = np.concatenate([[0], np.cumsum(steps)])
    position -= position[first][number]
    length, width = int(position.max()) + 1, values.shape[1]
    require_size(len(first) * length, width, "Give far-apart stretches ids of their own.")
    padded = np.full((len(first), length, width), np.nan)
    padded[number, position] = values

    labels = {"id": np.arange(len(first))}
    labels |= {role: keys[role].iloc[first].to_numpy() for role in ("id", "group") if role in keys}
    attrs = {}
    if layout.time and time.dtype.kind == "M":
        labels["start"], attrs["step_seconds"] = time[first], step
    else:
        layout.step = step
    channels, units = list(layout.channels), list(layout.units.values())
    sequences = labelled(padded, channels, units, layout=layout.to_json(), **attrs)
    return sequences.assign_coords({role: ("sequence", it) for role, it in labels.items()})


def _sequence_numbers(keys: pd.DataFrame) -> np.ndarray:
    labels = [role for role in ("file", "group", "part", "id") if role in keys]
    if not labels:
        return np.zeros(len(keys), int)
    number = keys.groupby(labels, sort=False).ngroup().to_numpy()
    if "time" in keys or "id" in keys:
        return number
    # Nothing says that a subject's later rows continue their earlier ones.
    return np.concatenate([[0], np.cumsum(number[1:] != number[:-1])])


def _merge_repeats(
    values: np.ndarray,
    stamp: np.ndarray,
    version: np.ndarray,
    time: np.ndarray,
    channels: list[str],
) -> np.ndarray:
    """One row for each `stamp`. Rows may complete or repeat each other, but not disagree."""
    frame = pd.DataFrame(values)
    same = frame.groupby([stamp, version], sort=False)
    tolerance = PACKING_ERROR * (frame.max() - frame.min())
    differs = ((frame - same.transform("first")).abs() > tolerance).to_numpy()
    if differs.any():
        row, channel = np.argwhere(differs)[0]
        raise InputError(
            f"The time {pd.Index(time)[row]} comes twice, with different values of "
            f"{channels[channel]!r}. For several series, name the column that tells them apart "
            "with id= (--id; 'file' for one a file), or choose a place with point= (--point); "
            "for clocks that go back in autumn, give timezone= (--timezone)."
        )
    if repeats := int((same.count().max(axis=1) - 1).clip(lower=0).sum()):
        log.warning(f"{repeats:,} rows repeat another row's time and values, and are used once.")
    return frame.groupby(stamp, sort=False).first().to_numpy()
