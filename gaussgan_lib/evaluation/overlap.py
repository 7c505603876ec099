"""Finding which windows were cut from the same stretch of a record, from their values alone."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

KEY_STEPS = 4


def locate(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A `record` and `position` for each of (sequence, time, channel), in any order.

    A window that starts inside another joins its record; any other begins a record of its own.
    """
    keys = np.concatenate([_keys(part) for part in np.array_split(values, len(values) // 64 + 1)])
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
        & ((keys == keys[:, :1]).sum(axis=1) == 1)[later]
        & (np.bincount(later[shift > 0], minlength=count) < 2 * places)[later]
    )
    links = pd.DataFrame({"earlier": earlier, "later": later, "shift": shift})[genuine]
    nearest = links[links["shift"] > 0].sort_values("shift").drop_duplicates("later")
    return _follow(pd.concat([nearest, links[links["shift"] == 0]]).to_numpy(), count)


def _keys(values: np.ndarray) -> np.ndarray:
    """A hash of each run of a few steps that survives standardising each window on its own."""
    change = np.diff(values, axis=1).astype(np.float32)
    size = np.abs(change)
    ratio = change[:, 1:] / (size[:, 1:] + size[:, :-1] + np.float32(1e-30))
    rng = np.random.default_rng(0)
    digits = np.rint(ratio * np.float32(317.3)).astype(np.float64)
    steps = (digits @ rng.integers(2**32, size=values.shape[2]).astype(float)).astype(np.int64)
    return sliding_window_view(steps, KEY_STEPS, axis=1) @ rng.integers(2**62, size=KEY_STEPS)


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


def apart(record: np.ndarray, position: np.ndarray, length: int) -> np.ndarray:
    """Indices, in time order, of as many windows as share no step."""
    kept, current, free_from = [], None, 0
    for index in np.lexsort((position, record)).tolist():
        if record[index] != current or position[index] >= free_from:
            kept.append(index)
            current, free_from = record[index], position[index] + length
    return np.array(kept)
