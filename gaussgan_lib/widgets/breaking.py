"""Break held-out data on purpose, and see which check notices."""

from functools import cache
from html import escape
from typing import Any

import ipywidgets
import xarray as xr

from .. import plots
from ..data.split import Split, require_split
from ..evaluation.defects import DEFECTS, spoil
from ..evaluation.judge import ONLY_A_CONTROL, Judge
from ..evaluation.verdict import Verdict
from ..metrics.scores import Scorer
from ..plots.theme import literal, new_figure
from ..postprocess.projection import Constraints
from ..series import channels_of, thin
from ..stats.normality import CODES, diagnose
from .base import TWO_ROWS, Panel, choice, slider

STRENGTHS = [0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
SCORES = ["S", "S2", "ks", "kendall_mae", "acf_mae", "between_sd", "within_sd", "step_diff"]
LABEL = "synthetic (broken)"
MOST_VALUES = 200_000  # broken and scored on each redraw
FEWEST_WINDOWS = 50
FINDINGS = 3


def break_the_data(data: Split, encoder: Any) -> Panel:
    """Choose a defect, its strength and its channel; a button gives `gg.evaluate`'s verdict.

    Broken held-out windows play the generator. Each score compares them with the training data,
    and is shown as a multiple of what the same windows scored unbroken.

    The controls are `defect`, `strength` and `channel` (`""` for all).

    Args:
        encoder: A Gaussian GAN fitted on `data.train`.
    """
    require_split(data)
    affordable = max(MOST_VALUES // data.test[0].size, FEWEST_WINDOWS)
    intact = thin(data.test, min(CODES, affordable))
    real = thin(data.train, CODES)
    scorer = Scorer(Split(intact, data.train), Constraints.fit(data.train))
    encoded = encoder.score(intact)

    @cache
    def floors(channel: str | None) -> dict[str, float]:
        unbroken = scorer(intact, channel) | encoded
        return {f"{name}_floor": unbroken[name] for name in SCORES}

    figure = new_figure(data.source, *TWO_ROWS)
    axes = figure.subplot_mosaic("ssp;hqr")

    def broken(windows: xr.DataArray, defect: str, strength: float, channel: str) -> xr.DataArray:
        return spoil(windows, defect, strength, channel=channel or None, train=real)

    def draw(defect: str, strength: float, channel: str) -> str:
        verdict.value = ""
        fake, shown = broken(intact, defect, strength, channel), channel or None
        diagnostics = diagnose(encoder.transform(fake))
        # Some defects spoil only a share of the windows, so show one that changed.
        changed = (fake.values != intact.values).any(axis=(1, 2))
        window = [changed.argmax()]
        plots.series({"held-out": intact[window], LABEL: fake[window]}, shown, ax=axes["s"])
        applied = f"strength {strength:g}, in {channel or 'every channel'}"
        title = f"One window, before and after {defect.replace('_', ' ')} ({applied})"
        axes["s"].title.set_text(literal(title))
        plots.pca({"real": real, LABEL: fake}, shown, ax=axes["p"])
        plots.heatmap(diagnostics, ax=axes["h"])
        plots.chi_square_qq(diagnostics, LABEL, ax=axes["q"])
        scores = scorer(fake, shown)
        scores.update({name: float(diagnostics[name]) for name in ("S", "S2")})
        plots.floor_ratios({name: scores[name] for name in SCORES} | floors(shown), ax=axes["r"])
        axes["r"].title.set_text(literal(f"Scores; SDs and steps are of {scores.channel}"))
        axes["r"].set_xlabel("multiple of the unbroken data's score")
        return f"{DEFECTS[defect].description}. Here: {applied}."

    studied = cache(lambda: Judge(data))  # most readers never press the button

    def judge(_: ipywidgets.Button) -> None:
        panel.caption.value, caption = "Judging…", panel.caption.value
        with panel.showing_errors():
            verdict.value = _summary(studied()(broken(data.test, **panel.values)))
        panel.caption.value = caption

    verdict = ipywidgets.HTML()
    verdict.add_class("gg-verdict")
    button = ipywidgets.Button(description="Ask for the verdict", button_style="primary")
    button.on_click(judge)
    channels = [("all", ""), *((name, name) for name in channels_of(data.train))]
    controls = {
        "defect": choice("Defect", [(name.replace("_", " "), name) for name in DEFECTS]),
        "strength": slider("Strength", STRENGTHS, 0.3),
        "channel": choice("Channel", channels),
    }
    panel = Panel("break", figure, draw, controls, extras=[button])
    row, *rest = panel.children
    panel.children = (row, verdict, *rest)
    return panel


def _summary(verdict: Verdict) -> str:
    # That the samples are held-out windows is no news here.
    notes = [note for note in verdict.notes if ONLY_A_CONTROL not in note]
    lines = [*verdict.faults["description"].iloc[:FINDINGS], *notes]
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    heading = f"<b>Verdict: {escape(verdict.headline)}</b>"
    return f'<div style="line-height: 1.5">{heading}<ul style="margin: 0">{items}</ul></div>'
