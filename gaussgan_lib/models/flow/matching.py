"""Flow matching (Lipman et al. 2023) from Gaussian noise to whitened data."""

import math

import torch
from torch import Tensor, nn

from ...nn.device import mixed_precision
from .network import Network
from .whitening import Whitening

FASTEST = 4.0  # the RMS of a velocity; that of true paths is about 1
WAVES = 6
TIME_INPUTS = 2 * WAVES
TOKENS_AT_ONCE = 4096  # in a draw; larger tensors come from the system afresh at every layer
ROUND_COUNT = 64  # examples; parts of whole vector registers are rounded as one batch would be


class Transport(nn.Module):
    """Moves noise e to codes x along cos(a) e + sin(a) x, as the angle a goes from 0 to π/2.

    The network learns the mean velocity, cos(a) x - sin(a) e. For Gaussian data that is zero, so
    only what is not Gaussian has to be learned. Conditions are (condition, example).
    """

    shifts: Tensor  # (step, band, axis, 1)
    scales: Tensor
    guidance = 1.0  # above 1, draws are led further from the Gaussian (Karras et al. 2024)

    def __init__(self, whitening: Whitening, network: Network, steps: int, mixed: bool) -> None:
        super().__init__()
        self.whitening, self.network, self.mixed = whitening, network, mixed
        self.register_buffer("shifts", torch.zeros(steps, *whitening.sd.shape))
        self.register_buffer("scales", torch.ones(steps, *whitening.sd.shape))

    def views(self, codes: Tensor, conditions: Tensor) -> list[Tensor]:
        """The series that the network is shown. The first two are white and coloured."""
        return [
            self.whitening.to_series(codes),
            self.whitening.to_series(codes * self.whitening.sd),
        ]

    def cost(self, errors: Tensor, conditions: Tensor) -> Tensor:
        return errors.square().mean()

    def velocity(self, codes: Tensor, angle: Tensor, conditions: Tensor) -> Tensor:
        phases = 2 * torch.arange(WAVES, device=codes.device)[:, None] * angle
        inputs = torch.cat([phases.cos(), (phases + angle).sin(), conditions])
        with mixed_precision(codes.device, self.mixed):
            views = torch.cat(self.views(codes, conditions), dim=1)
            return self.whitening.to_codes(self.network(views, inputs)).float()

    def loss(self, codes: Tensor, conditions: Tensor) -> Tensor:
        count = codes.shape[2]
        strata = torch.arange(count, device=codes.device) + torch.rand(count, device=codes.device)
        angle, noise = strata / count * math.pi / 2, self.whitening.noise(count)
        cos, sin = angle.cos(), angle.sin()
        found = self.velocity(cos * noise + sin * codes, angle, conditions)
        return self.cost(found - (cos * codes - sin * noise), conditions)

    def draw(self, conditions: Tensor, trial: bool = False, calibrating: bool = False) -> Tensor:
        """Codes, by the Adams-Bashforth rule of order 2.

        All along the true path they have mean 0 and variance 1, but a learned flow draws them
        inwards, by as much as 15%. So each step ends with a correction, which `calibrating` sets.
        """
        noise = self.whitening.balanced_noise if trial else self.whitening.noise
        codes, stride, earlier = noise(conditions.shape[1]), math.pi / 2 / len(self.shifts), None
        for step, (shift, scale) in enumerate(zip(self.shifts, self.scales, strict=True)):
            velocity = self.guidance * self._velocity_in_parts(codes, step * stride, conditions)
            # A rare stray must not run away: it would also spoil the corrections for all others.
            velocity *= (FASTEST * velocity.square().mean(dim=(0, 1)).rsqrt()).clamp(max=1)
            codes += stride * (velocity if earlier is None else 1.5 * velocity - 0.5 * earlier)
            earlier = velocity
            if calibrating:
                sd, mean = torch.std_mean(codes, dim=2, keepdim=True, correction=0)
                scale.copy_(torch.where(sd > 0, 1 / sd, 1))
                shift.copy_(-scale * mean)
            codes = shift + scale * codes
        return codes

    def _velocity_in_parts(self, codes: Tensor, angle: float, conditions: Tensor) -> Tensor:
        size = max(TOKENS_AT_ONCE // self.network.tokens // ROUND_COUNT, 1) * ROUND_COUNT
        parts = []
        for some, theirs in zip(codes.split(size, 2), conditions.split(size, 1), strict=True):
            angles = theirs.new_full(theirs.shape[1:], angle)
            parts.append(self.velocity(some.contiguous(), angles, theirs))
        return torch.cat(parts, dim=2)
