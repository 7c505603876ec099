"""Two models that learn next to nothing, and show what a score rewards.

They are plain classes, as a user's would be: `gg.fit(Gaussian, train)`.
"""

import numpy as np


class Gaussian:
    """The normal distribution with the mean and covariance of whole training windows."""

    def fit(self, train: np.ndarray, seed: int) -> None:
        self.mean = train.mean(axis=0)
        anomalies = (train - self.mean).reshape(len(train), -1)
        self.root = np.linalg.qr(anomalies, mode="r") / np.sqrt(len(train))

    def sample(self, count: int, seed: int) -> np.ndarray:
        noise = np.random.default_rng(seed).standard_normal((count, len(self.root)))
        return self.mean + (noise @ self.root).reshape(count, *self.mean.shape)


class Copies:
    """The training windows themselves, shuffled."""

    def fit(self, train: np.ndarray, seed: int) -> None:
        self.train = train

    def sample(self, count: int, seed: int) -> np.ndarray:
        order = np.random.default_rng(seed).permutation(len(self.train))
        return self.train[np.resize(order, count)]
