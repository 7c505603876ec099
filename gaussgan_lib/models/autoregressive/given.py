"""Checking the series that users hand to a fitted model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError
from ...series import Schema, as_sequences, has_starts, labelled, to_numpy, to_seconds, with_step
from ..simulation.calendar import Calendar
from ..simulation.stretches import Stretches


def is_record(data: Any) -> bool:
    return data.index.nlevels == 1 if isinstance(data, pd.DataFrame) else np.ndim(data) == 2


def given_record(
    record: Any, schema: Schema, calendar: Calendar, what: str, before: float = np.inf
) -> Stretches:
    """The complete rows of a dated (time, channel) array or frame that precede `before`."""
    if not calendar.dated:
        raise InputError("This model was fitted on undated windows, so it takes only windows.")
    if isinstance(record, xr.DataArray) and set(record.dims) == {"time", "channel"}:
        record = record.transpose("time", "channel").to_pandas()
    if not isinstance(record, pd.DataFrame) or not isinstance(record.index, pd.DatetimeIndex):
        raise InputError(
            f"The {what} must be a (time, channel) record with dates, as from gg.read."
        )
    record = record.sort_index().rename(columns=str)
    record = record[[name for name in record if name in schema.channels] or record.columns]
    values, seconds = to_numpy(record, what), to_seconds(record.index.values)
    kept = np.isfinite(values).all(axis=1) & (seconds < before - calendar.step / 2)
    if not kept.any():
        when = " before the start" if before < np.inf else ""
        raise InputError(f"The {what} has no complete row{when}.")
    rows = replace(schema, length=int(kept.sum())).match(
        labelled(values[None, kept], list(record)), what
    )
    gaps = np.diff(seconds[kept]) / calendar.step
    if len(gaps) and abs(gaps.min() - 1) > 0.1:  # months differ by nearly that
        raise InputError(
            f"The {what} has steps of {gaps.min() * calendar.step:g} s, "
            f"but the model's are {calendar.step:g} s."
        )
    return Stretches.of_record(rows.values[0], seconds[kept], calendar.step)


def given_windows(windows: Any, schema: Schema, calendar: Calendar, what: str) -> Stretches:
    windows = as_sequences(windows, what)
    length = windows.sizes["time"] if calendar.dated else schema.length
    windows = replace(schema, length=length).match(windows, what)
    if calendar.dated and not has_starts(windows):
        raise InputError(
            f"This model needs the season and hour of the {what}: give windows with a `start` "
            "coordinate, as from gg.split, or a dated record, as from simulate."
        )
    return Stretches.apart(with_step(windows, calendar.step))
