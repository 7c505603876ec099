"""Other tests of synthetic series. Each gives a number that is larger the worse the samples are.

All compare at most `MOST` held-out windows with as many samples, standardised by training data.
The classifiers learn on alternate runs of neighbours and are tested on the rest.
"""

import numpy as np
import torch
from hyppo.ksample import MMD
from sklearn.ensemble import HistGradientBoostingClassifier
from torch import nn

MOST = 240
CROP = 24  # the sequence length of the TimeGAN paper


def prepared(data, samples) -> list[np.ndarray]:
    train = data.train.values[::7]
    count = min(MOST, len(data.test), len(samples))
    both = (x.values[np.arange(count) * len(x) // count] for x in (data.test, samples))
    return [((x - train.mean((0, 1))) / train.std((0, 1))).astype(np.float32) for x in both]


def mmd(real: np.ndarray, other: np.ndarray) -> float:
    """hyppo's Gaussian-kernel MMD between whole windows."""
    return MMD().statistic(*(x.reshape(len(x), -1).astype(float) for x in (real, other)))


def _labelled(real: np.ndarray, other: np.ndarray):
    learning = np.tile(np.arange(len(real)) * 6 // len(real) % 2 == 0, 2)
    x, y = np.concatenate([real, other]), np.repeat([0, 1], len(real))
    return x[learning], y[learning], x[~learning], y[~learning]


def _boosted(real: np.ndarray, other: np.ndarray) -> float:
    x, y, unseen, truth = _labelled(real, other)
    trees = HistGradientBoostingClassifier(
        learning_rate=0.2,
        max_iter=30,
        max_depth=3,
        min_samples_leaf=10,
        max_bins=32,
        random_state=0,
    )
    return trees.fit(x, y).score(unseen, truth)


def trees(real: np.ndarray, other: np.ndarray) -> float:
    """Accuracy of boosted trees on the values of a window's first `2 * CROP` steps."""
    return _boosted(*(x[:, : 2 * CROP].reshape(len(x), -1) for x in (real, other)))


def trees_on_summaries(real: np.ndarray, other: np.ndarray) -> float:
    """The same on six summaries a channel: a tougher rival than the usual test."""

    def summaries(x):
        change = np.diff(x, axis=1)
        sizes = [np.abs(change).mean(1), np.abs(np.diff(change, axis=1)).mean(1)]
        return np.hstack([x.mean(1), x.std(1), x.min(1), x.max(1), *sizes])

    return _boosted(summaries(real), summaries(other))


def gru(real: np.ndarray, other: np.ndarray, steps: int = 100) -> float:
    """TimeGAN's discriminative score, |accuracy - 0.5|, of a one-layer GRU.

    To be affordable it takes fewer and larger steps than the original, on random crops, with
    more hidden units; a window's score is the mean over its crops.
    """
    torch.manual_seed(0)
    x, y, unseen, truth = map(torch.from_numpy, _labelled(real, other))
    network, head = nn.GRU(x.shape[2], 12, batch_first=True), nn.Linear(12, 1)
    optimiser = torch.optim.Adam([*network.parameters(), *head.parameters()], 0.02, fused=True)
    crops = x.unfold(1, CROP, 1).transpose(2, 3)
    for _ in range(steps):
        rows = torch.randint(len(x), (64,))
        logits = head(network(crops[rows, torch.randint(crops.shape[1], (64,))])[1][0])[:, 0]
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, y[rows].float()).backward()
        optimiser.step()
    with torch.no_grad():
        tiles = unseen.unfold(1, CROP, CROP).transpose(2, 3).flatten(0, 1)
        guesses = head(network(tiles)[1][0]).view(len(unseen), -1).mean(1) > 0
    return abs((guesses == truth).float().mean().item() - 0.5)
