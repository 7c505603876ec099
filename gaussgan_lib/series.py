"""The arrays that everything else passes around, and their checks.

A *record* is (time, channel), with NaN or absent times for gaps. *Sequences* are
(sequence, time, channel), float64, finite and in the user's units. docs/architecture.md lists
their coordinates and attributes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from .columns import Columns
from .errors import InputError
from .units import require_same_units
from .working_days import WORKING_DAY, gathered, spread

DIMS = ("sequence", "time", "channel")
EPOCH = np.datetime64("1970-01-01", "us")
PLACING = ("sequence", "id", "group", "record", "position", "start")  # which sequence is which
UNNAMED = "user data"
JITTER = 0.05  # how far from a step two stamps may be and still count as neighbours


def unnamed_channels(count: int) -> list[str]:
    return [f"channel_{index}" for index in range(count)]


def channels_of(series: xr.DataArray) -> list[str]:
    return [str(name) for name in series["channel"].values]


def units_of(series: xr.DataArray) -> list[str]:
    if "units" not in series.coords:
        return [""] * series.sizes["channel"]
    return [str(unit) for unit in series["units"].values]


def units_by_channel(series: xr.DataArray) -> dict[str, str]:
    return dict(zip(channels_of(series), units_of(series), strict=True))


def columns_of(series: xr.DataArray) -> Columns:
    """The known variables of real data: those that the names promise and the values bear out."""
    channels, units = channels_of(series), units_of(series)
    return Columns(channels, units, Columns(channels, units).borne_out(series.values))


def source_of(series: xr.DataArray | xr.Dataset | pd.DataFrame) -> str:
    return str(series.attrs.get("source", UNNAMED))


def step_of(series: xr.DataArray) -> float | None:
    """The seconds in a step, where they are known.

    They are read from a coordinate, since an attribute would outlive `series[:, ::2]`.
    """
    if "elapsed" in series.coords and series["elapsed"].size > 1:
        spans = np.abs(np.diff(series["elapsed"].values)).ravel()
        # Later spans differ by rounding, or are gaps.
        return float(spans[np.argmax(spans < 1.5 * spans.min())]) or None
    return series.attrs.get("step_seconds")  # of files that version 0.1 wrote


def seconds_of(series: xr.DataArray) -> np.ndarray | None:
    """The time of each step since 1970, as (time,) or (sequence, time); None if undated."""
    if "time" in series.coords and series["time"].dtype.kind == "M":
        return to_seconds(series["time"].values, step_of(series))
    if has_starts(series) and (step := step_of(series)):
        starts = to_seconds(restarted(series)["start"].values, step)
        return starts[:, None] + np.arange(series.sizes["time"]) * step
    return None


def has_starts(sequences: xr.DataArray) -> bool:
    return "start" in sequences.coords and sequences["start"].dtype.kind == "M"


def fixed_labels(sequences: xr.DataArray) -> dict[str, np.ndarray]:
    """The user's own coordinates along `sequence`, such as an activity, as numbers or text."""
    labels = {
        str(name): it.values
        for name, it in sequences.coords.items()
        if it.dims == ("sequence",) and name not in PLACING and it.dtype.kind not in "Mm"
    }
    return {name: it.astype(str) if it.dtype.kind == "O" else it for name, it in labels.items()}


def to_seconds(time: np.ndarray, step: float | None = None) -> np.ndarray:
    """Seconds since 1970. Given their `step`, working days come out evenly spaced."""
    seconds = (time.astype("datetime64[us]") - EPOCH) / np.timedelta64(1, "s")
    return spread(seconds) if step == WORKING_DAY else seconds


def to_time(seconds: np.ndarray, step: float | None = None) -> np.ndarray:
    """The inverse of `to_seconds`."""
    seconds = gathered(seconds) if step == WORKING_DAY else seconds
    return EPOCH + np.round(seconds * 1e6).astype("timedelta64[us]")


def with_step(series: xr.DataArray, seconds: float | None) -> xr.DataArray:
    if not seconds:
        return series
    return series.assign_coords(elapsed=("time", np.arange(series.sizes["time"]) * float(seconds)))


def restarted(sequences: xr.DataArray) -> xr.DataArray:
    """After a slice such as `[:, 6:]`, `start` is again the stamp of the first step."""
    if "elapsed" not in sequences.coords:
        return sequences
    skipped = sequences["elapsed"].values.min(axis=-1)
    if not skipped.any():
        return sequences
    step = step_of(sequences)
    if has_starts(sequences):
        later = to_time(to_seconds(sequences["start"].values, step) + skipped, step)
        sequences = sequences.assign_coords(start=("sequence", later))
    return with_step(sequences, step)


def to_numpy(values: Any, what: str = "data") -> np.ndarray:
    """Numbers as float64, from anything array-like, torch tensors on any device included."""
    if hasattr(values, "detach"):
        return values.detach().cpu().double().numpy()
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} is not a rectangular array of numbers: {error}") from error


def labelled(
    values: np.ndarray,
    channels: Sequence[str],
    units: Sequence[str] | None = None,
    step_seconds: float | None = None,
    **attrs: Any,
) -> xr.DataArray:
    """Label a (time, channel) or (sequence, time, channel) array."""
    series = xr.DataArray(
        values,
        dims=DIMS[-values.ndim :],
        coords={
            "channel": list(channels),
            "units": ("channel", list(units or [""] * len(channels))),
        },
        attrs={name: value for name, value in attrs.items() if value is not None},
    )
    return with_step(series, step_seconds)


def padded(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """(time, channel) arrays of unequal length as one array, with NaN after the shorter ones."""
    values = np.full((len(sequences), max(map(len, sequences)), sequences[0].shape[1]), np.nan)
    for row, sequence in zip(values, sequences, strict=True):
        row[: len(sequence)] = sequence
    return values


def thin(rows: Any, most: int) -> Any:
    """At most `most` of the `rows` of an array, in their order, and always the same ones.

    One is drawn from each of `most` equal stretches, so every year or subject gets its share.
    Evenly spaced rows could all fall in one season.
    """
    if len(rows) <= most:
        return rows
    edges = np.arange(most + 1) * len(rows) // most
    return rows[np.random.default_rng(0).integers(edges[:-1], edges[1:])]


def as_sequences(data: Any, what: str = "data") -> xr.DataArray:
    """Check and label sequences: a DataArray, array, tensor, or frame indexed (sequence, time)."""
    # Asked of the instance itself, since a frame also offers its columns as attributes.
    if {"train", "test"} <= getattr(data, "__dict__", {}).keys():
        raise InputError(f"The {what} is a whole split. Pass its .train or its .test.")
    if isinstance(data, pd.DataFrame) and data.index.nlevels == 2:
        data = data.rename_axis(DIMS[:2]).to_xarray().to_dataarray("channel")
    if not (isinstance(data, xr.DataArray) and set(data.dims) == set(DIMS)):
        values = to_numpy(data, what)
        if values.ndim != 3:
            raise InputError(
                f"The {what} has shape {values.shape}, but (sequence, time, channel) is needed. "
                "Cut one long record into windows with gg.split, or add a channel axis."
            )
        data = xr.DataArray(values, dims=DIMS)
    data = data.transpose(*DIMS)
    data = data.copy(deep=False, data=to_numpy(data.data, what))
    if 0 in data.shape:
        raise InputError(f"The {what} is empty: its shape is {data.shape}.")
    names = channels_of(data) if "channel" in data.coords else unnamed_channels(data.shape[2])
    if len(set(names)) < len(names):
        raise InputError(f"The {what} has two channels of the same name: {names}.")
    if not np.isfinite(data.data).all():
        sequence, step, channel = np.argwhere(~np.isfinite(data.data))[0]
        raise InputError(
            f"The {what} has missing or infinite values, first in sequence {sequence}, "
            f"step {step}, channel {names[channel]!r}. Drop those sequences."
        )
    return restarted(data).assign_coords(channel=names, units=("channel", units_of(data)))


def require_step(series: xr.DataArray, real: float | None) -> None:
    """Refuse a time step other than the real one, where both are known."""
    step = step_of(series)
    if step and real and abs(step / real - 1) > JITTER:
        raise InputError(f"The real step is {real:g} seconds, but the synthetic one is {step:g}.")


@dataclass(frozen=True)
class Schema:
    """What a set of sequences looks like, without its values."""

    channels: list[str]
    units: list[str]
    length: int
    step_seconds: float | None
    source: str
    known: list[int]  # the channels that hold known variables

    @classmethod
    def of(cls, sequences: xr.DataArray) -> Self:
        return cls(
            channels_of(sequences),
            units_of(sequences),
            sequences.sizes["time"],
            step_of(sequences),
            source_of(sequences),
            [column.index for column in columns_of(sequences)],
        )

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.channels, self.units, self.known)

    @property
    def shape(self) -> tuple[int, int]:
        """One sequence's (time, channel) shape."""
        return self.length, len(self.channels)

    def label(self, values: np.ndarray, source: str) -> xr.DataArray:
        return labelled(
            values, self.channels, self.units, source=source, step_seconds=self.step_seconds
        )

    def match(self, data: Any, what: str = "synthetic data") -> xr.DataArray:
        """`data` as sequences with these channels, and of this length and step."""
        data = self.select(as_sequences(data, what), what)
        if data.sizes["time"] != self.length:
            raise InputError(
                f"The {what} has sequences of {data.sizes['time']} steps, "
                f"but the real ones have {self.length}."
            )
        require_step(data, self.step_seconds)
        return data

    def select(self, data: xr.DataArray, what: str = "synthetic data") -> xr.DataArray:
        """`data` with these channels in this order: by name, or by position if a side has none."""
        names = channels_of(data)
        unnamed = unnamed_channels(len(names))
        if unnamed in (names, self.channels) and len(names) == len(self.channels):
            data = data.assign_coords(channel=self.channels)
        elif names == unnamed or not set(self.channels) <= set(names):
            raise InputError(self._mismatch(data, what))
        elif names != self.channels:
            data = data.sel(channel=self.channels)
        units = dict(zip(self.channels, self.units, strict=True))
        require_same_units(units, units_by_channel(data), what)
        return data.assign_coords(units=("channel", self.units))

    def _mismatch(self, data: xr.DataArray, what: str) -> str:
        names, count = channels_of(data), len(self.channels)
        if data.shape[1:] == (count, self.length) and count != self.length:
            return (
                f"The {what} has shape {data.shape}, which looks like (sequence, channel, time). "
                "Swap its last two axes."
            )
        if len(names) != count and unnamed_channels(len(names)) == names:
            return f"The {what} has {len(names)} channels, but the real data has {count}."
        missing = [name for name in self.channels if name not in names]
        return f"The {what} lacks the channels {missing}; it has {names}."
