"""RCGAN (Esteban et al. 2017), unconditional: the second paper's deliberately weak baseline."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import torch
import xarray as xr
from torch import Tensor, nn

from ..nn.device import mixed_precision
from ..nn.learner import Learner, frozen
from ..nn.loop import Losses, Phase, Plan, Tick
from ..nn.patches import patch_size, to_patches
from ..nn.recurrent import Recurrent, StepwiseGenerator, cross_entropy
from ..settings import Count
from .neural import NeuralGenerator


@dataclass(frozen=True, kw_only=True)
class Config:
    """The defaults are the recipe of the StatD2GAN paper."""

    epochs: Count = 100
    steps_per_epoch: int | None = None
    batch_size: int = 128
    rate: float = 1e-3
    noise: int = 32
    width: int = 128
    layers: int = 2
    mixed_precision: bool = False
    most_tokens: int | None = None  # the networks take patches of steps, to keep within this


LAPTOP = Config(steps_per_epoch=20, batch_size=32, width=64, layers=1, most_tokens=7)


class RCGAN(NeuralGenerator):
    """RCGAN: an LSTM on fresh noise at every step, against an LSTM that judges every step.

    `sample` gives the projected stage.
    """

    name = "rcgan"
    profiles: ClassVar = {
        "smoke": replace(LAPTOP, epochs=4, steps_per_epoch=3),
        "laptop": LAPTOP,
        "paper": Config(mixed_precision=True),
    }
    final_stage = "projected"
    scales_to_range = True
    config: Config
    net: StepwiseGenerator

    def build(self) -> StepwiseGenerator:
        c, patch = self.config, patch_size(self.schema.length, 1, self.config.most_tokens)
        size = patch * len(self.schema.channels)
        network = nn.Sequential(Recurrent(nn.LSTM, c.noise, c.width, c.layers, size), nn.Tanh())
        return StepwiseGenerator(network, c.noise, self.schema.shape, patch)

    def plan(self, train: xr.DataArray) -> Plan:
        c, patch = self.config, self.net.patch
        size = patch * len(self.schema.channels)
        discriminator = Recurrent(nn.LSTM, size, c.width, c.layers, 1).to(self.device)
        generator_learner, discriminator_learner = (
            Learner(net, c.rate, (0.5, 0.999)) for net in (self.net, discriminator)
        )

        def step(batches: Iterator[Tensor], tick: Tick) -> Losses:
            real = to_patches(next(batches), patch)
            with mixed_precision(self.device, c.mixed_precision):
                fake = to_patches(self.net(len(real)), patch)
                on_real, on_fake = discriminator(torch.cat([real, fake.detach()])).chunk(2)
            loss = cross_entropy(on_real, real=True) + cross_entropy(on_fake, real=False)
            losses = {"discriminator": discriminator_learner.descend(loss)}
            with mixed_precision(self.device, c.mixed_precision), frozen(discriminator):
                loss = cross_entropy(discriminator(fake), real=True)
            return losses | {"generator": generator_learner.descend(loss)}

        learners = {"generator": generator_learner, "discriminator": discriminator_learner}
        return Plan([Phase("game", c.epochs, step)], learners, c.batch_size, c.steps_per_epoch)
