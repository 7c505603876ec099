"""A series as the rows of a table, with its time in the user's format."""

import numpy as np
import pandas as pd
import xarray as xr

from ...series import channels_of
from ..layout import NUMERIC_DATES, Layout
from ..steps import later, steps_a_day
from ..windows import lengths_of


def times_of(series: xr.DataArray, layout: Layout) -> np.ndarray:
    """The time of every step, in the shape of `series` less its channels.

    Samples have no dates. Where the user's file has, they start on its first day.
    """
    steps, step = np.arange(series.sizes["time"]), series.attrs.get("step_seconds")
    if "time" in series.coords:
        time = series["time"].values
    elif "start" in series.coords and step:
        time = later(series["start"].values[:, None], steps, step)
    elif isinstance(layout.first, str) and step:
        first = pd.Timestamp(layout.first)
        if steps_a_day(step):  # windows start at the first step after midnight UTC
            first -= (
                (first - first.normalize())
                // pd.Timedelta(seconds=step)
                * pd.Timedelta(seconds=step)
            )
        time = later(np.array(first.to_datetime64()), steps, step)
    elif isinstance(layout.first, str):
        time = steps
    else:
        time = (layout.first + steps * layout.step).round(9)
        time = time.astype(np.int64) if (time % 1 == 0).all() else time
    return np.broadcast_to(time, series.shape[:-1])


def labels_of(series: xr.DataArray, layout: Layout) -> dict[str, np.ndarray]:
    """The id and the group of each sequence, by header. Samples are numbered from 1."""
    numbers = np.arange(len(series) if series.ndim == 3 else 1) + 1
    is_as_read = series.ndim == 3 and "id" in series.coords
    return {
        header: series[role].values if is_as_read and role in series.coords else numbers
        for role, header in (("id", layout.id), ("group", layout.group))
        if header is not None
    }


def to_frame(series: xr.DataArray, layout: Layout, as_text: bool) -> pd.DataFrame:
    values = series.values.reshape(-1, series.sizes["channel"])
    steps, rows = series.sizes["time"], np.ones(len(values), bool)
    if series.ndim == 3:
        rows = (np.arange(steps) < lengths_of(series)[:, None]).ravel()
    frame = pd.DataFrame(values[rows], columns=[layout.channels[it] for it in channels_of(series)])
    columns = {
        it: np.repeat(labels, steps)[rows] for it, labels in labels_of(series, layout).items()
    }
    time = pd.Series(times_of(series, layout).ravel()[rows])
    for header, form in layout.time.items():
        is_kept_whole = not as_text and len(layout.time) == 1 and "%" in form
        columns[header] = _format(time, "native" if is_kept_whole else form, layout.timezone)
    extra = pd.DataFrame(columns | layout.constants, index=frame.index)
    return pd.concat([frame, extra], axis=1)[layout.headers]


def _format(time: pd.Series, form: str, zone: str | None) -> pd.Series:
    if time.dtype.kind != "M":
        return time
    if zone:
        time = time.dt.tz_localize("UTC").dt.tz_convert(zone)
    if form in ("native", "number"):
        return time
    time = time if "%z" in form else time.dt.tz_localize(None)
    if form in NUMERIC_DATES:
        unit, origin = NUMERIC_DATES[form]
        whole, rest = divmod(time - pd.Timestamp(origin), pd.Timedelta(1, unit))
        return whole + rest / pd.Timedelta(1, unit) if rest.any() else whole
    # Each distinct stamp is formatted once: sequences share theirs.
    codes, stamps = pd.factorize(time)
    text = stamps.strftime(form)
    is_number = form.replace("%", "").isalpha()
    return pd.Series((text.astype("int64") if is_number else text)[codes])
