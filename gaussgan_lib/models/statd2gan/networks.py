"""The generator and the five kinds of critic. Each critic maps sequences to one score apiece."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from ...nn.patches import patch_size, to_patches
from ...nn.recurrent import states_of
from ...nn.sorting import quantiles, sort
from ...series import Schema
from .config import Config


def linear(inputs: int, outputs: int) -> nn.Module:
    return spectral_norm(nn.Linear(inputs, outputs))


class LSTMGenerator(nn.Module):
    """One noise vector, repeated at every step of an LSTM.

    When a step of the LSTM stands for a whole patch, it gives a few knots, and straight lines
    join them: left free, the steps of a patch come out jagged.
    """

    joins: Tensor | None

    def __init__(self, schema: Schema, config: Config) -> None:
        super().__init__()
        length, self.channels = schema.shape
        self.pairs = schema.columns.circles
        patch = patch_size(length, 1, config.most_tokens)
        self.tokens, self.knots = math.ceil(length / patch), min(config.knots, patch)
        self.lstm = nn.LSTM(config.noise, *config.generator, batch_first=True)
        self.head = linear(config.generator[0], self.knots * self.channels)
        joins = None
        if patch > 1:
            knots = torch.arange(self.tokens * self.knots)
            times = (torch.arange(length) * self.knots / patch).clamp(max=len(knots) - 1)
            # Spectral normalisation bounds a patch as a whole; the root restores each knot's reach.
            joins = (1 - (times - knots[:, None]).abs()).relu() * math.sqrt(self.knots)
        self.register_buffer("joins", joins, persistent=False)

    def noise(self, count: int) -> Tensor:
        return torch.randn(count, self.lstm.input_size, device=next(self.parameters()).device)

    def forward(self, count: int) -> Tensor:
        return self.decode(self.noise(count))

    def decode(self, noise: Tensor) -> Tensor:
        states = states_of(self.lstm, noise[:, None].expand(-1, self.tokens, -1))
        x = self.head(states).reshape(len(noise), -1, self.channels).mT.contiguous()
        columns = list((x if self.joins is None else x @ self.joins).float().unbind(1))
        for sine, cosine in self.pairs:
            norm = (columns[sine].square() + columns[cosine].square() + 1e-12).sqrt()
            columns[sine], columns[cosine] = columns[sine] / norm, columns[cosine] / norm
        return torch.stack(columns, dim=1).mT.contiguous()


class LSTMCritic(nn.Module):
    def __init__(self, channels: int, patch: int, width: int, layers: int) -> None:
        super().__init__()
        self.patch = patch
        self.lstm = nn.LSTM(patch * channels, width, layers, batch_first=True)
        self.head = linear(width, 1)

    def forward(self, x: Tensor) -> Tensor:
        states = states_of(self.lstm, to_patches(x, self.patch))
        return self.head(states[:, -1])[:, 0]


class SortedCritic(nn.Module):
    """Sees each channel's values in order of size: a sequence's marginals, and nothing of time."""

    def __init__(self, channels: int, patch: int, width: int) -> None:
        super().__init__()
        self.patch = patch
        self.convolutions = nn.Sequential(
            spectral_norm(nn.Conv1d(channels, width, 5, padding=2, padding_mode="circular")),
            nn.LeakyReLU(0.2),
            spectral_norm(nn.Conv1d(width, width // 2, 3, padding=1, padding_mode="circular")),
            nn.LeakyReLU(0.2),
        )
        self.head = linear(width // 2, 1)

    def represent(self, x: Tensor) -> Tensor:
        return sort(x)

    def forward(self, x: Tensor) -> Tensor:
        x = self.represent(x.mT)
        if self.patch > 1:
            x = F.avg_pool1d(x, self.patch, ceil_mode=True)
        return self.head(self.convolutions(x).amax(dim=-1))[:, 0]


class RankCritic(SortedCritic):
    """Sees each value's soft rank within its sequence: the copula, and nothing of the marginals."""

    def __init__(self, channels: int, patch: int, width: int, levels: int) -> None:
        super().__init__(channels, patch, width)
        self.levels = levels

    def represent(self, x: Tensor) -> Tensor:
        x = x.contiguous() / 0.05
        anchors = quantiles(sort(x.detach()), torch.linspace(0, 1, self.levels, device=x.device))
        return 2 * torch.sigmoid(x[..., None, :] - anchors[..., None]).mean(dim=-2) - 1


class MomentCritic(nn.Module):
    """Sees each channel's mean, variance, skew and excess kurtosis."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(
            nn.LayerNorm(4 * channels),
            linear(4 * channels, width),
            nn.LeakyReLU(0.2),
            linear(width, width // 2),
            nn.LeakyReLU(0.2),
            linear(width // 2, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x.mT.contiguous()
        mean = x.mean(dim=-1, keepdim=True)
        centred = x - mean
        variance = centred.square().mean(dim=-1, keepdim=True)
        standard = (centred * (variance + 1e-6).rsqrt()).clamp(-5, 5)
        squares = standard.square()
        skew, kurtosis = (squares * standard).mean(dim=-1), squares.square().mean(dim=-1) - 3
        return self.mlp(torch.cat([mean[..., 0], variance[..., 0], skew, kurtosis], dim=1))[:, 0]


def make_critic(kind: str, schema: Schema, config: Config) -> nn.Module:
    channels, patch = len(schema.channels), patch_size(schema.length, 1, config.most_tokens)
    pool = patch_size(schema.length, 1, config.most_quantiles)
    if kind == "sorted":
        return SortedCritic(channels, pool, config.sorted_width)
    if kind == "rank":
        return RankCritic(channels, pool, config.sorted_width, config.rank_levels)
    if kind == "moment":
        return MomentCritic(channels, config.moment_width)
    return LSTMCritic(channels, patch, *(config.temporal if kind == "temporal" else config.stat))
