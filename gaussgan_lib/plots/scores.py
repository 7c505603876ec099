"""Metrics, always beside what real data scores."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import require_choice
from ..metrics.scores import ROUNDING_ERROR
from ..series import UNNAMED
from .theme import COLOURS, axes_or_new, colours_of, finish, literal, panels

# Each metric's title and axis label. Those with no label are in the first channel's units.
METRICS = {
    "ks": ("Marginals", "KS distance"),
    "kendall_mae": ("Dependence", "mean error in Kendall's tau"),
    "acf_mae": ("Memory", "mean error in autocorrelation"),
    "violation_rate": ("Violations", "share of steps"),
    "between_sd": ("SD between sequences", ""),
    "within_sd": ("SD within sequences", ""),
    "step_diff": ("Mean change per step", ""),
}
WIDEST_RATIO = 32

Tables: TypeAlias = pd.DataFrame | Mapping[str, pd.DataFrame]


def stage_metric(
    tables: Tables, metric: str, units: str = "", mark: str | None = None, *, ax: Axes | None = None
) -> Figure:
    """One metric from the raw to the projected stage, with its floor.

    Args:
        tables: A result of `gg.score_stages`, or several by name.
        metric: A name such as `"ks"` or `"kendall_mae"`.
        units: Those of the first channel, for the metrics that are measured in them.
        mark: A stage to put a ring round.
    """
    require_choice("metric", metric, METRICS)
    named = _named(tables)
    first = next(iter(named.values()))
    ax = axes_or_new(ax, first["source"].iloc[0])
    floor = first[f"{metric}_floor"].iloc[0]
    ax.axhline(floor, color=COLOURS["held-out"], ls="--", label="real-data floor")
    for position, (name, table) in enumerate(named.items()):
        colour = colours_of(named)[name]
        marker = "os^D"[position % 4]
        ax.plot(table[metric].to_numpy(), marker=marker, ms=5, color=colour, label=literal(name))
        if mark is not None:
            ax.plot(table.index.get_loc(mark), table[metric][mark], "ko", ms=12, mfc="none")
    ax.set_xticks(range(len(first)), first.index)
    top = np.nan_to_num([floor, *(table[metric].max() for table in named.values())]).max() or 1
    ax.set(xlim=(-0.4, len(first) - 0.6), ylim=(-0.08 * top, 1.3 * top))
    title, y = METRICS[metric]
    return finish(ax, title, "", y or units or "units of the first channel")


def stages(tables: Tables, units: str = "") -> Figure:
    """`stage_metric` for every metric.

    Args:
        tables: A result of `gg.score_stages`, or several by name.
        units: Those of the first channel.
    """
    figure, axes = panels(next(iter(_named(tables).values()))["source"].iloc[0], len(METRICS) + 1)
    *drawn, key = axes
    for ax, metric in zip(drawn, METRICS, strict=True):
        stage_metric(tables, metric, units, ax=ax)
    key.axis("off")
    key.legend(*axes[0].get_legend_handles_labels(), loc="center", fontsize=9, frameon=False)
    return figure


def floor_ratios(
    metrics: Mapping[str, Any], source: str = UNNAMED, *, ax: Axes | None = None
) -> Figure:
    """Each metric as a multiple of its floor, leaving out floors of zero.

    Args:
        metrics: What `gg.score` returns, or `report.metrics`.
        source: The name of the data, such as `data.source`.
    """
    ax = axes_or_new(ax, source, 5.5)
    names = [name for name in metrics if metrics.get(f"{name}_floor", 0) > ROUNDING_ERROR]
    ratios = np.array([metrics[name] / metrics[f"{name}_floor"] for name in names])
    doublings = np.log2(ratios.clip(1 / WIDEST_RATIO, WIDEST_RATIO))
    rows = range(len(names))
    ax.barh(rows, doublings, 0.6, color=COLOURS["synthetic"])
    ax.axvline(0, color=COLOURS["held-out"], ls="--")
    for row, ratio, doubling in zip(rows, ratios, doublings, strict=True):
        text = f"×{ratio:.2f}" if ratio < 10 else f"×{ratio:.0f}"
        ax.text(max(doubling, 0) + 0.15, row, text, va="center", size=8)
    if not names:
        ax.text(0.2, 0, "Every floor is zero", va="center", size=8)
    ax.set_yticks(rows, map(literal, names))
    ax.set_xticks([-4, -2, 0, 2, 4], ["1/16", "1/4", "1", "4", "16"])
    reach = np.log2(WIDEST_RATIO)
    ax.set(xlim=(-reach, reach + 1.8), ylim=(max(len(names), 1) - 0.5, -0.5))
    return finish(ax, "Scores", "multiple of the real-data floor")


def _named(tables: Tables) -> Mapping[str, pd.DataFrame]:
    return {"synthetic": tables} if isinstance(tables, pd.DataFrame) else tables
