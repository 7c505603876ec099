"""Finding samples that hold a piece of the training data, under noise too.

`twins` finds whole copies, however few. This finds loose and partial ones, where they are many.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg, special

from ..series import thin
from .finding import EVERY_CHANNEL, TRAINING, Example, Finding, percent
from .information import Information
from .placement import Placed
from .residuals import RESOLUTION, Scale

LONGEST_PIECE = 64  # steps
COMPONENTS = 40
MOST_SEARCHED, MOST_HELD_OUT = 500, 100
HONEST_SHARE = 0.02
MARGIN = 0.6
LEVEL_IGNORED = 0.7  # most of a piece's mean is taken off, so that its shape decides
SEARCH_CELLS = 2_000_000


class CopyFinder:
    """A sample is a copy if one piece of the training data is far nearer to it than the next ones.

    In periodic or smooth data many pieces are about equally near, so honest samples pass.
    Held-out data sets how much nearer is too near.
    """

    def __init__(
        self,
        train: np.ndarray,
        test: Placed,
        scale: Scale,
        information: Information,
        name: str = TRAINING,
    ) -> None:
        """No two `train` windows overlap. A finding calls them by `name`."""
        self._name = name
        _, length, channels = train.shape
        self._scale, self._steps = scale, min(length // 3, LONGEST_PIECE)
        tiled = train[:, : length // self._steps * self._steps]
        self._tiles = tiled.reshape(-1, self._steps, channels)
        self._information = information
        tiles = self._standard(self._tiles)
        tiles -= tiles.mean(axis=1, keepdims=True) * LEVEL_IGNORED
        pieces = tiles.reshape(len(tiles), -1)
        # A sketch of the main components: it keeps what tells pieces apart, and drops noise.
        mixtures = np.random.default_rng(0).standard_normal((len(pieces), COMPONENTS), np.float32)
        basis = linalg.qr(pieces.T @ mixtures, mode="economic")[0]
        self._pieces = pieces @ basis
        shaped = basis.reshape(self._steps, channels, -1)
        self._basis = (shaped - shaped.mean(axis=0) * LEVEL_IGNORED).reshape(basis.shape)
        honest = self._nearness(thin(test.values, MOST_HELD_OUT))[0]
        # Honest samples come a fraction as near at most that fraction as often, so a second,
        # tighter limit shows exact copies even where little data is held out.
        fractions = np.array([1, 0.2])
        self._limits = fractions * MARGIN * np.quantile(honest, HONEST_SHARE)
        trials = min(len(honest), len(test.separate) * (length // self._steps))
        seen = 2 * (honest[:, None] < self._limits).sum(axis=0)
        self._allowed = np.maximum((seen + fractions) / trials, HONEST_SHARE)

    def __call__(self, samples: np.ndarray) -> Finding:
        samples = thin(samples, MOST_SEARCHED)
        nearness, piece, start = self._nearness(samples)
        counts = (nearness[:, None] < self._limits).sum(axis=0)
        p_values = special.bdtrc(counts - 1, len(nearness), self._allowed)  # binomial tails
        share, best = counts[0] / len(nearness), nearness.argmin()
        source = np.full(samples.shape[1:], np.nan)
        source[start[best] : start[best] + self._steps] = self._tiles[piece[best]]
        text = f"{percent(share)} of the samples repeat {self._name}"
        size, p = share / self._allowed[0], len(counts) * p_values.min()
        return Finding(EVERY_CHANNEL, "copies", size, p, text, Example(samples[best], source))

    def _standard(self, values: np.ndarray) -> np.ndarray:
        return self._scale.standardised(values).astype(np.float32)

    def _nearness(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Distance to the nearest training piece over that to the third nearest; which piece that
        is; and the sample's step at which it fits.

        The second may be the nearest's neighbour in time. Training pieces lie end to end, so
        one of a sample's `steps` shifts lines up with a piece of whatever it copies.
        """
        steps, pieces = self._steps, self._pieces
        start = (samples.shape[1] - 2 * steps + 1) // 2
        middle = self._standard(samples[:, start : start + 2 * steps - 1])
        width = steps * samples.shape[2]
        shifts = sliding_window_view(middle.reshape(len(middle), -1), width, axis=1)
        shifts = shifts[:, :: samples.shape[2]]
        # With these two extra columns, one product gives the squared distances.
        table = np.vstack(
            [-2 * pieces.T, np.vecdot(pieces, pieces), np.ones(len(pieces), np.float32)]
        )
        found, batch = [], SEARCH_CELLS // (steps * len(pieces)) + 1
        for first in range(0, len(samples), batch):
            sought = np.ascontiguousarray(shifts[first : first + batch]) @ self._basis
            norms = np.vecdot(sought, sought)[..., None]
            extended = np.concatenate([sought, np.ones_like(norms), norms], axis=2)
            every = extended @ table
            squared = every.min(axis=1)
            piece = squared.argmin(axis=1)
            shift = every[np.arange(len(every)), :, piece].argmin(axis=1)
            nearest = np.sort(np.partition(squared, 2, axis=1)[:, :3]).clip(0)
            nearest += RESOLUTION**2 * COMPONENTS + 1e-5 * norms.mean(axis=1)
            found.append((np.sqrt(nearest[:, 0] / nearest[:, 2]), piece, start + shift))
        ratio, piece, step = map(np.concatenate, zip(*found, strict=True))
        return np.where(self._information.is_plain(self._tiles[piece]), 1, ratio), piece, step
