"""The four scores that papers on generators of time series report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, require_choice, require_whole
from ..models.base import require_seed
from .repeat import SCORES, Repeat
from .statistics import t_interval
from .windows import scaled_windows

MOST_ENCODED = 1000  # steps; TS2Vec's loss sets each against all others


def standard_scores(
    real: Any,
    synthetic: Any,
    repeats: int = 5,
    *,
    scores: str | Sequence[str] | None = None,
    seed: int = 0,
    cache: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The discriminative, predictive, Context-FID and correlational scores, as published.

    Lower is better. They hold nothing out, so copies of `real` are perfect by all four: see
    `gg.evaluate` for a verdict. Both sets are scaled by the range of each real channel, unless
    every one lies within [0, 1] and fills a quarter of it. Samples are then clipped at ±10.

    Args:
        real: (sequence, time, channel) windows, or a file or table of them. A `gg.benchmark`
            stands for its `everything`.
        synthetic: The same for the samples. The protocol asks for as many as there are real
            windows; more are not used, and fewer raise the floor.
        repeats: How often each score is computed, with its networks trained afresh.
        scores: The names of the rows that are wanted; by default all four.
        seed: Of the networks and the draws.
        cache: A folder that keeps the encoders and floors of `real` for other processes. Within
            one process they are always reused.
        **options: Those of `gg.read`, such as `axes` or `id`.

    Returns:
        A row for each score. `score` is the mean over the repeats, and `low` and `high` are its
        95% t interval, which leaves out the luck of the samples. `floor` is what real data scores
        against real data. One channel has no predictive and no correlational score.
    """
    scores = [scores] if isinstance(scores, str) else list(SCORES if scores is None else scores)
    for name in scores:
        require_choice("score", name, SCORES)
    require_seed(seed)
    require_whole("repeats", repeats)
    real, synthetic = scaled_windows(real, synthetic, options)
    if "context_fid" in scores and real.shape[1] > MOST_ENCODED:
        raise InputError(
            f"context_fid takes windows of up to {MOST_ENCODED:,} steps, not {real.shape[1]:,}. "
            "Cut shorter ones, or name the other scores with scores=."
        )
    folder = Path(cache).expanduser() if cache else None
    each = [Repeat(real, int(seed), number, folder) for number in range(repeats)]
    rows = {}
    for name in scores:
        values, floors = zip(*(repeat(name, synthetic) for repeat in each), strict=True)
        rows[name] = [*t_interval(list(values)), np.mean(floors)]
    return pd.DataFrame.from_dict(rows, "index", columns=["score", "low", "high", "floor"])
