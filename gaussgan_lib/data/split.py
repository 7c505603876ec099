"""Training and held-out data that share no value."""

import logging
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import InputError
from ..physics import DAY
from ..series import DIMS, Schema, as_sequences, restarted, source_of, step_of
from .layout import calendar_of
from .overlap import overlaps
from .read import read
from .steps import is_dated, later, on_grid, sparse_channels
from .stitching import time_order
from .windows import choose_window, cut, cut_each

LONG_RECORD = np.timedelta64(5 * 365 - 31, "D")  # five years, less a ragged start or end
RAGGED_END = np.timedelta64(7, "D")  # so few days into a year do not make it a held-out year
BLOCKS = 10
FEWEST_HELD_OUT = 5  # windows side by side, which a verdict needs
MOST_NAMED_GROUPS = 50  # more sequences than this are grouped in as many blocks

log = logging.getLogger(__name__)


class Split:
    """Real data in two parts: one to fit a model on, and one to judge it by.

    `split`, `weather` and `motion` return one. Build it yourself from windows that you have
    split already. Held-out windows that share steps with training ones are then left out, with a
    warning; if most do, the split is refused.

    Args:
        train: (sequence, time, channel), as an array, tensor, DataArray, or frame indexed by
            (sequence, time). No value may be missing.
        test: The held-out sequences, with the same length, channels and units.
        train_groups: A label for each training sequence. Groups are the units that are
            independent of each other, such as subjects or years.
        test_groups: The same for the held-out sequences.

    Attributes:
        train: A DataArray of (sequence, time, channel), in float64 and the user's units, with
            the coordinates `channel`, `units` and, where it is known, `group`.
        test: The held-out part, in the same form.
        stride: The steps between two windows where `split` cut them, else None.
    """

    stride: int | None = None
    # Not so where whole data is split only to be judged by: its generator may have seen all of it.
    set_aside = True

    def __init__(
        self, train: Any, test: Any, train_groups: Any = None, test_groups: Any = None
    ) -> None:
        train = as_sequences(train, "training data")
        test = Schema.of(train).match(test, "held-out data")
        self.train = _with_groups(train, train_groups, "train_groups")
        self.test = _apart_from(self.train, _with_groups(test, test_groups, "test_groups"))

    @property
    def source(self) -> str:
        """The name of the data, which every figure and result repeats."""
        return source_of(self.train)

    @property
    def dropped(self) -> int:
        """How many windows were left out because they touch a gap."""
        return int(self.train.attrs.get("dropped", 0) + self.test.attrs.get("dropped", 0))

    def __repr__(self) -> str:
        count, length, channels = self.train.shape
        gaps = f"; {self.dropped:,} dropped at gaps" if self.dropped else ""
        return (
            f"{self.source}: {count:,} training and {len(self.test):,} held-out windows "
            f"of {length} steps × {channels} channels{gaps}"
        )


def require_split(data: Any) -> Split:
    if not isinstance(data, Split):
        raise InputError(
            f"The real data must be a Split, not {type(data).__name__}: "
            "use gg.split(record) or gg.Split(train, test)."
        )
    return data


def _apart_from(train: xr.DataArray, test: xr.DataArray) -> xr.DataArray:
    """The held-out side gives way, since a model may have been fitted on the other already."""
    if _are_labelled_apart(train, test):
        return test
    shared = overlaps(test.values, train.values)
    if shared.mean() > 0.5:
        raise InputError(
            "Most held-out windows overlap training ones, as when windows of one record are split "
            "at random. Give gg.split the record, or all its windows together."
        )
    if not shared.any():
        return test
    log.warning(f"{shared.sum():,} held-out windows overlap training ones, and are left out.")
    return test[~shared]


def _are_labelled_apart(train: xr.DataArray, test: xr.DataArray) -> bool:
    """Whether the sides are earlier and later steps of a record, or other subjects' records."""
    if not all({"record", "position"} <= set(side.coords) for side in (train, test)):
        return False
    if train["position"].max() + train.sizes["time"] <= test["position"].min():
        return True
    return all(
        name in train.coords and name in test.coords and not np.isin(test[name], train[name]).any()
        for name in ("record", "group")
    )


def _with_groups(sequences: xr.DataArray, groups: Any, what: str) -> xr.DataArray:
    if groups is None:
        return sequences
    groups = np.asarray(groups)
    if groups.shape != (len(sequences),):
        raise InputError(f"{what} needs one label for each of the {len(sequences)} sequences.")
    return sequences.assign_coords(group=("sequence", groups))


def split(
    data: Any,
    length: int | None = None,
    stride: int | None = None,
    *,
    groups: Any = None,
    **options: Any,
) -> Split:
    """Hold out a part of the data, then cut both parts into windows.

    Held out is the last fifth of the subjects where there are any, else of the sequences. Of one
    record it is the last two calendar years of five or more, else the last fifth, behind a gap of
    one window. Weekly or monthly data, whose two years hold under five windows, also gives its last
    fifth. Windows that touch a gap are dropped and counted. Shuffled windows that overlap are first
    put back in their order of time.

    Args:
        data: What `read` returns, or anything that it takes, with its `options`.
        length: Steps in a window. By default a week of hourly data or a day of finer data, and
            less where the record is short. Ten or more equal sequences are taken whole.
        stride: Steps between two windows. By default a day, or a seventh of the length.
        groups: The subject of each sequence of a (sequence, time, channel) array.

    Returns:
        A `Split` whose two parts share no value.
    """
    series = data if is_read(data) and not options else read(data, **options)
    if groups is not None:
        if series.ndim == 2:
            raise InputError("groups= labels sequences. For a table, name its column with group=.")
        series = _with_groups(series, groups, "groups")
    if series.ndim == 3 and len(series) == 1:
        series = _as_record(series)
    series = on_grid(series) if series.ndim == 2 else series
    length, stride = choose_window(series, length, stride)
    divide = _split_record if series.ndim == 2 else _split_sequences
    parts = divide(series, length, stride)
    for part, name in zip(parts, ("training", "held-out"), strict=True):
        if not len(part):
            raise InputError(_why_empty(series, part, name, stride))
    result = Split(*parts)
    result.stride = stride
    return result


def is_read(data: Any) -> bool:
    """Whether `data` is ours already. A second pass through `read` could undo its options."""
    is_ours = isinstance(data, xr.DataArray) and "source" in data.attrs and "units" in data.coords
    return is_ours and data.dims in (DIMS, DIMS[1:]) and data.size > 0 and data.dtype == np.float64


def _as_record(sequences: xr.DataArray) -> xr.DataArray:
    sequences = restarted(sequences)
    record = sequences.isel(sequence=0, drop=True)
    if "start" in sequences.coords and (step := step_of(sequences)):
        steps = np.arange(len(record))
        record["time"] = later(sequences["start"].values, steps, step, calendar_of(sequences))
    return record


def _split_record(record: xr.DataArray, length: int, stride: int) -> list[xr.DataArray]:
    position = record["position"].values
    by_year = is_dated(record) and np.ptp(record["time"].values) >= LONG_RECORD
    if by_year:
        time = record["time"].values
        last_year = (time[-1] - RAGGED_END).astype("datetime64[Y]")
        boundary = position[time >= last_year - np.timedelta64(1, "Y")][0]
        # Two years of weeks or months hold too few windows, however long the record is.
        is_coarse = (step_of(record) or 0) > DAY
        by_year = not is_coarse or position[-1] - boundary + 1 >= FEWEST_HELD_OUT * length
    if not by_year:
        boundary = position[len(position) * 4 // 5]
    train_end, test_start = np.searchsorted(position, [boundary - length, boundary])
    parts = []
    for rows in (slice(train_end), slice(test_start, None)):
        windows = cut(record.isel(time=rows), length, stride)
        if by_year:
            groups = windows["start"].values.astype("datetime64[Y]").astype(int) + 1970
        else:
            groups = (windows["position"].values - position[0]) * BLOCKS // (np.ptp(position) + 1)
        parts.append(windows.assign_coords(group=("sequence", groups)))
    return parts


def _split_sequences(sequences: xr.DataArray, length: int, stride: int) -> list[xr.DataArray]:
    if "group" in sequences.coords and len(pd.unique(sequences["group"].values)) > 1:
        return _by_group(sequences, length, stride)
    train, test = _by_group(_in_blocks(sequences), length, stride)
    if not len(train):
        return [train, test]
    shared = overlaps(train.values, test.values)
    # In their order of time, sequences overlap the held-out ones only where the two parts meet.
    if shared[: len(shared) // 2].any() and np.isfinite(sequences.values).all():
        train, test = _by_group(_in_blocks(sequences[time_order(sequences.values)]), length, stride)
        shared = overlaps(train.values, test.values)
        shared[-length:] = True  # any that could reach the held-out ones by a step or two
    if shared.mean() > 0.5:
        raise InputError(
            "Most of these sequences overlap the held-out ones, as shuffled windows of one record "
            "do, and they cannot be put apart. Give the record itself, or more of its windows."
        )
    if shared.any():  # their neighbours go too, which leaves a gap and no sliver of overlap
        shared = overlaps(train.values, train.values[shared]) | shared
    elif "id" not in sequences.coords and len(train) > 1:
        shared[-1] = True  # in case the sequences follow each other in time
    return [train[~shared] if shared.any() else train, test]


def _in_blocks(sequences: xr.DataArray) -> xr.DataArray:
    """Neighbours in an array are often alike, so they are grouped in blocks."""
    count = len(sequences)
    named = "id" in sequences.coords and count <= MOST_NAMED_GROUPS
    blocks = MOST_NAMED_GROUPS if "id" in sequences.coords else BLOCKS
    labels = sequences["id"].values if named else np.arange(count) * blocks // count
    return sequences.assign_coords(group=("sequence", labels))


def _by_group(sequences: xr.DataArray, length: int, stride: int) -> list[xr.DataArray]:
    windows = cut_each(sequences, length, stride)
    order, names = pd.factorize(windows["group"].values)
    held_out = order >= len(names) - max(1, round(len(names) / 5))
    return [windows[~held_out], windows[held_out].assign_attrs(dropped=0)]


def _why_empty(series: xr.DataArray, part: xr.DataArray, name: str, stride: int) -> str:
    length = part.sizes["time"]
    if dropped := part.attrs["dropped"]:
        advice = "consecutive=True (--consecutive), if the gaps are holidays, nights or the like"
        if sparse := sparse_channels(series):
            advice = f"leave out {sparse} with columns= (--columns)"
        return (
            f"No {name} window of {length} steps is left: {dropped:,} touch a gap or a missing "
            f"value. Use a shorter length, or {advice}."
        )
    if series.ndim == 3:
        return (
            f"At least two sequences (of two subjects, where there are any) need {length} steps "
            f"or more; the longest here has {series.sizes['time']}. Use a shorter length."
        )
    return (
        f"The data has {len(series):,} steps of {series.shape[1]} channels, but training and "
        f"held-out windows of {length} steps need at least {5 * (length + stride):,} steps. "
        "Give a longer record, many sequences, or a shorter length."
    )
