"""The real windows that the verdict rests on: none overlapping, each in an independent group."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..data.split import BLOCKS, LONG_RECORD, Split
from .placement import Placed, Tape

FOLDS = 6


@dataclass(frozen=True)
class Grouped:
    """Training and then held-out windows, each in time order."""

    values: np.ndarray
    label: np.ndarray  # of each window's group; the same in every cut of the real data
    held_out: np.ndarray
    inferred: bool  # whether the groups are our guess
    start: np.ndarray | None = None

    @cached_property
    def group(self) -> np.ndarray:
        """The groups, numbered from 0 in the order in which they come."""
        return pd.factorize(self.label)[0]

    @property
    def count(self) -> int:
        return int(self.group.max()) + 1

    @property
    def train(self) -> np.ndarray:
        return self.values[: np.sum(~self.held_out)]

    @property
    def fold(self) -> np.ndarray:
        """Whatever is fitted to real data is scored on a fold of groups that it did not see."""
        if self.inferred:  # then only the split is sure to part subjects, so it bounds a fold
            return np.where(self.held_out, 0, 1 + self.group % (FOLDS - 1))
        return self.group % FOLDS

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            values=self.values[rows],
            label=self.label[rows],
            held_out=self.held_out[rows],
            start=None if self.start is None else self.start[rows],
        )


class Real:
    """A `Split` with each window's place and group. Training windows are numbered first."""

    def __init__(self, data: Split, step_seconds: float | None) -> None:
        self.train, self.test = (Placed.of(side, step_seconds) for side in (data.train, data.test))
        sides = self.train, self.test
        self.held_out = np.repeat([False, True], [len(side.values) for side in sides])
        self.rows = np.r_[self.train.separate, len(data.train) + self.test.separate]
        starts = [side.start for side in sides if side.start is not None]
        start = np.concatenate(starts) if len(starts) == len(sides) else None
        inferred = not all("group" in side.coords for side in (data.train, data.test))
        if not inferred:
            labels = np.concatenate([data.train["group"].values, data.test["group"]], dtype=object)
        elif start is not None and np.ptp(start) >= LONG_RECORD:
            labels = start.astype("datetime64[Y]")
        else:
            labels = np.r_[_blocks(self.train, self.rows), BLOCKS + _blocks(self.test, self.rows)]
        self.group = pd.factorize(labels, use_na_sentinel=False)[0]
        self.grouped = Grouped(
            np.concatenate([side.values[side.separate] for side in sides]),
            self.group[self.rows],
            self.held_out[self.rows],
            inferred,
            None if start is None else start[self.rows],
        )

    @cached_property
    def tape(self) -> Tape | None:
        train, test = self.train.tape, self.test.tape
        if train is None or test is None:
            return None
        is_one_record = self.train.labelled and not (train.record.any() or test.record.any())
        record = test.record + (0 if is_one_record else train.record.max() + 1)
        window = test.window + len(self.train.values)
        return train.followed_by(replace(test, record=record, window=window))

    @property
    def largest_jump(self) -> np.ndarray:
        """By channel, in the records. A counter's reset may fall between two windows."""
        if not (tape := self.tape):
            return np.zeros(self.train.values.shape[2])
        rows = tape.starts(2)
        return np.array([np.abs(np.diff(channel))[rows].max() for channel in tape.values.T])

    def cut(self, starts: np.ndarray) -> Grouped:
        """Other windows of the same records, which begin at these rows of the `tape`."""
        assert self.tape
        window, time = self.tape.window[starts], self.tape.time
        return Grouped(
            self.tape.cut(starts, self.train.length),
            self.group[window],
            self.held_out[window],
            self.grouped.inferred,
            None if time is None else time[starts],
        )


def _blocks(side: Placed, everything: np.ndarray) -> np.ndarray:
    """Runs of neighbours: this side's share of `BLOCKS`."""
    order = np.lexsort((side.position, side.record))
    passed = np.isin(order, side.separate).cumsum() - 1
    blocks = max(1, round(BLOCKS * len(side.separate) / len(everything)))
    return (passed * blocks // len(side.separate))[order.argsort()]
