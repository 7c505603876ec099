"""The four scores that papers on generators of time series report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.benchmark import Benchmark, to_unit_range
from ..data.read import read
from ..data.read.files import is_files
from ..errors import InputError, require_choice
from ..models.base import require_seed
from ..series import Schema, as_sequences, thin
from .repeat import SCORES, Repeat
from .statistics import t_interval

FEWEST_WINDOWS, FEWEST_STEPS = 10, 2
SLACK = 1e-6  # by which rounding may take scaled values past 0 or 1
LARGEST = 10  # of scaled values; far larger ones saturate the classifier, which can then score 0


def standard_scores(
    real: Any,
    synthetic: Any,
    repeats: int = 5,
    *,
    scores: Sequence[str] = SCORES,
    seed: int = 0,
    cache: str | Path | None = None,
) -> pd.DataFrame:
    """The discriminative, predictive, Context-FID and correlational scores, as published.

    Lower is better. They hold nothing out, so copies of `real` are perfect by all four: see
    `gg.evaluate` for a verdict. Unless `real` lies within [0, 1], both sets are scaled by the
    range of each real channel. Samples are then clipped at ±10.

    Args:
        real: (sequence, time, channel) windows, or an npy file of them. A `gg.benchmark` stands
            for its `everything`.
        synthetic: The same for the samples. The protocol asks for as many as there are real
            windows; more are not used, and fewer raise the floor.
        repeats: How often each score is computed, with its networks trained afresh.
        scores: The names of the rows that are wanted.
        seed: Of the networks and the draws.
        cache: A folder that keeps the encoders and floors of `real` for other processes. Within
            one process they are always reused.

    Returns:
        A row for each score. `score` is the mean over the repeats, and `low` and `high` are its
        95% t interval, which leaves out the luck of the samples. `floor` is what real data scores
        against real data. One channel has no predictive score.
    """
    scores = [scores] if isinstance(scores, str) else list(scores)
    for name in scores:
        require_choice("score", name, SCORES)
    require_seed(seed)
    require_repeats(repeats)
    real, synthetic = _scaled(*_windows(real, synthetic))
    folder = Path(cache).expanduser() if cache else None
    each = [Repeat(real, int(seed), number, folder) for number in range(repeats)]
    rows = {}
    for name in scores:
        values, floors = zip(*(repeat(name, synthetic) for repeat in each), strict=True)
        rows[name] = [*t_interval(list(values)), np.mean(floors)]
    return pd.DataFrame.from_dict(rows, "index", columns=["score", "low", "high", "floor"])


def require_repeats(repeats: Any) -> None:
    if not isinstance(repeats, int | np.integer) or repeats < 1:
        raise InputError(f"repeats must be a whole number from 1, not {repeats!r}.")


def _windows(real: Any, synthetic: Any) -> tuple[np.ndarray, np.ndarray]:
    real = real.everything if isinstance(real, Benchmark) else real
    real = as_sequences(read(real) if is_files(real) else real, "real data")
    synthetic = read(synthetic, like=real) if is_files(synthetic) else synthetic
    synthetic = Schema.of(real).match(synthetic)
    for what, windows in (("real", real), ("synthetic", synthetic)):
        count, length, _ = windows.shape
        if count < FEWEST_WINDOWS or length < FEWEST_STEPS:
            raise InputError(
                f"The scores need at least {FEWEST_WINDOWS} windows of {FEWEST_STEPS} steps, "
                f"but the {what} data has {count} of {length}."
            )
    return real.values, thin(synthetic.values, len(real))


def _scaled(real: np.ndarray, synthetic: np.ndarray) -> list[np.ndarray]:
    is_scaled = real.min() >= -SLACK and real.max() <= 1 + SLACK
    both = [x if is_scaled else to_unit_range(x, real) for x in (real, synthetic)]
    return [np.ascontiguousarray(x.clip(-LARGEST, LARGEST), np.float32) for x in both]
