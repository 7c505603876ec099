"""The Gaussian GAN (Pan 2022): a GAN run backwards, from real series to Gaussian noise.

If a generator's samples are like the real data, their codes are noise too. The converse does not
hold: quite different data can also map to something near noise.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
import xarray as xr
from torch import Tensor, nn

from ..errors import require_choice
from ..nn.learner import load_weights, weights_of
from ..nn.least_squares import GameConfig, least_squares_plan
from ..nn.loop import Plan
from ..nn.patches import patch_size
from ..nn.transformer import PatchEncoder, PointwiseEncoder, TokenDecoder
from ..series import source_of
from ..settings import Count, Share
from ..stats.normality import CODES, FEWEST_CODES, s_scores
from .base import Training
from .neural import CHUNK, NeuralModel


@dataclass(frozen=True, kw_only=True)
class Config(GameConfig):
    """The defaults follow the authors' code, which made the published figures."""

    epochs: Count = 1000  # the authors allowed 3,000, and kept epochs 630 and 930
    steps_per_epoch: int | None = 20  # × 4 discriminator steps × 128 ≈ 10,000 noise vectors
    batch_size: int = 128
    generator_steps: int = 1
    discriminator_steps: int = 4
    code: int = 16
    encoder: str = "pointwise"  # or "patches", as the paper's text has it, or "tokens"
    encoder_width: int = 10
    discriminator: str = "patches"  # or "products"
    discriminator_width: int = 50
    patch: int = 1
    most_tokens: int = 256
    depth: int = 4
    dropout: Share = 0.5
    burn_in: Count = 100
    score_every: int = 10

    def __post_init__(self) -> None:
        require_choice("encoder", self.encoder, ["pointwise", "patches", "tokens"])
        require_choice("discriminator", self.discriminator, ["patches", "products"])


LAPTOP = Config(
    epochs=160,
    steps_per_epoch=20,
    generator_rate=1.5e-3,
    discriminator_rate=1.5e-3,
    momentum=0.5,
    discriminator_steps=1,
    average_decay=0.98,
    encoder="patches",
    encoder_width=40,
    discriminator="products",
    discriminator_width=128,
    patch=15,
    most_tokens=16,
    depth=2,
    dropout=0.0,
    burn_in=10,
    score_every=2,
)


class Products(nn.Module):
    """Appends each pair's product, so that a linear layer can see variances and correlations."""

    def forward(self, code: Tensor) -> Tensor:
        products = (code[:, :, None] * code[:, None, :]).flatten(1)
        return torch.cat([code, products / math.sqrt(code.shape[1])], dim=1)


class GaussianGAN(NeuralModel):
    """The Gaussian GAN: an encoder that maps real sequences to standard Gaussian codes.

    It draws no samples. After training, the network is that of `best_epoch`.
    """

    name = "gaussian_gan"
    profiles: ClassVar = {
        "smoke": replace(
            LAPTOP,
            epochs=4,
            steps_per_epoch=3,
            depth=1,
            average_decay=0.5,
            burn_in=1,
            score_every=1,
        ),
        "laptop": LAPTOP,
        "paper": Config(),
    }
    fewest_sequences = FEWEST_CODES
    snapshots_kept = 12
    config: Config

    def transform(self, sequences: Any) -> xr.DataArray:
        """Encode (sequence, time, channel) data of the training data's length and channels.

        Returns:
            A (sequence, code) `DataArray`, for `gg.diagnose`. Dropout is off.
        """
        sequences = self.schema.match(sequences, "data to encode")
        scaled = self.scaled(sequences.values)
        with torch.no_grad():
            codes = torch.cat([self.net.eval()(chunk) for chunk in scaled.split(CHUNK)])
        attrs = {"source": source_of(sequences)}
        return xr.DataArray(codes.cpu().double().numpy(), dims=("sequence", "code"), attrs=attrs)

    def score(self, sequences: Any) -> dict[str, float]:
        """`S`, `S1`, `S2` and `S3` of the codes of 20 or more sequences; see `gg.diagnose`.

        Lower is nearer to noise. Compare only scores of equally many sequences.
        """
        return s_scores(self.transform(sequences))

    @property
    def best_epoch(self) -> int:
        """The epoch, after a burn-in, with the lowest S on 400 training codes."""
        scores = self.history["S"].dropna()
        return int(scores.loc[min(self.config.burn_in, scores.index[-1]) :].idxmin())

    def build(self) -> nn.Module:
        c, (length, channels) = self.config, self.schema.shape
        blocks = (
            patch_size(length, c.patch, c.most_tokens),
            c.encoder_width,
            c.depth,
            c.dropout,
        )
        if c.encoder == "pointwise":
            return PointwiseEncoder(length, channels, c.code, *blocks)
        if c.encoder == "patches":
            encoder = PatchEncoder(length, channels, c.code, *blocks)
            encoder.norm = nn.Identity()  # a norm would cap the codes' length, and bend the QQ plot
            return encoder
        size = length * channels  # "tokens" mixes the whole series first; stored models have it
        tokens = TokenDecoder(size, length, channels, *blocks)
        return nn.Sequential(nn.Flatten(), tokens, nn.Flatten(), nn.Linear(size, c.code))

    def plan(self, train: xr.DataArray) -> Plan:
        c = self.config
        return least_squares_plan(
            self.net,
            self._discriminator().to(self.device),
            c,
            real=lambda _: torch.randn(c.batch_size, c.code, device=self.device),
            fake=lambda encoder, batches: encoder(next(batches)),
        )

    def observe(self, epoch: int, epochs: int, train: xr.DataArray, training: Training) -> None:
        super().observe(epoch, epochs, train, training)
        if epoch % self.config.score_every and epoch not in self.snapshots:
            return
        scored = np.random.default_rng(self.seed).permutation(len(train))[:CODES]
        self.log[epoch] |= self.score(train[scored])
        self.snapshots[epoch] = weights_of(self.net)
        wanted = {*self.snapshot_epochs(epochs), self.best_epoch}
        self.snapshots = {epoch: kept for epoch, kept in self.snapshots.items() if epoch in wanted}

    def finish(self, train: xr.DataArray) -> None:
        load_weights(self.net, self.snapshots[self.best_epoch])

    def _discriminator(self) -> nn.Module:
        c, width = self.config, self.config.discriminator_width
        if c.discriminator == "patches":
            two_patches = PatchEncoder(
                c.code, 1, 1, math.ceil(c.code / 2), width, c.depth, c.dropout
            )
            return nn.Sequential(nn.Unflatten(1, (c.code, 1)), two_patches)
        return nn.Sequential(
            Products(),
            nn.Linear(c.code + c.code**2, width),
            nn.LeakyReLU(0.2),
            nn.Linear(width, width),
            nn.LeakyReLU(0.2),
            nn.Linear(width, 1),
        )
