"""Differentiable sorting."""

import numpy as np
import torch
from torch import Tensor


def sort(x: Tensor) -> Tensor:
    """Sorted along the last axis. On a CPU, NumPy sorts several times as fast as torch."""
    if x.device.type != "cpu":
        return x.sort().values
    values = x.detach().contiguous().numpy()
    if x.requires_grad:
        return x.gather(-1, torch.from_numpy(np.argsort(values)))
    return torch.from_numpy(np.sort(values))


def quantiles(ordered: Tensor, levels: Tensor) -> Tensor:
    """Linearly interpolated quantiles of values that are sorted along the last axis."""
    position = levels * (ordered.shape[-1] - 1)
    below, above = position.floor(), position.ceil()
    return ordered[..., below.long()].lerp(ordered[..., above.long()], position - below)
