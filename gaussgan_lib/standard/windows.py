"""A user's real and synthetic data as the scores take them: float32 windows, scaled to [0, 1]."""

import logging
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data.benchmark import Benchmark, to_unit_range
from ..data.read import read
from ..data.read.files import is_files
from ..errors import InputError
from ..series import Schema, as_sequences, channels_of, thin

FEWEST_WINDOWS, FEWEST_STEPS = 10, 2
SLACK = 1e-6  # by which rounding may take scaled values past 0 or 1
LEAST_FILLED = 0.25  # of [0, 1], by each channel of data that counts as scaled; Sines fills half
LARGEST = 10  # of scaled values; far larger ones saturate the classifier, which can then score 0
BULK, LEAST_BULK = (0.01, 0.99), 0.02  # quantiles, and the share of the range between them
MOST_SORTED = 2000  # windows

log = logging.getLogger(__name__)


def scaled_windows(real: Any, synthetic: Any, options: dict[str, Any]) -> list[np.ndarray]:
    """The real windows, and at most as many synthetic ones. `options` are those of `read`."""
    real = real.everything if isinstance(real, Benchmark) else real
    real = _windows(real, "real data", options)
    synthetic = Schema.of(real).match(_windows(synthetic, "synthetic data", options, like=real))
    _warn_of_outliers(real)
    both = [real.values, thin(synthetic.values, len(real))]
    if not _is_scaled(real.values):
        both = [to_unit_range(values, real.values) for values in both]
    return [np.ascontiguousarray(values.clip(-LARGEST, LARGEST), np.float32) for values in both]


def _windows(
    data: Any, what: str, options: dict[str, Any], like: xr.DataArray | None = None
) -> xr.DataArray:
    is_table = isinstance(data, pd.DataFrame) and data.index.nlevels == 1
    if options or is_table or is_files(data):
        data = read(data, like=like, **options)
    windows = as_sequences(data, what)
    count, length, _ = windows.shape
    if count < FEWEST_WINDOWS or length < FEWEST_STEPS:
        raise InputError(
            f"The scores need at least {FEWEST_WINDOWS} windows of {FEWEST_STEPS} steps, "
            f"but the {what} has {count} of {length}."
        )
    return windows


def _is_scaled(real: np.ndarray) -> bool:
    """Small values, such as a humidity in kg/kg, lie within [0, 1] too, and would score well."""
    low, high = real.min(axis=(0, 1)), real.max(axis=(0, 1))
    fills = (high - low >= LEAST_FILLED) | (high == low)
    return bool(fills.all() and low.min() >= -SLACK and high.max() <= 1 + SLACK)


def _warn_of_outliers(real: xr.DataArray) -> None:
    """The recipe scales by the range, so one wild value hides a whole channel from the networks."""
    low, high = np.quantile(thin(real.values, MOST_SORTED), BULK, axis=(0, 1))
    squeezed = (low < high) & (high - low < LEAST_BULK * np.ptp(real.values, axis=(0, 1)))
    if names := [name for name, it in zip(channels_of(real), squeezed, strict=True) if it]:
        log.warning(
            f"A few far values set the range of {names}, and the rest fill under "
            f"{LEAST_BULK:.0%} of it. The scores scale by the range, so they miss faults there."
        )
