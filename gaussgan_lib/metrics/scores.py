"""Scoring samples against held-out data, beside what real data scores."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data.split import Split, require_split
from ..errors import require_choice
from ..papers import statd2gan as paper
from ..postprocess.calibration import Calibration
from ..postprocess.projection import Constraints
from ..postprocess.stages import through_stages
from ..series import Schema, channels_of
from .statistics import Pairs, kendall_taus, ks_distance, mean_autocorrelation, sequence_statistics

DISTANCES = ("ks", "kendall_mae", "acf_mae")
STATISTICS = ("violation_rate", "between_sd", "within_sd", "step_diff")
METRICS = DISTANCES + STATISTICS
LAGS = 24
ROUNDING_ERROR = 1e-9  # a metric or floor below it is zero
MOST_PAIRED = 64  # channels; of more, a fixed random sample of the pairs stands for all


@dataclass(frozen=True)
class ChannelStatistics:
    """What the distances need to know of one channel of a set of sequences."""

    sorted_values: np.ndarray
    autocorrelations: np.ndarray  # empty for a channel that `acf_mae` leaves out


class Scores(dict[str, float]):
    """Metrics by name. `channel` is what `between_sd`, `within_sd` and `step_diff` measure."""

    def __init__(self, metrics: dict[str, float], channel: str) -> None:
        super().__init__(metrics)
        self.channel = channel

    def __repr__(self) -> str:
        return f"{super().__repr__()}  # between_sd, within_sd and step_diff of {self.channel!r}"


class Scorer:
    """Scores any number of sample sets against one split, summarising the real data once.

    A distance's floor is the training block's distance from the held-out block. For the other
    metrics, the floor is the held-out block's own value.
    """

    def __init__(self, data: Split, constraints: Constraints | None = None) -> None:
        self.data = require_split(data)
        self.schema = Schema.of(data.train)
        self.constraints = constraints or Constraints.fit(data.train)
        channels, scalars = self.schema.channels, self.schema.columns.scalars
        if paper.applies_to(channels):
            self._with_acf = {it for it in scalars if channels[it] not in paper.WITHOUT_ACF}
            self._pairs = [_papers_pairs(channels, scalars)]
            is_free = np.isin(channels, list(paper.WITHOUT_BOUNDS))
            lower = np.where(is_free, -np.inf, self.constraints.lower)
            self.constraints = replace(self.constraints, lower=lower)
        else:
            self._with_acf, self._pairs = set(scalars), _pairs_in_blocks(len(channels))
        self._held_out_channels = list(self._channel_statistics(data.test))
        self._held_out_taus = self._taus(data.test)

    def __call__(self, samples: Any, channel: str | None = None) -> Scores:
        samples = self.schema.match(samples)
        own = channel_scores(self.data, samples, channel)
        scores = self._distances(samples) | self._violations(samples) | own | self.floors
        names = [*METRICS, *(f"{name}_floor" for name in METRICS)]
        return Scores({name: scores[name] for name in names}, own.channel)

    @cached_property
    def floors(self) -> dict[str, float]:
        """Of the metrics that take in all channels."""
        real = self._distances(self.data.train) | self._violations(self.data.test)
        return {f"{name}_floor": value for name, value in real.items()}

    def _channel_statistics(self, sequences: xr.DataArray) -> Iterator[ChannelStatistics]:
        """One at a time, since all together are as large as the sequences."""
        for channel in self.schema.columns.scalars:
            series = sequences.values[..., channel].copy()
            acf = mean_autocorrelation(series, LAGS) if channel in self._with_acf else np.empty(0)
            values = series.ravel()
            values.sort()
            yield ChannelStatistics(values, acf)

    def _taus(self, sequences: xr.DataArray) -> np.ndarray:
        return np.concatenate([kendall_taus(sequences.values, pairs) for pairs in self._pairs])

    def _distances(self, sequences: xr.DataArray) -> dict[str, float]:
        ks, acf_gaps, channels = [], [], self._channel_statistics(sequences)
        for ours, real in zip(channels, self._held_out_channels, strict=True):
            ks.append(ks_distance(ours.sorted_values, real.sorted_values))
            acf_gaps.extend(np.abs(ours.autocorrelations - real.autocorrelations))
        tau_gaps = np.abs(self._taus(sequences) - self._held_out_taus)
        return {
            "ks": float(np.mean(ks)),
            "kendall_mae": float(tau_gaps.mean()) if len(tau_gaps) else np.nan,
            "acf_mae": float(np.mean(acf_gaps)),
        }

    def _violations(self, sequences: xr.DataArray) -> dict[str, float]:
        return {"violation_rate": float(self.constraints.violations(sequences).mean())}


def _papers_pairs(channels: list[str], scalars: list[int]) -> Pairs:
    """The paper's six, and every pair with a channel that the paper did not have."""
    own = [(channels.index(a), channels.index(b)) for a, b in paper.KENDALL_PAIRS]
    others = {it for it, name in enumerate(channels) if name not in paper.CHANNELS}
    return own + [pair for pair in combinations(scalars, 2) if others.intersection(pair)]


def _pairs_in_blocks(count: int) -> list[Pairs]:
    """All pairs within random blocks of channels, so that the cost grows as the channels do."""
    blocks = np.array_split(np.random.default_rng(0).permutation(count), -(-count // MOST_PAIRED))
    return [list(combinations(sorted(block.tolist()), 2)) for block in blocks]


def channel_scores(data: Split, samples: xr.DataArray, channel: str | None = None) -> Scores:
    """One channel's `between_sd`, `within_sd` and `step_diff`, with the held-out data's as floors.

    The samples must have the real data's channels already.
    """
    channels = channels_of(data.test)
    channel = channels[0] if channel is None else channel
    require_choice("channel", channel, channels)
    index = channels.index(channel)
    own, real = (sequence_statistics(it.values[..., index]) for it in (samples, data.test))
    return Scores(own | {f"{name}_floor": value for name, value in real.items()}, channel)


def score(data: Split, samples: Any, channel: str | None = None) -> Scores:
    """The StatD2GAN paper's metrics of samples, against the held-out data. It gives no verdict.

    Args:
        data: The real data.
        samples: (sequence, time, channel) values of the same length and channels.
        channel: The one that `between_sd`, `within_sd` and `step_diff` measure; by default the
            first.

    Returns:
        A dict of the distances `ks`, `kendall_mae` (NaN for one channel) and `acf_mae`, and the
        samples' `violation_rate`, `between_sd`, `within_sd` and `step_diff`. Its attribute
        `channel` names the channel of those three. `NAME_floor` is what real data gets: for a
        distance the training data's, and otherwise the held-out data's own value.
    """
    return Scorer(data)(samples, channel)


def score_stages(
    data: Split, generator: Any, count: int = 5000, seed: int = 1, channel: str | None = None
) -> pd.DataFrame:
    """`gg.score` at the raw, calibrated and projected stages.

    Args:
        data: The real data.
        generator: A fitted model, or raw samples of any origin. Of samples, every second one
            fits the calibration and the others are scored.
        count, seed: Of the draw from a model.
        channel: As in `gg.score`.

    Returns:
        A table with a row for each stage, a column for each metric and floor, and the `channel`
        and the `source`.
    """
    raw, calibration, constraints = raw_and_remedies(data, generator, count, seed)
    scorer = Scorer(data, constraints)
    stages = through_stages(raw, calibration, constraints)
    rows = {name: scorer(staged, channel) for name, staged in stages}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("stage")
    return table.assign(channel=rows["raw"].channel, source=data.source)


def raw_and_remedies(
    data: Split, generator: Any, count: int, seed: int = 1
) -> tuple[xr.DataArray, Calibration, Constraints]:
    """The arguments of `through_stages`, for a `generator` as `score_stages` takes it."""
    if hasattr(generator, "calibration"):
        raw = generator.sample(count, seed=seed, stage="raw")
        return raw, generator.calibration, generator.constraints
    samples = Schema.of(require_split(data).train).match(generator)
    return samples[::2], Calibration.fit(data.train, samples[1::2]), Constraints.fit(data.train)
