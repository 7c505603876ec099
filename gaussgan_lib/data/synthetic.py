"""Reading synthetic data, where the real data's form settles what is ambiguous."""

import logging
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..series import as_sequences, channels_of, labelled, units_of
from .layout import Layout
from .read import read
from .read.files import is_files
from .read.options import NoSuchDay
from .windows import lengths_of

log = logging.getLogger(__name__)


def read_synthetic(synthetic: Any, like: xr.DataArray, options: dict[str, Any]) -> xr.DataArray:
    """A generator's own array needs no reading: its axes are known, and a NaN in it is an error."""
    if isinstance(synthetic, pd.DataFrame):
        is_samples = synthetic.index.nlevels == 2 and not options
    elif isinstance(synthetic, xr.DataArray):
        is_samples = synthetic.ndim == 3 and not {"id", "time"} & set(synthetic.coords)
    elif isinstance(synthetic, list | tuple):
        shapes = {np.shape(it) if not isinstance(it, pd.DataFrame) else () for it in synthetic}
        is_samples = len(shapes) == 1 and len(shapes.pop()) == 2
    else:
        is_table = is_files(synthetic) or isinstance(synthetic, xr.Dataset | dict)
        is_samples = not is_table and getattr(synthetic, "ndim", 3) >= 3
    if is_samples and "axes" not in options:
        return as_sequences(synthetic, "synthetic data")
    try:
        series = read(synthetic, **options, like=like)
    except NoSuchDay:  # what is generated from a climate model's record has the real days
        series = read(synthetic, **options | {"calendar": None}, like=like)
    return _in_sequences_like(series, like)


def _in_sequences_like(series: xr.DataArray, like: xr.DataArray) -> xr.DataArray:
    """Rows with neither a label nor a time, where the real ones are labelled as sequences."""
    layout = Layout.of(like)
    label = layout.id or layout.group
    if not label or like.ndim == 2 or series.ndim == 3 or "time" in series.coords:
        return series
    length = like.sizes["time"]
    lacking = f"The synthetic data has no column like {label!r}"
    if len(series) % length or np.ptp(lengths_of(like)):
        log.warning(f"{lacking}, so all its rows are taken as one sequence.")
        return series
    log.warning(f"{lacking}, so every {length} rows are taken as a sequence.")
    values = series.values.reshape(-1, length, series.sizes["channel"])
    return labelled(values, channels_of(series), units_of(series)).assign_attrs(series.attrs)
