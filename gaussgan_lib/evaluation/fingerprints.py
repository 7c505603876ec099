"""Looking up a window's shape among others, and among every shift of the records behind them."""

from collections.abc import Iterator

import numpy as np
from scipy import signal
from scipy.spatial import KDTree

from ..series import thin
from .placement import Placed
from .residuals import Scale, batches

DIMENSIONS, MOST_CHANNELS = 12, 4  # of a fingerprint
CANDIDATES = 8
FARTHEST = 1e12  # SDs: a copy keeps its shape at any level and scale that has finite squares


class Fingerprints:
    """Random projections of the shapes of a few channels, each of length 1."""

    def __init__(self, real: np.ndarray, scale: Scale) -> None:
        some = thin(real, 200)
        # The channels in which windows differ from each other most steadily.
        variety = np.median((some - some.mean(axis=0)).std(axis=1), axis=0) / scale.sd
        self._channels, self._scale = np.argsort(-variety)[:MOST_CHANNELS], scale
        size = len(self._channels), real.shape[1], DIMENSIONS // len(self._channels)
        kernels = np.random.default_rng(0).standard_normal(size)
        self._kernels = kernels - kernels.mean(axis=1, keepdims=True)

    def of_windows(self, windows: np.ndarray) -> np.ndarray:
        parts = batches(windows, windows[0].size)
        return np.vstack([self._unit(self._standard(part) @ self._kernels) for part in parts])

    def of_shifts(self, record: np.ndarray, starts: np.ndarray) -> Iterator[np.ndarray]:
        """Of the windows that begin at the ascending `starts`, in batches."""
        length, kernels = self._kernels.shape[1], self._kernels[:, ::-1]
        for some in batches(starts, DIMENSIONS):
            steps = self._standard(record[some[0] : some[-1] + length])[..., None]
            yield self._unit(signal.oaconvolve(steps, kernels, "valid", axes=1))[some - some[0]]

    def _standard(self, values: np.ndarray) -> np.ndarray:
        chosen = [
            (values[..., c] - self._scale.mean[c]) / self._scale.sd[c] for c in self._channels
        ]
        return np.clip(chosen, -FARTHEST, FARTHEST)

    def _unit(self, responses: np.ndarray) -> np.ndarray:
        norms = np.sqrt(np.vecdot(responses, responses) * len(responses))
        return np.hstack(responses / (norms[..., None] + 1e-4))


class Index:
    """Windows, and every other window of the records behind them."""

    def __init__(self, windows: Placed, prints: Fingerprints, with_shifts: bool) -> None:
        self._windows, self._tape = windows, windows.tape if with_shifts else None
        self.own = points = prints.of_windows(windows.values)
        self.record, self.position = windows.record, windows.position
        if tape := self._tape:
            self._starts = tape.starts(windows.length)
            points = np.vstack([points, *prints.of_shifts(tape.values, self._starts)])
            self.record = np.r_[self.record, tape.record[self._starts]]
            self.position = np.r_[self.position, tape.position[self._starts]]
        self._tree = KDTree(points, balanced_tree=False, compact_nodes=False)
        self.size = len(points)

    def search(self, prints: np.ndarray, within: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
        """Distances and entries, (query, candidate). Those not `within` are infinitely far."""
        distance, entry = self._tree.query(prints, CANDIDATES, eps=1, distance_upper_bound=within)
        return distance, entry % self.size

    def overlap(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        near = np.abs(self.position[first] - self.position[second]) < self._windows.length
        return near & (self.record[first] == self.record[second])

    def values(self, entries: np.ndarray) -> np.ndarray:
        count = len(self.own)
        values = self._windows.values[np.minimum(entries, count - 1)]
        if self._tape:
            shifted = entries >= count
            values[shifted] = self._tape.cut(
                self._starts[entries[shifted] - count], values.shape[1]
            )
        return values
