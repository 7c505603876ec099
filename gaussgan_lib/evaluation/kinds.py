"""The kinds of fault: how each ranks, and what most likely caused it."""

from enum import IntEnum
from typing import NamedTuple


class Tier(IntEnum):
    """A fault spreads to whatever is computed from it, so causes rank above their symptoms."""

    COPIES = 0
    PLAIN = 1
    REPEATS = 2
    GROSS = 3
    CALENDAR = 4
    JOINS = 5
    OWN = 6
    FORM = 7
    JOINT = 8
    SLOW = 9
    LEARNED = 10
    ECHO = 11
    INSIGNIFICANT = 12


class Kind(NamedTuple):
    tier: Tier
    family: str
    cause: str


KINDS = {
    "copies": Kind(
        Tier.COPIES, "overall", "The generator has memorised real data, or resamples it."
    ),
    "far values": Kind(
        Tier.PLAIN,
        "values",
        "The generator has diverged, wrote a missing-value code, or uses other units.",
    ),
    "constant": Kind(
        Tier.PLAIN,
        "values",
        "The channel was left out, filled with one value, or lost in training.",
    ),
    "repeats": Kind(
        Tier.REPEATS,
        "overall",
        "The generator has collapsed onto a few outputs, or reuses its seed.",
    ),
    "level": Kind(
        Tier.OWN,
        "values",
        "Scaling was not undone, the units differ, or the samples are of another period.",
    ),
    "spread": Kind(
        Tier.OWN,
        "values",
        "Scaling was not undone, or the generator averages over what it cannot predict.",
    ),
    "distribution": Kind(
        Tier.OWN,
        "values",
        "Values are clipped or squashed, or the generator's noise has another shape.",
    ),
    "changes": Kind(
        Tier.OWN,
        "changes",
        "The samples are noisier or smoother than real data, or rounded in another way.",
    ),
    "timing": Kind(
        Tier.OWN,
        "changes",
        "Events come at the wrong steps: the generator starts badly, or lacks a clock.",
    ),
    "arrow of time": Kind(
        Tier.OWN,
        "changes",
        "The generator treats rises and falls alike, or its time runs backwards.",
    ),
    "cycles": Kind(
        Tier.OWN, "spectrum", "The generator smooths, adds noise, or has not learned a rhythm."
    ),
    "innovations": Kind(
        Tier.OWN,
        "innovations",
        "The generator's noise has the wrong size or shape, or no calms and bursts.",
    ),
    "relation": Kind(
        Tier.JOINT,
        "relations",
        "Channels are drawn without regard to each other, or one is in the wrong column.",
    ),
    "variety": Kind(
        Tier.OWN,
        "overall",
        "The generator has lost some kinds of sequence (modes), or draws others too often.",
    ),
    "overall": Kind(
        Tier.LEARNED, "overall", "Many small faults add up. The largest other gaps show where."
    ),
    "season": Kind(
        Tier.CALENDAR,
        "dates",
        "The generator ignores the date, or its record starts on the wrong one.",
    ),
    "hour": Kind(
        Tier.CALENDAR, "dates", "The generator ignores the clock, or keeps another time zone."
    ),
    "weekday": Kind(
        Tier.CALENDAR,
        "dates",
        "The generator ignores the weekday, or its record starts on the wrong one.",
    ),
    "joins": Kind(
        Tier.JOINS, "dates", "The record was put together from windows that were drawn one by one."
    ),
    "memory": Kind(
        Tier.SLOW, "dates", "The generator looks back less far than real data remembers, or drifts."
    ),
    "slow spread": Kind(
        Tier.SLOW,
        "dates",
        "The generator lacks a slow state that makes whole months unusual, or it drifts.",
    ),
    "spells": Kind(
        Tier.SLOW, "dates", "The generator leaves an unusual state too soon, or too late."
    ),
    "dry days": Kind(
        Tier.CALENDAR,
        "dates",
        "Zeros are drawn step by step, not as a state that lasts, or are not exact.",
    ),
    "extremes": Kind(
        Tier.SLOW, "dates", "The tails of the generator's noise are too light or too heavy."
    ),
    "trend": Kind(
        Tier.CALENDAR, "dates", "The generator is stationary, or follows another scenario."
    ),
}
