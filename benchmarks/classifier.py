"""A small convolutional classifier: can a network tell two sets of sequences apart?"""

import numpy as np
import torch
from torch import nn


def accuracy(real, other, seed: int = 0, steps: int = 400) -> float:
    """Balanced accuracy on unseen sequences; 0.5 is chance.

    Both sets are (sequence, time, channel), in time order where they overlap. Each is cut into
    ten runs that alternate between two halves, so that both halves see every season. Each
    half trains a network that is tested on the other, less the windows that overlap its own.
    """
    real, other = np.asarray(real, np.float64), np.asarray(other, np.float64)
    inputs = [_values_and_changes(sequences, real) for sequences in (real, other)]
    halves = [_halves(sequences) for sequences in (real, other)]
    scores = []
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        for fold in (0, 1):
            network = _train(
                [x[half == fold] for x, half in zip(inputs, halves, strict=True)], steps
            )
            with torch.no_grad():
                for label, (x, half) in enumerate(zip(inputs, halves, strict=True)):
                    guesses = network(x[half == 1 - fold])[:, 0] > 0
                    scores.append((guesses == label).float().mean().item())
    return float(np.mean(scores))


def _values_and_changes(sequences: np.ndarray, real: np.ndarray) -> torch.Tensor:
    values = (sequences - real.mean(axis=(0, 1))) / (real.std(axis=(0, 1)) + 1e-9)
    changes = np.diff(sequences, axis=1) / (np.diff(real, axis=1).std(axis=(0, 1)) + 1e-9)
    both = np.concatenate([values[:, 1:], changes], axis=2, dtype=np.float32)
    return torch.from_numpy(both).transpose(1, 2).contiguous()


def _halves(sequences: np.ndarray) -> np.ndarray:
    """0 or 1 for each sequence, or -1 for those dropped where two runs meet."""
    # Over two years, five runs a year put each season once in each half.
    run = np.arange(len(sequences)) * 10 // len(sequences)
    half = run % 2
    for first in np.flatnonzero(np.diff(run)) + 1:
        for index in np.flatnonzero(run == run[first]):
            if not _overlap(sequences[first - 1], sequences[index]):
                break
            half[index] = -1
    return half


def _overlap(earlier: np.ndarray, later: np.ndarray, steps: int = 8) -> bool:
    """Whether `later` starts inside `earlier`, also if each was standardised on its own."""
    pieces = np.lib.stride_tricks.sliding_window_view(earlier, steps, axis=0)
    pieces = np.concatenate([pieces, later[:steps].T[None]])
    pieces = (pieces - pieces.mean(axis=2, keepdims=True)) / (pieces.std(2, keepdims=True) + 1e-9)
    return bool((np.abs(pieces[:-1] - pieces[-1]).max(axis=(1, 2)) < 1e-3).any())


def _train(classes: list[torch.Tensor], steps: int, batch: int = 16) -> nn.Module:
    network = nn.Sequential(
        nn.Conv1d(classes[0].shape[1], 32, 5),
        nn.ReLU(),
        nn.Conv1d(32, 32, 5, stride=2),
        nn.ReLU(),
        nn.AdaptiveAvgPool1d(1),
        nn.Flatten(),
        nn.Linear(32, 1),
    )
    optimiser = torch.optim.Adam(network.parameters(), 5e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.05, steps)
    labels = torch.arange(2.0).repeat_interleave(batch)
    for _ in range(steps):
        x = torch.cat([members[torch.randint(len(members), (batch,))] for members in classes])
        loss = nn.functional.binary_cross_entropy_with_logits(network(x)[:, 0], labels)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return network
