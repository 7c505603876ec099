"""The time step of a record, and where its gaps are."""

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import InputError
from ..physics import DAY
from ..series import JITTER, channels_of, to_seconds, to_time, with_step
from ..working_days import WORKING_DAY, working_days_between
from .layout import calendar_of
from .model_calendars import from_clock, model_clock, to_clock

MONTH = 30.436875 * DAY  # the `step_seconds` of monthly data


def is_dated(record: xr.DataArray) -> bool:
    return "time" in record.coords and record["time"].dtype.kind == "M"


def count_steps(
    time: np.ndarray, joins: np.ndarray | None = None, calendar: str | None = None
) -> tuple[np.ndarray, float]:
    """The steps from each stamp to the next (over 1 at a gap), and the step, in seconds if dated.

    `joins` marks the pairs of stamps that belong to different sequences, which count for nothing.
    The days that a climate model's `calendar` lacks are no gaps, nor are the weekends of a record
    of working days.
    """
    spans = np.diff(time)
    within = np.ones(len(spans), bool) if joins is None else ~joins
    if not within.any():
        return np.zeros(len(spans), int), 1.0
    if time.dtype.kind in "Mm":
        spans = spans / np.timedelta64(1, "s")
    if time.dtype.kind == "M" and spans[within].min() >= 26 * DAY and _is_monthly(time):
        spans = np.diff(time.astype("datetime64[M]")).astype(int) * MONTH
    elif (working_days := working_days_between(time, within)) is not None:
        spans = working_days * WORKING_DAY
    elif (clock := model_clock(time, calendar)) is not None:
        spans = np.diff(clock)
    step = _typical(spans[within])
    steps = spans / step if step > 0 else np.zeros(len(spans))
    if (early := within & ~(steps >= 1 - JITTER)).any():
        row = early.argmax()
        before, after = pd.Index(time[row : row + 2])
        usual = pd.Timedelta(seconds=step) if time.dtype.kind in "Mm" else f"{step:g}"
        raise InputError(
            f"The time stamps repeat or are not evenly spaced: {after} follows {before}, where "
            f"the usual step is {usual}. Resample the data, or take its rows as equal steps with "
            "consecutive=True (--consecutive)."
        )
    counts = np.where(steps <= 1 + JITTER, 1, np.maximum(2, np.rint(steps))).astype(np.int64)
    return counts * within, step


def _is_monthly(time: np.ndarray) -> bool:
    """On one day of the month or on its last, give or take a weekend and a holiday."""
    day = pd.DatetimeIndex(time).day
    return bool(day.min() >= 26 or np.ptp(day) <= 3)


def _typical(spans: np.ndarray) -> float:
    if spans.min() == spans.max():
        return float(spans[0])
    values, counts = np.unique(spans.astype(np.float32), return_counts=True)
    commonest = spans[np.abs(spans - values[counts.argmax()]).argmin()]
    near = spans[np.abs(spans - commonest) <= JITTER * abs(commonest)]
    # Rounded stamps, such as 30 Hz in whole milliseconds, have no one true span: average them.
    return float(commonest if np.mean(near == commonest) > 0.9 else near.mean())


def on_grid(record: xr.DataArray) -> xr.DataArray:
    """Give each row its `position`, in steps. Dated rows count from the first day's midnight."""
    time = record["time"].values
    if time.dtype.kind not in "Mmiuf" or len(time) < 2:
        return record.assign_coords(position=("time", np.arange(len(time))))
    steps, step = count_steps(time, calendar=calendar_of(record))
    position = np.concatenate([[0], np.cumsum(steps)])
    if is_dated(record):
        position += steps_since_midnight(time[0], step)
    if time.dtype.kind in "Mm":
        record = with_step(record, step)
    return record.assign_coords(position=("time", position))


def steps_since_midnight(time: np.ndarray, step_seconds: float) -> np.ndarray:
    return (time - time.astype("datetime64[D]")) // np.timedelta64(round(step_seconds * 1e9), "ns")


def steps_a_day(step_seconds: float | None) -> int | None:
    """For steps of five minutes to a day that divide the day; else None."""
    if step_seconds and step_seconds >= 300 and DAY % step_seconds == 0:
        return int(DAY // step_seconds)
    return None


def later(
    start: np.ndarray, steps: np.ndarray, step_seconds: float, calendar: str | None = None
) -> np.ndarray:
    """The stamps that lie `steps` after `start`. Months keep their day, or their last one."""
    if step_seconds == WORKING_DAY:
        return to_time(to_seconds(start, WORKING_DAY) + steps * WORKING_DAY, WORKING_DAY)
    months = step_seconds / MONTH
    if months < 1 or abs(months - round(months)) > 1e-9:
        if calendar:
            return from_clock(to_clock(start, calendar) + steps * step_seconds, calendar)
        return start + np.rint(steps * step_seconds * 1e6).astype("timedelta64[us]")
    own, day = start.astype("datetime64[M]"), np.timedelta64(1, "D")
    one, clock = np.timedelta64(1, "M"), (start - own) % day
    month = own + steps * round(months) * one
    into_month = np.where(start + day >= own + one, 30 * day + clock, start - own)
    return np.minimum(month + into_month, month + one - day + clock)


def sparse_channels(series: xr.DataArray) -> str:
    """The channels that most often lack a value where others have one; empty if none does."""
    missing = np.isnan(series.values).reshape(-1, series.sizes["channel"])
    missing = missing[~missing.all(axis=1)]
    shares = pd.Series(missing.sum(axis=0) / max(len(missing), 1), channels_of(series))
    worst = shares[shares > shares.max() / 4].nlargest(5)
    return ", ".join(f"{name!r} ({100 * share:.3g}% missing)" for name, share in worst.items())
