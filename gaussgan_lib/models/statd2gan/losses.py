"""The generator's losses that need no critic, and the rule by which critics gain weight."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ...nn.scaling import Scaler
from ...nn.sorting import quantiles, sort
from ...physics import DEW_POINT_TOLERANCE, is_weather
from ...postprocess.projection import DEW_POINT, HUMIDITY, PRESSURE, TEMPERATURE, Constraints

QUANTILE_LEVELS = (0.1, 0.25, 0.5, 0.75, 0.9)


def physics_loss(scaled: Tensor, scaler: Scaler, constraints: Constraints) -> Tensor:
    """Penalises broken constraints, in physical units. Only weather has any."""
    if not is_weather(constraints.schema.channels):
        return scaled.new_zeros(())

    def physical(channel: int) -> Tensor:
        return scaled[..., channel] * scaler.scale[channel] + scaler.centre[channel]

    excess = physical(DEW_POINT) - physical(TEMPERATURE) + DEW_POINT_TOLERANCE
    loss = 50 * F.softplus(excess, beta=50).square().mean()
    for channel in (PRESSURE, HUMIDITY):
        values = physical(channel)
        inside = values.clamp(constraints.lower[channel], constraints.upper[channel])
        loss = loss + 5 * (values - inside).abs().mean()
    return loss


def marginal_loss(real: Tensor, fake: Tensor, levels: Tensor) -> Tensor:
    """The CDF and quantile losses: gaps between each channel's pooled, sorted values."""
    gaps = sort(fake.flatten(0, 1).T) - sort(real.flatten(0, 1).T)
    return 30 * gaps.square().mean() + 8 * quantiles(gaps, levels).square().mean()


def evolve(weights: Tensor, distances: Tensor) -> Tensor:
    """One replicator step: a critic that sees a larger Wasserstein distance gains weight.

    `distances` has a row for each of a batch's critic steps, and a column for each critic.
    """
    sizes = distances.abs().mean(dim=0)
    fitness = (sizes / (sizes.sum() + 1e-12)).clamp(0.01, 1)
    mean_fitness = (weights * fitness).sum() / weights.sum()
    weights = (weights * (1 + 0.03 * (fitness - mean_fitness))).clamp(0.5, 6)
    weights = torch.minimum(weights, 3 * weights.min())
    return weights * len(weights) / weights.sum()
