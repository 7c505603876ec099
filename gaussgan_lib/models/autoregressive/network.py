"""The network that turns a description of the past into a density for the next innovation."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn

from .mixture import LOG_SCALE_LIMIT, PERSISTENCE_LIMIT, coupled_pairs, parameter_sizes


class MixtureNetwork(nn.Module):
    """A perceptron with gated, residual layers; `mixture.Mixture` says what it puts out."""

    def __init__(
        self, inputs: int, variables: int, width: int, depth: int, components: int, dropout: float
    ) -> None:
        super().__init__()
        self.variables, self.components, self.dropout = variables, components, dropout
        self.layers = nn.ModuleList(
            nn.Linear(before, 2 * after) for before, after in pairwise([inputs] + [width] * depth)
        )
        self.head = nn.Linear(width, components * sum(parameter_sizes(variables)))
        with torch.no_grad():
            # It starts as a mixture of narrow and wide Gaussians about the linear forecast.
            self.head.weight.mul_(0.05)
            bias = self.head.bias.zero_().view(-1, components)
            bias[1 + variables : 1 + 2 * variables] = torch.linspace(-1, 0.5, components)

    def forward(self, features: Tensor) -> Tensor:
        """(parameter, component, row), so that the arithmetic runs along the long axis."""
        hidden = features
        for index, layer in enumerate(self.layers):
            gate, value = layer(hidden).chunk(2, dim=1)
            update = gate.sigmoid() * value
            if self.training and self.dropout:
                update = update * self._mask(update)
            hidden = hidden + update if index else update
        output = torch.addmm(self.head.bias[:, None], self.head.weight, hidden.T)
        return output.float().view(-1, self.components, len(features))

    def _mask(self, like: Tensor) -> Tensor:
        # Drawing random numbers costs more than the layer, so rows share 32 masks.
        masks = nn.functional.dropout(like.new_ones(32, like.shape[1]), self.dropout)
        return masks.repeat(-(-len(like) // 32), 1)[: len(like)]

    def surprisal(self, output: Tensor, persistence: Tensor, innovation: Tensor) -> Tensor:
        """Each row's negative log density, in nats a variable."""
        count = self.variables
        later, earlier = (torch.as_tensor(i, device=output.device) for i in coupled_pairs(count))
        logit, shift, log_scale, pull, coupling = output.split(parameter_sizes(count))
        log_scale = LOG_SCALE_LIMIT * torch.tanh(log_scale / LOG_SCALE_LIMIT)
        innovation = innovation.T.contiguous()[:, None]
        mean = (
            shift
            + pull
            * persistence.T.contiguous().clamp(-PERSISTENCE_LIMIT, PERSISTENCE_LIMIT)[:, None]
        )
        mean = mean.index_add(0, later, coupling * innovation[earlier])
        standard = (innovation - mean) * torch.exp(-log_scale)
        joint = logit[0].log_softmax(0) - (standard.square() / 2 + log_scale).sum(0)
        return math.log(2 * math.pi) / 2 - joint.logsumexp(0) / count
