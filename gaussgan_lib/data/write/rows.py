"""A series as the rows of a table, with its time in the user's format."""

import re
from datetime import datetime, timezone
from typing import Any

import cftime
import numpy as np
import pandas as pd
import xarray as xr

from ...series import channels_of, restarted, step_of
from ..calendar_columns import CALENDAR, calendar_values
from ..layout import NUMERIC_DATES, Layout, calendar_of
from ..model_calendars import CLOCK_UNITS, model_clock
from ..steps import later
from ..windows import lengths_of

DAY_THEN_CLOCK = re.compile(r"((?:%[Yymdb]|[^%])+)(%[HI](?:%[MSfp]|[^%])*)")


def times_of(series: xr.DataArray, layout: Layout) -> np.ndarray:
    """The time of every step, in the shape of `series` less its channels."""
    steps, step = np.arange(series.sizes["time"]), step_of(series)
    if "time" in series.coords:
        time = series["time"].values
    elif "start" in series.coords and step:
        time = later(restarted(series)["start"].values[:, None], steps, step, calendar_of(series))
    elif isinstance(layout.first, str):  # the file has dates, and any given here would be made up
        time = steps
    else:
        time = (layout.first + steps * layout.step).round(9)
        time = time.astype(np.int64) if (time % 1 == 0).all() else time
    return np.broadcast_to(time, series.shape[:-1])


def labels_of(series: xr.DataArray, layout: Layout) -> dict[str, np.ndarray]:
    """The id, group and fixed text of each sequence, by header. Samples are numbered from 1."""
    numbers = np.arange(len(series) if series.ndim == 3 else 1) + 1
    is_as_read = series.ndim == 3 and "id" in series.coords
    return {
        header: series[role].values if is_as_read and role in series.coords else numbers
        for role, header in (("id", layout.id), ("group", layout.group))
        if header is not None
    } | {header: series[header].values for header in layout.fixed}


def to_frame(series: xr.DataArray, layout: Layout, as_text: bool) -> pd.DataFrame:
    """A row for each step, less the padding. Only `as_text` are whole stamps formatted."""
    values = series.values.reshape(-1, series.sizes["channel"])
    steps, rows = series.sizes["time"], np.ones(len(values), bool)
    if series.ndim == 3:
        rows = (np.arange(steps) < lengths_of(series)[:, None]).ravel()
    columns: dict[str, Any] = dict(layout.constants)
    for channel, column in zip(channels_of(series), values[rows].T, strict=True):
        is_whole = channel in layout.integers and _is_whole(column)
        columns[layout.channels[channel]] = column.astype(np.int64) if is_whole else column
    for header, labels in labels_of(series, layout).items():
        columns[header] = np.repeat(labels, steps)[rows]
    time = pd.Series(times_of(series, layout).ravel()[rows])
    clock = model_clock(time.to_numpy(), layout.calendar) if as_text else None
    time = layout.local(time) if time.dtype.kind == "M" else time
    for header, form in layout.time.items():
        is_kept_whole = not as_text and header == layout.stamp_header and "%" in form
        is_plain = time.dtype.kind != "M" or form in ("native", "number") or is_kept_whole
        columns[header] = time if is_plain else _format(time, form)
    if clock is not None:  # 30 February is written as such
        dates = cftime.num2date(clock, CLOCK_UNITS, str(layout.calendar))
        for header, form in layout.time.items():
            if form == "native" or "%" in form:
                columns[header] = [
                    str(it) if form == "native" else it.strftime(form) for it in dates
                ]
    return pd.DataFrame({header: columns[header] for header in layout.headers}, copy=False)


def _is_whole(values: np.ndarray) -> bool:
    return bool(((values == np.rint(values)) & (np.abs(values) < 2**63)).all())


def _format(time: pd.Series, form: str) -> pd.Series:
    if form.endswith(("%z", "%:z")):  # strftime knows %:z only from Python 3.12
        clock = time.dt.tz_localize(None)
        codes, offsets = pd.factorize(clock - time.dt.tz_convert(None))
        marks = pd.Index([f"{datetime.now(timezone(it)):%z}" for it in offsets])
        marks = marks.str[:3] + ":" + marks.str[3:] if form.endswith(":z") else marks
        return _format(clock, form.rpartition("%")[0]) + marks[codes]
    time = time.dt.tz_localize(None)
    if form in CALENDAR:
        return calendar_values(form, time)
    if form in NUMERIC_DATES:
        unit, origin = NUMERIC_DATES[form]
        whole, rest = divmod(time - pd.Timestamp(origin), pd.Timedelta(1, unit))
        return whole + rest / pd.Timedelta(1, unit) if rest.any() else whole
    if halves := DAY_THEN_CLOCK.fullmatch(form):  # days and clocks repeat, though stamps do not
        days = time.dt.normalize()
        text = _strftime(days, halves[1]) + _strftime(time - days + days[0], halves[2])
    else:
        text = _strftime(time, form)
    is_number = re.fullmatch("%Y(%[mdHMS])*|%[mdHM]", form)  # 010224 must keep its zero
    return text.astype("int64") if is_number else text


def _strftime(time: pd.Series, form: str) -> pd.Series:
    """Each distinct stamp is formatted once."""
    codes, stamps = pd.factorize(time)
    return pd.Series(stamps.strftime(form)[codes])
