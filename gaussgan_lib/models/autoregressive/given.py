"""Checking the series that users hand to a fitted model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError
from ...physics import DAY
from ...series import (
    Schema,
    as_sequences,
    has_starts,
    labelled,
    to_numpy,
    to_seconds,
    to_time,
    units_by_channel,
    with_step,
)
from ...units import require_same_units
from ..simulation.calendar import Calendar
from ..simulation.simulator import MOST_SIMULATED_VALUES, Simulator
from ..simulation.stretches import Stretches
from .clock import Clock


def is_record(data: Any) -> bool:
    return data.index.nlevels == 1 if isinstance(data, pd.DataFrame) else np.ndim(data) == 2


def _dated_table(table: Any, schema: Schema, what: str) -> pd.DataFrame:
    if isinstance(table, xr.DataArray) and set(table.dims) == {"time", "channel"}:
        units = dict(zip(schema.channels, schema.units, strict=True))
        require_same_units(units, units_by_channel(table), what)
        table = table.transpose("time", "channel").to_pandas()
    table = table.to_frame() if isinstance(table, pd.Series) else table
    if not isinstance(table, pd.DataFrame) or not isinstance(table.index, pd.DatetimeIndex):
        raise InputError(
            f"The {what} must be a (time, channel) record with dates, as from gg.read."
        )
    return table.sort_index().rename(columns=str)


def given_record(
    record: Any, schema: Schema, calendar: Calendar, what: str, before: float = np.inf
) -> Stretches:
    """The rows of a dated (time, channel) array or frame that precede `before`, with their gaps."""
    if not calendar.dated:
        raise InputError("This model was fitted on undated windows, so it takes only windows.")
    record = _dated_table(record, schema, what)
    record = record[[name for name in record if name in schema.channels] or record.columns]
    values, seconds = to_numpy(record, what), to_seconds(record.index.values, calendar.step)
    kept = np.isfinite(values).any(axis=1) & (seconds < before - calendar.step / 2)
    if not kept.any():
        when = " before the start" if before < np.inf else ""
        raise InputError(f"The {what} has no value{when}.")
    places = labelled(np.arange(values.shape[1])[None, None], list(record))
    order = replace(schema, length=1).match(places, what).values[0, 0].astype(int)
    gaps = np.diff(seconds[kept]) / calendar.step
    if len(gaps) and abs(gaps.min() - 1) > 0.1:  # months differ by nearly that
        raise InputError(
            f"The {what} has steps of {gaps.min() * calendar.step:g} s, "
            f"but the model's are {calendar.step:g} s."
        )
    values = np.where(np.isfinite(values), values, np.nan)[kept][:, order]
    return Stretches.of_record(values, seconds[kept], calendar.step)


def given_history(history: Any, model: Simulator, start: float, members: int) -> Stretches:
    record = given_record(history, model.schema, model.calendar, "history", start)
    missed = round((start - record.seconds[0, -1]) / model.calendar.step) - 1
    if missed * members * len(model.schema.channels) > MOST_SIMULATED_VALUES // 10:
        raise InputError(f"The history ends {missed:,} steps before the start: too early.")
    return record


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


def given_columns(
    table: Any, known: list[str], schema: Schema, clock: Clock, seconds: np.ndarray
) -> np.ndarray:
    """(time, channel) at `seconds`: the `known` columns that the table has, and otherwise NaN.

    A table of days holds for the whole of each local day.
    """
    table = _dated_table(table, schema, "given table")
    names = [name for name in known if name in table]
    if not names or table.index.has_duplicates:
        raise InputError(
            "The given table needs one row for each time, and columns that were named at the "
            f"fit, as in gg.fit(..., given=['Holiday']). Those are {known}; it has {list(table)}."
        )
    step, dates = clock.calendar.step, pd.DatetimeIndex(table.index).tz_localize(None)
    if step < DAY and (dates == dates.normalize()).all():
        rows = pd.Index(to_seconds(dates.values) // DAY).get_indexer(clock.local(seconds) // DAY)
    else:
        times = pd.Index(to_seconds(table.index.values, step))
        rows = times.get_indexer(seconds, method="nearest", tolerance=0.45 * step)
    columns = to_numpy(table[names], "given table")[rows]
    if (lacking := (rows < 0) | np.isinf(columns).any(axis=1)).any():
        first = pd.Timestamp(to_time(seconds[lacking], step)[0])
        raise InputError(
            f"The given table lacks {lacking.sum():,} steps, the first at {first} UTC."
        )
    values = np.full((len(seconds), len(schema.channels)), np.nan)
    values[:, [schema.channels.index(name) for name in names]] = columns
    return values
