"""The recurrent network, and the distribution that it gives each recorded value."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, glu, logsigmoid, silu

NEWS, CONTEXT = 3, 4  # see `chain.Trace`
LOG_SCALE_LIMIT = 7.0
MOST_PULL = 10.0  # scales


class Weights(NamedTuple):
    """A `Network` as `chain.advance` reads it. Matrices are (input, output)."""

    input: np.ndarray
    recurrent: np.ndarray
    gates_bias: np.ndarray
    trunk: np.ndarray
    trunk_bias: np.ndarray
    heads: np.ndarray
    heads_bias: np.ndarray
    news: np.ndarray
    context: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray


class Network(nn.Module):
    """An LSTM and a gated layer for the past, then a small head for each variable.

    A head also sees the variables before its own in the same step. Untrained, the network gives
    logistics about the linear forecast, and the (variable, 2) `shares` of repeats and of the pile.
    """

    mask: Tensor
    prior: Tensor

    def __init__(
        self, features: int, shares: np.ndarray, width: int, components: int, dropout: float = 0
    ) -> None:
        super().__init__()
        count, size = len(shares), max(width // 2, 1)
        self.dropout = dropout
        self.lstm = nn.LSTM(features, width, batch_first=True)
        self.trunk = nn.Linear(features + width, 2 * width)
        self.heads = nn.Linear(width, count * size)
        self.news = nn.Parameter(0.1 * torch.randn(count * NEWS, count * size))
        self.context = nn.Parameter(0.2 * torch.randn(count, CONTEXT, size))
        self.output = nn.Parameter(torch.zeros(count, size, 2 + 4 * components))
        self.output_bias = nn.Parameter(torch.zeros(count, 2 + 4 * components))
        earlier = torch.ones(count, count).triu(1)
        self.register_buffer("mask", earlier.repeat_interleave(NEWS, 0).repeat_interleave(size, 1))
        prior = torch.zeros_like(self.output_bias)
        odds = components * shares / (1 - shares.sum(axis=1, keepdims=True)).clip(1e-3)
        prior[:, :2] = torch.tensor(np.log(odds + 1e-20))
        prior[:, -components:] = torch.linspace(-1.5, 0, components + 2)[1:-1]
        self.register_buffer("prior", prior)

    def forward(self, features: Tensor, news: Tensor, context: Tensor) -> Tensor:
        """(variable, parameter, row) from (crop, time, ...) parts of a `chain.Trace`."""
        hidden = self.lstm(features)[0]
        hidden = hidden + glu(self.trunk(torch.cat([features, hidden], dim=2)))
        # Drawing random numbers costs more than a layer, so the steps of a crop share a mask.
        hidden = hidden * dropout(torch.ones_like(hidden[:, :1]), self.dropout, self.training)
        hidden, news, context = hidden.flatten(0, 1), news.flatten(0, 1), context.flatten(0, 1)
        both = torch.cat([self.heads.weight, (self.news * self.mask).T], dim=1)
        inputs = torch.cat([hidden, news.flatten(1)], dim=1)
        heads = torch.addmm(self.heads.bias[:, None], both, inputs.T)
        heads = heads.view(len(self.output), -1, len(hidden))
        heads = silu(torch.baddbmm(heads, self.context.mT, context.permute(1, 2, 0)))
        return torch.baddbmm((self.output_bias + self.prior)[..., None], self.output.mT, heads)

    def favour_atoms(self, log_odds: np.ndarray) -> None:
        """Make each variable's repeats and pile likelier by this much."""
        self.prior[:, :2] += torch.tensor(log_odds[:, None]).to(self.prior)

    def weights(self) -> Weights:
        lstm = dict(self.lstm.named_parameters())
        tensors = (
            *(lstm["weight_ih_l0"].T, lstm["weight_hh_l0"].T),
            lstm["bias_ih_l0"] + lstm["bias_hh_l0"],
            *(self.trunk.weight.T, self.trunk.bias, self.heads.weight.T, self.heads.bias),
            *(self.news * self.mask, self.context, self.output, self.output_bias + self.prior),
        )
        return Weights(*(it.detach().cpu().numpy().copy() for it in tensors))


class Mixture:
    """A recorded value repeats the last one, is the pile, or is a rounded draw from logistics.

    `output` is (variable, parameter, row): the logits of the repeat, the pile and each logistic,
    then the logistics' shifts, pulls towards the last value, and log scales. `targets` is
    (variable, 5, row), as `chain.Trace` describes it.
    """

    def __init__(self, output: Tensor, targets: Tensor) -> None:
        components = (output.shape[1] - 2) // 4
        logits, shift, pull, log_scale = output.split([components + 2, *[components] * 3], dim=1)
        lower, width, unmoved, self.sides = targets.split([1, 1, 1, 2], dim=1)
        precision = torch.exp(-log_scale * torch.rsqrt(1 + (log_scale / LOG_SCALE_LIMIT) ** 2))
        self.lower = (lower - shift - pull * unmoved.clamp(-MOST_PULL, MOST_PULL)) * precision
        self.width = width * precision
        self.log_weights = logits.log_softmax(dim=1)

    def log_probability(self) -> Tensor:
        """(variable, row). sigmoid(b) - sigmoid(a) = sigmoid(b) sigmoid(-a) (1 - exp(a - b))."""
        # The clamps keep every exponential from numbers so small that they are slow.
        cells = logsigmoid(self.lower + self.width) + logsigmoid(-self.lower)
        cells = cells + torch.log(-torch.expm1(-self.width.clamp(max=30)))
        joint = self.log_weights + torch.cat([-1e4 * self.sides.abs(), cells], dim=1)
        most = joint.detach().amax(dim=1, keepdim=True)
        return (joint - most).clamp(min=-30).exp().sum(dim=1).log() + most[:, 0]

    def percentile(self, uniform: Tensor) -> Tensor:
        """(variable, row): each value's place in its distribution, at `uniform` within its own."""
        below = torch.cat([self.sides > 0, self.lower.sigmoid()], dim=1)
        up_to = torch.cat([self.sides >= 0, (self.lower + self.width).sigmoid()], dim=1)
        return (self.log_weights.exp() * torch.lerp(below, up_to, uniform[:, None])).sum(dim=1)
