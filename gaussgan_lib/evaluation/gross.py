"""Gross faults, which a pass must rule out: a shift of one SD, or a factor of two in spread."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from scipy import special

from ..series import Schema, thin
from .finding import BlindSpot, Finding, amount, too_high, too_much
from .floor import LEAST_SPREAD, Floor, Gaps, TightFloor, walk_variance
from .groups import Grouped
from .kinds import Tier
from .residuals import RESOLUTION, Scale, batches
from .summaries import SIZE, step_word

# Name, the words for it, and its kind of fault.
ASPECTS = (
    ("level", "the level is", "level"),
    ("overall spread", "the overall spread is", "spread"),
    ("spread", "the spread within a sequence is", "spread"),
    ("changes", "{step} changes are", "changes"),
)
LEVEL, OVERALL, CHANGES = 0, 1, 3
GROSS_RATIO = np.log(2)
FALSE_PASS = 0.05  # the most that a just gross fault may pass this check, whatever the other tests
FARTHEST = 1e9  # SDs


@dataclass(frozen=True)
class Sizes:
    """Gaps of (aspect, channel), in SDs for the level and as log ratios for the others."""

    gaps: Gaps
    gross: np.ndarray

    def hidden(self, tries: int = 1) -> np.ndarray:
        """Where the gap's confidence interval reaches a gross one: an equivalence test."""
        reach = -special.stdtrit(self.gaps.freedom, FALSE_PASS / tries) * self.gaps.floor
        return np.abs(self.gaps.gap) + reach >= self.gross


class Gross:
    """Each window's level and sizes, unclipped, so that a larger fault is a larger gap."""

    def __init__(self, real: Grouped, scale: Scale) -> None:
        self._scale, self._train = scale, real.train
        self.real = self.measure(real.values)
        # Of a drifting record, the part that a generator saw may have the smaller SD.
        trained = thin(self._train, 200).std(axis=(0, 1)) / scale.sd
        level = np.where(trained > RESOLUTION, np.minimum(trained, 1), 1)
        self._gross = np.vstack([level, np.full((len(ASPECTS) - 1, len(level)), GROSS_RATIO)])
        logs = np.concatenate([self.real[:, :1], np.log(self.real[:, 1:])], axis=1)
        self.walk = walk_variance(logs, real.group)
        # As a price's changes do, those of any positive channel may grow with its level.
        self._is_positive = real.values[:, 0].min(axis=0) > 0
        relative = np.where(self._is_positive, scale.sd / (np.abs(scale.mean) + 1e-300), 0)
        self.walk[1:] = np.maximum(self.walk[1:], self.walk[LEVEL] * relative**2)

    def measure(self, values: np.ndarray) -> np.ndarray:
        """(sequence, aspect, channel). Spreads are mean absolute deviations, which are robust."""
        ones = np.ones(values.shape[1])
        level = self._scale.standardised(ones / len(ones) @ values, FARTHEST)
        overall = level.mean(axis=0)
        measures = np.empty((len(values), len(ASPECTS), values.shape[2]))
        for rows in batches(np.arange(len(values)), values[0].size):
            x = self._scale.standardised(values[rows], FARTHEST)
            parts = [x - overall, x - level[rows, None], np.diff(x, axis=1)]
            for index, part in enumerate(parts, 1):
                measures[rows, index] = ones[: part.shape[1]] @ np.abs(part) / part.shape[1]
        measures[:, 0] = level
        measures[:, 1:] = np.hypot(measures[:, 1:], RESOLUTION)
        return measures

    @cached_property
    def trained(self) -> np.ndarray:
        """The measures of the training windows alone."""
        return self.measure(self._train)

    def sizes(self, floor: Floor | TightFloor, real: np.ndarray, samples: np.ndarray) -> Sizes:
        """The gaps between two sets of measures."""
        typical, theirs = real.mean(axis=0), samples.mean(axis=0)
        gap = np.vstack([theirs[:1] - typical[:1], np.log(theirs[1:] / typical[1:])])
        # The error of a logarithm is the relative error.
        relative = np.concatenate([real[:, :1], real[:, 1:] / typical[1:]], axis=1)
        spread = np.maximum(relative.std(axis=0), LEAST_SPREAD)
        found = floor.gaps((relative / spread).reshape(len(real), -1), np.zeros(1), len(samples))
        variance = (found.floor.reshape(gap.shape) * spread) ** 2
        # Under heavy tails the samples may hold a rare event that the real data never did.
        excess = samples[:, 1:].var(axis=0) / theirs[1:] ** 2 - spread[1:] ** 2
        variance[1:] += np.maximum(excess, 0) / len(samples)
        # A fresh stretch lacks the part of the overall spread that lies between stretches.
        variance[OVERALL] += (variance[LEVEL] / 2) ** 2
        return Sizes(Gaps(gap, np.sqrt(variance), found.freedom), self._gross)

    def findings(self, sizes: Sizes, schema: Schema) -> list[Finding]:
        gaps, found = self._with_walks(sizes.gaps), []
        # Standardised windows fix level and spread, so any slip there is huge, yet says little.
        fixed = self.real.std(axis=0) <= LEAST_SPREAD * np.maximum(self.real.mean(axis=0), 1)
        is_large = np.abs(gaps.gap) > sizes.gross / 2
        tiers = np.where(is_large, Tier.GROSS, np.where(fixed, Tier.FORM, Tier.OWN))
        in_floors, p_values = np.abs(gaps.size), gaps.p_either() * gaps.gap.size
        for aspect, channel in product(*map(range, gaps.gap.shape)):
            (name, _, kind), at = ASPECTS[aspect], (aspect, channel)
            text = self._sentence(aspect, channel, gaps.gap[at], schema)
            finding = Finding(schema.channels[channel], kind, in_floors[at], p_values[at], text)
            found.append(replace(finding, aspect=name, tier=tiers[at]))
        return found

    def blind_spots(self, sizes: Sizes, schema: Schema) -> list[BlindSpot]:
        spots, gaps = [], sizes.gaps
        for aspect, channel in np.argwhere(sizes.hidden()):
            gap, floor = gaps.gap[aspect, channel], gaps.floor[aspect, channel]
            chance = amount(floor * self._scale.sd[channel], schema.units[channel])
            chance = f"a factor of {np.exp(floor):.1f}" if aspect else chance
            text = self._sentence(aspect, channel, gap, schema)
            text += f", where fresh real data is typically off by {chance}"
            text += ", and can drift far more" * bool(self.walk[aspect, channel] > floor**2)
            share = abs(gap) / sizes.gross[aspect, channel]
            spots.append(BlindSpot(schema.channels[channel], ASPECTS[aspect][0], share, text))
        return spots

    def _with_walks(self, gaps: Gaps) -> Gaps:
        """A level that wanders could have gone much farther than it did."""
        walk = np.sqrt(self.walk)
        walk[LEVEL] *= np.exp(self._is_positive * gaps.gap[CHANGES].clip(0, GROSS_RATIO))
        return replace(gaps, floor=np.maximum(gaps.floor, walk))

    def _sentence(self, aspect: int, channel: int, gap: float, schema: Schema) -> str:
        subject = ASPECTS[aspect][1].format(step=step_word(schema.step_seconds))
        in_units = too_high(gap * self._scale.sd[channel], schema.units[channel])
        return (
            f"{schema.channels[channel]}: {subject} {too_much(gap, SIZE) if aspect else in_units}"
        )
