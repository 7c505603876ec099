"""The discriminative and predictive scores (Yoon et al. 2019), on float32 windows."""

import math

import numpy as np

from .gru import BATCH, GRU

DISCRIMINATIVE_STEPS, PREDICTIVE_STEPS = 2000, 5000
TRAINING_SHARE = 0.8


def discriminative(real: np.ndarray, synthetic: np.ndarray, rng: np.random.Generator) -> float:
    """|accuracy - 0.5| of a GRU that tells the two apart, on a fifth of each that it never saw.

    The sides count alike, so that a constant answer scores 0 whatever their sizes.
    """
    _, length, channels = real.shape
    gru = GRU(length, channels, _width(channels), rng)
    sides = [(1, *_divided(real, rng)), (0, *_divided(synthetic, rng))]
    d_logits = np.zeros((length, BATCH), np.float32)
    for _ in range(DISCRIMINATIVE_STEPS):
        for label, train, _ in sides:
            d_logits[-1] = (gru.forward(train, _batch(train, rng))[-1] - label) / BATCH
            gru.backward(d_logits)
        gru.descend()
    right = [np.mean((gru.predict(test)[:, -1] > 0.5) == label) for label, _, test in sides]
    return float(abs(np.mean(right) - 0.5))


def predictive(real: np.ndarray, synthetic: np.ndarray, rng: np.random.Generator) -> float:
    """The mean absolute error on real windows of a GRU trained on synthetic ones.

    It predicts the last channel's next step from the other channels; NaN if there are none.
    """
    _, length, channels = real.shape
    if channels == 1:
        return math.nan
    gru = GRU(length - 1, channels - 1, _width(channels), rng)
    inputs, targets = _forecasting(synthetic)
    for _ in range(PREDICTIVE_STEPS):
        chosen = _batch(inputs, rng)
        forecast = gru.forward(inputs, chosen)
        d_forecast = np.sign(forecast - targets[chosen].T) / forecast.size
        gru.backward(d_forecast * forecast * (1 - forecast))
        gru.descend()
    inputs, targets = _forecasting(real)
    return float(np.abs(gru.predict(inputs) - targets).mean(dtype=float))


def _width(channels: int) -> int:
    return max(channels // 2, 1)


def _divided(windows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    shuffled, count = rng.permutation(windows), int(TRAINING_SHARE * len(windows))
    return shuffled[:count], shuffled[count:]


def _batch(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(len(windows), BATCH, replace=len(windows) < BATCH)


def _forecasting(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return windows[:, :-1, :-1].copy(), windows[:, 1:, -1].copy()
