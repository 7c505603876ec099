"""Scoring samples against held-out data, beside what real data scores."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data.split import Split, require_split
from ..physics import is_weather, scalar_channels
from ..postprocess.calibration import Calibration
from ..postprocess.projection import Constraints
from ..postprocess.stages import through_stages
from ..series import Schema
from .statistics import kendall_taus, ks_distance, mean_autocorrelation, sequence_statistics

DISTANCES = ("ks", "kendall_mae", "acf_mae")
STATISTICS = ("violation_rate", "between_sd", "within_sd", "step_diff")
METRICS = DISTANCES + STATISTICS
# The paper's choice, as positions in `physics.CHANNELS`.
WEATHER_PAIRS = [(0, 1), (0, 6), (2, 9), (6, 9), (0, 2), (1, 6)]
WEATHER_ACF_CHANNELS = [0, 1, 2, 3, 6]
LAGS = 24


@dataclass(frozen=True)
class Summary:
    """What the distances need to know of a set of sequences."""

    sorted_values: list[np.ndarray]
    taus: np.ndarray
    autocorrelations: np.ndarray


class Scorer:
    """Scores any number of sample sets against one split, summarising the real data once.

    A distance's floor is the training block's distance from the held-out block. For the other
    metrics, the floor is the held-out block's own value.
    """

    def __init__(self, data: Split, constraints: Constraints | None = None) -> None:
        self.data = require_split(data)
        self.schema = Schema.of(data.train)
        self.constraints = constraints or Constraints.fit(data.train)
        self.held_out = self._summarise(data.test)

    def __call__(self, samples: Any) -> dict[str, float]:
        samples = self.schema.match(samples)
        return self._distances(samples) | self._statistics(samples) | self.floors

    @cached_property
    def floors(self) -> dict[str, float]:
        real = self._distances(self.data.train) | self._statistics(self.data.test)
        return {f"{name}_floor": value for name, value in real.items()}

    def _summarise(self, sequences: xr.DataArray) -> Summary:
        values, channels = sequences.values, self.schema.channels
        every, weather = range(len(channels)), is_weather(channels)
        ordered, autocorrelations = [], []
        for channel in scalar_channels(channels):
            series = np.ascontiguousarray(values[..., channel])
            ordered.append(np.sort(series, axis=None))
            if not weather or channel in WEATHER_ACF_CHANNELS:
                autocorrelations.append(mean_autocorrelation(series, LAGS))
        pairs = WEATHER_PAIRS if weather else list(combinations(every, 2))
        return Summary(ordered, kendall_taus(values, pairs), np.array(autocorrelations))

    def _distances(self, sequences: xr.DataArray) -> dict[str, float]:
        ours, real = self._summarise(sequences), self.held_out
        tau_gaps = np.abs(ours.taus - real.taus)
        return {
            "ks": float(np.mean(list(map(ks_distance, ours.sorted_values, real.sorted_values)))),
            "kendall_mae": float(tau_gaps.mean()) if len(tau_gaps) else np.nan,
            "acf_mae": float(np.abs(ours.autocorrelations - real.autocorrelations).mean()),
        }

    def _statistics(self, sequences: xr.DataArray) -> dict[str, float]:
        violation_rate = float(self.constraints.violations(sequences).mean())
        return {"violation_rate": violation_rate} | sequence_statistics(sequences.values[..., 0])


def score(data: Split, samples: Any) -> dict[str, float]:
    """The StatD2GAN paper's metrics of samples, against the held-out data. It gives no verdict.

    Args:
        data: The real data.
        samples: (sequence, time, channel) values of the same length and channels.

    Returns:
        The distances `ks`, `kendall_mae` (NaN for one channel) and `acf_mae`, the samples'
        `violation_rate`, and their first channel's `between_sd`, `within_sd` and `step_diff`.
        `NAME_floor` is what real data gets: for a distance the training data's, and otherwise
        the held-out data's own value.
    """
    return Scorer(data)(samples)


def score_stages(data: Split, generator: Any, count: int = 5000, seed: int = 1) -> pd.DataFrame:
    """`gg.score` at the raw, calibrated and projected stages.

    Args:
        data: The real data.
        generator: A fitted model, or raw samples of any origin. Of samples, every second one
            fits the calibration and the others are scored.
        count, seed: Of the draw from a model.

    Returns:
        A table with a row for each stage, and a column for each metric and floor and the `source`.
    """
    if hasattr(generator, "calibration"):
        raw = generator.sample(count, seed=seed, stage="raw")
        calibration, constraints = generator.calibration, generator.constraints
    else:
        samples = Schema.of(require_split(data).train).match(generator)
        raw = samples[::2]
        calibration = Calibration.fit(data.train, samples[1::2])
        constraints = Constraints.fit(data.train)
    scorer = Scorer(data, constraints)
    rows = {name: scorer(staged) for name, staged in through_stages(raw, calibration, constraints)}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("stage")
    return table.assign(source=data.source)
