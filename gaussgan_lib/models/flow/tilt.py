"""How a shape's spectrum depends on its spread.

In a smooth series, a window of small spread shows mostly the sensor's flicker, and one of large
spread mostly a ramp. Taking that out by regression leaves the network much less to learn.
"""

from typing import Self

import torch
from torch import Tensor, nn

from .whitening import cosine_basis

NEWTON_STEPS, STEEPEST = 6, 1.5
MOST_EXAMPLES = 5000


class Tilt(nn.Module):
    """The SD of each variable at each cosine frequency is a power of that variable's spread.

    Shapes are (time, variable, example), and log spreads (variable, example).
    """

    cosines: Tensor
    powers: Tensor
    centre: Tensor

    def __init__(self, length: int, variables: int) -> None:
        super().__init__()
        self.register_buffer("cosines", cosine_basis(length), persistent=False)
        self.register_buffer("powers", torch.zeros(length, variables, 1))
        self.register_buffer("centre", torch.zeros(variables, 1))

    def fit(self, shapes: Tensor, log_spread: Tensor) -> Self:
        """By Gaussian likelihood. Flat windows have no shape, and so no weight."""
        every = shapes.shape[2] // MOST_EXAMPLES + 1
        shapes, log_spread = shapes[..., ::every], log_spread[:, ::every]
        weights = shapes.square().mean(dim=0) + 1e-9
        self.centre = _mean(log_spread, weights)
        offsets = log_spread - self.centre
        energy = weights * (torch.tensordot(self.cosines, shapes, 1).square() + 1e-12)
        for _ in range(NEWTON_STEPS):
            left = energy * (-2 * self.powers * offsets).exp()
            slope = _mean(offsets, left)
            curvature = 2 * _mean((offsets - slope).square(), left) + 0.01
            moved = self.powers + (slope / curvature).clamp(-0.4, 0.4)
            self.powers = moved.clamp(-STEEPEST, STEEPEST)
        return self

    def remove(self, shapes: Tensor, log_spread: Tensor) -> Tensor:
        return self._scaled(shapes, self.powers * (self.centre - log_spread))

    def apply_to(self, shapes: Tensor, log_spread: Tensor) -> Tensor:
        return self._scaled(shapes, self.powers * (log_spread - self.centre))

    def _scaled(self, shapes: Tensor, log_factors: Tensor) -> Tensor:
        spectrum = (self.cosines @ shapes.flatten(1)) * log_factors.exp().flatten(1)
        return (self.cosines.T @ spectrum).view(shapes.shape)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum(dim=-1, keepdim=True) / weights.sum(dim=-1, keepdim=True)
