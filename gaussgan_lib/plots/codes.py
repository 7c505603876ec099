"""Are the codes standard Gaussian noise? Each plot takes the result of `gg.diagnose`."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..series import source_of
from ..stats.normality import LEVEL
from .theme import COLOURS, PALETTE, axes_or_new, colours_of, finish, literal

SMALLEST_P = 1e-6


def heatmap(diagnostics: xr.Dataset, *, ax: Axes | None = None) -> Figure:
    """Correlations between a code's dimensions: for noise, a diagonal on white.

    Args:
        diagnostics: What `gg.diagnose` returns.
    """
    ax = axes_or_new(ax, source_of(diagnostics), 4.2)
    correlation = diagnostics["correlation"].values
    edges = np.arange(len(correlation) + 1) + 0.5
    mesh = ax.pcolormesh(edges, edges, correlation, cmap="RdBu_r", vmin=-1, vmax=1)
    ax.set(xlim=(edges[0], edges[-1]), ylim=(edges[-1], edges[0]))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(4, integer=True))
    if not ax.child_axes:  # the scale is fixed, so a widget's redraw keeps the bar
        bar = ax.inset_axes((1.03, 0, 0.04, 1))
        ax.figure.colorbar(mesh, cax=bar, ticks=[-1, 0, 1])
        bar.tick_params(labelsize=8)
    title = f"Correlation: S2 = {float(diagnostics['S2']):.3f}"
    return finish(ax, title, "code dimension", "code dimension")


def chi_square_qq(
    diagnostics: xr.Dataset, label: str = "synthetic", *, ax: Axes | None = None
) -> Figure:
    """Squared norms against chi-square, with y = x and its pointwise 95% band.

    Codes of the wrong scale also give a straight line, but not this one. The band assumes
    independent codes, so it is a little narrow for overlapping windows.

    Args:
        diagnostics: What `gg.diagnose` returns.
        label: Whose codes these are, for the legend and the colour.
    """
    ax = axes_or_new(ax, source_of(diagnostics))
    expected, low, high, found = (
        diagnostics[name].values
        for name in ("chi2_quantile", "chi2_low", "chi2_high", "squared_norm")
    )
    grey = COLOURS["reference"]
    ax.fill_between(expected, low, high, color=grey, alpha=0.25, lw=0, label="95% band")
    ax.plot(expected[[0, -1]], expected[[0, -1]], color=grey, lw=1, label="y = x")
    ax.plot(expected, found, ".", ms=4, color=colours_of([label])[label], label=literal(label))
    ax.set_ylim(0, 1.05 * max(high[-1], found[-1]))
    title = f"Chi-square QQ: code SD = {diagnostics['sd'].values.mean():.2f}"
    x = f"chi-square quantile ({diagnostics.sizes['code']} d.f.)"
    return finish(ax, title, x, "squared norm of the code", "upper left")


def normality(diagnostics: xr.Dataset, *, ax: Axes | None = None) -> Figure:
    """The p-values of two normality tests on each dimension. One below the line counts towards S3.

    Args:
        diagnostics: What `gg.diagnose` returns.
    """
    ax = axes_or_new(ax, source_of(diagnostics), 6)
    dimensions = np.arange(diagnostics.sizes["code"]) + 1
    tests = (("Shapiro-Wilk", "shapiro_p", "o"), ("D'Agostino", "dagostino_p", "x"))
    for (label, name, marker), colour in zip(tests, (PALETTE[2], PALETTE[-1]), strict=True):
        p = diagnostics[name].values.clip(SMALLEST_P)
        ax.plot(dimensions, p, marker, ms=5, color=colour, label=label)
    ax.axhline(LEVEL, color=COLOURS["reference"], ls="--", lw=1, label=f"p = {LEVEL}")
    ax.set(yscale="log", ylim=(SMALLEST_P / 3, 3))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    title = f"Normality: S3 = {float(diagnostics['S3']):.2f}"
    return finish(ax, title, "code dimension", f"p-value (cut off at {SMALLEST_P:g})", "best")
