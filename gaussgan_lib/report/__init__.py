"""The verdict with the papers' metrics and plots, for notebooks, JSON and the browser."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ..data.destinations import require_new
from ..data.pairing import pair, windows_like
from ..evaluation.judge import Judge
from ..evaluation.sensitivity import smallest_caught
from ..files import whole_file
from ..metrics.scores import Scores, channel_scores, score
from ..series import thin
from .result import Report

MOST_PLOTTED = 1000  # sequences of each set
LARGEST_PLOTTED = 1e100  # the squares of larger values overflow


def evaluate(
    data: Any,
    synthetic: Any,
    *,
    html: str | Path | None = None,
    sensitivity: bool = False,
    gaussian_gan: Any = None,
    **options: Any,
) -> Report:
    """Is `synthetic` farther from the real `data` than fresh real data would be, and where?

    The same pair always gives the same report. `consistent` means that no fault was found, and
    that a gross one would have been. The verdict reads the held-out data, so do not tune a
    generator on it.

    Args:
        data: A `Split`, or anything that `split` takes.
        synthetic: (sequence, time, channel) in the real data's units, or a long record or
            file, which is cut as the real data was and, if dated, held against the real calendar.
            Channels are matched by name. A pass needs ten sequences, and a few hundred give the
            test its full power.
        html: A file to write the report's page to.
        sensitivity: Also plant each defect of `spoil` in the held-out data, and find the faintest
            that is caught. This takes up to a hundred more verdicts.
        gaussian_gan: A fitted Gaussian GAN. Its S scores and plots are added if there are 20
            samples and 20 held-out windows; the verdict stays the same.
        **options: Those of `gaussgan evaluate`: `length` and `stride`, which by default are those
            of synthetic windows; `weather` and `extra`, as in `generate`; and those of `read`.

    Returns:
        A `Report`, which prints its verdict and its worst findings.
    """
    if html is not None:
        require_new(html, data, synthetic)
    data, series = pair(data, synthetic, **options)
    samples = windows_like(series, data)
    with ThreadPoolExecutor(1) as second_core:  # both halves are mostly NumPy, which lets it run
        scoring = second_core.submit(score, data, samples)
        judge = Judge(data)
        verdict, metrics = judge(samples, series.values), scoring.result()
    at_fault = (name for name in verdict.suspects if name in judge.schema.channels)
    channel = next(at_fault, metrics.channel)
    sets = {"real": data.train, "held-out": data.test, "synthetic": samples}
    sets = {label: thin(sequences, MOST_PLOTTED) for label, sequences in sets.items()}
    plotted = sets["synthetic"] = sets["synthetic"].clip(-LARGEST_PLOTTED, LARGEST_PLOTTED)
    codes, scores = ({}, {}) if gaussian_gan is None else _encoded(gaussian_gan, data.test, plotted)
    report = Report(
        **vars(verdict),
        metrics=Scores(metrics | channel_scores(data, samples, channel) | scores, channel),
        sensitivity=smallest_caught(judge) if sensitivity else None,
        count=len(samples),
        judge=judge,
        sets=sets,
        codes=codes,
    )
    if html is not None:
        with whole_file(html) as draft:
            draft.write_text(report.to_html(), encoding="utf-8")
    return report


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
