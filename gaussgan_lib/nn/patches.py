"""Several time steps as one token: the main reason that the laptop models are fast."""

import math

import torch.nn.functional as F
from torch import Tensor


def patch_size(length: int, least: int, most_tokens: int | None) -> int:
    """`least` steps, or as many as keep a sequence within `most_tokens` patches."""
    return max(least, math.ceil(length / (most_tokens or length)))


def to_patches(x: Tensor, size: int) -> Tensor:
    """(sequence, time, channel) as (sequence, patch, size × channel), padded with zeros."""
    if spare := -x.shape[1] % size:
        x = F.pad(x, (0, 0, 0, spare))
    return x.reshape(len(x), -1, size * x.shape[2])


def from_patches(x: Tensor, length: int, channels: int) -> Tensor:
    return x.reshape(len(x), -1, channels)[:, :length]
