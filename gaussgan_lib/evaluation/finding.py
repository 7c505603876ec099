"""One result of one test, and what is said of each kind of fault."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .kinds import Tier

EVERY_CHANNEL = "all channels"
TRAINING = "training data"


@dataclass(frozen=True)
class Example:
    """A (time, channel) sample that shows a fault, and the window that it repeats, if any."""

    sample: np.ndarray
    source: np.ndarray | None = None


@dataclass(frozen=True)
class Curves:
    """Where a long record goes wrong. `y` may name the channel and its unit as {}."""

    real: np.ndarray
    synthetic: np.ndarray
    x: str
    y: str
    ticks: Sequence[object] = ()


@dataclass(frozen=True)
class Finding:
    """`p` is adjusted for the tests of its own kind only. `size` is the gap over its floor.

    The `aspect`, `family` and `tier` are by default those of the `kind`, a key of `KINDS`.
    """

    channel: str
    kind: str
    size: float
    p: float
    description: str
    evidence: Example | Curves | None = None
    aspect: str | None = None
    family: str | None = None
    tier: Tier | None = None

    def over(self, share: float) -> Self:
        """Adjusted for having only this `share` of the false alarms."""
        return replace(self, p=self.p / share)


@dataclass(frozen=True)
class BlindSpot:
    """A gross fault that the data cannot rule out. `gap` is the one seen, where gross is 1."""

    channel: str
    aspect: str
    gap: float
    description: str


def number(value: float) -> str:
    """Three digits, or all those before the point, with separators."""
    if 1e3 <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value + 0.0:.3g}"


def amount(value: float, unit: str) -> str:
    return f"{number(value)} {unit}".strip()


def percent(share: float) -> str:
    return f"{share:.0%}" if not 0 < share < 0.0095 else f"{100 * share:.1g}%"


def too_much(log_ratio: float, words: tuple[str, str]) -> str:
    """As in "40% too small" or "3.0 times too large"."""
    ratio, too = np.exp(log_ratio), f"too {words[int(log_ratio > 0)]}"
    if 0.1 < ratio < 2:
        return f"{abs(ratio - 1):.0%} {too}"
    return f"{max(ratio, 1 / ratio):,.1f} times {too}"


def too_high(gap: float, unit: str) -> str:
    return f"{amount(abs(gap), unit)} too {'high' if gap > 0 else 'low'}"


def side_by_side(synthetic: str, real: str) -> str:
    return f"{synthetic} in the samples, {real} in the real data"
