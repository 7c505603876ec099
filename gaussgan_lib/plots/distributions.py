"""Values pooled over sequences, and what pooling hides."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..physics import scalar_channels
from ..series import channels_of, source_of, units_of
from .sets import Sets, matched, one_channel, thin
from .theme import (
    COLOURS,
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
MOST_PANELS = 12
MOST_POINTS = 1500


def marginal(sets: Sets, channel: str | None = None, *, ax: Axes | None = None) -> Figure:
    """Histograms of one channel's pooled values; the reference is filled."""
    reference, channel, values = one_channel(sets, channel)
    ax = axes_or_new(ax, source_of(reference))
    extremes = [(rows.min(), rows.max()) for rows in values.values()]
    span = (np.min(extremes), np.max(extremes))
    for position, (label, rows) in enumerate(values.items()):
        counts, edges = np.histogram(rows, BINS, span)
        ax.stairs(
            100 * counts / rows.size,
            edges,
            color=colours_of(values)[label],
            label=literal(label),
            fill=position == 0,
            alpha=1 if position else 0.35,
            lw=1.4,
        )
    ax.margins(y=0.3)
    x = channel_label(reference, channel)
    return finish(ax, "Pooled values", x, "share of values (%)", "upper right")


def marginals(sets: Sets, channels: Sequence[str] | None = None) -> Figure:
    """`marginal` for several channels: by default the first twelve that are no sine or cosine."""
    reference, every = matched(sets)
    names = channels_of(reference)
    channels = channels or [names[index] for index in scalar_channels(names)][:MOST_PANELS]
    figure, axes = panels(source_of(reference), len(channels))
    for ax, channel in zip(axes, channels, strict=True):
        marginal({label: data.sel(channel=[channel]) for label, data in every.items()}, ax=ax)
        ax.set_title("")
        if ax is not axes[0] and (legend := ax.get_legend()):
            legend.remove()
    return figure


def dependence(sets: Sets, x: str, y: str, *, ax: Axes | None = None) -> Figure:
    """One channel against another at the same steps."""
    reference, _, across = one_channel(sets, x)
    _, _, up = one_channel(sets, y)
    ax = axes_or_new(ax, source_of(reference))
    clouds = {
        label: np.column_stack([thin(rows[label].ravel(), MOST_POINTS) for rows in (across, up)])
        for label in across
    }
    scatter(ax, clouds, size=2.8)
    if {x, y} == {"temperature", "dew_point"}:
        middle = float(thin(next(iter(across.values())), 100).mean())
        ax.axline((middle, middle), slope=1, color="black", lw=0.8, label="saturation")
    labels = channel_label(reference, x), channel_label(reference, y)
    return finish(ax, "Two channels together", *labels, "upper left")


def variance_split(sets: Sets, channel: str | None = None, *, ax: Axes | None = None) -> Figure:
    """Pooled variance as that of the sequences' means plus the mean variance within them."""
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
