"""Sequences as they run in time."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure

from ..data.split import Split, require_split
from ..metrics.statistics import mean_autocorrelation
from ..series import source_of, thin
from .sets import Sets, chosen_channels, matched, one_channel, time_axis, values_of
from .theme import (
    COLOURS,
    axes_or_new,
    channel_label,
    colours_of,
    finish,
    literal,
    make_room_above,
    new_figure,
)

MOST_ROWS, MOST_COLUMNS = 4, 5
MOST_TICKS = 30
LETTERS_AN_INCH = 10  # of a title


def series(
    sets: Sets, channel: str | None = None, count: int = 3, *, ax: Axes | None = None
) -> Figure:
    """One channel of `count` sequences of each set, on top of each other."""
    reference, channel, values = one_channel(sets, channel)
    ax = axes_or_new(ax, source_of(reference), 8, 3)
    time, unit = time_axis(reference, reference.sizes["time"])
    for label, rows in values.items():
        lines = ax.plot(time, thin(rows, count).T, color=colours_of(values)[label], lw=1.1)
        lines[0].set_label(literal(label))
    make_room_above(ax)
    return finish(ax, "Series", f"time ({unit})", channel_label(reference, channel), "upper right")


def gallery(sets: Sets, channels: Sequence[str] | None = None, count: int = 2) -> Figure:
    """Examples, with a column for each set and a row for each channel.

    More than five sets go on in further blocks below.

    Args:
        channels: By default the first four that are no sine or cosine.
        count: How many sequences to draw in each panel, each paler than the last.
    """
    reference, every = matched(sets)
    channels = chosen_channels(reference, channels, MOST_ROWS)
    blocks = -(-len(every) // MOST_COLUMNS)
    columns = -(-len(every) // blocks)
    width = min(11, 4 + 3 * columns)
    figure = new_figure(source_of(reference), width, 0.6 + blocks * (0.3 + 1.3 * len(channels)))
    grid = figure.add_gridspec(blocks * len(channels), columns)
    time, unit = time_axis(reference, reference.sizes["time"])
    colours = colours_of(every)
    shown = {label: thin(data, count) for label, data in every.items()}
    for row, channel in enumerate(channels):
        ax = None
        for place, (label, rows) in enumerate(values_of(shown, channel).items()):
            block, column = divmod(place, columns)
            ax = figure.add_subplot(grid[block * len(channels) + row, column], sharey=ax)
            for order, values in enumerate(rows):
                ax.plot(time, values, color=colours[label], lw=1.1, alpha=0.4**order)
            title = "" if row else fill(label, int(LETTERS_AN_INCH * width / columns))
            # A row is only about 16 letters high.
            y = fill(channel_label(reference, channel).replace("_", " "), 16)
            finish(ax, title, f"time ({unit})", y)
            ax.label_outer()
    figure.align_ylabels()
    return figure


def autocorrelation(
    sets: Sets, channel: str | None = None, lags: int = 48, *, ax: Axes | None = None
) -> Figure:
    """One channel's autocorrelation within a sequence, up to `lags` steps, averaged by set."""
    reference, channel, values = one_channel(sets, channel)
    ax = axes_or_new(ax, source_of(reference))
    ax.axhline(0, color=COLOURS["reference"], lw=0.6)
    for label, rows in values.items():
        curve = mean_autocorrelation(rows, lags)
        lag, unit = time_axis(reference, len(curve))
        ax.plot(lag, curve, color=colours_of(values)[label], label=literal(label))
    return finish(ax, f"Memory of {channel}", f"lag ({unit})", "autocorrelation", "upper right")


def window_means(sets: Sets, channel: str | None = None, *, ax: Axes | None = None) -> Figure:
    """Each window's mean in one channel, against its start or, if a set is undated, its number."""
    reference, channel, values = one_channel(sets, channel)
    ax = axes_or_new(ax, source_of(reference), 9, 3)
    dated = all("start" in getattr(data, "coords", ()) for data in sets.values())
    for data, (label, rows) in zip(sets.values(), values.items(), strict=True):
        place = data["start"].values if dated else np.arange(len(rows))
        colour = colours_of(values)[label]
        ax.plot(place, rows.mean(axis=1), ".", ms=2.5, color=colour, label=literal(label))
    if dated:  # whole dates would run into each other
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    make_room_above(ax)
    x = "start of the window" if dated else "window"
    return finish(ax, "Each window's mean", x, channel_label(reference, channel), "upper right")


def split(data: Split, channel: str | None = None, *, ax: Axes | None = None) -> Figure:
    """What a `Split` trains on and what it holds out.

    Dated data shows each window's mean of `channel` along time, and undated groups their counts of
    windows.
    """
    require_split(data)
    parts = {"real (training)": data.train, "held-out": data.test}
    if all("group" in part.coords and "start" not in part.coords for part in parts.values()):
        return _windows_by_group(parts, axes_or_new(ax, data.source, 9, 3))
    return window_means(parts, channel, ax=ax)


def _windows_by_group(parts: Sets, ax: Axes) -> Figure:
    names: list[str] = []
    for label, part in parts.items():
        groups, counts = np.unique(part["group"].values, return_counts=True)
        ax.bar(
            len(names) + np.arange(len(groups)), counts, color=colours_of(parts)[label], label=label
        )
        names += map(literal, groups)
    ticks = range(0, len(names), -(-len(names) // MOST_TICKS))
    ax.set_xticks(ticks, [names[tick] for tick in ticks])
    make_room_above(ax)
    return finish(ax, "Whole groups are held out", "subject or block", "windows", "upper right")
