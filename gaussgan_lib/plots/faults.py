"""A picture of one fault of a verdict: real against synthetic, in the view that shows it."""

from collections.abc import Callable
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..evaluation.finding import Curves, Example
from ..evaluation.summaries import spectrum
from ..series import channels_of, source_of, thin
from .distributions import MOST_POINTS, SHARE, histograms
from .sets import Sets, time_axis, values_of
from .theme import COLOURS, channel_label, finish, make_room_above, new_figure, scatter

MOST_MARKERS, MOST_TICKS = 30, 13
ABOUT_TIMING = ("growth", "first steps", "last steps", "timing")  # of changes, not of values


def fault(finding: Any, sets: Sets, evidence: Example | Curves | None = None) -> Figure:
    """`finding` is a row of a report's findings, and `sets` has "real" and "synthetic" windows."""
    real = sets["real"]
    channel = (
        finding.channel if finding.channel in channels_of(real) else _liveliest(sets, evidence)
    )
    ax, label = new_figure(source_of(real), 4.6, 3).subplots(), channel_label(real, channel)
    time, unit = time_axis(real, real.sizes["time"])
    values, along = values_of(sets, channel), f"time ({unit})"
    if isinstance(evidence, Curves):
        x, y = evidence.x, evidence.y.format(label)
        _curves(ax, evidence)
    elif isinstance(evidence, Example):
        x, y = along, label
        _example(ax, time, evidence, channels_of(real).index(channel), values["real"], finding.kind)
    elif finding.kind == "relation" and real.sizes["channel"] > 1:
        x, y = _relation(ax, sets, channel, finding)
    elif finding.kind == "cycles":
        x, y = "period (steps)", f"amplitude of {label}"
        _spectra(ax, values)
    elif finding.kind == "timing":
        of_changes = finding.aspect in ABOUT_TIMING
        x, y = along, f"mean {'size of change in ' * of_changes}{label}"
        for name, rows in values.items():
            curve = (np.abs(np.diff(rows)) if of_changes else rows).mean(axis=0)
            ax.plot(time[-len(curve) :], curve, color=COLOURS[name], label=name)
    elif finding.kind == "overall" or finding.aspect == "spread":
        x, y = along, label
        for name, rows in values.items():
            ax.plot(time, thin(rows, 3).T, color=COLOURS[name], lw=1)[0].set_label(name)
    else:
        x, y = _distribution(ax, values, finding, label), SHARE
    if ax.get_yscale() == "linear":
        make_room_above(ax)
    return finish(ax, "", x, fill(y, 32), "upper right")


def _liveliest(sets: Sets, evidence: Example | Curves | None) -> str:
    """For a fault of all channels: the one whose example is least like the mean real window."""
    real = sets["real"].values
    sample = evidence.sample if isinstance(evidence, Example) else sets["synthetic"].values[0]
    own = (sample - real.mean(axis=0)).std(axis=0) / (real.std(axis=(0, 1)) + 1e-300)
    return channels_of(sets["real"])[np.minimum(own, 0.3).argmax()]


def _curves(ax: Axes, curves: Curves) -> None:
    for name, y in (("real", curves.real), ("synthetic", curves.synthetic)):
        marker = "o" if len(y) <= MOST_MARKERS else ""
        ax.plot(y, marker=marker, ms=3.5, lw=1.2, color=COLOURS[name], label=name)
    if count := len(curves.ticks):
        most = MOST_TICKS if len(str(curves.ticks[-1])) <= 3 else 4
        places = range(0, count, -(-count // most))
        ax.set_xticks(places, [str(curves.ticks[place]) for place in places])


def _example(
    ax: Axes, time: np.ndarray, example: Example, channel: int, real: np.ndarray, kind: str
) -> None:
    if example.source is None:
        ax.plot(time, thin(real, 2).T, color=COLOURS["real"], lw=1)[0].set_label("real")
    else:
        name = "real data" if kind == "copies" else "an earlier sample"
        colour = COLOURS["real" if kind == "copies" else "reference"]
        ax.plot(time, example.source[:, channel], color=colour, lw=4, alpha=0.5, label=name)
    ax.plot(time, example.sample[:, channel], color=COLOURS["synthetic"], lw=1.2, label="synthetic")


def _spectra(ax: Axes, values: dict[str, np.ndarray]) -> None:
    for name, rows in values.items():
        length = rows.shape[1]
        amplitude = np.sqrt(spectrum(rows[:, None])[:, 0]).mean(axis=0) * 4 / length
        period = length / np.arange(1, len(amplitude) + 1)
        ax.plot(period, amplitude + 1e-12, color=COLOURS[name], label=name)
    ax.set(xscale="log", yscale="log")
    ax.margins(y=0.25)
    ticks = 2 ** np.arange(1, length.bit_length())
    ax.set_xticks(ticks, map(str, ticks))
    ax.minorticks_off()


def _relation(ax: Axes, sets: Sets, channel: str, finding: Any) -> tuple[str, str]:
    """Against the channel that the finding names, or else the one closest to it in real data."""
    real, names = sets["real"], channels_of(sets["real"])
    by_change = finding.family == "pairs" and finding.aspect != "correlation"
    rows = {
        name: thin(
            (np.diff(x.values, axis=1) if by_change else x.values).reshape(-1, len(names)),
            MOST_POINTS,
        )
        for name, x in sets.items()
    }
    first, centred = names.index(channel), rows["real"] - rows["real"].mean(axis=0)
    closeness = np.abs(centred[:, first] @ centred) / (np.linalg.norm(centred, axis=0) + 1e-300)
    closeness[first] = -1
    other = finding.other or names[closeness.argmax()]
    scatter(ax, {name: x[:, [names.index(other), first]] for name, x in rows.items()}, size=2.8)
    x, y = ("change in " * by_change + channel_label(real, name) for name in (other, channel))
    return x, y


def _distribution(ax: Axes, values: dict[str, np.ndarray], finding: Any, label: str) -> str:
    """Histograms of values, of changes, or of one number for each sequence."""
    measure: Callable[[np.ndarray], np.ndarray]
    if finding.kind in ("changes", "innovations", "arrow of time"):
        what, measure = "change in one step of ", np.diff
    elif finding.kind != "variety":
        what, measure = "", np.asarray
    elif finding.aspect.endswith(("level", "highs", "lows", "mix")):
        what, measure = "a sequence's mean ", lambda x: x.mean(axis=1)
    elif finding.family == "values":
        what, measure = "a sequence's SD of ", lambda x: x.std(axis=1)
    else:
        what, measure = "a sequence's mean change in ", lambda x: np.abs(np.diff(x)).mean(axis=1)
    measured = {name: measure(rows) for name, rows in values.items()}
    if measure is np.diff:  # a few large changes would squeeze all others into one bin
        reach = max(np.quantile(np.abs(x), 0.995) for x in measured.values())
        measured = {name: x.clip(-reach, reach) for name, x in measured.items()}
    histograms(ax, measured)
    return what + label
