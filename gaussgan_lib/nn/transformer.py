"""The transformer parts of TTS-GAN (Li et al. 2022), which the Gaussian GAN reuses."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..errors import InputError
from .patches import from_patches, to_patches

HEADS = 5
CACHED_WEIGHTS = 2**18  # attention weights handled at once on a CPU, so that they stay in cache


def keep_mask(like: Tensor, rate: float) -> Tensor:
    """Ones with probability 1 - `rate` (to the nearest 1/256), else zeros.

    Drawing masks is most of the cost of dropout on a CPU, and one random word serves eight.
    """
    words = torch.empty(-(-like.numel() // 8), dtype=torch.int64, device=like.device)
    random_bytes = words.random_(-(2**63), None).view(torch.uint8)[: like.numel()]
    return random_bytes.ge_(round(rate * 256)).view(like.shape).to(like.dtype)


def dropout(x: Tensor, rate: float) -> Tensor:
    if rate == 0 or x.device.type != "cpu":
        return F.dropout(x, rate)
    return x * keep_mask(x, rate).div_(1 - rate)


def attend(query: Tensor, key: Tensor, value: Tensor, scale: float, rate: float) -> Tensor:
    """Attention on (sequence, head, token, feature), with dropout on its weights."""
    if rate == 0 or query.device.type != "cpu":
        return F.scaled_dot_product_attention(query, key, value, dropout_p=rate, scale=scale)
    # The CPU's fused kernel has no dropout. The factors go on the small tensors, not the weights.
    size = max(CACHED_WEIGHTS // (query.shape[1] * query.shape[2] ** 2), 1)
    chunks = ((query * scale).split(size), key.split(size), (value / (1 - rate)).split(size))
    parts = []
    for q, k, v in zip(*chunks, strict=True):
        weights = (q @ k.mT).softmax(dim=-1)
        parts.append((weights * keep_mask(weights, rate)) @ v)
    return torch.cat(parts)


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
        attended = attend(query, key, value, x.shape[-1] ** -0.5, rate)
        x = x + dropout(self.merge(attended.transpose(1, 2).flatten(2)), rate)
        hidden = dropout(F.gelu(self.expand(self.mlp_norm(x))), rate)
        return x + dropout(self.contract(hidden), rate)


class Tokens(nn.Module):
    """Learned positions, then blocks."""

    def __init__(self, count: int, width: int, depth: int, rate: float, spread: float) -> None:
        super().__init__()
        self.positions = nn.Parameter(spread * torch.randn(count, width))
        self.blocks = nn.Sequential(*(Block(width, rate) for _ in range(depth)))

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
