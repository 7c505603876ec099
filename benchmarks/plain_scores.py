"""The four standard scores, written plainly in torch: the yardstick for speed and for the tests."""

import numpy as np
import scipy.linalg
import torch
import torch.nn.functional as F
from torch import nn


class Recurrent(nn.Module):
    """Torch's own GRU, the quickest plain one, with TensorFlow's first weights."""

    def __init__(self, inputs, width):
        super().__init__()
        self.gru, self.head = nn.GRU(inputs, width, batch_first=True), nn.Linear(width, 1)
        for weight in self.parameters():
            (nn.init.xavier_uniform_ if weight.ndim == 2 else nn.init.zeros_)(weight)
        nn.init.ones_(self.gru.bias_ih_l0[: 2 * width])

    def forward(self, x):
        return self.head(self.gru(x)[0])[..., 0]


def batch(x, size=128):
    return x[torch.randperm(len(x))[:size]]


def descend(optimiser, loss):
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def discriminative(real, synthetic):
    net = Recurrent(real.shape[2], real.shape[2] // 2)
    optimiser, cut = torch.optim.Adam(net.parameters()), int(0.8 * len(real))
    real, synthetic = batch(real, len(real)), batch(synthetic, len(real))
    for _ in range(2000):
        on_real, on_fake = (net(batch(x[:cut]))[:, -1] for x in (real, synthetic))
        descend(optimiser, F.softplus(-on_real).mean() + F.softplus(on_fake).mean())
    right = torch.cat([net(real[cut:])[:, -1] > 0, net(synthetic[cut:])[:, -1] <= 0])
    return abs(right.float().mean().item() - 0.5)


def predictive(real, synthetic):
    net = Recurrent(real.shape[2] - 1, real.shape[2] // 2)
    optimiser = torch.optim.Adam(net.parameters())

    def error(x):
        return F.l1_loss(net(x[:, :-1, :-1]).sigmoid(), x[:, 1:, -1])

    for _ in range(5000):
        descend(optimiser, error(batch(synthetic)))
    return error(real).item()


class Block(nn.Module):
    def __init__(self, outputs, dilation):
        super().__init__()
        self.first = nn.Conv1d(64, outputs, 3, padding=dilation, dilation=dilation)
        self.second = nn.Conv1d(outputs, outputs, 3, padding=dilation, dilation=dilation)
        self.skip = nn.Identity() if outputs == 64 else nn.Conv1d(64, outputs, 1)

    def forward(self, x):
        return self.second(F.gelu(self.first(F.gelu(x)))) + self.skip(x)


class Encoder(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.embed = nn.Linear(channels, 64)
        self.blocks = nn.Sequential(*(Block(320 if i == 10 else 64, 2**i) for i in range(11)))

    def forward(self, x):
        x = self.embed(x)
        if self.training:
            x = x * (torch.rand(*x.shape[:2], 1) < 0.5)
        return F.dropout(self.blocks(x.transpose(1, 2)), 0.1, self.training).transpose(1, 2)


def contrast(one, other):
    """Of (set, n, code): each code picks its twin out of the 2n - 1 others."""
    both, n = torch.cat([one, other], dim=1), one.shape[1]
    likeness = (both @ both.transpose(1, 2)).masked_fill(torch.eye(2 * n, dtype=bool), -torch.inf)
    surprise = -likeness.log_softmax(dim=2)
    return (surprise.diagonal(n, 1, 2).mean() + surprise.diagonal(-n, 1, 2).mean()) / 2


def contrastive_loss(one, other):
    losses = []
    while True:
        losses.append(contrast(one.transpose(0, 1), other.transpose(0, 1)) + contrast(one, other))
        if one.shape[1] == 1:
            return sum(losses) / 2 / len(losses)
        one, other = (F.max_pool1d(x.transpose(1, 2), 2).transpose(1, 2) for x in (one, other))


def context_fid(real, synthetic):
    net, length = Encoder(real.shape[2]), real.shape[1]
    rng = np.random.default_rng(torch.randint(2**31, ()).item())
    optimiser = torch.optim.AdamW(net.parameters(), 1e-3)
    mean = torch.optim.swa_utils.AveragedModel(net)
    mean.update_parameters(net)
    for _ in range(200 if real.numel() <= 100_000 else 600):
        shared = rng.integers(2, length + 1)
        left = rng.integers(length - shared + 1)
        start, end = rng.integers(left + 1), rng.integers(left + shared, length + 1)
        shifts = rng.integers(-start, length - end + 1, size=8)
        x = torch.stack(
            [w[start + s : end + s] for w, s in zip(batch(real, 8), shifts, strict=True)]
        )
        one, other = net(x[:, : left - start + shared]), net(x[:, left - start :])
        descend(optimiser, contrastive_loss(one[:, -shared:], other[:, :shared]))
        mean.update_parameters(net)
    mean.eval()
    with torch.no_grad():
        a, b = (
            torch.cat([mean(part).amax(dim=1) for part in x.split(64)]).double().numpy()
            for x in (real, synthetic)
        )
    return frechet_distance(a, b)


def frechet_distance(a, b):
    one, other = np.cov(a.T), np.cov(b.T)
    spread = np.trace(one + other - 2 * scipy.linalg.sqrtm(one @ other).real)
    return np.square(a.mean(axis=0) - b.mean(axis=0)).sum() + spread


def correlational(real, synthetic):
    one, other = (
        x[torch.randint(len(x), (len(real) // 5,))].flatten(0, 1).T.corrcoef()
        for x in (real, synthetic)
    )
    return (one - other).tril().abs().sum().item() / 10
