"""What a pass means: the faintest version of each defect that the verdict would have caught."""

import numpy as np
import pandas as pd
import xarray as xr

from .defects import DEFECTS, spoil
from .judge import Judge
from .surrogates import is_clock

STRENGTHS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0)


def smallest_caught(judge: Judge) -> pd.DataFrame:
    """Plants each defect in the held-out data, ever weaker, until it passes.

    `strength` is the last that was caught, and NaN if the defect passes at full strength.
    """
    rows, data = {}, judge.data
    held_out = data.test[judge.real.test.separate].reset_coords(drop=True)
    for name, defect in DEFECTS.items():
        strength, faintest = np.nan, None
        for weaker in reversed(STRENGTHS):
            spoiled = spoil(held_out, name, weaker, train=data.train)
            spoiled = in_real_form(spoiled, held_out.values)
            if not judge.rejects(spoiled.values):
                break
            strength, faintest = weaker, spoiled
        finding = ""
        if faintest is not None:
            finding = judge.of_spoiled(faintest.values).findings["description"][0]
        rows[name] = {"strength": strength, "meaning": defect.description, "finding": finding}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("defect")


def in_real_form(spoiled: xr.DataArray, real: np.ndarray) -> xr.DataArray:
    """Restores clock channels and standardised windows, whose loss would give any defect away."""
    values = np.where(is_clock(real), real[0], spoiled.values)
    if np.allclose(real.mean(axis=1), 0, atol=1e-4) and np.allclose(real.std(axis=1), 1, atol=0.01):
        values -= values.mean(axis=1, keepdims=True)
        values *= real[0].std(axis=0) / (values.std(axis=1, keepdims=True) + 1e-12)
    return spoiled.copy(data=values)
