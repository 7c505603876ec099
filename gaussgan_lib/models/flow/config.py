"""The flow model's settings, and how the data's shape scales them."""

import math
from dataclasses import dataclass
from typing import Self

from ...nn.patches import patch_size
from ...settings import Count

TOKEN_VALUES, MOST_TOKENS = 16, 32
FEATURES_A_VARIABLE = 5
SMALLEST_BATCH, MOST_BATCH_STEPS = 16, 9600  # windows; steps of time
FEW_WINDOWS = 100  # fewer are memorised sooner, and get fewer passes
SHAPE_UPDATES = 2  # in a step, for one of outlines
LOOKS = 4  # overlapping windows in the length of one that tell a covariance something new


@dataclass(frozen=True, kw_only=True)
class Config:
    """`Sizes` scales these: up to twice for many variables, and down for little data."""

    epochs: Count = 40
    steps_per_epoch: int = 20
    batch_size: int = 128  # of shapes
    outline_batch_size: int = 768
    passes: int = 300  # over the distinct training steps; many more would memorise them
    rate: float = 4e-3
    width: int = 96
    blocks: int = 3
    solver_steps: int = 12
    guidance: float = 1.3  # multiplies the velocity of rhythmic shapes, which sharpens the rhythm
    trial_draws: int = 16_000  # of outlines, and an eighth as many of shapes, to calibrate on
    mixed_precision: bool = True


PROFILES = {
    "smoke": Config(
        epochs=4,
        steps_per_epoch=3,
        outline_batch_size=64,
        width=16,
        blocks=1,
        solver_steps=3,
        trial_draws=2000,
    ),
    "laptop": Config(),
    "paper": Config(epochs=200, solver_steps=32),  # no recipe is published: this is only longer
}


@dataclass(frozen=True)
class Sizes:
    length: int
    variables: int
    examples: int  # the windows, counting those that overlap much as one
    patch: int  # steps in a token
    width: int
    batch_size: int
    steps_per_epoch: int

    @classmethod
    def of(cls, config: Config, shape: tuple[int, int, int], distinct_steps: int) -> Self:
        """For training windows of this (window, time, variable) `shape`."""
        count, length, variables = shape
        examples = min(count, LOOKS * distinct_steps // length)
        patch = patch_size(length, min(TOKEN_VALUES // variables, length // 4), MOST_TOKENS)
        # Many variables need a wider network, and it needs more steps.
        wanted = max(2 * patch, FEATURES_A_VARIABLE) * variables // 16 * 16
        width = min(max(config.width, wanted), 2 * config.width)
        most_steps = config.steps_per_epoch * width // config.width
        windows = distinct_steps / length
        seen = windows * config.passes * min(windows / FEW_WINDOWS, 1)
        an_epoch = math.ceil(seen / max(config.epochs, 1) / SHAPE_UPDATES)
        batch = min(an_epoch // most_steps, MOST_BATCH_STEPS // length)
        batch = min(max(batch, SMALLEST_BATCH), config.batch_size)
        steps = min(math.ceil(an_epoch / batch), most_steps)
        return cls(length, variables, examples, patch, width, batch, steps)
