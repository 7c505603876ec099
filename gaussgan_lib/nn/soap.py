"""SOAP (Vyas et al. 2024): Adam in the axes where a matrix's gradients are uncorrelated."""

import torch
from torch import Tensor, nn

from .device import mixed_precision
from .learner import Learner

MEASURED_EVERY, TURNED_EVERY = 4, 128  # steps; early on, also at every power of two
MEMORY = 0.95  # of the gradients' covariances, for each measurement


class Soap(Learner):
    """Small networks need several times fewer steps with it. Other weights get plain Adam."""

    def __init__(self, module: nn.Module, rate: float, mixed: bool) -> None:
        super().__init__(module, rate, betas=(0.95, 0.99))
        self.mixed = mixed
        # For each matrix, by its place in `parameters`: of its rows, then of its columns.
        self.axes = {
            place: [torch.eye(size, device=weight.device) for size in weight.shape]
            for place, weight in enumerate(self.parameters)
            if weight.ndim == 2
        }
        self.covariances = {
            place: [torch.zeros_like(it) for it in pair] for place, pair in self.axes.items()
        }
        self.steps = torch.zeros((), dtype=torch.int64)

    @torch.no_grad()
    def update(self) -> None:
        step = int(self.steps.add_(1))
        turns = step % TURNED_EVERY == 0 or step.bit_count() == 1
        gradients = self.gradients()
        device = gradients[0].device
        for place in self.axes:
            if turns or step % MEASURED_EVERY == 0:
                self._measure(place, gradients[place])
            if turns:
                self._turn(place)
        # Adam moves zeros in place of the matrices, and those moves are turned back.
        moved = list(self.parameters)
        with mixed_precision(device, self.mixed):
            for place, (rows, columns) in self.axes.items():
                gradients[place] = (rows.T @ gradients[place] @ columns).float()
                moved[place] = torch.zeros_like(gradients[place])
            self.move(moved, gradients)
            for place, (rows, columns) in self.axes.items():
                self.parameters[place] += rows @ moved[place] @ columns.T

    def _measure(self, place: int, gradient: Tensor) -> None:
        with mixed_precision(gradient.device, self.mixed):
            products = gradient @ gradient.T, gradient.T @ gradient
        for covariance, product in zip(self.covariances[place], products, strict=True):
            covariance.lerp_(product.float(), 1 - MEMORY)

    def _turn(self, place: int) -> None:
        """Find the axes anew, and carry Adam's moments over to them."""
        turns = []
        for axes, covariance in zip(self.axes[place], self.covariances[place], strict=True):
            # A diverged training is for the loop to report; the ridge lets zeros converge.
            scaled = (covariance / covariance.trace()).nan_to_num(0, 0, 0)
            found = torch.linalg.eigh(scaled + 1e-7 * torch.eye(len(axes), device=axes.device))[1]
            turns.append(axes.T @ found)
            axes.copy_(found)
        rows, columns = turns
        mean, square = self.adam["mean"][place], self.adam["square"][place]
        mean.copy_(rows.T @ mean @ columns)
        square.copy_(rows.T**2 @ square @ columns**2)

    def _moments(self) -> dict[str, Tensor]:
        own = {
            f"soap/{place}/{side}/{name}": pair[side]
            for name, pairs in (("axes", self.axes), ("covariance", self.covariances))
            for place, pair in pairs.items()
            for side in range(2)
        }
        return super()._moments() | own | {"soap/steps": self.steps}
