"""The recurrent network that both baselines are built from."""

import math

import torch
from torch import Tensor, nn

from .patches import from_patches


class Recurrent(nn.Module):
    """An LSTM or GRU with a linear head at every step."""

    def __init__(
        self, cell: type[nn.LSTM | nn.GRU], inputs: int, width: int, layers: int, outputs: int
    ) -> None:
        super().__init__()
        self.cell = cell(inputs, width, layers, batch_first=True)
        self.head = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.cell(x)[0])


class StepwiseGenerator(nn.Module):
    """Feeds fresh noise at every step to `network`, which gives a patch for each."""

    def __init__(self, network: nn.Module, noise: int, shape: tuple[int, int], patch: int) -> None:
        super().__init__()
        self.network, self.shape = network, shape
        self.noise_shape = (math.ceil(shape[0] / patch), noise)

    def noise(self, count: int) -> Tensor:
        return torch.randn(count, *self.noise_shape, device=next(self.parameters()).device)

    def forward(self, count: int) -> Tensor:
        return from_patches(self.network(self.noise(count)), *self.shape)


def cross_entropy(logits: Tensor, real: bool) -> Tensor:
    """The mean loss of a discriminator's logits, given whether it saw real data."""
    return nn.functional.softplus(-logits if real else logits).mean()
