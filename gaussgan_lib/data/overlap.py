"""Finding which windows were cut from the same stretch of a record, from their values alone.

Two windows of one record overlap exactly when one holds the opening of the other.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pandas as pd

FEWEST_VALUES = 12  # in a shared stretch; fewer could agree by chance
MOST_ALIKE = 2  # windows with one opening; more show a pattern that recurs, and no overlap
LOCATING_STEPS, RECURRING_STEPS = 4, 10
RATIO_LEVELS = np.float32(317.3)  # no round number, so that ratios of counts miss the boundaries
MIX = np.uint64(0x9E3779B97F4A7C15)
LAST_BITS = 2**20 - 1
BATCH = 64  # windows hashed at once, so that they stay in the cache


def overlaps(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Which of `these` windows share a stretch with one of `those`."""
    by_shape = _is_rescaled(these) and _is_rescaled(those)
    steps = min(-(-FEWEST_VALUES // these.shape[2]), these.shape[1] - 2 * by_shape)
    ours, theirs = _hashes(these, steps, by_shape), _hashes(those, steps, by_shape)
    span = steps + 2 * by_shape
    openings = theirs[_is_telling(those[:, :span], theirs), 0]
    holds_theirs = pd.Series(ours.ravel()).isin(openings).to_numpy().reshape(ours.shape)
    is_held = pd.Series(ours[:, 0]).isin(theirs.ravel()).to_numpy()
    return holds_theirs.any(axis=1) | (is_held & _is_telling(these[:, :span], ours))


def recurring(samples: np.ndarray, train: np.ndarray) -> np.ndarray:
    """For each channel, the share of samples with a telling stretch that occurs elsewhere too."""
    steps, shares = min(RECURRING_STEPS, samples.shape[1]), []
    middle = (samples.shape[1] - steps + 1) // 2
    for channel in range(samples.shape[2]):
        stretches = _float32_codes(samples[:, middle : middle + steps, channel])
        which, sought = pd.factorize(_runs(stretches, steps).ravel())
        parts = chain(_batches(samples[..., channel]), _batches(train[..., channel]))
        keys = (_runs(_float32_codes(part), steps) for part in parts)
        recurs = _occurrences(sought, keys)[which] > 1
        shares.append(np.mean(recurs & _is_varied(stretches)))
    return np.array(shares)


def locate(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A `record` and `position` for each of (sequence, time, channel), in any order.

    A window that starts inside another joins its record; any other begins a record of its own.
    """
    if values.shape[1] < LOCATING_STEPS + 2:
        return np.arange(len(values)), np.zeros(len(values), int)
    keys = _hashes(values, LOCATING_STEPS, by_shape=True)
    count, places = keys.shape
    heads, first = np.unique(keys[:, 0], return_index=True)
    found = pd.Index(heads).get_indexer(keys.ravel()).reshape(keys.shape)
    earlier, shift = np.nonzero(found >= 0)
    later = first[found[earlier, shift]]
    # A calm or a cycle repeats anywhere, so the match must hold to the end and not be a cycle.
    genuine = (
        (earlier != later)
        & (keys[earlier, -1] == keys[later, places - 1 - shift])
        & (keys[earlier, (shift + places) // 2] == keys[later, (shift + places) // 2 - shift])
        & _opens_once(keys)[later]
        & (np.bincount(later[shift > 0], minlength=count) < 2 * places)[later]
    )
    links = pd.DataFrame({"earlier": earlier, "later": later, "shift": shift})[genuine]
    nearest = links[links["shift"] > 0].sort_values("shift").drop_duplicates("later")
    return _follow(pd.concat([nearest, links[links["shift"] == 0]]).to_numpy(), count)


def apart(record: np.ndarray, position: np.ndarray, length: int) -> np.ndarray:
    """Indices, in time order, of as many windows as share no step."""
    kept, current, free_from = [], None, 0
    for index in np.lexsort((position, record)).tolist():
        if record[index] != current or position[index] >= free_from:
            kept.append(index)
            current, free_from = record[index], position[index] + length
    return np.array(kept, int)


def step_codes(values: np.ndarray) -> np.ndarray:
    """A hash of each step, which is the same in every window that holds the step."""
    return _hashes(values, 1, by_shape=_is_rescaled(values))


def _hashes(values: np.ndarray, steps: int, by_shape: bool) -> np.ndarray:
    """A hash of each run of `steps` rows. That of a shape ignores each window's level and scale."""
    parts = []
    for part in _batches(values):
        rows = _shape_codes(part) if by_shape else _fold(np.moveaxis(part.view(np.uint64), 2, 0))
        parts.append(_runs(rows, steps))
    return np.concatenate(parts)


def _occurrences(sought: np.ndarray, keys: Iterable[np.ndarray]) -> np.ndarray:
    """How often each of the distinct `sought` hashes is among the `keys`."""
    # Most keys are not sought, and a table of their last bits says so five times as fast.
    is_possible = np.zeros(LAST_BITS + 1, bool)
    is_possible[sought & LAST_BITS] = True
    possible = np.concatenate([part[is_possible[part.view(int) & LAST_BITS]] for part in keys])
    found = pd.Index(sought).get_indexer(possible)
    return np.bincount(found[found >= 0], minlength=len(sought))


def _batches(values: np.ndarray) -> Iterator[np.ndarray]:
    for first in range(0, len(values), BATCH):
        yield np.ascontiguousarray(values[first : first + BATCH])


def _float32_codes(values: np.ndarray) -> np.ndarray:
    """The bits of each value as a float32, which a generator may have passed its copies through."""
    return values.clip(-1e30, 1e30).astype(np.float32).view(np.uint32).astype(np.uint64)


def _runs(codes: np.ndarray, steps: int) -> np.ndarray:
    count = codes.shape[1] - steps + 1
    return _fold([codes[:, offset : offset + count] for offset in range(steps)])


def _shape_codes(values: np.ndarray) -> np.ndarray:
    """A code for each step: every channel's change, as a share of that and the one before."""
    change = np.diff(values, axis=1).clip(-1e30, 1e30).astype(np.float32)
    size = np.abs(change)
    ratio = change[:, 1:] / (size[:, 1:] + size[:, :-1] + np.float32(1e-30))
    weights = np.random.default_rng(0).integers(2**32, size=values.shape[2]).astype(float)
    return (np.rint(ratio * RATIO_LEVELS).astype(float) @ weights).astype(np.int64).view(np.uint64)


def _fold(parts: np.ndarray | list[np.ndarray]) -> np.ndarray:
    digest = np.zeros(parts[0].shape, np.uint64)
    for part in parts:
        digest = (digest ^ part) * MIX
        digest ^= digest >> np.uint64(32)
    return digest


def _is_rescaled(values: np.ndarray) -> bool:
    """Whether each window was standardised alone, so that shared steps have other values."""
    some = values[:BATCH]
    standard = np.allclose(some.mean(axis=1), 0, atol=1e-5) and np.ptp(some.std(axis=1)) < 1e-4
    return standard and values.shape[1] > FEWEST_VALUES


def _opens_once(keys: np.ndarray) -> np.ndarray:
    return (keys == keys[:, :1]).sum(axis=1) == 1


def _is_varied(stretches: np.ndarray) -> np.ndarray:
    values = np.sort(stretches.reshape(len(stretches), -1), axis=1)
    return (np.diff(values, axis=1) > 0).sum(axis=1) >= values.shape[1] // 2


def _is_telling(openings: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Flat or two-valued openings, such as zeros at night, and cycles recur without any overlap."""
    _, which, counts = np.unique(keys[:, 0], return_inverse=True, return_counts=True)
    return _is_varied(openings) & _opens_once(keys) & (counts[which] <= MOST_ALIKE)


def _follow(links: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    neighbours: list[list[tuple[int, int]]] = [[] for _ in range(count)]
    for earlier, later, shift in links.tolist():
        neighbours[earlier].append((later, shift))
        neighbours[later].append((earlier, -shift))
    record, position = [-1] * count, [0] * count
    for start in range(count):
        if record[start] >= 0:
            continue
        record[start], waiting = start, [start]
        while waiting:
            window = waiting.pop()
            for other, shift in neighbours[window]:
                if record[other] < 0:
                    record[other], position[other] = start, position[window] + shift
                    waiting.append(other)
    return np.array(record), np.array(position)
