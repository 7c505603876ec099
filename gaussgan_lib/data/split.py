"""Training and held-out data that share no value."""

from typing import Any

import numpy as np
import xarray as xr

from ..errors import InputError
from ..series import Schema, as_sequences, source_of
from .windows import cut, is_dated, on_grid

LONG_RECORD = np.timedelta64(5 * 365 - 31, "D")  # five years, less a ragged start or end
BLOCKS = 10


class Split:
    """`train` and `test`, each (sequence, time, channel) in the user's units.

    Groups are the units that are independent of each other, such as subjects or years.
    """

    def __init__(
        self, train: Any, test: Any, train_groups: Any = None, test_groups: Any = None
    ) -> None:
        train = as_sequences(train, "training data")
        test = Schema.of(train).match(test, "held-out data")
        self.train = _with_groups(train, train_groups, "train_groups")
        self.test = _with_groups(test, test_groups, "test_groups")

    @property
    def source(self) -> str:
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


def _with_groups(sequences: xr.DataArray, groups: Any, what: str) -> xr.DataArray:
    if groups is None:
        return sequences
    groups = np.asarray(groups)
    if groups.shape != (len(sequences),):
        raise InputError(f"{what} needs one label for each of the {len(sequences)} sequences.")
    return sequences.assign_coords(group=("sequence", groups))


def split(record: xr.DataArray, length: int = 168, stride: int = 24) -> Split:
    """Hold out the end of a record behind a gap of one window, then cut both parts."""
    record = on_grid(record)
    position = record["position"].values
    by_year = is_dated(record) and np.ptp(record["time"].values) >= LONG_RECORD
    if by_year:
        year = record["time"].dt.year.values
        boundary = position[year >= year[-1] - 1][0]
    else:
        boundary = position[len(position) * 4 // 5]
    parts = []
    for rows in (position < boundary - length, position >= boundary):
        windows = cut(record.isel(time=rows), length, stride)
        if by_year:
            groups = windows["start"].dt.year.values
        else:
            groups = (windows["position"].values - position[0]) * BLOCKS // (np.ptp(position) + 1)
        parts.append(windows.assign_coords(group=("sequence", groups)))
    return Split(*parts)
