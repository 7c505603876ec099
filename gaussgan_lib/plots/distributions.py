"""Values pooled over sequences, and what pooling hides."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..series import channels_of, columns_of, source_of, thin, units_of
from .sets import Sets, chosen_channels, matched, one_channel, values_of
from .theme import (
    COLOURS,
    add_legend,
    axes_or_new,
    channel_label,
    colours_of,
    finish,
    literal,
    new_figure,
    panels,
    scatter,
)

BINS = 40
SHARE = "share of values (%)"
MOST_PANELS = 12
MOST_POINTS = 1500


def marginal(sets: Sets, channel: str | None = None, *, ax: Axes | None = None) -> Figure:
    """Histograms of one channel's pooled values; the reference is filled."""
    reference, channel, values = one_channel(sets, channel)
    ax = axes_or_new(ax, source_of(reference))
    histograms(ax, values)
    x = channel_label(reference, channel)
    return finish(ax, "Pooled values", x, SHARE, "upper right")


def marginals(sets: Sets, channels: Sequence[str] | None = None) -> Figure:
    """`marginal` for several `channels`: by default the first twelve that are no sine or cosine."""
    reference, every = matched(sets)
    channels = chosen_channels(reference, channels, MOST_PANELS)
    figure, axes = panels(source_of(reference), len(channels))
    for ax, channel in zip(axes, channels, strict=True):
        histograms(ax, values_of(every, channel))
        finish(ax, x=channel_label(reference, channel), y=SHARE)
    add_legend(axes[0], "upper right")
    return figure


def histograms(ax: Axes, values: dict[str, np.ndarray]) -> None:
    pooled = [rows.ravel() for rows in values.values()]
    low, high = min(map(np.min, pooled)), max(map(np.max, pooled))
    room = max(1e-12 * abs(high), 0.5 if low == high else 0)  # bins need a width
    for position, (label, colour) in enumerate(colours_of(values).items()):
        counts, edges = np.histogram(pooled[position], BINS, (low - room, high + room))
        look: dict = {"fill": True, "alpha": 0.35} if position == 0 else {"lw": 1.4}
        ax.stairs(100 * counts / counts.sum(), edges, color=colour, label=literal(label), **look)
    ax.margins(y=0.3)


def dependence(sets: Sets, x: str, y: str, *, ax: Axes | None = None) -> Figure:
    """Channel `y` against channel `x`, at up to 1,500 steps of each set."""
    reference, every = matched(sets)
    across, up = (values_of(every, name) for name in chosen_channels(reference, [x, y], 2))
    ax = axes_or_new(ax, source_of(reference))
    clouds = {
        label: np.column_stack([thin(rows[label].ravel(), MOST_POINTS) for rows in (across, up)])
        for label in across
    }
    scatter(ax, clouds, size=2.8)
    names = channels_of(reference)
    for order in columns_of(reference).orders:
        lower, upper = order.lower, order.upper
        if {x, y} != {names[lower.index], names[upper.index]} or lower.unit != upper.unit:
            continue
        limit = "saturation" if lower.variable.name == "dew_point" else "equal"
        middle = float(thin(next(iter(across.values())), 100).mean())
        ax.axline((middle, middle), slope=1, color="black", lw=0.8, label=limit)
    labels = channel_label(reference, x), channel_label(reference, y)
    return finish(ax, "Two channels together", *labels, "upper left")


def variance_split(sets: Sets, channel: str | None = None, *, ax: Axes | None = None) -> Figure:
    """One channel's pooled variance, as that between sequences plus that within them."""
    reference, channel, values = one_channel(sets, channel)
    if ax is None:
        ax = new_figure(source_of(reference), 2.5 + 1.3 * len(values), 3.4).subplots()
    between = np.array([rows.mean(axis=1).var() for rows in values.values()])
    within = np.array([rows.var(axis=1).mean() for rows in values.values()])
    places = range(len(values))
    colours = list(colours_of(values).values())
    ax.bar(places, between, 0.6, color=colours)
    ax.bar(places, within, 0.6, bottom=between, color=colours, alpha=0.35)
    for name, alpha in (("within sequences", 0.35), ("between sequences", 1)):
        ax.plot([], "s", color=COLOURS["reference"], alpha=alpha, mew=0, ms=8, label=name)
    totals = between + within
    for place, part, total in zip(places, between, totals, strict=True):
        share = f"{part / total:.0%} between" if total else "constant"
        ax.text(place, total, share, ha="center", va="bottom", size=8)
    ax.set_xticks(places, map(literal, values))
    ax.set_ylim(0, 1.4 * totals.max() or 1)
    units = units_of(reference)[channels_of(reference).index(channel)]
    y = f"variance of {channel}" + (f" ({units})²" if units else "")
    return finish(ax, "Where the variance lies", "", y, "upper right")
