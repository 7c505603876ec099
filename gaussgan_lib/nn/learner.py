"""A network together with the way that it is optimised."""

import numpy as np
import torch
from torch import Tensor, nn


class Learner:
    """Adam on one module, with optional clipping and an optional running average of its weights."""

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
        self.module, self.clip = module, clip
        self.average, self.average_decay = average, average_decay
        self.parameters = list(module.parameters())
        self.optimiser = torch.optim.Adam(
            self.parameters,
            rate,
            (betas[0], betas[1]),
            fused=True,
            weight_decay=weight_decay,
            decoupled_weight_decay=True,
        )

    def set_rate(self, rate: float) -> None:
        self.optimiser.param_groups[0]["lr"] = rate

    def descend(self, loss: Tensor) -> Tensor:
        """One step down `loss`. Only this module's gradients are worked out."""
        self.optimiser.zero_grad()
        loss.backward(inputs=self.parameters)
        if self.clip:
            nn.utils.clip_grad_norm_(self.parameters, self.clip, foreach=True)
        self.optimiser.step()
        if self.average is not None:
            with torch.no_grad():
                averaged: list[Tensor] = list(self.average.parameters())
                torch._foreach_lerp_(averaged, list(self.parameters), 1 - self.average_decay)
                for kept, live in zip(self.average.buffers(), self.module.buffers(), strict=True):
                    kept.copy_(live)
        return loss.detach()

    def state(self) -> dict[str, np.ndarray]:
        moments = {
            f"adam/{index}/{name}": value.cpu().numpy()
            for index, entry in self.optimiser.state_dict()["state"].items()
            for name, value in entry.items()
        }
        return weights_of(self.module) | moments

    def restore(self, state: dict[str, np.ndarray]) -> None:
        saved = self.optimiser.state_dict() | {"state": {}}
        for key in [key for key in state if key.startswith("adam/")]:
            _, index, name = key.split("/")
            saved["state"].setdefault(int(index), {})[name] = torch.tensor(state.pop(key))
        self.optimiser.load_state_dict(saved)
        load_weights(self.module, state)


def weights_of(module: nn.Module) -> dict[str, np.ndarray]:
    return {name: value.cpu().numpy().copy() for name, value in module.state_dict().items()}


def load_weights(module: nn.Module, weights: dict[str, np.ndarray]) -> None:
    # Spectral normalisation reads its version from metadata that only a fresh state_dict has.
    state = module.state_dict()
    state.clear()
    state.update({name: torch.tensor(value) for name, value in weights.items()})
    module.load_state_dict(state)
