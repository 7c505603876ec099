"""Take any generator through calibration and projection, and see what each mends."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .. import plots
from ..data.split import Split
from ..experiments.results import Result
from ..metrics.scores import Scorer, raw_and_remedies
from ..plots.theme import add_legend, literal, new_figure
from ..postprocess.stages import STAGES, through_stages
from ..reproduction.ablation import samples_of
from ..series import channels_of, columns_of, thin
from .base import TWO_ROWS, Panel, buttons, choice

METRICS = ("ks", "kendall_mae", "violation_rate")


def calibration_hides_everything(
    data: Split, generators: Mapping[str, Any] | None = None, count: int = 1000
) -> Panel:
    """Choose a generator and a stage. Every stage is scored here, once.

    It shows that calibration takes even noise to the KS floor and leaves its dependence wrong.
    The controls are `generator` and `stage`, and `panel.tables` holds each generator's scores.

    Args:
        generators: Runs, fitted models or raw samples, by name. A run shows the scores in its
            table, and the others those of `gg.score_stages`. Pure noise is always offered and,
            for weather, "dry noise", which breaks no law until it is calibrated.
        count: How many sequences to draw and score, at most.
    """
    scorer = Scorer(data)
    offered = {**_noise_generators(data.train, 2 * count), **(generators or {})}
    samples, tables = {}, {}
    for name, generator in offered.items():
        if isinstance(generator, Result):
            samples[name] = {stage: samples_of(generator, count, stage) for stage in STAGES}
            tables[name] = generator.table.set_index("stage")
            continue
        raw, calibration, constraints = raw_and_remedies(data, generator, count)
        samples[name] = dict(through_stages(thin(raw, count), calibration, constraints))
        scores = [scorer(sequences) for sequences in samples[name].values()]
        tables[name] = pd.DataFrame(scores, index=STAGES).assign(source=data.source)

    # The two channels that are drawn: temperature and dew point, for weather.
    pair = channels_of(data.train)[:2]
    held_out = data.test.sel(channel=pair)
    for stages in samples.values():
        stages |= {stage: sequences.sel(channel=pair) for stage, sequences in stages.items()}
    figure = new_figure(data.source, *TWO_ROWS)
    (series, histogram, scatter), bottom = figure.subplots(2, 3)

    def draw(generator: str, stage: str) -> str:
        sets = {"held-out": held_out, "synthetic": samples[generator][stage]}
        plots.series(sets, count=1, ax=series)
        series.title.set_text(literal(f"{generator}: {stage}"))
        plots.marginal(sets, ax=histogram)
        plots.dependence(sets, pair[0], pair[-1], ax=scatter)
        for ax, metric in zip(bottom, METRICS, strict=True):
            plots.stage_metric(tables[generator], metric, mark=stage, ax=ax)
        add_legend(bottom[0], "upper right")
        row = tables[generator].loc[stage]
        return (
            f"KS {row.ks:.3f} (floor {row.ks_floor:.3f}), Kendall error {row.kendall_mae:.3f} "
            f"(floor {row.kendall_mae_floor:.3f}), violations in {row.violation_rate:.1%} of steps."
        )

    controls = {"generator": choice("Generator", list(offered)), "stage": buttons("Stage", STAGES)}
    panel = Panel("calibration", figure, draw, controls)
    panel.tables = tables
    return panel


def _noise_generators(train: xr.DataArray, count: int) -> dict[str, np.ndarray]:
    """Independent values, uniform over each channel's range: all that they know of the data."""
    low, high = train.values.min(axis=(0, 1)), train.values.max(axis=(0, 1))
    noise = np.random.default_rng(0).uniform(low, high, (count, *train.shape[1:]))
    if not (orders := columns_of(train).orders):
        return {"pure noise": noise}
    dry = noise.copy()
    for order in orders:  # every dew point below the lowest temperature
        lowest = order.ceiling(low[order.upper.index], tolerant=False)
        dry[..., order.lower.index] -= high[order.lower.index] - lowest
    return {"pure noise": noise, "dry noise": dry}
