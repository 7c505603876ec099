"""The floor: how far the mean of fresh real data falls from the real mean, by chance alone.

`Floor` asks this of new groups, and `TightFloor` of more data from the period that was recorded.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from .groups import Grouped

FEWEST_PRIOR, MOST_PRIOR = 1.0, 8.0  # degrees of freedom that one summary borrows from the rest
MARGIN = 1.15  # on every floor: means of real subjects and years have heavier tails than a Gaussian
LEAST_VARIANCE = 0.25  # of a score between sequences: what real data never did, it still may do
LEAST_SPREAD = 0.02  # of a summary between sequences; deterministic channels have none
LEAST_EFFECT = 0.05
SHORT_BLOCKS = 30
WANDERING = 2.5  # von Neumann's ratio, inverted: 1 for steady data, about 11 for a random walk
ALPHA = 0.05


@dataclass(frozen=True)
class Gaps:
    """Synthetic less real mean for some scores, and its standard error under the null."""

    gap: np.ndarray
    floor: np.ndarray
    freedom: float

    @property
    def size(self) -> np.ndarray:
        return self.gap / self.floor

    def p_above(self) -> np.ndarray:
        """One odd group can raise a learned score far, so these get a heavier-tailed t."""
        return special.stdtr(self.freedom / 2, -self.size)

    def p_either(self) -> np.ndarray:
        return 2 * special.stdtr(self.freedom, -np.abs(self.size))


class Floor:
    """Compares means with the spread between real groups.

    A few groups measure a spread poorly. So each score's *design effect*, its variance between
    groups over what independent sequences would give, is pulled up towards that of the other
    scores, as far as they agree with each other (the moderated t-test of Smyth 2004).
    """

    def __init__(self, real: Grouped, scores: np.ndarray, fresh: int | None = None) -> None:
        rows = np.arange(len(real.group))
        self._members = sparse.csr_array((np.ones(len(rows)), (real.group, rows)))
        self.sizes = np.bincount(real.group)
        self.count, self.held_out = len(rows), fresh or int(real.held_out.sum())
        self._freedom = max(1 / np.sum((self.sizes / self.count) ** 2) - 1, 1)
        self._prior, self._prior_freedom = _prior(self.design_effect(scores)[0], self._freedom)
        self.freedom = self._freedom + self._prior_freedom
        self.inflation = 1.0
        if real.inferred:
            # A subject may span two guessed groups, so what groups add to the variance counts
            # twice; or more, if the two sides of the split differ by more.
            train, test = scores[~real.held_out], scores[real.held_out]
            expected = self._variance(scores)[0] * (1 / len(train) + 1 / len(test))
            seen = np.median((train.mean(axis=0) - test.mean(axis=0)) ** 2 / expected)
            self.inflation = max(2 - 1 / self._prior, seen / special.chdtri(1, 0.5))

    def totals(self, scores: np.ndarray) -> np.ndarray:
        """The sum of (sequence, score) over each group."""
        return self._members @ scores

    def gaps(self, real: np.ndarray, mean: np.ndarray, count: int) -> Gaps:
        """For the `mean` of `count` synthetic sequences, against (sequence, score) `real` values.

        They may differ as much as the held-out amount of fresh data would; more, if they are few.
        """
        grouped, alone = self._variance(real)
        variance = self.inflation * grouped * (1 / self.held_out + 1 / self.count)
        variance += alone * max(0, 1 / count - 1 / self.held_out)
        return Gaps(mean - real.mean(axis=0), MARGIN * np.sqrt(variance), self.freedom)

    def design_effect(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """That of each score, unmoderated, and the score's variance between sequences."""
        centred = scores - scores.mean(axis=0)
        alone = np.mean(centred**2, axis=0) + 1e-12
        leverage = 1 - self.sizes / self.count
        return (1 / leverage) @ self.totals(centred) ** 2 / self.count / alone, alone

    def _variance(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Per sequence, with and without the design effect. Scores have an SD of about 1."""
        effect, alone = self.design_effect(scores)
        alone = np.maximum(alone, LEAST_VARIANCE)
        moderated = (self._freedom * effect + self._prior_freedom * self._prior) / self.freedom
        return alone * np.maximum(effect, moderated), alone


class TightFloor:
    """Compares means with the differences between neighbouring blocks, which drift leaves small.

    Samples within it cover the period of the real data, however far that drifts.
    """

    def __init__(self, fresh: int) -> None:
        self._fresh = fresh

    def gaps(self, real: np.ndarray, mean: np.ndarray, count: int) -> Gaps:
        blocks = block_means(real)
        nearby = _step_variance(blocks) / 2 * len(real) / len(blocks)
        alone = np.maximum(real.var(axis=0), LEAST_VARIANCE)
        # Samples may be drawn one by one from the whole period, or come in blocks of their own.
        variance = nearby / len(real) + np.maximum(alone / count, nearby / min(self._fresh, count))
        # Neighbouring differences share a block, which costs a third of their freedom.
        return Gaps(mean - real.mean(axis=0), MARGIN * np.sqrt(variance), 2 / 3 * (len(blocks) - 1))


def block_means(scores: np.ndarray) -> np.ndarray:
    blocks = np.array_split(scores, min(SHORT_BLOCKS, len(scores)))
    return np.array([block.mean(axis=0) for block in blocks])


def walk_variance(scores: np.ndarray, group: np.ndarray) -> np.ndarray:
    """For a score that wanders, the variance of the gap between two such random walks; else 0.

    Seasons make neighbouring blocks alike too, but leave whole years as they are.
    """
    blocks = block_means(scores)
    step = _step_variance(blocks)
    groups = np.array([scores[group == k].mean(axis=0) for k in np.unique(group)])
    wanders = (blocks.var(axis=0) > WANDERING * step / 2) & (groups.var(axis=0) > step / 2)
    return wanders * step * len(blocks)


def _step_variance(blocks: np.ndarray) -> np.ndarray:
    return np.mean(np.diff(blocks, axis=0) ** 2, axis=0)


def _prior(effects: np.ndarray, freedom: float) -> tuple[float, float]:
    """The typical design effect and its degrees of freedom, by the moments of the logarithms."""
    logs = (
        np.log(np.maximum(effects, LEAST_EFFECT))
        - special.digamma(freedom / 2)
        + np.log(freedom / 2)
    )
    candidates = np.linspace(FEWEST_PRIOR, MOST_PRIOR, 50)
    excess = logs.var() - special.polygamma(1, freedom / 2)
    borrowed = candidates[np.abs(special.polygamma(1, candidates / 2) - excess).argmin()]
    typical = np.exp(logs.mean() + special.digamma(borrowed / 2) - np.log(borrowed / 2))
    return float(max(typical, 1)), float(borrowed)
