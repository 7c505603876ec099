"""Step through the saved epochs of a Gaussian GAN and of the TTS-GAN that it judges."""

from dataclasses import dataclass
from typing import Any

import ipywidgets
import pandas as pd
import xarray as xr

from .. import plots
from ..data.split import Split, require_split
from ..evaluation.defects import spoil
from ..plots.first_paper import code_count, over_noise
from ..plots.sets import Sets
from ..plots.theme import new_figure
from ..series import thin
from ..stats.normality import SCORES, diagnose
from .base import TWO_ROWS, Panel, choice

PLAY_MILLISECONDS = 800


@dataclass(frozen=True)
class Frame:
    """All that is drawn of one epoch."""

    epoch: int
    label: str
    series: Sets
    overlay: Sets
    diagnostics: xr.Dataset


def training_replay(data: Split, encoder: Any, generator: Any = None) -> Panel:
    """Slide or play through training. Every frame is computed here, once.

    The controls are `watch`, the name of a film, and `step`, an index into the saved epochs.

    Args:
        encoder: A Gaussian GAN. Each saved epoch encodes real data and white noise.
        generator: A TTS-GAN. Each saved epoch's samples are encoded by the finished `encoder`.
    """
    require_split(data)
    count = code_count(data)
    real = thin(data.train, count)
    inputs = {
        "training data": ("real", real),
        "held-out data": ("held-out", thin(data.test, count)),
        "white noise": ("synthetic (white noise)", spoil(real, "white_noise", 1)),
    }
    films = {
        f"Gaussian GAN, encoding {name}": _encoder_frames(encoder, label, windows)
        for name, (label, windows) in inputs.items()
    }
    if generator is not None:
        films["TTS-GAN, judged by the Gaussian GAN"] = _generator_frames(generator, encoder, real)
    histories = {name: _history(frames) for name, frames in films.items()}

    figure = new_figure(data.source, *TWO_ROWS)
    axes = figure.subplot_mosaic("sssccc;hhqqpp")

    def draw(watch: str, step: int) -> str:
        frame = films[watch][min(step, len(films[watch]) - 1)]
        plots.series(frame.series, count=1, ax=axes["s"])
        axes["s"].title.set_text(f"{watch}: epoch {frame.epoch}")
        plots.s_curves(histories[watch], mark=frame.epoch, ax=axes["c"])
        plots.heatmap(frame.diagnostics, ax=axes["h"])
        plots.chi_square_qq(frame.diagnostics, frame.label, ax=axes["q"])
        plots.pca(frame.overlay, ax=axes["p"])
        scores = ", ".join(f"{name} = {float(frame.diagnostics[name]):.2f}" for name in SCORES)
        return f"Epoch {frame.epoch}{'' if frame.epoch else ' (untrained)'}: {scores}."

    last = max(map(len, films.values())) - 1
    step = ipywidgets.IntSlider(max=last, description="Training", readout=False)
    step.continuous_update = False
    controls = {"watch": choice("Watch", list(films)), "step": step}
    return Panel("replay", figure, draw, controls, extras=_player(step))


def _player(step: ipywidgets.IntSlider) -> list[ipywidgets.Widget]:
    """Buttons that say what they do. Those of `Play` cannot, so it only keeps time, unseen."""
    clock = ipywidgets.Play(max=step.max, interval=PLAY_MILLISECONDS, layout={"display": "none"})
    ipywidgets.jslink((clock, "value"), (step, "value"))
    play, stop = (
        ipywidgets.Button(description=word, icon=word.lower(), layout={"width": "85px"})
        for word in ("Play", "Stop")
    )

    def start(_: ipywidgets.Button) -> None:
        if step.value == step.max:
            step.value = 0
        clock.playing = True

    play.on_click(start)
    stop.on_click(lambda _: setattr(clock, "playing", False))
    return [play, stop, clock]


def _encoder_frames(encoder: Any, label: str, windows: xr.DataArray) -> list[Frame]:
    frames = []
    for epoch in encoder.saved_epochs:
        codes = encoder.at(epoch).transform(windows)
        overlay = over_noise(codes, label.split()[0])  # a short label suits the small panel
        frames.append(Frame(epoch, label, {label: windows}, overlay, diagnose(codes)))
    return frames


def _generator_frames(generator: Any, encoder: Any, real: xr.DataArray) -> list[Frame]:
    frames = []
    for epoch in generator.saved_epochs:
        fake = generator.at(epoch).sample(len(real), seed=1)
        sets = {"real": real, "synthetic": fake}
        frames.append(Frame(epoch, "synthetic", sets, sets, diagnose(encoder.transform(fake))))
    return frames


def _history(frames: list[Frame]) -> pd.DataFrame:
    scores = [{name: float(frame.diagnostics[name]) for name in SCORES} for frame in frames]
    return pd.DataFrame(scores, index=[frame.epoch for frame in frames])
