"""How much a stretch says, and so how unlikely it is to recur by luck."""

import numpy as np

from .residuals import Scale

STRAIGHT = 1e-5  # SDs: a bend this small is round-off
RAREST = 1e-3  # the least chance that two bends are of one size
STEPS_A_BEND = 3  # one odd value bends the line at three steps


class Information:
    """Nats in a stretch's most detailed channel, counted from the steps at which its line bends.

    Calms, ramps and a few counts or changes of category say little, and recur in honest data.
    """

    def __init__(self, real: np.ndarray, scale: Scale) -> None:
        self._sd = scale.sd
        bends = self._bends(real[:: real.size // 500_000 + 1]).reshape(-1, real.shape[2]).T
        share = np.mean(bends > STRAIGHT, axis=1).clip(RAREST, 1 - RAREST)
        alike = np.array([_collision(channel[channel > STRAIGHT]) for channel in bends])
        self._bent, self._straight = -np.log(share * alike), -np.log(1 - share).clip(-1)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        bent = (self._bends(values) > STRAIGHT).sum(axis=1)
        nats = bent * self._bent + np.minimum(values.shape[1] - 2 - bent, bent) * self._straight
        return nats.max(axis=1) / STEPS_A_BEND

    def is_plain(self, values: np.ndarray) -> np.ndarray:
        """Whether a stretch runs straight at most steps, in every channel."""
        return (np.mean(self._bends(values) > STRAIGHT, axis=1) < 0.5).all(axis=1)

    def _bends(self, values: np.ndarray) -> np.ndarray:
        return np.abs(np.diff(values, 2, axis=1)) / self._sd


def _collision(sizes: np.ndarray) -> float:
    """The chance that two bends are the same, in size and then in sign."""
    counts = np.unique(np.rint(sizes / STRAIGHT / 100), return_counts=True)[1]
    return max(np.sum((counts / max(len(sizes), 1)) ** 2) / 2, RAREST) if len(sizes) else 1
