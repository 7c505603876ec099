"""Controls above one figure, which is redrawn into an image whenever a control moves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from threading import Lock
from typing import Any

import ipywidgets
from IPython.display import Image
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import require_choice
from ..plots.theme import collector_paused, png

TWO_ROWS = (10.5, 5)  # inches: with its controls and caption, such a figure fits a laptop's screen
ROW = {
    "flex_flow": "row wrap",
    "align_items": "center",
    "grid_gap": "2px 12px",
    "padding": "2px",
}


class Panel(ipywidgets.VBox):
    """Controls and a caption above a figure. It shows itself when a notebook cell ends with it.

    The figure, its axes and their ticks are made once and its layout is solved once, which is
    what keeps a redraw quick.

    Args:
        name: The panel gets the CSS class `gg-NAME`.
        draw: Called with the controls' values, by name, once the axes of `figure` are wiped. It
            may return a sentence, which is shown as plain text in `caption`.
        controls: Widgets by name. Setting `panel.controls[name].value` redraws.
        extras: Buttons and the like, shown after the controls; they cause no redraw.
    """

    def __init__(
        self,
        name: str,
        figure: Figure,
        draw: Callable[..., str | None],
        controls: Mapping[str, ipywidgets.ValueWidget],
        extras: Sequence[ipywidgets.Widget] = (),
    ) -> None:
        self.figure, self.draw, self.controls = figure, draw, dict(controls)
        self._drawing = Lock()
        self.image = ipywidgets.Image(format="png", layout={"max_width": "100%"})
        self.caption = ipywidgets.HTML()
        row = ipywidgets.HBox([*controls.values(), *extras], layout=ROW)
        super().__init__([row, self.caption, self.image], layout={"align_items": "flex-start"})
        self.add_class("gg-panel").add_class(f"gg-{name}")
        # Spare room, since later drawings may have wider tick labels than the first.
        figure.set_layout_engine("constrained", rect=(0.015, 0, 0.975, 1), wspace=0.05, hspace=0.07)
        self.redraw()
        figure.set_layout_engine(None)
        for control in controls.values():
            control.observe(lambda change: self.redraw(), names="value")

    @property
    def values(self) -> dict[str, Any]:
        """Each control's present value, by name."""
        return {name: control.value for name, control in self.controls.items()}

    def redraw(self) -> None:
        """Draw the figure for the controls as they stand."""
        with self.showing_errors(), collector_paused():
            self.image.value, sentence = self._render(self.values, quick=True)
        self.image.layout.visibility = "visible"
        self.caption.value = escape(sentence)

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """JupyterLab sends a handler's traceback to a log that few open, so show the error too."""
        try:
            yield
        except Exception as error:
            self.image.layout.visibility = "hidden"  # it no longer matches the controls
            self.caption.value = f'<b class="gg-error">Error: {escape(str(error))}</b>'
            raise

    def snapshot(self, **values: Any) -> Image:
        """The drawing as a static picture, for readers with no kernel. No control moves.

        Args:
            values: Values for some of the `controls`, by name; the others keep their own.
        """
        for name in values:
            require_choice("control", name, self.controls)
        picture, sentence = self._render(self.values | values, quick=False)
        return Image(picture, format="png", alt=sentence)

    def _render(self, values: dict[str, Any], quick: bool) -> tuple[bytes, str]:
        # JupyterLab runs a control's handler in a thread of its own, even while a cell runs.
        with self._drawing:
            for ax in self.figure.axes:
                wipe(ax)
            sentence = self.draw(**values)
            return png(self.figure, quick=quick), sentence or ""

    def __repr__(self) -> str:
        return f"Run this cell for the controls: {', '.join(self.controls)}"


def wipe(ax: Axes) -> None:
    """Remove what was plotted. `ax.clear()` would rebuild every tick, at several times the cost."""
    for artist in (*ax.lines, *ax.collections, *ax.patches, *ax.images, *ax.texts, ax.get_legend()):
        if artist is not None:
            artist.remove()
    ax.containers.clear()
    ax.relim()
    ax.autoscale()


def choice(label: str, options: Any, value: Any = None) -> ipywidgets.Dropdown:
    """A drop-down list; by default its first option is chosen."""
    return ipywidgets.Dropdown(**_selection(label, options, value))


def buttons(label: str, options: Any, value: Any = None) -> ipywidgets.ToggleButtons:
    """A row of buttons, one of them pressed."""
    control = ipywidgets.ToggleButtons(**_selection(label, options, value))
    control.style.button_width = "auto"
    control.layout.grid_gap = "6px"
    control.layout.display = "flex"  # the label beside the buttons, not above them
    return control


def slider(label: str, options: Any, value: Any = None) -> ipywidgets.SelectionSlider:
    """A slider over the given values, which redraws on release."""
    settings = _selection(label, options, value, width="290px")
    return ipywidgets.SelectionSlider(continuous_update=False, **settings)


def _selection(label: str, options: Any, value: Any, width: str = "auto") -> dict[str, Any]:
    chosen = {} if value is None else {"value": value}  # None itself would choose nothing
    look = {"style": {"description_width": "initial"}, "layout": {"width": width}}
    return {"description": label, "options": options} | chosen | look
