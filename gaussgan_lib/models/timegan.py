"""TimeGAN (Yoon et al. 2019): a GAN in an autoencoder's latent space, with a next-step loss."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import torch
import torch.nn.functional as F
import xarray as xr
from torch import Tensor, nn

from ..nn.device import mixed_precision
from ..nn.learner import Learner, frozen
from ..nn.loop import Losses, Phase, Plan, Tick
from ..nn.patches import from_patches, patch_size, to_patches
from ..nn.recurrent import Recurrent, StepwiseGenerator, cross_entropy
from ..settings import Count
from .neural import NeuralGenerator

DISCRIMINATOR_RESTS_BELOW = 0.15


@dataclass(frozen=True, kw_only=True)
class Config:
    """The defaults are the recipe of the StatD2GAN paper: 2,000 steps for each of three phases."""

    autoencoder_epochs: Count = 40
    supervisor_epochs: Count = 40
    epochs: Count = 40
    steps_per_epoch: int = 50
    batch_size: int = 128
    rate: float = 1e-3
    noise: int = 32
    width: int = 64
    layers: int = 3
    mixed_precision: bool = False
    most_tokens: int | None = None  # the networks take patches of steps, to keep within this


LAPTOP = Config(steps_per_epoch=10, batch_size=32, rate=5e-3, width=48, layers=1, most_tokens=7)


class ToSymmetric(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return 2 * x - 1


class TimeGAN(NeuralGenerator):
    """TimeGAN: a GAN in an autoencoder's latent space. `sample` gives the projected stage.

    Samples are recovery(supervisor(generator(noise))). Its networks work in [0, 1].
    """

    name = "timegan"
    profiles: ClassVar = {
        "smoke": replace(
            LAPTOP, autoencoder_epochs=1, supervisor_epochs=1, epochs=2, steps_per_epoch=2
        ),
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
        network = nn.Sequential(
            squashed_gru(c.noise, c.width, c.layers, c.width),
            squashed_gru(c.width, c.width, max(c.layers - 1, 1), c.width),
            squashed_gru(c.width, c.width, c.layers, size),
            ToSymmetric(),
        )
        return StepwiseGenerator(network, c.noise, self.schema.shape, patch)

    def examples(self, train: xr.DataArray) -> Tensor:
        return super().examples(train).add_(1).div_(2)

    def plan(self, train: xr.DataArray) -> Plan:
        c, trainer = self.config, Trainer(self)
        phases = [
            Phase("autoencoder", c.autoencoder_epochs, trainer.autoencode),
            Phase("supervisor", c.supervisor_epochs, trainer.supervise),
            Phase("game", c.epochs, trainer.play),
        ]
        return Plan(phases, trainer.learners, c.batch_size, c.steps_per_epoch)


def squashed_gru(inputs: int, width: int, layers: int, outputs: int) -> nn.Module:
    return nn.Sequential(Recurrent(nn.GRU, inputs, width, layers, outputs), nn.Sigmoid())


class Trainer:
    def __init__(self, model: TimeGAN) -> None:
        c, self.patch, self.shape = model.config, model.net.patch, model.schema.shape
        self.noise = model.net.noise
        self.precision = partial(mixed_precision, model.device, c.mixed_precision)
        self.generator, self.supervisor, self.recovery, _ = model.net.network.children()
        size = self.patch * self.shape[1]
        self.embedder = squashed_gru(size, c.width, c.layers, c.width).to(model.device)
        self.discriminator = Recurrent(nn.GRU, c.width, c.width, c.layers, 1).to(model.device)
        self.learners = {
            "autoencoder": Learner(nn.ModuleList([self.embedder, self.recovery]), c.rate),
            "supervisor": Learner(self.supervisor, c.rate),
            "generator": Learner(nn.ModuleList([self.generator, self.supervisor]), c.rate),
            "discriminator": Learner(self.discriminator, c.rate),
        }

    def embed(self, real: Tensor) -> Tensor:
        return self.embedder(to_patches(real, self.patch))

    def recover(self, latent: Tensor) -> Tensor:
        return from_patches(self.recovery(latent), *self.shape)

    def reconstruction_loss(self, real: Tensor, latent: Tensor) -> Tensor:
        return 10 * F.mse_loss(self.recover(latent), real).sqrt()

    def supervised_loss(self, latent: Tensor) -> Tensor:
        return F.mse_loss(self.supervisor(latent)[:, :-1], latent[:, 1:])

    def autoencode(self, batches: Iterator[Tensor], tick: Tick) -> Losses:
        real = next(batches)
        with self.precision():
            loss = self.reconstruction_loss(real, self.embed(real))
        return {"autoencoder": self.learners["autoencoder"].descend(loss)}

    def supervise(self, batches: Iterator[Tensor], tick: Tick) -> Losses:
        with self.precision():
            with torch.no_grad():
                latent = self.embed(next(batches))
            loss = self.supervised_loss(latent)
        return {"supervisor": self.learners["supervisor"].descend(loss)}

    def play(self, batches: Iterator[Tensor], tick: Tick) -> Losses:
        losses = {}
        for _ in range(2):
            real = next(batches)
            with self.precision():
                latent = self.embed(real)  # the generator's step leaves the embedder alone
            with self.precision(), frozen(self.discriminator, self.recovery):
                loss = self.generator_loss(real, latent.detach())
            losses["generator"] = self.learners["generator"].descend(loss)
            with self.precision(), frozen(self.supervisor):
                loss = self.reconstruction_loss(real, latent) + 0.1 * self.supervised_loss(latent)
            losses["autoencoder"] = self.learners["autoencoder"].descend(loss)

        with self.precision():
            loss = self.discriminator_loss(next(batches))
        if loss > DISCRIMINATOR_RESTS_BELOW:
            self.learners["discriminator"].descend(loss)
        return losses | {"discriminator": loss.detach()}

    def discriminator_loss(self, real: Tensor) -> Tensor:
        with torch.no_grad():
            generated = self.generator(self.noise(len(real)))
            latents = self.embed(real), generated, self.supervisor(generated)
        on_real, *on_fake = map(self.discriminator, latents)
        return cross_entropy(on_real, real=True) + sum(cross_entropy(x, False) for x in on_fake)

    def generator_loss(self, real: Tensor, latent: Tensor) -> Tensor:
        generated = self.generator(self.noise(len(real)))
        supervised = self.supervisor(generated)
        adversarial = sum(
            cross_entropy(self.discriminator(x), True) for x in (generated, supervised)
        )
        # Twice the mean over both moments is the sum of their two means.
        gaps = (moments(self.recover(supervised)) - moments(real)).abs()
        return adversarial + 100 * self.supervised_loss(latent).sqrt() + 100 * 2 * gaps.mean()


def moments(x: Tensor) -> Tensor:
    """The mean and SD over the batch, for each step and channel."""
    mean = x.mean(dim=0)
    return torch.stack([mean, ((x - mean).square().mean(dim=0) + 1e-6).sqrt()])
