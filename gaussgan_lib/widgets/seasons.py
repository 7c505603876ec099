"""Move variance from between sequences to within them, and leave the histogram as it was."""

import numpy as np
import xarray as xr

from .. import plots
from ..data.split import Split, require_split
from ..evaluation.defects import spoil
from ..metrics.statistics import ks_distance, sequence_statistics
from ..plots.theme import new_figure
from ..postprocess.calibration import Calibration
from ..series import channels_of, columns_of, thin, units_of
from .base import TWO_ROWS, Panel, choice, slider

AMOUNTS = [0.0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 1.0]
MOST_WINDOWS = 800


def seasons_vanish(data: Split) -> Panel:
    """Pull each held-out window's mean towards the overall mean, then calibrate the result.

    The histogram stays as it was, while variance moves from between sequences to within them.
    The controls are `amount`, from 0 to 1, and `channel`.
    """
    windows = thin(require_split(data).test, MOST_WINDOWS)
    names = channels_of(windows)
    figure = new_figure(data.source, *TWO_ROWS)
    axes = figure.subplot_mosaic("hm;vs", width_ratios=[1, 1.8])

    def draw(amount: float, channel: str) -> str:
        real = windows.sel(channel=[channel])
        fake = trade_variance(real, amount)
        sets = {"held-out": real, "synthetic": fake}
        plots.marginal(sets, ax=axes["h"])
        plots.window_means(sets, ax=axes["m"])
        plots.variance_split(sets, ax=axes["v"])
        means = real.values.mean(axis=(1, 2))
        extremes = [means.argmin(), means.argmax()]
        plots.series({label: rows[extremes] for label, rows in sets.items()}, ax=axes["s"])
        axes["s"].title.set_text("The windows with the lowest and the highest mean")
        return _describe(real, fake)

    controls = {
        "amount": slider("Pull", AMOUNTS, 0.6),
        "channel": choice("Channel", [names[index] for index in columns_of(windows).scalars]),
    }
    return Panel("seasons", figure, draw, controls)


def trade_variance(real: xr.DataArray, amount: float) -> xr.DataArray:
    """Calibration puts back the variance that was taken from the means, but in the wrong place."""
    flattened = spoil(real, "lost_between_variance", amount)
    return Calibration.fit(real, flattened)(flattened)


def _describe(real: xr.DataArray, fake: xr.DataArray) -> str:
    before, after = (sequence_statistics(rows.values[..., 0]) for rows in (real, fake))
    distance = ks_distance(*(np.sort(rows.values, axis=None) for rows in (real, fake)))
    units = units_of(real)[0]
    between, within = (
        f"{before[name]:.2f} → {after[name]:.2f} {units}".strip()
        for name in ("between_sd", "within_sd")
    )
    return f"KS distance {distance:.3f}. SD between sequences {between}; within them {within}."
