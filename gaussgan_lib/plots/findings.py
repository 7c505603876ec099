"""One figure for each finding of the StatD2GAN paper, from a tidy table of weather runs."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from ..postprocess.stages import STAGES
from ..stats.paired import PAIR
from ..tables.paper import NAMES
from ..tables.results import checked, final_rows, sources_of
from .theme import COLOURS, PALETTE, finish, literal, new_figure

STAGE_COLOURS = dict(zip(STAGES, (PALETTE[3], PALETTE[0], PALETTE[6]), strict=True))
# The blue and green of real and held-out data are not for sites.
SITE_COLOURS = [PALETTE[place] for place in (0, 3, 2, 6, 1)]
SITE_MARKERS = "o^sDvP"


def finding_figures(results: pd.DataFrame) -> dict[str, Figure]:
    plots = (ks_against_floor, sorted_critic, violations_by_stage, variance_against_real)
    return {plot.__name__: plot(results) for plot in plots}


def ks_against_floor(results: pd.DataFrame) -> Figure:
    """Finding 1: calibration takes every generator's KS distance to the floor."""
    results = checked(results)
    ax = figure_for_arms(results).subplots()
    arms = label_arms(ax, results)
    for stage, shift in (("raw", -0.17), ("calibrated", 0.17)):
        rows = results[results["stage"] == stage]
        ratio = rows["ks"] / rows["ks_floor"]
        dots(ax, ratio, rows["arm"].map(arms).astype(float) + shift, STAGE_COLOURS[stage], stage)
    ax.axvline(1, color=COLOURS["real"], lw=1.2, label="floor: real training years", zorder=0)
    ax.set_xscale("log")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{ratio:g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())
    legend_beside(ax)
    return finish(ax, "KS distance against its floor; a dot is a run", "KS distance ÷ floor")


def sorted_critic(results: pd.DataFrame) -> Figure:
    """Finding 2: what removing the sorted critic, or giving it ranks, does to dependence."""
    results = checked(results)
    rows = results[results["stage"] == "calibrated"]
    arms = {"no_D_sorted": "Without the sorted critic"}
    if (rows["arm"] == "rank_D_sort").any():
        arms["rank_D_sort"] = "With ranks for sorted values"
    figure = new_figure(credit(results), 9, 3.8)
    axes = figure.subplots(1, len(arms), sharey=True, squeeze=False)[0]
    for ax, arm in zip(axes, arms, strict=True):
        paired_lines(ax, rows, "kendall_mae", arm, site_styles(results))
        finish(ax, f"{arms[arm]}; a line is a pair")
    axes[0].set_ylabel(f"{NAMES['kendall_mae']} (calibrated)")
    axes[0].set_ylim(bottom=0)
    site_legend(axes[-1], site_styles(results))
    return figure


def violations_by_stage(results: pd.DataFrame) -> Figure:
    """Finding 3: the stage at which physics is broken, and mended."""
    results = checked(results)
    ax = figure_for_arms(results).subplots()
    arms = label_arms(ax, results)
    for stage, shift in zip(STAGES, (-0.28, 0, 0.28), strict=True):
        percent = 100 * results[results["stage"] == stage].groupby("arm")["violation_rate"].mean()
        places = percent.index.map(arms).astype(float) + shift
        bars = ax.barh(places, percent, 0.27, color=STAGE_COLOURS[stage], label=stage)
        ax.bar_label(bars, fmt="%.1f", size=7, padding=2, color=STAGE_COLOURS[stage])
    legend_beside(ax)
    return finish(ax, "Hours that break physics; means over runs", "hours in violation (%)")


def variance_against_real(results: pd.DataFrame) -> Figure:
    """Finding 4: how temperature varies between and within sequences, against real data."""
    results = checked(results)
    rows, styles = final_rows(results), site_styles(results)
    figure = figure_for_arms(results)
    axes = figure.subplots(1, 2, sharey=True)
    arms = label_arms(axes[0], results)
    titles = {"between_sd": "Between sequences: seasons", "within_sd": "Within a sequence: days"}
    for ax, (metric, title) in zip(axes, titles.items(), strict=True):
        ratios = rows.assign(ratio=rows[metric] / rows[f"{metric}_floor"])
        dots_by_site(ax, ratios, "ratio", arms, styles)
        ax.axvline(1, color=COLOURS["held-out"], lw=1.2, label="held-out", zorder=0)
        ax.set_xlim(left=-0.05)
        finish(ax, title, "SD of temperature ÷ that of held-out data")
    site_legend(axes[1], styles, floors=False)
    return figure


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
    ax: Axes, rows: pd.DataFrame, metric: str, arm: str, styles: dict[str, tuple[str, str]]
) -> None:
    """A line from the full model to `arm` for each pair, and each location's floor at the right."""
    ends = ["full_model", arm]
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
        message = f"No pair has both\nfull_model and {literal(arm)}"
        ax.text(0.5, 0.5, message, ha="center", size=9, transform=ax.transAxes)
    ax.set_xticks([0, 1, 1.75], ["full_model", literal(arm), "real"])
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
