"""TS2Vec (Yue et al. 2022), the encoder whose codes Context-FID compares."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..nn.device import CPU, seeded

WIDTH, CODE, BLOCKS = 64, 320, 11
BATCH, RATE, MASKED, DROPOUT = 8, 1e-3, 0.5, 0.1
STEPS, SMALL_STEPS, SMALL_VALUES = 600, 200, 100_000
ENCODED_STEPS = 1536  # at once, so that they stay in the cache


class Convolution(nn.Module):
    """Kernel 3 with zero padding, on (sequence, time, channel). Without a dilation, its centre."""

    def __init__(self, inputs: int, outputs: int, dilation: int | None, fan_in: int) -> None:
        super().__init__()
        self.dilation, bound = dilation, fan_in**-0.5
        taps = 3 if dilation else 1
        self.weight = nn.Parameter(torch.empty(outputs, taps * inputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(outputs).uniform_(-bound, bound))

    def forward(self, x: Tensor) -> Tensor:
        (_, length, channels), gap = x.shape, self.dilation or 0
        if not self.training:
            # oneDNN is far quicker on large batches, given as images with their channels last.
            kernel = self.weight.view(len(self.weight), 1, -1, channels).permute(0, 3, 1, 2)
            image = x[:, None].permute(0, 3, 1, 2)
            out = F.conv2d(image, kernel, self.bias, padding=(0, gap), dilation=gap or 1)
            return out.permute(0, 2, 3, 1)[:, 0]
        if gap:
            # Negative padding cuts off, so these shift along time.
            shift = min(gap, length)
            earlier, later = (F.pad(x, (0, 0, steps, -steps)) for steps in (shift, -shift))
            x = torch.cat([earlier, x, later], dim=2)
        return F.linear(x, self.weight, self.bias)


class Block(nn.Module):
    def __init__(self, outputs: int, dilation: int | None) -> None:
        super().__init__()
        self.first = Convolution(WIDTH, outputs, dilation, fan_in=3 * WIDTH)
        self.second = Convolution(outputs, outputs, dilation, fan_in=3 * outputs)
        self.skip = nn.Identity() if outputs == WIDTH else Convolution(WIDTH, outputs, None, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        return self.second(F.gelu(self.first(F.gelu(x)))) + self.skip(x)


class Encoder(nn.Module):
    """A dilation as long as the window reads only padding, so those blocks see one step alone."""

    def __init__(self, length: int, channels: int) -> None:
        super().__init__()
        self.embed = nn.Linear(channels, WIDTH)
        self.across_steps, self.within_steps = nn.Sequential(), nn.Sequential()
        for block in range(BLOCKS):
            outputs = CODE if block == BLOCKS - 1 else WIDTH
            if 2**block < length:
                self.across_steps.append(Block(outputs, 2**block))
            else:
                self.within_steps.append(Block(outputs, None))

    def forward(self, windows: Tensor) -> Tensor:
        return self.within_steps(self.across_steps(self.embed(windows))).amax(dim=1)

    def overlaps(self, first: Tensor, second: Tensor, shared: int) -> Tensor:
        """(2 × sequence, time, code), with noise, of the steps that the two crops share."""
        first, second = (
            self.across_steps(self.embed(crop) * (torch.rand(*crop.shape[:2], 1) >= MASKED))
            for crop in (first, second)
        )
        codes = self.within_steps(torch.cat([first[:, -shared:], second[:, :shared]]))
        return codes * torch.rand(codes.shape).ge_(DROPOUT).div_(1 - DROPOUT)


def fit_encoder(windows: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The running mean of the weights over all steps of training."""
    with seeded(CPU, int(rng.integers(2**32))), torch.enable_grad():
        encoder = Encoder(*windows.shape[1:])
        optimiser = torch.optim.AdamW(encoder.parameters(), RATE, fused=True)
        weights = encoder.state_dict()
        means = {name: weight.clone() for name, weight in weights.items()}
        for step in range(SMALL_STEPS if windows.size <= SMALL_VALUES else STEPS):
            batch = windows[rng.choice(len(windows), BATCH, replace=False)]
            optimiser.zero_grad()
            contrastive_loss(encoder.overlaps(*_crops(batch, rng))).backward()
            optimiser.step()
            torch._foreach_lerp_(list(means.values()), list(weights.values()), 1 / (step + 2))
    return {name: mean.numpy() for name, mean in means.items()}


def encode(weights: dict[str, np.ndarray], windows: np.ndarray) -> np.ndarray:
    """A code for each window: the maximum over its steps."""
    with seeded(CPU, 0):  # leaves the caller's random numbers alone
        encoder = Encoder(*windows.shape[1:]).eval()
    encoder.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    batches = torch.from_numpy(windows).split(max(ENCODED_STEPS // windows.shape[1], 1))
    with torch.inference_mode():
        return torch.cat([encoder(batch) for batch in batches]).numpy()


def _crops(batch: np.ndarray, rng: np.random.Generator) -> tuple[Tensor, Tensor, int]:
    """Two stretches of each window, and how many steps they share."""
    length = batch.shape[1]
    shared = int(rng.integers(2, length + 1))
    left = rng.integers(length - shared + 1)
    start, end = rng.integers(left + 1), rng.integers(left + shared, length + 1)
    shifts = rng.integers(-start, length - end + 1, size=(len(batch), 1))
    both = torch.from_numpy(batch[np.arange(len(batch))[:, None], np.arange(start, end) + shifts])
    return both[:, : left - start + shared], both[:, left - start :], shared


def contrastive_loss(codes: Tensor) -> Tensor:
    """Each step against the other windows and the other steps, after each halving of time."""
    losses = []
    while True:
        across_windows = _contrast(codes.transpose(0, 1))
        across_steps = _contrast(torch.cat(codes.chunk(2), dim=1))
        losses.append((across_windows + across_steps) / 2)
        if (pairs := codes.shape[1] // 2) == 0:
            return torch.stack(losses).mean()
        codes = torch.maximum(*codes[:, : 2 * pairs].unflatten(1, (pairs, 2)).unbind(2))


def _contrast(codes: Tensor) -> Tensor:
    """The cross-entropy of finding, for each of (set, 2n, code), its twin n places on."""
    count = codes.shape[1]
    not_itself = torch.zeros(count, count).fill_diagonal_(-torch.inf)
    likeness = torch.baddbmm(not_itself, codes, codes.transpose(1, 2))
    twins = torch.arange(count).roll(count // 2).repeat(len(codes))
    return F.cross_entropy(likeness.flatten(0, 1), twins)
