"""One colour-blind-safe look for every figure (the Okabe-Ito palette)."""

from matplotlib.figure import Figure

COLOURS = {"real": "#0072B2", "held-out": "#009E73", "synthetic": "#D55E00", "reference": "#777777"}
PALETTE = ["#D55E00", "#E69F00", "#CC79A7", "#56B4E9", "#0072B2", "#009E73", "#000000"]


def literal(text: object) -> str:
    """Users' text as matplotlib must be given it, so that dollar signs start no formula."""
    return str(text).replace("$", r"\$")


def new_figure(source: str, width: float = 9, height: float = 3) -> Figure:
    """A figure that names its data source, and that pyplot does not keep alive."""
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.supxlabel(f"Data: {literal(source)}", x=0.995, ha="right", size=8, color="#555555")
    return figure
