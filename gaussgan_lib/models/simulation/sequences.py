"""The training data as unbroken rows, and what is fixed within each of its sequences."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from ...data.steps import on_grid
from ...data.windows import lengths_of
from ...errors import InputError, require_choice
from ...series import channels_of, fixed_labels, seconds_of
from .stretches import Stretches, clock_of, hour_circle

LONGEST_BRIDGED = 6  # steps
MOST_CLASSES = 30  # of a label; one with more is drawn too, but steers only if it is a number
NEAREST = 0.1  # the share of sequences that stand in for a number which none has


@dataclass(frozen=True)
class Fixed:
    """A label along `sequence`, or a channel that never changes within one."""

    name: str
    channel: int  # or -1
    values: np.ndarray  # of each training sequence

    def inputs(self, values: np.ndarray) -> np.ndarray:
        """(sequence, input): a number in SDs, and one flag for each of a few classes."""
        classes = np.unique(self.values)
        parts = [values[:, None] == (classes if len(classes) <= MOST_CLASSES else classes[:0])]
        if self.values.dtype.kind in "iuf":
            parts.append((values[:, None] - self.values.mean()) / (self.values.std() or 1))
        return np.hstack(parts)


@dataclass(frozen=True)
class Sequences:
    """The starts, lengths and fixed values of sequences: the training ones, or some drawn."""

    starts: np.ndarray
    lengths: np.ndarray
    fixed: list[Fixed]

    def __getitem__(self, chosen: np.ndarray) -> Self:
        fixed = [replace(it, values=it.values[chosen]) for it in self.fixed]
        return type(self)(self.starts[chosen], self.lengths[chosen], fixed)

    def conditions(self, of: "Sequences") -> np.ndarray:
        """The inputs that tell the network of other sequences, on the scale of these."""
        parts = [own.inputs(it.values) for own, it in zip(self.fixed, of.fixed, strict=True)]
        lengths = np.log(of.lengths / np.median(self.lengths))[:, None]
        return np.hstack([*parts, lengths[:, : int(np.ptp(self.lengths) > 0)]])

    def draw(self, count: int, given: Any, rng: np.random.Generator, by_length: bool) -> Self:
        """In the real shares, among the sequences that agree with `given`."""
        given = {} if given is None else given
        if not isinstance(given, Mapping) or (given and not self.fixed):
            raise InputError(
                "`given` chooses what is fixed within a sequence, as in {'activity': 'Jogging'}. "
                f"In the training data that is {[it.name for it in self.fixed] or 'nothing'}."
            )
        pool = self
        for name, value in given.items():
            require_choice("fixed value", name, [it.name for it in self.fixed])
            pool = pool._agreeing(name, value)
        weights = np.cumsum(pool.lengths if by_length else np.ones(len(pool.lengths)))
        places = (rng.permutation(count) + rng.random(count)) / count * weights[-1]
        return pool[np.searchsorted(weights, places)]

    def _agreeing(self, name: str, value: Any) -> Self:
        values = next(it.values for it in self.fixed if it.name == name)
        if np.isscalar(value) and (values == value).any():
            return self[values == value]
        classes = np.unique(values)
        is_measure = values.dtype.kind in "iuf" and len(classes) > MOST_CLASSES
        if not (is_measure and isinstance(value, int | float) and classes[0] < value < classes[-1]):
            seen = f"{classes[0]:g} to {classes[-1]:g}" if is_measure else classes[:20].tolist()
            raise InputError(f"No such training sequence has {name} = {value!r}; they have {seen}.")
        distance = np.abs(values - value)
        pool = self[distance <= np.quantile(distance, NEAREST)]
        same = np.full(len(pool.lengths), float(value))
        fixed = [replace(it, values=same) if it.name == name else it for it in pool.fixed]
        return replace(pool, fixed=fixed)

    def blank(self, steps: int, channels: int) -> np.ndarray:
        """(sequence, time, channel) with the fixed channels filled in."""
        values = np.zeros((len(self.lengths), steps, channels))
        for it in self.fixed:
            if it.channel >= 0:
                values[..., it.channel] = it.values[:, None]
        return values

    @property
    def labels(self) -> dict[str, tuple[str, np.ndarray]]:
        return {it.name: ("sequence", it.values) for it in self.fixed if it.channel < 0}


def unbroken(
    train: xr.DataArray, whole: xr.DataArray | None
) -> tuple[Stretches, np.ndarray, Sequences, bool]:
    """One row of all training steps, each step's sequence, the sequences, and if they are dated."""
    if whole is None or (seconds_of(whole) is None and hour_circle(train)):
        source, (stretches, number, dated) = train, _of_windows(train)
    else:
        source, dated = whole, seconds_of(whole) is not None
        stretches, number = _of_record(whole) if whole.ndim == 2 else _of_sequences(whole)
    stretches, number = _bridged(stretches, number, clock_of(train)[1] if dated else 1)
    values = stretches.values[0]
    origin, first, number = np.unique(number, return_index=True, return_inverse=True)
    by_sequence = pd.DataFrame(values).groupby(number)
    low, high = by_sequence.min().to_numpy(), by_sequence.max().to_numpy()
    is_fixed = (low == high).all(axis=0) & (np.ptp(low, axis=0) > 0)
    is_fixed[0] &= not (is_fixed | (np.ptp(values, axis=0) == 0)).all()  # something must be drawn
    names = channels_of(train)
    fixed = [Fixed(names[it], int(it), low[:, it]) for it in np.flatnonzero(is_fixed)]
    labels = {name: it for name, it in fixed_labels(source).items() if not pd.isna(it).any()}
    fixed += [Fixed(name, -1, it[origin]) for name, it in labels.items()]
    sequences = Sequences(stretches.seconds[0, first], np.bincount(number), fixed)
    return stretches, number, sequences, dated


def _bridged(stretches: Stretches, number: np.ndarray, step: float) -> tuple[Stretches, np.ndarray]:
    """Short gaps, such as holidays, as missing values: a chain that ended there would forget."""
    seconds, begins = stretches.seconds[0], stretches.age[0] == 0
    missing = np.rint(np.diff(seconds) / step).astype(int) - 1
    is_short = begins[1:] & (np.diff(number) == 0) & (missing > 0) & (missing <= LONGEST_BRIDGED)
    if not is_short.any():
        return stretches, number
    row = np.arange(len(number)).repeat(1 + np.r_[missing * is_short, 0])
    since = ages(np.diff(row, prepend=-1) > 0)
    values = np.where(since[:, None], np.nan, stretches.values[0, row])
    age = ages((begins & ~np.r_[False, is_short])[row] & (since == 0))
    return Stretches(values[None], (seconds[row] + since * step)[None], age[None]), number[row]


def _of_windows(train: xr.DataArray) -> tuple[Stretches, np.ndarray, bool]:
    """A sequence is known by the number of its first window."""
    record = train["record"].values if "record" in train.coords else np.zeros(len(train))
    keys = pd.DataFrame({"record": record, **fixed_labels(train)})
    group = keys.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy()
    first = np.unique(group, return_index=True)[1][group]
    marked = train.isel(channel=[*range(train.shape[2]), 0]).assign_coords(
        record=("sequence", first)
    )
    marked.values[..., -1] = first[:, None]
    if joined := Stretches.joined(marked):
        number = joined.values[0, :, -1].astype(int)
        age = ages((joined.age[0] == 0) | (np.diff(number, prepend=-1) != 0))
        return Stretches(joined.values[..., :-1], joined.seconds, age[None]), number, True
    apart, number = Stretches.apart(train), np.arange(len(train)).repeat(train.shape[1])
    values = apart.values.reshape(1, len(number), -1)
    return Stretches(values, apart.seconds.reshape(1, -1), apart.age.reshape(1, -1)), number, False


def _of_record(record: xr.DataArray) -> tuple[Stretches, np.ndarray]:
    record = on_grid(record)
    record = record[~np.isnan(record.values).all(axis=1)]
    position, seconds = record["position"].values, seconds_of(record)
    age = ages(np.diff(position, prepend=position[0]) != 1)
    seconds = position.astype(float) if seconds is None else seconds
    return Stretches(record.values[None], seconds[None], age[None]), np.zeros(len(age), int)


def _of_sequences(sequences: xr.DataArray) -> tuple[Stretches, np.ndarray]:
    number, age = np.nonzero(np.arange(sequences.shape[1]) < lengths_of(sequences)[:, None])
    seconds = seconds_of(sequences)
    seconds = (
        age * 1.0 if seconds is None else np.broadcast_to(seconds, sequences.shape[:2])[number, age]
    )
    return Stretches(sequences.values[number, age][None], seconds[None], age.copy()[None]), number


def ages(begins: np.ndarray) -> np.ndarray:
    """The steps since the last row that `begins`."""
    index = np.arange(len(begins))
    return index - np.maximum.accumulate(index * begins)
