"""Finding training sequences that overlap held-out ones, as windows cut beforehand often do."""

import numpy as np
import pandas as pd

FEWEST_VALUES = 12  # in a shared stretch; fewer could agree by chance
MIX = np.uint64(0x9E3779B97F4A7C15)


def overlaps(train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Which training sequences share a stretch of values with a held-out sequence.

    Two windows of one record overlap exactly when one holds the opening of the other.
    """
    steps = min(-(-FEWEST_VALUES // train.shape[2]), train.shape[1])
    ours, theirs = _stretches(train, steps), _stretches(test, steps)
    openings = theirs[_is_telling(test[:, :steps]), 0]
    holds_theirs = pd.Series(ours.ravel()).isin(openings).to_numpy().reshape(ours.shape)
    is_held = pd.Series(ours[:, 0]).isin(theirs.ravel()).to_numpy()
    return holds_theirs.any(axis=1) | (is_held & _is_telling(train[:, :steps]))


def _stretches(values: np.ndarray, steps: int) -> np.ndarray:
    """A hash of every run of `steps` rows."""
    rows = _fold(np.moveaxis(np.ascontiguousarray(values).view(np.uint64), 2, 0))
    count = values.shape[1] - steps + 1
    return _fold([rows[:, offset : offset + count] for offset in range(steps)])


def _fold(parts: np.ndarray | list[np.ndarray]) -> np.ndarray:
    digest = np.zeros(parts[0].shape, np.uint64)
    for part in parts:
        digest = (digest ^ part) * MIX
        digest ^= digest >> np.uint64(32)
    return digest


def _is_telling(openings: np.ndarray) -> np.ndarray:
    """Flat or two-valued openings, such as zeros at night, recur without any overlap."""
    values = np.sort(openings.reshape(len(openings), -1), axis=1)
    return (np.diff(values, axis=1) > 0).sum(axis=1) >= values.shape[1] // 2
