"""Taking the network's slow drift out of long runs.

A likelihood judges one step at a time, so it barely notices a bias of a few hundredths of a
surprise; over hundreds of steps that bias moves means and correlations. In the training data,
surprises are uncorrelated with the linear predictors and the calendar. Requiring the same of the
model's own runs gives them the data's cycles and linear dependence.
"""

from dataclasses import replace

import numpy as np

from .chains import MOST_CHAINS, Chains, drift_basis

ROUNDS = 3
LOOKS, SPACING = 100, 5  # how often a round looks at its chains, and the steps between looks


def fit_drift(chains: Chains, burn_in: int, rng: np.random.Generator) -> np.ndarray:
    """The weights on `drift_basis` that cancel the expected surprise."""
    calendar = chains.features.calendar
    now = calendar.chain_starts(MOST_CHAINS, MOST_CHAINS, 1, rng)
    now = now + rng.integers(1000, size=now.shape) * calendar.step  # at all times of day
    past, _ = chains.burn_in(now[:, 0], burn_in, rng)
    for _ in range(ROUNDS):
        gram, moments = 0.0, 0.0
        for _ in range(min(LOOKS, burn_in // SPACING + 1)):
            chains.run(past, now + np.arange(SPACING) * calendar.step, rng)
            now = now + SPACING * calendar.step
            known, of_time = chains.memory.recall(past), chains.features.of_time(now, now)[:, 0]
            view, mixture = chains.forecast(known, of_time)
            basis = drift_basis(known, of_time).astype(float)
            gram += basis.T @ basis
            moments += basis.T @ view.out_of_frame(mixture.mean())
        steadied = gram + np.diag(np.diag(gram) * 1e-3 + 1e-6)
        chains = replace(chains, drift=-np.linalg.solve(steadied, moments).astype(np.float32))
    return chains.drift
