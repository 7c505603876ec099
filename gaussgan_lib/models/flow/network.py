"""The network that gives a flow's velocity.

Tensors are (feature, token, example). Every layer is then one matrix product, with no copy.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

TAP_GAIN = 3.0  # taps are stored this much smaller, so that they learn this much faster


class Dense(nn.Module):
    """A linear map of the first axis."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) * gain / inputs**0.5)

    def forward(self, x: Tensor) -> Tensor:
        return (self.weight @ x.flatten(1)).view(-1, *x.shape[1:])


class LongConvolution(nn.Module):
    """Each feature has a filter of its own, which reaches over the whole window."""

    lags: Tensor

    def __init__(self, features: int, tokens: int) -> None:
        super().__init__()
        distance = torch.arange(1 - tokens, tokens).abs()
        reach = tokens ** torch.rand(features, 1)
        taps = torch.randn(features, len(distance)) * (-distance / reach).exp()
        # Flat, so that the optimiser does not take them for a matrix.
        self.taps = nn.Parameter((taps / taps.norm(dim=1, keepdim=True) / TAP_GAIN).flatten())
        places = torch.arange(tokens)
        self.register_buffer("lags", (places[:, None] - places + tokens - 1).flatten(), False)

    def forward(self, x: Tensor) -> Tensor:
        features, tokens, _ = x.shape
        taps = TAP_GAIN * self.taps.view(features, -1)
        return taps.index_select(1, self.lags).view(features, tokens, tokens) @ x


class Block(nn.Module):
    """A gated unit (Liu et al. 2021, gMLP): the context sets the gate, and the rest is filtered."""

    def __init__(self, width: int, tokens: int, context: int) -> None:
        super().__init__()
        hidden = width * 3 // 2
        self.gate, self.signal = Dense(width, hidden), Dense(width, hidden)
        self.steer = Dense(context, hidden)
        self.filter = LongConvolution(hidden, tokens) if tokens > 1 else nn.Identity()
        self.out = Dense(hidden, width, gain=0.5)

    def forward(self, x: Tensor, context: Tensor) -> Tensor:
        normal = _normalised(x)
        gate = F.silu(self.gate(normal) + self.steer(context))
        return x + self.out(gate * self.filter(self.signal(normal)))


class Network(nn.Module):
    """From several views of a series, first the white and the coloured one, to a white series."""

    def __init__(
        self,
        shape: tuple[int, int],
        *,
        views: int,
        conditions: int,
        context: int,
        patch: int,
        width: int,
        blocks: int,
    ) -> None:
        super().__init__()
        length, self.channels = shape
        self.patch, tokens, size = patch, math.ceil(length / patch), patch * self.channels
        self.tokens = tokens
        self.context = nn.Sequential(Dense(conditions, context), nn.SiLU())
        self.views, self.start = Dense(views * size, width), Dense(context, width)
        self.places = nn.Parameter(torch.zeros(width, tokens, 1))
        self.blocks = nn.ModuleList(Block(width, tokens, context) for _ in range(blocks))
        # It starts at zero, so the untrained flow leaves its Gaussian as it is.
        self.out = Dense(width, 3 * size, gain=0)

    def forward(self, views: Tensor, conditions: Tensor) -> Tensor:
        """`views` are (time, view × channel, example), and `conditions` (condition, example)."""
        length, _, count = views.shape
        padded = F.pad(views, (0, 0, 0, 0, 0, -length % self.patch))
        tokens = padded.unflatten(0, (-1, self.patch)).permute(2, 1, 0, 3).flatten(0, 1)
        context = self.context(conditions[:, None])
        x = self.views(tokens) + self.start(context)
        x = x + self.places.to(x.dtype)
        for block in self.blocks:
            x = block(x, context)
        shift, *gains = self.out(_normalised(x)).chunk(3)
        white, coloured, *_ = tokens.split(len(shift))
        out = shift + gains[0] * white + gains[1] * coloured
        series = out.unflatten(0, (self.channels, self.patch)).permute(2, 1, 0, 3)
        return series.reshape(-1, self.channels, count)[:length]


def _normalised(x: Tensor) -> Tensor:
    return x * ((x * x).mean(dim=0) + 1e-3).rsqrt()
