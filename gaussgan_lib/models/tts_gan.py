"""TTS-GAN (Li et al. 2022): a transformer generator against a transformer on patches."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch
import xarray as xr
from torch import Tensor, nn

from ..nn.least_squares import GameConfig, least_squares_plan
from ..nn.loop import Plan
from ..nn.patches import patch_size
from ..nn.transformer import PatchEncoder, TokenDecoder
from ..settings import Share
from .neural import NeuralGenerator


@dataclass(frozen=True, kw_only=True)
class Config(GameConfig):
    """The defaults are the published recipe. Widths are multiples of the five heads."""

    noise: int = 16
    depth: int = 4
    dropout: Share = 0.5
    generator_width: int = 10
    generator_patch: int = 1
    discriminator_width: int = 50
    patch: int = 15
    most_tokens: int = 256  # patches grow to keep long sequences within this


LAPTOP = Config(
    epochs=100,
    steps_per_epoch=40,
    generator_rate=1e-3,
    discriminator_rate=1e-3,
    momentum=0.5,
    generator_steps=1,
    average_decay=0.99,
    depth=2,
    dropout=0.0,
    generator_width=40,
    generator_patch=10,
    discriminator_width=40,
    patch=15,
    most_tokens=32,
)


class NoiseToSeries(TokenDecoder):
    def forward(self, count: int) -> Tensor:  # type: ignore[override]
        device = self.embed.weight.device
        return super().forward(torch.randn(count, self.embed.in_features, device=device))


class TTSGAN(NeuralGenerator):
    """TTS-GAN: a transformer that maps a short noise vector to a sequence.

    Any dropout is left on when sampling, as its authors do. `sample` gives the projected stage
    where the data has bounds, as weather does, and otherwise the raw one.
    """

    name = "tts_gan"
    profiles: ClassVar = {
        "smoke": replace(LAPTOP, epochs=4, steps_per_epoch=3, depth=1, average_decay=0.5),
        "laptop": LAPTOP,
        "paper": Config(),
    }
    snapshots_kept = 12
    samples_in_training_mode = True
    config: Config

    @property
    def final_stage(self) -> str:
        is_bounded = np.isfinite([self.constraints.lower, self.constraints.upper]).any()
        return "projected" if is_bounded or self.schema.columns.orders else "raw"

    def build(self) -> nn.Module:
        c, shape = self.config, self.schema.shape
        patch = patch_size(shape[0], c.generator_patch, c.most_tokens)
        return NoiseToSeries(c.noise, *shape, patch, c.generator_width, c.depth, c.dropout)

    def plan(self, train: xr.DataArray) -> Plan:
        c, shape = self.config, self.schema.shape
        patch = patch_size(shape[0], c.patch, c.most_tokens)
        discriminator = PatchEncoder(*shape, 1, patch, c.discriminator_width, c.depth, c.dropout)
        return least_squares_plan(
            self.net,
            discriminator.to(self.device),
            c,
            real=next,
            fake=lambda generator, _: generator(c.batch_size),
        )
