"""One colour-blind-safe look for every figure (the Okabe-Ito palette).

Nothing here touches pyplot or rcParams, so users' own figures keep their look.
"""

import gc
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from itertools import cycle
from typing import Any, cast

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ..series import channels_of, units_of

COLOURS = {"real": "#0072B2", "held-out": "#009E73", "synthetic": "#D55E00", "reference": "#777777"}
COLOURS["training"] = COLOURS["real"]
PALETTE = ["#D55E00", "#E69F00", "#CC79A7", "#56B4E9", "#0072B2", "#009E73", "#000000"]
DPI = 100


class ThemedFigure(Figure):
    """A figure that styles its axes, and shows itself when a notebook cell ends with it."""

    def add_subplot(self, *args: Any, **kwargs: Any) -> Any:
        ax = super().add_subplot(*args, **kwargs)
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize=8)
        ax.locator_params(nbins=5)  # ticks take most of the time that a figure needs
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
    """An empty figure in the theme, whose axes can be given to other plots as `ax`.

    It shows itself as a notebook cell's last value, and pyplot does not keep it alive.

    Args:
        source: The name of the data, such as `data.source`, which is written in the corner.
        width: In inches.
        height: In inches.
    """
    figure = ThemedFigure(figsize=(width, height), dpi=DPI, layout="constrained")
    FigureCanvasAgg(figure)  # a canvas that stays remembers the sizes of texts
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
    look |= {"ncols": columns, "handletextpad": 0.4, "markerscale": 1.3}
    ax.legend(loc=cast(Any, place), **look).set_in_layout(False)  # it lies inside the axes


def make_room_above(ax: Axes) -> None:
    """Keep the data clear of a legend at the top."""
    ax.autoscale(axis="y")
    low, high = ax.get_ylim()
    ax.set_ylim(low, high + 0.2 * (high - low))


def colours_of(labels: Iterable[str]) -> dict[str, str]:
    """Each label's colour: that of its first word in `COLOURS`, or else the next spare one."""
    meant = {label: COLOURS.get(re.split(r"[^\w-]|_", label)[0]) for label in labels}
    taken = {COLOURS["real"], COLOURS["held-out"], *meant.values()}
    spare = cycle(colour for colour in PALETTE if colour not in taken)
    return {label: colour or next(spare) for label, colour in meant.items()}


def channel_label(series: xr.DataArray, channel: str) -> str:
    """The channel's name with its units."""
    units = units_of(series)[channels_of(series).index(channel)]
    return f"{channel} ({units})" if units else channel


def png(figure: Figure, *, quick: bool = False) -> bytes:
    """A `new_figure` as a PNG file; a quick one is larger."""
    buffer = BytesIO()
    # `savefig` would go through a figure that has a layout twice.
    canvas = cast(FigureCanvasAgg, figure.canvas)
    canvas.print_png(buffer, pil_kwargs={"compress_level": 1 if quick else 6})
    return buffer.getvalue()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Collections during a drawing age its artists, until Python walks the whole heap to free them.

    With torch loaded, that stalls a drawing for a third of a second.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
