"""The parts of a figure that sets a sweep's runs out by arm and location."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..reproduction.results import sources_of
from ..stats.paired import PAIR
from .theme import COLOURS, PALETTE, literal, new_figure

# The blue and green of real and held-out data are not for sites.
SITE_COLOURS = [PALETTE[place] for place in (0, 3, 2, 6, 1)]
SITE_MARKERS = "o^sDvP"


def credit(results: pd.DataFrame) -> str:
    """The sources, in lines that fit under a figure."""
    return fill(sources_of(results), 140)


def figure_for_arms(results: pd.DataFrame) -> Figure:
    return new_figure(credit(results), 9, max(2.6, 1.2 + 0.38 * results["arm"].nunique()))


def label_arms(ax: Axes, results: pd.DataFrame) -> dict[str, int]:
    """Give each arm a row of `ax`, the first on top."""
    arms = {arm: place for place, arm in enumerate(results["arm"].unique())}
    ax.set_yticks(list(arms.values()), list(map(literal, arms)))
    ax.set_ylim(len(arms) - 0.5, -0.5)
    return arms


def site_styles(results: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """Each location's colour and marker."""
    return {
        site: (SITE_COLOURS[place % len(SITE_COLOURS)], SITE_MARKERS[place % len(SITE_MARKERS)])
        for place, site in enumerate(sorted(results["location"].unique()))
    }


def dots(ax: Axes, x: pd.Series, y: pd.Series, colour: str, label: str, marker: str = "o") -> None:
    size = 4 if len(x) > 20 else 6
    ax.plot(
        x.to_numpy(), y.to_numpy(), marker, color=colour, ms=size, mew=0, alpha=0.7, label=label
    )


def dots_by_site(
    ax: Axes,
    rows: pd.DataFrame,
    column: str,
    arms: dict[str, int],
    styles: dict[str, tuple[str, str]],
) -> None:
    """A dot for each run in its arm's row, where each location has its own height."""
    shifts = dict(zip(styles, np.linspace(-0.4, 0.4, len(styles) + 2)[1:-1], strict=True))
    for site, runs in rows.groupby("location"):
        colour, marker = styles[site]
        dots(ax, runs[column], runs["arm"].map(arms) + shifts[site], colour, "", marker)


def paired_lines(
    ax: Axes, rows: pd.DataFrame, metric: str, ends: list[str], styles: dict[str, tuple[str, str]]
) -> None:
    """A line between two arms for each pair, and each location's floor at the right."""
    names = list(map(literal, ends))
    values = rows.pivot(index=PAIR, columns="arm", values=metric).reindex(columns=ends).dropna()
    floors = rows.groupby("location")[f"{metric}_floor"].mean()
    for site, pairs in values.groupby("location"):
        colour, marker = styles[str(site)]
        # A gap after each pair lets one artist draw all of a location's lines.
        y = np.column_stack([pairs, np.full(len(pairs), np.nan)]).ravel()
        x = np.tile([0, 1, np.nan], len(pairs))
        ax.plot(x, y, color=colour, marker=marker, ms=4, mew=0, lw=1, alpha=0.75)
        ax.plot([1.55, 1.95], [floors[site]] * 2, color=colour, lw=1.2, ls="--")
    if values.empty:
        message = f"No pair has both\n{' and '.join(names)}"
        ax.text(0.5, 0.5, message, ha="center", size=9, transform=ax.transAxes)
    ax.set_xticks([0, 1, 1.75], [*names, "real"])
    ax.set_xlim(-0.25, 2.05)


def site_legend(ax: Axes, styles: dict[str, tuple[str, str]], floors: bool = True) -> None:
    for site, (colour, marker) in styles.items():
        # The space keeps a name that starts with an underscore in the legend.
        ax.plot([], [], marker, color=colour, ms=5, mew=0, label=f" {literal(site)}")
    if floors:
        ax.plot([], [], "--", color=COLOURS["reference"], lw=1.2, label=" floor")
    legend_beside(ax)


def legend_beside(ax: Axes) -> None:
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False, handletextpad=0.4)
