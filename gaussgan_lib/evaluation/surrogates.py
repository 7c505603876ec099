"""Real sequences with one kind of structure taken out (Theiler et al. 1992, surrogate data).

Generators tend to lose these three. Real data against its surrogates teaches a score for each,
without a look at the samples.
"""

from collections.abc import Iterator

import numpy as np

from .defects import DEFECTS

SURROGATES = {
    "arrow of time": "time_reversal",
    "nonlinearity": "scrambled_phases",
    "coupling": "mixed_channels",
}


def is_clock(real: np.ndarray) -> np.ndarray:
    """Which channels are the same in every window. Spoiling them tells nothing of the rest."""
    return real.std(axis=0).mean(axis=0) <= 0.01 * real.std(axis=(0, 1))


def surrogates(real: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    varies = ~is_clock(real)
    for name, defect in SURROGATES.items():
        values = real.copy()
        values[..., varies] = DEFECTS[defect].function(
            real[..., varies], 1, np.random.default_rng(0)
        )
        yield name, values
