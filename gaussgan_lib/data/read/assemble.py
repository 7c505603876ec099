"""From tidy rows to one array: sorted, with each time stamp once."""

import logging

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError
from ...series import labelled
from ...working_days import may_be_days, working_days_between
from ..layout import Layout
from ..limits import PACKING_ERROR, require_size
from ..steps import count_steps
from .columns import Tidy
from .missing import mask_missing
from .options import Options

log = logging.getLogger(__name__)


def assemble(rows: Tidy, options: Options) -> xr.DataArray:
    """(time, channel), or (sequence, time, channel) with NaN for gaps and padding."""
    layout, channels = rows.layout, list(rows.layout.channels)
    values = mask_missing(rows.values, channels, options)
    keys = _told_apart_by_time(rows.keys) if options.is_synthetic else rows.keys
    values, keys, joins = _in_order(values, keys, channels, options.consecutive)
    if options.consecutive:
        layout.headers = [header for header in layout.headers if header not in layout.time]
        layout.time = {}
    time = _days_as_written(keys["time"], layout) if layout.time else None
    if time is not None:
        layout.first = (
            str(time[np.append(True, joins)].min()) if _is_dates(time) else time[0].item()
        )
    if joins.any():
        return _sequences(values, keys, time, joins, layout)
    if time is not None and not _is_dates(time):
        layout.step = count_steps(time)[1]
    elif time is not None and may_be_days(time):
        values, time = _without_empty_weekends(values, time)
    record = labelled(values, channels, list(layout.units.values()), layout=layout.to_json())
    return record if time is None else record.assign_coords(time=pd.Index(time, copy=False))


def _is_dates(time: np.ndarray) -> bool:
    return time.dtype.kind == "M"


def _told_apart_by_time(keys: pd.DataFrame) -> pd.DataFrame:
    """Without a label, a sequence begins wherever the time falls back to its first value.

    Real data is not read so, since a label that went unrecognised would become a channel.
    """
    if list(keys) != ["time"]:
        return keys
    time = keys["time"].to_numpy()
    begins = time == time[0]
    runs_on = time[1:] > time[:-1]
    if begins[1:].any() and (begins[1:] | runs_on).all() and runs_on[begins[:-1]].all():
        return keys.assign(id=begins.cumsum())
    return keys


def _days_as_written(time: pd.Series, layout: Layout) -> np.ndarray:
    """Local midnights are dates. In UTC they would change their day, or move with the clocks."""
    if layout.timezone and may_be_days(time.to_numpy()):
        local = layout.local(time).dt.tz_localize(None)
        if (local == local.dt.normalize()).all():
            time, layout.keeps_clock = local, True
    return time.to_numpy()


def _without_empty_weekends(values: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some records of working days have a row for every day."""
    kept = np.is_busday(time.astype("datetime64[D]"))
    if np.isnan(values[~kept]).all() and working_days_between(time[kept]) is not None:
        return values[kept], time[kept]
    return values, time


def _in_order(
    values: np.ndarray, keys: pd.DataFrame, channels: list[str], consecutive: bool
) -> tuple[np.ndarray, pd.DataFrame, np.ndarray]:
    """The rows by sequence and time, each stamp once, and after which a new sequence starts."""
    roles = [role for role in ("file", "group", "part", "id") if role in keys]
    joins = np.zeros(len(keys) - 1, bool)
    for labels in (keys[role].values for role in roles):
        joins |= np.asarray(labels[1:] != labels[:-1], bool)
    time = keys["time"].to_numpy() if "time" in keys else np.arange(len(keys))
    # With neither a time nor an id, nothing says that a subject's later rows continue the earlier.
    is_named = joins.any() and ("time" in keys or "id" in keys)
    comes_back = is_named and keys[np.append(True, joins)].duplicated(roles).any()
    if not comes_back and (joins | (time[1:] > time[:-1])).all():
        return values, keys, joins
    number = keys.groupby(roles, sort=False).ngroup() if is_named else np.zeros(len(keys))
    # Final data, expver 1, sorts before preliminary data.
    version = pd.to_numeric(keys["expver"]).to_numpy() if "expver" in keys else np.ones(len(keys))
    order = np.lexsort((version, time, number))
    values, time, number = values[order], time[order], np.asarray(number)[order]
    fresh = np.append(True, (time[1:] != time[:-1]) | (number[1:] != number[:-1]))
    if not fresh.all() and (not consecutive or "expver" in keys):
        values = _merge_repeats(values, np.cumsum(fresh), version[order], time, channels)
        order, number = order[fresh], number[fresh]
    return values, keys.iloc[order], number[1:] != number[:-1]


def _sequences(
    values: np.ndarray,
    keys: pd.DataFrame,
    time: np.ndarray | None,
    joins: np.ndarray,
    layout: Layout,
) -> xr.DataArray:
    steps, step = (~joins, 1) if time is None else count_steps(time, joins, layout.calendar)
    first = np.flatnonzero(np.append(True, joins))
    labels = {"id": np.arange(len(first))}
    roles = [role for role in ("id", "group", *layout.fixed) if role in keys]
    labels |= {role: keys[role].iloc[first].to_numpy() for role in roles}
    seconds = None
    if time is not None and _is_dates(time):
        labels["start"], seconds = time[first], step
    else:
        layout.step = step
    channels, units = list(layout.channels), list(layout.units.values())
    values = _padded(values, first, steps)
    sequences = labelled(values, channels, units, seconds, layout=layout.to_json())
    return sequences.assign_coords({role: ("sequence", it) for role, it in labels.items()})


def _padded(values: np.ndarray, first: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The rows as sequences, given the `first` row of each and the `steps` between rows."""
    counts, width = np.diff(first, append=len(values)), values.shape[1]
    if steps.max() <= 1 and np.ptp(counts) == 0:
        return values.reshape(len(first), -1, width)
    number, position = np.repeat(np.arange(len(first)), counts), np.append(0, np.cumsum(steps))
    position -= position[first][number]
    length = int(position.max()) + 1
    require_size(len(first) * length, width, "Give far-apart stretches ids of their own.")
    padded = np.full((len(first), length, width), np.nan)
    padded[number, position] = values
    return padded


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
