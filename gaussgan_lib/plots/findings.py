"""One figure for each finding of the StatD2GAN paper, from a tidy table of weather runs."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from ..postprocess.stages import STAGES
from ..reproduction.results import checked, final_rows
from ..reproduction.tables import NAMES
from .arms import (
    credit,
    dots,
    dots_by_site,
    figure_for_arms,
    label_arms,
    legend_beside,
    paired_lines,
    site_legend,
    site_styles,
)
from .theme import COLOURS, PALETTE, finish, new_figure

STAGE_COLOURS = dict(zip(STAGES, (PALETTE[3], PALETTE[0], PALETTE[6]), strict=True))


def finding_figures(results: pd.DataFrame) -> dict[str, Figure]:
    """A figure for each of the StatD2GAN paper's four findings, from a table of weather runs."""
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
        paired_lines(ax, rows, "kendall_mae", ["full_model", arm], site_styles(results))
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
