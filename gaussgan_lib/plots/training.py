"""What happened during training. Each plot takes a model's `history`, which knows its source."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import InputError
from ..series import source_of
from .theme import COLOURS, PALETTE, axes_or_new, finish, literal, make_room_above, panels

PARTS_OF_S = {
    "S": ("S", "#000000", "-"),
    "S1": ("S1 moments", PALETTE[1], "--"),
    "S2": ("S2 correlation", PALETTE[2], "-"),
    "S3": ("S3 normality", PALETTE[3], ":"),
}
WEIGHT = "weight_"


def s_curves(history: pd.DataFrame, mark: int | None = None, *, ax: Axes | None = None) -> Figure:
    """S and its parts at the scored epochs: figure 8 of Pan (2022).

    Args:
        history: The `history` of a Gaussian GAN, or of a model that was fitted with `monitor=`.
        mark: An epoch at which to draw a line, such as `encoder.best_epoch`.
    """
    if "S" not in history:
        raise InputError("This history has no S: fit with monitor=, or use a Gaussian GAN's.")
    ax = axes_or_new(ax, source_of(history), 7)
    scored = history.dropna(subset="S")
    for name, (label, colour, style) in PARTS_OF_S.items():
        ax.plot(scored.index, scored[name].to_numpy(), style, color=colour, label=label)
    if mark is not None:
        ax.axvline(mark, ymax=0.78, color=COLOURS["reference"], lw=4, alpha=0.4)
    ax.locator_params("x", integer=True)
    ax.set_ylim(0, 1.4 * scored["S"].max())
    return finish(ax, "Distance from Gaussian noise", "epoch", "score (no unit)", "upper right")


def losses(history: pd.DataFrame) -> Figure:
    """Each loss in a model's `history` by epoch, in a panel of its own."""
    names = [name for name in history if name not in PARTS_OF_S and not name.startswith(WEIGHT)]
    figure, axes = panels(source_of(history), len(names))
    for ax, name in zip(axes, names, strict=True):
        loss = history[name].dropna()
        ax.plot(loss.index, loss.to_numpy(), color=PALETTE[-1], lw=1)
        finish(ax, name.replace("_", " "), "epoch", "loss")
    return figure


def critic_weights(history: pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """How much the generator listened to each critic, from a StatD2GAN's `history`."""
    names = [name for name in history if name.startswith(WEIGHT)]
    if not names:
        raise InputError("This history has no critic weights: only StatD2GAN has them.")
    ax = axes_or_new(ax, source_of(history), 7)
    for position, name in enumerate(names):
        weight, label = history[name].dropna(), literal(name.removeprefix(WEIGHT))
        style = ("-", "--", ":")[position % 3]
        ax.plot(weight.index, weight.to_numpy(), style, color=PALETTE[1 + position], label=label)
    make_room_above(ax)
    return finish(ax, "The critics' weights", "epoch", "weight (their mean is 1)", "upper right")
