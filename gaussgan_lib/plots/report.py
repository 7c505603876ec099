"""The figures of a report that no lesson needs."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure
from scipy import special

from ..evaluation.features import Features
from ..evaluation.floor import ALPHA
from ..series import columns_of, source_of, thin
from ..stats.normality import CODES
from .distributions import variance_split
from .first_paper import gaussian_check
from .overlays import pca, tsne
from .scores import floor_ratios
from .sequences import autocorrelation
from .sets import Sets
from .theme import finish, literal, new_figure

MOST_CHANNELS = 24
CODE_SIZE = 16
TSNE_POINTS = 100  # of each set


def fault_map(findings: pd.DataFrame, channels: list[str], source: str) -> Figure:
    """The largest gap of each channel in each family; of many channels, the worst."""
    worst = [name for name in findings["channel"].unique() if name in channels][:MOST_CHANNELS]
    rows = [name for name in channels if name in worst]
    cells = findings[findings["family"] != "overall"].groupby(["channel", "family"], observed=True)
    sizes, p_values = cells["size"].max().unstack().loc[rows], cells["p_adjusted"].min().unstack()
    figure = new_figure(source, 8, 1.1 + 0.3 * len(rows))
    ax = figure.subplots()
    ax.imshow(np.log2(sizes.clip(lower=1)), cmap="Oranges", vmin=1, vmax=6, aspect="auto")
    for (row, column), size in np.ndenumerate(sizes.to_numpy()):
        if not np.isnan(size):
            significant = p_values.loc[rows[row], sizes.columns[column]] < ALPHA
            look = {"weight": "bold" if significant else "normal", "size": 9}
            colour = "white" if size > 20 else "black" if significant else "#666666"
            ax.text(
                column,
                row,
                f"{min(size, 999):.{int(size < 100)}f}",
                look,
                color=colour,
                ha="center",
                va="center",
            )
    ax.set_xticks(range(sizes.shape[1]), sizes.columns)
    ax.set_yticks(range(len(rows)), map(literal, rows))
    return finish(ax)


def structure(sets: Sets, channel: str, metrics: Mapping[str, float]) -> Figure:
    figure = new_figure(source_of(sets["real"]), 11, 3.2)
    left, middle, right = figure.subplots(1, 3)
    floor_ratios(metrics, ax=left)
    left.title.set_text(literal(f"Scores; SDs and steps are of {channel}"))
    autocorrelation(sets, channel, ax=middle)
    variance_split(sets, channel, ax=right)
    return figure


def overlays(sets: Sets) -> Figure:
    figure = new_figure(source_of(sets["real"]), 9, 3.6)
    left, right = figure.subplots(1, 2)
    pca(sets, ax=left)
    tsne({label: thin(sequences, TSNE_POINTS) for label, sequences in sets.items()}, ax=right)
    return figure


def residual_check(features: Features, sets: Sets) -> Figure:
    """The first paper's plots, where a code is the residuals of a few consecutive steps."""
    scalars = columns_of(sets["real"]).scalars
    channels = np.flatnonzero(np.isin(features.first_block, scalars))[:CODE_SIZE]
    steps = min(CODE_SIZE // len(channels), sets["real"].sizes["time"] // 2)
    codes, knots = {}, np.linspace(-3.5, 3.5, 57)
    # Real residuals are uncorrelated but heavy-tailed, so they too get normal scores.
    real = features.residuals(thin(sets["real"], CODES).values)[..., channels]
    quantiles = np.quantile(real, special.ndtr(knots), axis=(0, 1)).T
    for label in ("held-out", "synthetic"):
        residuals = features.residuals(thin(sets[label], CODES).values)[..., channels]
        for index, marks in enumerate(quantiles):
            residuals[..., index] = np.interp(residuals[..., index], marks, knots)
        rng = np.random.default_rng(0)
        rows = rng.integers(len(residuals), size=(CODES, 1))
        first = rng.integers(residuals.shape[1] - steps + 1, size=(CODES, 1))
        values = residuals[rows, first + np.arange(steps)].reshape(CODES, -1)
        codes[label] = xr.DataArray(
            values, dims=("sequence", "code"), attrs={"source": source_of(sets["real"])}
        )
    return gaussian_check(codes)
