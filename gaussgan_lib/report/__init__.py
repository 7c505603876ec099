"""The verdict with the papers' metrics and plots, for notebooks, JSON and the browser."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data.pairing import windows_like
from ..data.read import read
from ..data.split import Split, split
from ..evaluation.judge import Judge
from ..evaluation.sensitivity import smallest_caught
from ..metrics.scores import score
from ..series import Schema
from .result import MOST_PLOTTED, Report


def evaluate(
    data: Any, synthetic: Any, *, sensitivity: bool = False, gaussian_gan: Any = None
) -> Report:
    """Is `synthetic` farther from the real `data` than fresh real data would be, and where?

    The same pair always gives the same report. `consistent` means that no fault was found, not
    that there is none. The verdict reads the held-out data, so do not tune a generator on it.

    Args:
        data: A `Split`, or anything that `split` takes.
        synthetic: (sequence, time, channel) in the real data's units, or a long record or
            file, which is cut as the real data was. Channels are matched by name. Ten sequences
            are needed, and a few hundred give the test its full power.
        sensitivity: Also plant each defect of `spoil` in the held-out data, and find the faintest
            that is caught. This takes up to a hundred more verdicts.
        gaussian_gan: A fitted Gaussian GAN. Its S scores and plots are added if there are 20
            samples and 20 held-out windows; the verdict stays the same.

    Returns:
        A `Report`, which prints its verdict and its worst findings.
    """
    data = data if isinstance(data, Split) else split(data)
    if _is_uncut(synthetic, data):
        synthetic = windows_like(read(synthetic, like=data.train), data)
    samples = Schema.of(data.train).match(synthetic)
    with ThreadPoolExecutor(1) as second_core:  # both halves are mostly NumPy, which lets it run
        scoring = second_core.submit(score, data, samples)
        judge = Judge(data)
        verdict, metrics = judge(samples), scoring.result()
    plotted = samples[:: -(-len(samples) // MOST_PLOTTED)].copy()
    codes, scores = ({}, {}) if gaussian_gan is None else _encoded(gaussian_gan, data.test, plotted)
    return Report(
        **vars(verdict),
        metrics=metrics | scores,
        sensitivity=smallest_caught(judge) if sensitivity else None,
        count=len(samples),
        judge=judge,
        plotted=plotted,
        codes=codes,
    )


def _encoded(
    encoder: Any, held_out: xr.DataArray, samples: xr.DataArray
) -> tuple[dict[str, xr.DataArray], dict[str, float]]:
    """Codes and S scores of equally many of each, since S falls as codes grow in number."""
    from ..stats.normality import FEWEST_CODES, s_scores  # scipy.stats is slow to import

    count = min(len(held_out), len(samples))
    if count < FEWEST_CODES:
        return {}, {}
    real, fake = (
        encoder.transform(sequences[np.arange(count) * len(sequences) // count])
        for sequences in (held_out, samples)
    )
    floors = {f"{name}_floor": value for name, value in s_scores(real).items()}
    return {"held-out": real, "synthetic": fake}, floors | s_scores(fake)


def _is_uncut(synthetic: Any, data: Split) -> bool:
    """Files, records and labelled sequences that are longer than the real windows."""
    if isinstance(synthetic, pd.DataFrame):
        return synthetic.index.nlevels == 1
    if isinstance(synthetic, xr.DataArray) and "time" in synthetic.dims:
        return synthetic.ndim < 3 or synthetic.sizes["time"] > data.train.sizes["time"]
    first = synthetic[0] if isinstance(synthetic, list | tuple) and synthetic else synthetic
    return isinstance(first, str | Path | xr.Dataset) or getattr(synthetic, "ndim", 3) < 3
