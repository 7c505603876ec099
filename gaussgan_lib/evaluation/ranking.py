"""Putting generators in order, and following one as it trains."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data.pairing import pair, windows_like, without_synthetic
from ..data.split import Split, split
from ..errors import InputError
from ..series import as_sequences, thin
from .distance import Distance
from .judge import FEWEST_SAMPLES, ONLY_A_CONTROL, Judge
from .reference import Reference
from .verdict import Verdict

# What a monitor reads of the samples, so that a call stays quick.
MOST_MONITORED, MOST_MONITORED_VALUES = 500, 500_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entrant:
    """The distance of some synthetic `windows`, and the real ones that it was measured from."""

    estimate: Distance
    reference: Reference
    windows: np.ndarray

    def p_beyond(self, other: "Entrant") -> float:
        """Sets that start at other hours meet other real windows, and their units differ a little.

        That can happen to two draws of one model, so a set must be worse by the other's too.
        """
        p_value = self.estimate.p_beyond(other.estimate)
        if self.reference is other.reference:
            return p_value
        return max(p_value, other.reference.distance(self.windows).p_beyond(other.estimate))


def compare(data: Any, sets: Mapping[str, Any], **options: Any) -> pd.DataFrame:
    """Rank sets of synthetic data by their distance from the real `data`.

    This reads the held-out data, as `evaluate` does. To choose settings or an epoch, use `monitor`.
    A set that repeats the held-out part is `copied`; if `data` is a `Split`, it is taken for a
    control, and only named in a warning.

    Args:
        data: A `Split`, or anything that `split` takes.
        sets: By name, anything that `evaluate` takes as synthetic data. Draw each with a seed of
            its own.
        **options: Those of `evaluate` for reading and cutting. By default the windows are as long
            as the shortest synthetic ones.

    Returns:
        A DataFrame by name, nearest first and copies last. `distance` and `verdict` are those of
        `evaluate`, and `low` and `high` bound the distance's 95% interval over the real groups and
        the samples. `p_worse` tests whether a set is farther off than the first, paired by real
        group and adjusted for all pairs. It speaks of these fitted models, not of other seeds.
    """
    if not isinstance(sets, Mapping) or not sets:
        raise InputError('Give the synthetic sets by name, as in {"mine": samples, "other": more}.')
    verdicts, entrants = _judged(_paired(data, sets, options))
    names = sorted(verdicts, key=lambda name: _rank(verdicts[name]))
    index = pd.Index(names, name="name", tupleize_cols=False)
    # Any set might have come first by luck, so every ordered pair counts as a test.
    best, pairs, rows = entrants.get(names[0]), len(names) * (len(names) - 1), []
    for name in names:
        verdict, entrant = verdicts[name], entrants.get(name)
        low, high = entrant.estimate.interval if entrant else (np.nan, np.nan)
        p_worse = np.nan
        if entrant and best:
            p_worse = 1.0 if entrant is best else min(pairs * entrant.p_beyond(best), 1)
        rows.append((verdict.distance, low, high, verdict.verdict, p_worse))
    return pd.DataFrame(rows, index, ["distance", "low", "high", "verdict", "p_worse"])


def monitor(train: Any) -> Callable[[Any], float]:
    """A function that gives samples' distance from the training data, quickly enough for any epoch.

    The training data is split again, and studied once, so the held-out data stays unseen and
    settings may be tuned on the result. A model that memorises lies near too; `evaluate` tells.

    Args:
        train: The (sequence, time, channel) windows that the model learns from.

    Returns:
        A function of (sequence, time, channel) samples, of which it reads a few hundred.
    """
    train = as_sequences(train, "training data")
    judge = _able(Judge(_split_again(train)))
    # A model's samples start where its training windows do, at any hour or weekday that those do.
    reference = judge.reference_for(thin(train.values, MOST_MONITORED))
    most = int(np.clip(MOST_MONITORED_VALUES // train[0].size, FEWEST_SAMPLES, MOST_MONITORED))

    def distance(samples: Any) -> float:
        values = judge.schema.match(samples).values
        if len(values) < FEWEST_SAMPLES:
            raise InputError(f"A distance needs {FEWEST_SAMPLES} samples, not {len(values)}.")
        return reference.distance(thin(values, most)).value

    return distance


def _paired(
    real: Any, sets: Mapping[str, Any], options: dict[str, Any]
) -> dict[str, tuple[Split, xr.DataArray]]:
    """Each set with the real data as `evaluate` would split it, but at one length for all."""
    real = reduce(without_synthetic, sets.values(), real)
    paired: dict[str, tuple[Split, xr.DataArray]] = {}
    for name, synthetic in sets.items():
        with _naming(name):
            data, series = pair(real, synthetic, **options)
        # Equal splits are held once, and studied once.
        same = (earlier for earlier, _ in paired.values() if earlier.train.equals(data.train))
        paired[name] = next(same, data), series
    # A record can be cut to any length, so windows have the first say.
    wishes = sorted((series.ndim == 2, data.train.shape[1]) for data, series in paired.values())
    if any(length != wishes[0][1] for _, length in wishes):
        return _paired(real, sets, options | {"length": wishes[0][1]})
    return paired


def _judged(
    paired: dict[str, tuple[Split, xr.DataArray]],
) -> tuple[dict[str, Verdict], dict[str, Entrant]]:
    """The verdict on every set, and those sets that have a distance."""
    judge, verdicts, entrants = None, {}, {}
    for name, (data, series) in paired.items():
        if judge is None or data is not judge.data:
            judge = _able(Judge(data))
        with _naming(name):
            samples = windows_like(series, data)
        verdicts[name] = verdict = judge(samples, series.values)
        for note in verdict.notes:
            if ONLY_A_CONTROL in note:  # it lies as near as real data does, and may well come first
                log.warning(f"{name}: {note}")
        if verdict.estimate and judge.latest:
            entrants[name] = Entrant(verdict.estimate, judge.latest, judge.windows_read(samples))
        else:
            log.warning(f"{name} has no distance. {' '.join(verdict.notes)}")
    return verdicts, entrants


def _split_again(train: xr.DataArray) -> Split:
    """The windows that straddle this split are lost to no model, so they need no warning."""
    warner = logging.getLogger(split.__module__)
    before, warner.disabled = warner.disabled, True
    try:
        return split(train, train.sizes["time"])
    finally:
        warner.disabled = before


def _rank(verdict: Verdict) -> tuple[bool, float]:
    return verdict.verdict == "copied", verdict.estimate.squared if verdict.estimate else np.inf


def _able(judge: Judge) -> Judge:
    if judge.shortage:
        raise InputError(f"No distance can be measured. {judge.shortage}")
    return judge


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In judging {name}: {error}") from error
