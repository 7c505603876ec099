"""A forecaster and a classifier in closed form: ridge regression on random nonlinear features.

Their scales come from the real training data alone, so all sets are read in the same way.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from ..errors import InputError
from ..series import thin
from .residuals import RESOLUTION, Scale, batches

MOST_EXAMPLES = 10_000  # of each set
SHORTEST = 4  # steps
LONGEST_HORIZON, LONGEST_CONTEXT, MOST_INPUTS, HIDDEN = 12, 48, 400, 200
KERNELS, TAPS, MOST_DILATIONS = 32, 9, 6  # kernels at each dilation


@dataclass(frozen=True)
class Examples:
    """A row for each example, with the `window` that it was taken from."""

    features: np.ndarray
    targets: np.ndarray
    window: np.ndarray


def ridge(parts: list[Examples]) -> Any:
    """The penalty is that of a prior under which all features together explain one SD."""
    from sklearn.linear_model import Ridge  # slow to import

    features = np.vstack([it.features for it in parts], dtype=float)
    targets = np.vstack([it.targets for it in parts])
    return Ridge(alpha=features.shape[1], copy_X=False).fit(features, targets)


class Forecaster:
    """Predicts the next steps' departures from the last value, so that a drift costs little."""

    def __init__(self, real: np.ndarray) -> None:
        _, length, channels = real.shape
        if length < SHORTEST:
            raise InputError(f"A forecast needs sequences of {SHORTEST} steps, not {length}.")
        self._scale, self._horizon = Scale(real), min(length // 4, LONGEST_HORIZON)
        self._context = max(min(length // 2, LONGEST_CONTEXT, MOST_INPUTS // channels), 2)
        changes = np.diff(thin(real, 500), axis=1) / self._scale.sd
        self._usual_change = np.mean(changes**2, axis=(0, 1)) + RESOLUTION**2  # a mean square
        inputs = self._cut(real)[0]
        self._standard = Scale(inputs[:, None])
        self._weights = np.random.default_rng(0).standard_normal((inputs.shape[1], HIDDEN))

    def examples(self, values: np.ndarray) -> Examples:
        inputs, targets, window = self._cut(values)
        inputs = self._standard.standardised(inputs)
        hidden = np.tanh(inputs @ self._weights / np.sqrt(len(self._weights)) + self._weights[0])
        return Examples(np.hstack([inputs, hidden]), targets, window)

    def errors(self, guesses: np.ndarray, test: Examples) -> np.ndarray:
        """Each example's squared error, where repeating the last value scores 1 on average."""
        shape = len(guesses), -1, self._horizon
        truth = test.targets.reshape(shape)
        errors, naive = (guesses.reshape(shape) - truth) ** 2, np.mean(truth**2, axis=(0, 2))
        if not (varies := naive > RESOLUTION**2).any():
            raise InputError("The held-out sequences stand still, so there is nothing to forecast.")
        return np.mean(errors[:, varies] / naive[varies, None], axis=(1, 2))

    def _cut(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Inputs and targets from any place in the windows, and the window of each."""
        crops = sliding_window_view(values, self._context + self._horizon, axis=1)
        chosen = thin(np.arange(len(crops) * crops.shape[1]), MOST_EXAMPLES)
        window, first = np.divmod(chosen, crops.shape[1])
        steps = self._scale.standardised(crops[window, first].transpose(0, 2, 1))
        past, future = np.split(steps, [self._context], axis=1)
        changes, last = np.diff(past, axis=1), past[:, -1:]
        # A restless stretch is scaled down, since held-out data may be livelier than any before.
        size = np.sqrt(1 + np.mean(changes**2, axis=1, keepdims=True) / self._usual_change)
        inputs = np.hstack([changes, last]) / size
        targets = ((future - last) / size).transpose(0, 2, 1)
        return inputs.reshape(len(steps), -1), targets.reshape(len(steps), -1), window


class Classifier:
    """Reads how often random convolutions fire, and their peaks (Dempster et al. 2020, ROCKET)."""

    def __init__(self, real: np.ndarray, labels: np.ndarray) -> None:
        _, length, channels = real.shape
        self._scale, self._classes = Scale(real), pd.unique(labels)
        self._taps, rng = min(TAPS, length // 2), np.random.default_rng(0)
        dilations = 2 ** np.arange(MOST_DILATIONS)
        self._dilations = dilations[dilations * (self._taps - 1) < length]
        kernels = rng.standard_normal((len(self._dilations), channels, self._taps, KERNELS))
        # Each kernel is blind to the level, and reads one channel or two.
        reads = rng.random(kernels[:, :, :1].shape).argsort(axis=1) <= np.arange(KERNELS) % 2
        kernels = (kernels - kernels.mean(axis=2, keepdims=True)) * reads / np.sqrt(self._taps)
        self._kernels = kernels.reshape(len(kernels), -1, KERNELS).astype(np.float32)
        self._thresholds = rng.uniform(-1, 1, KERNELS).astype(np.float32)
        self._standard = Scale(self._features(thin(real, 500))[:, None])

    def examples(self, values: np.ndarray, labels: np.ndarray) -> Examples:
        window = thin(np.arange(len(values)), MOST_EXAMPLES)
        features = self._standard.standardised(self._features(values[window]))
        return Examples(features, 1.0 * (labels[window, None] == self._classes), window)

    @staticmethod
    def hits(guesses: np.ndarray, test: Examples) -> np.ndarray:
        return test.targets[np.arange(len(guesses)), guesses.argmax(axis=1)]

    def _features(self, values: np.ndarray) -> np.ndarray:
        return np.vstack([self._responses(part) for part in batches(values, values[0].size)])

    def _responses(self, values: np.ndarray) -> np.ndarray:
        steps = self._scale.standardised(values).astype(np.float32)
        features = [steps.mean(axis=1)]
        for dilation, kernels in zip(self._dilations, self._kernels, strict=True):
            span = dilation * (self._taps - 1) + 1
            taps = sliding_window_view(steps, span, axis=1)[..., ::dilation]
            response = taps.reshape(*taps.shape[:2], -1) @ kernels
            features += [np.mean(response > self._thresholds, axis=1), response.max(axis=1)]
        return np.hstack(features)
