"""The transformer parts of TTS-GAN (Li et al. 2022), which the Gaussian GAN reuses."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..errors import InputError
from .patches import from_patches, to_patches

HEADS = 5


class Block(nn.Module):
    """A pre-norm encoder block. As in TTS-GAN, scores are divided by the root of the full width."""

    def __init__(self, width: int, rate: float) -> None:
        super().__init__()
        if width % HEADS:
            raise InputError(f"A transformer's width must be a multiple of {HEADS}, not {width}.")
        self.rate = rate
        self.attention_norm, self.mlp_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.query_key_value, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        rate = self.rate if self.training else 0.0
        heads = self.query_key_value(self.attention_norm(x)).unflatten(-1, (3, HEADS, -1))
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        attended = F.scaled_dot_product_attention(
            query, key, value, dropout_p=rate, scale=x.shape[-1] ** -0.5
        )
        x = x + F.dropout(self.merge(attended.transpose(1, 2).flatten(2)), rate)
        hidden = F.dropout(F.gelu(self.expand(self.mlp_norm(x))), rate)
        return x + F.dropout(self.contract(hidden), rate)


class Blocks(nn.Sequential):
    """On a CPU, the papers' dropout of one half runs through kernels made for it."""

    def __init__(self, width: int, depth: int, rate: float) -> None:
        super().__init__(*(Block(width, rate) for _ in range(depth)))
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if self.training and self.rate == 0.5 and x.device.type == "cpu":
            from .kernels.blocks import run_blocks

            return run_blocks(self, x, HEADS)
        return super().forward(x)


class Tokens(nn.Module):
    """Learned positions, then blocks."""

    def __init__(self, count: int, width: int, depth: int, rate: float, spread: float) -> None:
        super().__init__()
        self.positions = nn.Parameter(spread * torch.randn(count, width))
        self.blocks = Blocks(width, depth, rate)

    def forward(self, x: Tensor) -> Tensor:
        return self.blocks(x + self.positions)


class PatchEncoder(nn.Module):
    """Patches and a class token, blocks, the mean over tokens, and a linear head."""

    def __init__(
        self,
        length: int,
        channels: int,
        outputs: int,
        patch: int,
        width: int,
        depth: int,
        rate: float,
    ) -> None:
        super().__init__()
        self.patch = patch
        self.embed = nn.Linear(patch * channels, width)
        self.class_token = nn.Parameter(torch.randn(1, 1, width))
        self.tokens = Tokens(math.ceil(length / patch) + 1, width, depth, rate, spread=1)
        self.norm: nn.Module = nn.LayerNorm(width)
        self.head = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        x = self.embed(to_patches(x, self.patch))
        x = torch.cat([self.class_token.expand(len(x), -1, -1), x], dim=1)
        return self.head(self.norm(self.tokens(x).mean(dim=1)))


class PointwiseEncoder(nn.Module):
    """Positions added to the series, a token for each step, blocks, and a linear map of them all.

    Nothing mixes time steps before the blocks, unless a long series needs a `patch` above 1.
    """

    def __init__(
        self,
        length: int,
        channels: int,
        outputs: int,
        patch: int,
        width: int,
        depth: int,
        rate: float,
    ) -> None:
        super().__init__()
        self.patch = patch
        self.positions = nn.Parameter(torch.zeros(length, channels))
        self.embed = nn.Linear(patch * channels, width)
        self.blocks = Blocks(width, depth, rate)
        self.head = nn.Linear(math.ceil(length / patch) * width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.embed(to_patches(x + self.positions, self.patch))
        return self.head(self.blocks(tokens).flatten(1))


class TokenDecoder(nn.Module):
    """A vector mapped linearly to tokens, blocks, and each token mapped to `patch` steps."""

    def __init__(
        self,
        inputs: int,
        length: int,
        channels: int,
        patch: int,
        width: int,
        depth: int,
        rate: float,
    ) -> None:
        super().__init__()
        self.length, self.channels, self.width = length, channels, width
        count = math.ceil(length / patch)
        self.embed = nn.Linear(inputs, count * width)
        self.tokens = Tokens(count, width, depth, rate, spread=0)
        self.head = nn.Linear(width, patch * channels)

    def forward(self, vector: Tensor) -> Tensor:
        x = self.tokens(self.embed(vector).unflatten(1, (-1, self.width)))
        return from_patches(self.head(x), self.length, self.channels)
