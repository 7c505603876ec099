"""The generator's losses that need no critic, and the rule by which critics gain weight."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ...columns import Column
from ...nn.scaling import Scaler
from ...nn.sorting import quantiles, sort
from ...postprocess.projection import Constraints

QUANTILE_LEVELS = (0.1, 0.25, 0.5, 0.75, 0.9)


def physics_loss(scaled: Tensor, scaler: Scaler, constraints: Constraints) -> Tensor:
    """Penalises known variables that leave their order or their range, in their first units."""
    columns, loss = constraints.schema.columns, scaled.new_zeros(())

    def physical(column: Column) -> Tensor:
        channel = column.index
        return column.to_standard(
            scaled[..., channel] * scaler.scale[channel] + scaler.centre[channel]
        )

    for order in columns.orders:
        excess = physical(order.lower) - physical(order.upper) + order.lower.variable.tolerance
        loss = loss + 50 * F.softplus(excess, beta=50).square().mean()
    for column in columns:
        lower, upper = (
            column.to_standard(it[column.index]) for it in (constraints.lower, constraints.upper)
        )
        if math.isfinite(upper):
            values = physical(column)
            loss = loss + 5 * (values - values.clamp(lower, upper)).abs().mean()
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
