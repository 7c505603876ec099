"""StatD2GAN's settings, and the schedule that they follow."""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import require_choice
from ...papers.arms import ARMS
from ...settings import Count, Share

PAPER_EPOCHS = 150


@dataclass(frozen=True, kw_only=True)
class Config:
    """The defaults are the published recipe. A network's size is (width, layers)."""

    arm: str = "full_model"
    epochs: Count = PAPER_EPOCHS
    steps_per_epoch: int | None = None
    batch_size: int = 512
    rate: float = 1e-3
    late_generator_rate: float = 1e-4
    noise: int = 128
    generator: tuple[int, int] = (512, 3)
    temporal: tuple[int, int] = (256, 2)
    stat: tuple[int, int] = (512, 3)
    sorted_width: int = 128
    moment_width: int = 256
    rank_levels: int = 32
    most_tokens: int | None = None  # the networks take patches of steps, to keep within this
    knots: int = 6  # values that the generator gives for each patch
    most_quantiles: int | None = None  # the sorted critic pools its input to keep within this
    average_decay: Share = 0.0  # of the running average of the generator's weights that is kept
    mixed_precision: bool = True
    sea_level_bounds: tuple[float, float] | None = (980, 1045)  # else from the training data

    def __post_init__(self) -> None:
        require_choice("arm", self.arm, ARMS)


LAPTOP = Config(
    steps_per_epoch=6,
    batch_size=32,
    rate=3e-3,
    late_generator_rate=1e-3,
    noise=16,
    generator=(64, 1),
    temporal=(24, 1),
    stat=(48, 1),
    sorted_width=32,
    moment_width=64,
    rank_levels=8,
    most_tokens=7,
    most_quantiles=14,
    average_decay=0.97,
    mixed_precision=False,
    sea_level_bounds=None,
)
PROFILES = {
    "smoke": replace(LAPTOP, epochs=10, steps_per_epoch=1, batch_size=16, average_decay=0.0),
    "laptop": LAPTOP,
    "paper": Config(),
}


@dataclass(frozen=True)
class Schedule:
    """What changes as training goes on. Fewer epochs squeeze the paper's schedule in proportion."""

    generator_rate: float
    critic_steps: int
    marginal_weight: float
    tripled_noise_share: float

    @classmethod
    def at(cls, epoch: int, config: Config) -> "Schedule":
        clock = epoch * PAPER_EPOCHS / config.epochs
        return cls(
            generator_rate=config.rate if clock < 30 else config.late_generator_rate,
            critic_steps=3 if clock <= 50 else 2,
            marginal_weight=float(np.interp(clock, [35, 50], [0, 0.01])),
            tripled_noise_share=float(np.interp(clock, [30, 100], [0.1, 0.3], left=0)),
        )
