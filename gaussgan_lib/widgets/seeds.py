"""How many seeds? A conclusion flips or settles as the authors' published pairs are drawn."""

from functools import cache

import ipywidgets
import numpy as np
import xarray as xr
from scipy import stats

from ..plots.theme import COLOURS, PALETTE, finish, new_figure
from ..reproduction.published import CREDIT, published_runs
from ..stats.paired import holm, paired_differences
from .base import Panel, choice, slider

LEVEL = 0.05
DRAWS = 100
SIZES = range(2, 26)
TESTS = {"Wilcoxon": PALETTE[1], "after Holm": PALETTE[6]}


@cache
def drawn_p_values() -> tuple[np.ndarray, xr.DataArray]:
    """Random orders of the 25 pairs, as (draw, pair), and the p-values of their first few."""
    table = paired_differences(published_runs(), "kendall_mae")
    differences = table.to_numpy()
    rng = np.random.default_rng(0)
    orders = np.array([rng.permutation(len(differences)) for _ in range(DRAWS)])
    tests = [stats.wilcoxon(differences[orders[:, :n]], axis=1, method="exact") for n in SIZES]
    plain = np.stack([test.pvalue for test in tests], axis=1)
    coords = {"test": list(TESTS), "draw": range(1, DRAWS + 1), "pairs": SIZES, "arm": list(table)}
    return orders, xr.DataArray([plain, np.apply_along_axis(holm, -1, plain)], coords)


def how_many_seeds() -> Panel:
    """Draw some of the paper's 25 (city, seed) pairs, and test an arm against the full model.

    It uses the StatD2GAN authors' published Kendall errors, and shows how often a conclusion
    survives Wilcoxon's test and Holm's correction. The controls are `arm`, `pairs` and `attempt`,
    and `panel.p_values` holds every p-value by `test`, `draw`, `pairs` and `arm`.
    """
    differences = paired_differences(published_runs(), "kendall_mae")
    orders, p_values = drawn_p_values()
    places, cities = differences.index.get_level_values("location").factorize()
    heights = places + np.tile(np.linspace(-0.25, 0.25, 5), len(cities))
    figure = new_figure(CREDIT, 10, 3.3)
    sample, path, shares = figure.subplots(1, 3)
    sample.set_yticks(range(len(cities)), cities)
    path.set_yticks(range(-4, 1), ["0.0001", "0.001", "0.01", "0.1", "1"])

    def draw(arm: str, pairs: int, attempt: int) -> str:
        values, drawn = differences[arm].to_numpy(), orders[attempt - 1, :pairs]
        median = np.median(values[drawn])
        sample.plot(values, heights, "o", color="0.85", ms=5, mew=0)
        sample.plot(values[drawn], heights[drawn], "o", color=PALETTE[0], ms=5, mew=0)
        sample.axvline(0, color=COLOURS["reference"], lw=1)
        sample.axvline(median, color=PALETTE[0], lw=1, ls="--")
        finish(sample, "The drawn pairs and their median", "Kendall MAE: arm − full model")

        of_arm, size = p_values.sel(arm=arm).values, SIZES.index(pairs)
        found = 100 * (of_arm < LEVEL).mean(axis=1)
        for test, (name, colour) in enumerate(TESTS.items()):
            look = {"color": colour, "label": name, "marker": "o", "markevery": [size]}
            path.plot(SIZES, np.log10(of_arm[test, attempt - 1]), **look)
            shares.plot(SIZES, found[test], **look)
        path.axhline(np.log10(LEVEL), color=COLOURS["reference"], lw=1, ls="--", label="0.05")
        path.set_ylim(-4.6, 0.15)
        shares.set_ylim(-3, 103)
        finish(path, f"Draw {attempt}, pair by pair", "pairs", "p-value", "lower left")
        finish(shares, f"All {DRAWS} draws", "pairs", "draws with p < 0.05 (%)", "upper left")

        plain, corrected = of_arm[:, attempt - 1, size]
        direction = "worse" if median > 0 else "better"
        conclusion = f"{arm} is {direction}" if corrected < LEVEL else "no difference is shown"
        return (
            f"{pairs} pairs: median {median:+z.3f}, Wilcoxon p = {plain:.2g}, and {corrected:.2g} "
            f"after Holm's correction for eight arms, so {conclusion}. With this many pairs, "
            f"{found[0, size]:.0f}% of draws pass Wilcoxon and {found[1, size]:.0f}% pass Holm."
        )

    controls = {
        "arm": choice("Arm", list(differences), "no_D_sorted"),
        "pairs": slider("Pairs", SIZES, 10),
        "attempt": slider("Draw", range(1, DRAWS + 1)),
    }
    attempt = controls["attempt"]
    again = ipywidgets.Button(description="Draw again")
    again.on_click(lambda _: setattr(attempt, "value", attempt.value % DRAWS + 1))
    panel = Panel("seeds", figure, draw, controls, [again])
    panel.p_values = p_values
    return panel
