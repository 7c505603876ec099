"""The real windows that the verdict rests on: none overlapping, each in an independent group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from ..data.split import BLOCKS, LONG_RECORD, Split
from .overlap import apart, locate

FOLDS = 6


@dataclass(frozen=True)
class Grouped:
    """Training and held-out windows together, in time order within each group."""

    values: np.ndarray
    group: np.ndarray  # numbered from 0
    held_out: np.ndarray
    inferred: bool  # whether the groups are our guess

    @property
    def count(self) -> int:
        return int(self.group.max()) + 1

    @property
    def fold(self) -> np.ndarray:
        """Whatever is fitted to real data is scored on a fold of groups that it did not see."""
        if self.inferred:  # then only the split is sure to part subjects, so it bounds a fold
            return np.where(self.held_out, 0, 1 + self.group % (FOLDS - 1))
        return self.group % FOLDS


def grouped(data: Split) -> Grouped:
    sides = [side[separate_windows(side)] for side in (data.train, data.test)]
    held_out = np.repeat([False, True], [len(side) for side in sides])
    inferred = not all("group" in side.coords for side in sides)
    if inferred:
        years = _years(sides)
        labels = _blocks(held_out) if years is None else years
    else:
        labels = np.concatenate([side["group"].values.astype(object) for side in sides])
    values = np.concatenate([side.values for side in sides])
    return Grouped(values, pd.factorize(labels, use_na_sentinel=False)[0], held_out, inferred)


def separate_windows(sequences: xr.DataArray) -> np.ndarray:
    """Indices of real windows that share no step, by their positions or else by their values."""
    if "record" in sequences.coords and np.any(sequences.coords.get("position", 0)):
        record, position = sequences["record"].values, sequences["position"].values
    else:
        record, position = locate(sequences.values)
    return apart(record, position, sequences.sizes["time"])


def _years(sides: list[xr.DataArray]) -> np.ndarray | None:
    """Each window's calendar year, if the record is dated and long."""
    if not all("start" in side.coords for side in sides):
        return None
    dates = pd.DatetimeIndex(np.concatenate([side["start"].values for side in sides]))
    return dates.year.to_numpy() if dates.max() - dates.min() >= LONG_RECORD else None


def _blocks(held_out: np.ndarray) -> np.ndarray:
    """About `BLOCKS` runs of neighbours, none of them on both sides of the split."""
    labels = np.empty(len(held_out), int)
    for offset, side in ((0, ~held_out), (BLOCKS, held_out)):
        blocks = max(1, round(BLOCKS * side.mean()))
        labels[side] = offset + np.arange(side.sum()) * blocks // side.sum()
    return labels
