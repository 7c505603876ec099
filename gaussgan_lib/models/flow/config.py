"""The flow model's settings, and how the data's shape scales them."""

import math
from dataclasses import dataclass
from typing import Self

from ...nn.patches import patch_size
from ...settings import Count

TOKEN_VALUES, MOST_TOKENS = 16, 32
SMALLEST_BATCH = 16
SHAPE_UPDATES = 2  # in a step, for one of outlines
LOOKS = 4  # overlapping windows in the length of one that tell a covariance something new


@dataclass(frozen=True, kw_only=True)
class Config:
    """Steps and batches are upper limits: `passes` lowers them for little data."""

    epochs: Count = 40
    steps_per_epoch: int = 25
    batch_size: int = 128  # of shapes
    outline_batch_size: int = 768
    passes: int = 300  # over the distinct training steps; many more would memorise them
    rate: float = 4e-3
    width: int = 96
    blocks: int = 3
    solver_steps: int = 12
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
    "paper": Config(epochs=400, width=192, blocks=6, solver_steps=3, trial_draws=20002),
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
        width = min(max(config.width, 2 * patch * variables), 2 * config.width)
        an_epoch = math.ceil(
            config.passes * distinct_steps / length / max(config.epochs, 1) / SHAPE_UPDATES
        )
        batch = min(max(an_epoch // config.steps_per_epoch, SMALLEST_BATCH), config.batch_size)
        steps = min(math.ceil(an_epoch / batch), config.steps_per_epoch)
        return cls(length, variables, examples, patch, width, batch, steps)
