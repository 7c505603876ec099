"""One colour-blind-safe look for every figure (the Okabe-Ito palette).

Nothing here touches pyplot or rcParams, so users' own figures keep their look.
"""

from collections.abc import Iterable, Mapping
from io import BytesIO
from itertools import cycle
from typing import Any, cast

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..series import channels_of, units_of

COLOURS = {"real": "#0072B2", "held-out": "#009E73", "synthetic": "#D55E00", "reference": "#777777"}
PALETTE = ["#D55E00", "#E69F00", "#CC79A7", "#56B4E9", "#0072B2", "#009E73", "#000000"]
DPI = 100


class ThemedFigure(Figure):
    """A figure that styles its axes, and shows itself when a notebook cell ends with it."""

    def add_subplot(self, *args: Any, **kwargs: Any) -> Any:
        ax = super().add_subplot(*args, **kwargs)
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize=8)
        ax.set_prop_cycle(color=PALETTE)
        for axis in (ax.xaxis, ax.yaxis):
            axis.label.set_fontsize(9)
        return ax

    def _repr_png_(self) -> bytes:
        return png(self)


def literal(text: object) -> str:
    """Users' text as matplotlib must be given it, so that dollar signs start no formula."""
    return str(text).replace("$", r"\$")


def new_figure(source: str, width: float = 9, height: float = 3) -> Figure:
    """A figure that names its data source, and that pyplot does not keep alive."""
    figure = ThemedFigure(figsize=(width, height), dpi=DPI, layout="constrained")
    name_source(figure, source)
    return figure


def name_source(figure: Figure, source: str) -> None:
    """Write or replace the figure's line of credit."""
    figure.supxlabel(f"Data: {literal(source)}", x=0.995, ha="right", size=8, color="#555555")


def axes_or_new(ax: Axes | None, source: str, width: float = 4.5, height: float = 3.4) -> Axes:
    return new_figure(source, width, height).subplots() if ax is None else ax


def panels(source: str, count: int) -> tuple[Figure, list[Axes]]:
    """A figure of `count` small panels, at most four to a row."""
    rows = -(-count // 4)
    columns = -(-count // rows)
    figure = new_figure(source, min(11, 1 + 3.2 * columns), 0.4 + 2.4 * rows)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def scatter(ax: Axes, clouds: Mapping[str, np.ndarray], size: float = 3.5) -> None:
    """Clouds of (point, 2) values. Each has its own marker, so grey print works too."""
    for (label, colour), marker in zip(colours_of(clouds).items(), cycle("o^sD")):
        x, y = clouds[label].T
        ax.plot(x, y, marker, color=colour, label=literal(label), ms=size, mew=0, alpha=0.55)


def finish(ax: Axes, title: str = "", x: str = "", y: str = "", legend: str = "") -> Figure:
    """Label the axes with plain text, put a legend at the given place, and return the figure."""
    # A given height spares matplotlib a search for one on every draw.
    ax.set_title(literal(title), size=10, y=1)
    ax.set(xlabel=literal(x), ylabel=literal(y))
    if legend:
        add_legend(ax, legend)
    return cast(Figure, ax.figure.figure)


def add_legend(ax: Axes, place: str) -> None:
    # Two columns keep it low, in the strip that plots leave free along their top.
    columns = 2 if place == "upper right" else 1
    look = {"fontsize": 8, "framealpha": 0.8, "edgecolor": "none", "columnspacing": 1}
    ax.legend(loc=cast(Any, place), ncols=columns, handletextpad=0.4, markerscale=1.3, **look)


def make_room_above(ax: Axes) -> None:
    """Keep the data clear of a legend at the top."""
    ax.autoscale(axis="y")
    low, high = ax.get_ylim()
    ax.set_ylim(low, high + 0.2 * (high - low))


def colour_of(label: str, position: int = 0) -> str:
    """A label that starts with "real", "held-out" and so on has that colour everywhere."""
    for role, colour in COLOURS.items():
        if label.startswith(role):
            return colour
    return PALETTE[position % len(PALETTE)]


def colours_of(labels: Iterable[str]) -> dict[str, str]:
    """Each label's colour: the theme's, or else the next that has no meaning here."""
    labels = list(labels)
    meant = {label: colour_of(label) for label in labels if label.startswith(tuple(COLOURS))}
    taken = {COLOURS["real"], COLOURS["held-out"], *meant.values()}
    spare = cycle(colour for colour in PALETTE if colour not in taken)
    return {label: meant.get(label) or next(spare) for label in labels}


def channel_label(series: xr.DataArray, channel: str) -> str:
    """The channel's name with its units."""
    units = units_of(series)[channels_of(series).index(channel)]
    return f"{channel} ({units})" if units else channel


def png(figure: Figure, *, quick: bool = False) -> bytes:
    """The figure as a PNG file; a quick one is larger."""
    buffer = BytesIO()
    options = {"compress_level": 1 if quick else 6}
    figure.savefig(buffer, format="png", dpi=figure.dpi, pil_kwargs=options)
    return buffer.getvalue()
