"""The least-squares game (Mao et al. 2017) that both models of the first paper play."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..settings import Count, Share
from .learner import Learner, frozen
from .loop import Losses, Phase, Plan, Tick


@dataclass(frozen=True, kw_only=True)
class GameConfig:
    """Training settings. The defaults are TTS-GAN's published ones."""

    epochs: Count = 1000
    steps_per_epoch: int | None = None
    batch_size: int = 32
    generator_rate: float = 1e-4
    discriminator_rate: float = 3e-4
    momentum: Share = 0.9
    clip: float = 5.0
    generator_steps: int = 2
    discriminator_steps: int = 1
    average_decay: Share = 0.0  # of the running average of the generator's weights that is kept


def least_squares_plan(
    kept: nn.Module,
    discriminator: nn.Module,
    config: GameConfig,
    real: Callable[[Iterator[Tensor]], Tensor],
    fake: Callable[[nn.Module, Iterator[Tensor]], Tensor],
) -> Plan:
    """Train a copy of `kept`, which follows it, to make `fake` pass for `real`."""
    generator, betas = copy.deepcopy(kept), (config.momentum, 0.999)
    generator_learner = Learner(
        generator, config.generator_rate, betas, config.clip, kept, config.average_decay
    )
    discriminator_learner = Learner(discriminator, config.discriminator_rate, betas, config.clip)

    def step(batches: Iterator[Tensor], tick: Tick) -> Losses:
        losses = {}
        for _ in range(config.discriminator_steps):
            with torch.no_grad():
                observed, generated = real(batches), fake(generator, batches)
            scores = discriminator(torch.cat([observed, generated]))
            on_real, on_fake = scores.split([len(observed), len(generated)])
            loss = (on_real - 1).square().mean() + on_fake.square().mean()
            losses["discriminator"] = discriminator_learner.descend(loss)
        for _ in range(config.generator_steps):
            with frozen(discriminator):
                loss = (discriminator(fake(generator, batches)) - 1).square().mean()
            losses["generator"] = generator_learner.descend(loss)
        return losses

    return Plan(
        [Phase("adversarial", config.epochs, step)],
        {"generator": generator_learner, "discriminator": discriminator_learner},
        config.batch_size,
        config.steps_per_epoch,
    )
