"""LSTMs and GRUs, and the network that both baselines build from them."""

import math

import torch
from torch import Tensor, nn

from .patches import from_patches

FEWEST_COMPILED_STEPS = 32  # shorter sequences do not repay the seconds spent compiling


def states_of(cell: nn.LSTM | nn.GRU, x: Tensor) -> Tensor:
    """The last layer's state at every step of (sequence, time, feature)."""
    device = x.device.type
    if device == "cpu" and x.shape[1] >= FEWEST_COMPILED_STEPS and cell.hidden_size % 16 == 0:
        from .kernels.recurrence import run_layers

        precision = torch.bfloat16 if torch.is_autocast_enabled(device) else torch.float32
        return run_layers(cell, x.transpose(0, 1).to(precision)).transpose(0, 1)
    # Autocast gives cuDNN float16 whatever type is asked for, and small gradients vanish in that.
    with torch.autocast(device, enabled=False):
        return cell(x.float())[0]


class Recurrent(nn.Module):
    """An LSTM or GRU with a linear head at every step."""

    def __init__(
        self, cell: type[nn.LSTM | nn.GRU], inputs: int, width: int, layers: int, outputs: int
    ) -> None:
        super().__init__()
        self.cell = cell(inputs, width, layers, batch_first=True)
        self.head = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        # With time first, the states stay where the layers left them.
        return self.head(states_of(self.cell, x).transpose(0, 1)).transpose(0, 1).float()


class StepwiseGenerator(nn.Module):
    """Feeds fresh noise at every step to `network`, which gives a patch for each."""

    def __init__(self, network: nn.Module, noise: int, shape: tuple[int, int], patch: int) -> None:
        super().__init__()
        self.network, self.shape, self.patch = network, shape, patch
        self.noise_shape = (math.ceil(shape[0] / patch), noise)

    def noise(self, count: int) -> Tensor:
        return torch.randn(count, *self.noise_shape, device=next(self.parameters()).device)

    def forward(self, count: int) -> Tensor:
        return from_patches(self.network(self.noise(count)), *self.shape)


def cross_entropy(logits: Tensor, real: bool) -> Tensor:
    """The mean loss of a discriminator's logits, given whether it saw real data."""
    return nn.functional.softplus(-logits if real else logits).mean()
