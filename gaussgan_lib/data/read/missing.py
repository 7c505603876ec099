"""The values that mean "missing"."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...errors import InputError
from .options import Options

MISSING_CODES = np.array(
    [-99, -99.9, -99.99, -32767, -32768, 32767, 65535]
    + [sign * code for sign in (1, -1) for code in (999, 999.9, 999.99, 9999, 9999.9, 99999)]
    + [-999999, 999999]
)
FILL_VALUES_FROM = 1e20  # netCDF's defaults, such as 9.97e36

log = logging.getLogger(__name__)


def mask_missing(values: np.ndarray, channels: Sequence[str], options: Options) -> np.ndarray:
    """NaN for infinities and for missing-value codes: the declared ones, else the obvious ones."""
    flat = values.reshape(-1, values.shape[-1])
    codes, declared = MISSING_CODES, options.missing
    if declared is not None:
        codes = pd.to_numeric(pd.Series(list(declared), dtype=object), errors="coerce").to_numpy()
    ends = np.array([np.fmin.reduce(flat), np.fmax.reduce(flat)])
    suspect = (_is_code(ends, codes) | (np.abs(ends) >= FILL_VALUES_FROM)).any(axis=0)
    original = flat
    for channel in np.flatnonzero(suspect | bool(declared)).tolist():
        column = flat[:, channel]
        if options.is_synthetic and np.isinf(column).any():  # as gaps, they would go unjudged
            raise InputError(
                f"The synthetic {channels[channel]!r} has {np.isinf(column).sum():,} infinite "
                "values: the generator has diverged."
            )
        coded = _is_code(column, codes)
        if declared is None:
            coded = _stands_apart(column, coded | (np.abs(column) >= FILL_VALUES_FROM))
        if (bad := coded | np.isinf(column)).any():
            found = ", ".join(f"{code:g}" for code in np.unique(column[bad])[:3])
            log.warning(f"{channels[channel]!r}: {bad.sum():,} values of {found} count as missing.")
            flat = flat.copy() if flat is original else flat
            flat[bad, channel] = np.nan
    return flat.reshape(values.shape)


def _is_code(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    stored_as_float32 = codes.astype(np.float32).astype(np.float64)
    return np.isin(values, np.concatenate([codes.astype(np.float64), stored_as_float32]))


def _stands_apart(column: np.ndarray, coded: np.ndarray) -> np.ndarray:
    """Keep the codes that lie far outside the other values; 999 among 990 to 1010 is a value."""
    others = column[~coded & np.isfinite(column)]
    if not len(others):
        return coded & (np.abs(column) < FILL_VALUES_FROM)
    low, high = others.min(), others.max()
    distance = np.maximum(low - column, column - high)
    far = distance > np.maximum((high - low) / 2, np.abs(column) / 4)
    return coded & (far | ((column < 0) & (low >= 0)))
