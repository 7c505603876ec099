"""The two-sided gradient penalty of Gulrajani et al. (2017): mean (|∇D(x)| - 1)²."""

import torch
from torch import Tensor, nn

from .learner import frozen

NUDGE = 0.01  # along a unit direction: balances float32 round-off against curvature


def exact_penalty(critic: nn.Module, x: Tensor) -> Tensor:
    """By a double backward pass."""
    x = x.detach().requires_grad_()
    (slope,) = torch.autograd.grad(critic(x).sum(), x, create_graph=True)
    return (slope.flatten(1).norm(dim=1) - 1).square().mean()


def difference_penalty(critic: nn.Module, x: Tensor) -> Tensor:
    """The same value and weight gradients for a smooth critic, from ordinary passes only.

    A double backward pass forces an LSTM off its fused kernels. But |∇D| is the slope of D along
    its own gradient, and turning that direction changes nothing to first order, so a central
    difference along the fixed direction has the same weight gradient.
    """
    x = x.detach().requires_grad_()
    with frozen(critic):
        (slope,) = torch.autograd.grad(critic(x).sum(), x)
    norm = slope.flatten(1).norm(dim=1)
    nudge = NUDGE * slope / norm.clamp(min=1e-12)[:, None, None]
    ahead, behind = critic(torch.cat([x + nudge, x - nudge]).detach()).chunk(2)
    difference = (ahead - behind) / (2 * NUDGE)
    return (norm + (difference - difference.detach()) - 1).square().mean()
