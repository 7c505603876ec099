"""Putting the shuffled, overlapping windows of a record back in order, from their values alone."""

from collections import defaultdict

import numpy as np

from .overlap import FEWEST_VALUES, MIX, step_codes

DISTINCT = 0.99  # of short openings, for a match not to be chance


def time_order(windows: np.ndarray) -> np.ndarray:
    """Indices of (sequence, time, channel), such that windows which run on follow each other.

    Ends are joined to the openings that repeat them, longest overlap first, so a calm stretch is
    crossed as long as something within a window tells it from the others. Stretches that nothing
    joins come longest first. The result does not depend on the shuffle, unless no window runs on.
    """
    codes = step_codes(windows)
    powers = np.cumprod(np.full(codes.shape[1], MIX))
    # A polynomial hash: that of any stretch is the difference of two running sums.
    sums = np.cumsum(codes * powers, axis=1)
    _, distinct, which = np.unique(sums[:, -1], return_index=True, return_inverse=True)
    sums, chains = sums[distinct], Chains(len(distinct))
    for shift in range(1, codes.shape[1]):
        openings = sums[:, -1 - shift] * powers[shift - 1]
        is_short = (codes.shape[1] - shift) * windows.shape[2] < FEWEST_VALUES
        if is_short and len(np.unique(openings)) < DISTINCT * len(openings):
            break
        chains.join(sums[:, -1] - sums[:, shift - 1], openings)
    if not chains.next:  # sorting would only gather repeats, and hold out whole kinds of them
        return np.arange(len(windows))
    return np.argsort(np.argsort(chains.order())[which], kind="stable")


class Chains:
    """Runs of windows, each of which is alone at first."""

    def __init__(self, count: int) -> None:
        self.next: dict[int, int] = {}
        self.last_of = {window: window for window in range(count)}  # by a chain's first window
        self.first_of = dict(self.last_of)  # by its last

    def join(self, ends: np.ndarray, openings: np.ndarray) -> None:
        """Continue chains with others whose opening is their end. Both are hashes, by window."""
        firsts, lasts = np.array(list(self.last_of)), np.array(list(self.first_of))
        firsts = firsts[np.isin(openings[firsts], ends[lasts])]
        lasts = lasts[np.isin(ends[lasts], openings[firsts])]
        # A flat window could follow itself. It must be entered first and left last, or be lost.
        is_flat = ends == openings
        waiting = defaultdict(list)
        for first in firsts[np.argsort(is_flat[firsts], kind="stable")].tolist():
            waiting[openings[first]].append(first)
        for last in lasts[np.argsort(is_flat[lasts], kind="stable")].tolist():
            own, offered = self.first_of[last], waiting[ends[last]]
            if others := [first for first in offered[-2:] if first != own]:
                offered.remove(others[-1])
                self._link(last, others[-1])

    def _link(self, last: int, first: int) -> None:
        self.next[last] = first
        start, end = self.first_of.pop(last), self.last_of.pop(first)
        self.last_of[start], self.first_of[end] = end, start

    def order(self) -> np.ndarray:
        chains = [[first] for first in self.last_of]
        for chain in chains:
            while chain[-1] in self.next:
                chain.append(self.next[chain[-1]])
        return np.concatenate(sorted(chains, key=len, reverse=True))
