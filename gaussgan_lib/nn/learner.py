"""A network together with the way that it is optimised."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Learner:
    """Adam on one module, with optional clipping and an optional running average of its weights.

    It calls torch's fused Adam directly: the optimiser class imports the compiler, which costs
    every process a second.
    """

    def __init__(
        self,
        module: nn.Module,
        rate: float,
        betas: tuple[float, float] = (0.9, 0.999),
        clip: float | None = None,
        average: nn.Module | None = None,
        average_decay: float = 0.0,
        weight_decay: float = 0.0,
    ) -> None:
        self.module, self.rate, self.betas, self.clip = module, rate, betas, clip
        self.average, self.average_decay = average, average_decay
        self.weight_decay = weight_decay
        self.parameters: list[Tensor] = list(module.parameters())
        self.adam = {
            "mean": [torch.zeros_like(weight) for weight in self.parameters],
            "square": [torch.zeros_like(weight) for weight in self.parameters],
            "count": [weight.new_zeros(()) for weight in self.parameters],
        }

    def descend(self, loss: Tensor) -> Tensor:
        """One step down `loss`. Only this module's gradients are worked out."""
        for weight in self.parameters:
            weight.grad = None
        loss.backward(inputs=self.parameters)
        if self.clip:
            nn.utils.clip_grad_norm_(self.parameters, self.clip)
        self.update()
        return loss.detach()

    @torch.no_grad()
    def update(self) -> None:
        self.move(self.parameters, self.gradients())
        if self.average is not None:
            averaged: list[Tensor] = list(self.average.parameters())
            torch._foreach_lerp_(averaged, self.parameters, 1 - self.average_decay)
            for kept, live in zip(self.average.buffers(), self.module.buffers(), strict=True):
                kept.copy_(live)

    def gradients(self) -> list[Tensor]:
        return [torch.zeros_like(w) if w.grad is None else w.grad for w in self.parameters]

    def move(self, weights: list[Tensor], gradients: list[Tensor]) -> None:
        """One step of Adam, in place."""
        adam(
            weights,
            gradients,
            exp_avgs=self.adam["mean"],
            exp_avg_sqs=self.adam["square"],
            max_exp_avg_sqs=[],
            state_steps=self.adam["count"],
            fused=True,
            amsgrad=False,
            beta1=self.betas[0],
            beta2=self.betas[1],
            lr=self.rate,
            weight_decay=self.weight_decay,
            decoupled_weight_decay=True,
            eps=1e-8,
            maximize=False,
        )

    def state(self) -> dict[str, np.ndarray]:
        moments = {name: tensor.cpu().numpy().copy() for name, tensor in self._moments().items()}
        return weights_of(self.module) | moments

    def restore(self, state: dict[str, np.ndarray]) -> None:
        for name, tensor in self._moments().items():
            tensor.copy_(torch.tensor(state.pop(name)))
        load_weights(self.module, state)

    def _moments(self) -> dict[str, Tensor]:
        return {
            f"adam/{index}/{name}": tensor
            for name, tensors in self.adam.items()
            for index, tensor in enumerate(tensors)
        }


@contextmanager
def frozen(*modules: nn.Module) -> Iterator[None]:
    """For passes that train another network: our kernels then skip these weights' gradients."""
    weights = [weight for module in modules for weight in module.parameters()]
    for weight in weights:
        weight.requires_grad = False
    try:
        yield
    finally:
        for weight in weights:
            weight.requires_grad = True


def weights_of(module: nn.Module) -> dict[str, np.ndarray]:
    return {name: value.cpu().numpy().copy() for name, value in module.state_dict().items()}


def load_weights(module: nn.Module, weights: dict[str, np.ndarray]) -> None:
    # Spectral normalisation reads its version from metadata that only a fresh state_dict has.
    state = module.state_dict()
    state.clear()
    state.update({name: torch.tensor(value) for name, value in weights.items()})
    module.load_state_dict(state)
