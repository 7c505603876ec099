"""Making the model's own long runs as steady and as lively as the data.

A likelihood judges one step at a time, after a real past. It barely notices a bias of a few
hundredths of a surprise, or a spread a few per cent too narrow, but both add up when the model
runs on its own output. In the training data, surprises have variance 1 and are uncorrelated with
the linear predictors and the calendar. Requiring the same of the model's runs gives them the
data's cycles, variances and correlations.
"""

from dataclasses import replace

import numpy as np

from .chains import MOST_CHAINS, Balance, Chains, drift_basis

SPACING = 4  # steps between looks at the chains
GAIN_STEP, MOST_GAIN = 0.5, 0.3  # calm breeds calm, so a full correction would overshoot


def fit_balance(chains: Chains, rounds: int, steps: int, rng: np.random.Generator) -> Balance:
    """Run for `steps`, correct what is seen, and repeat; later rounds are averaged."""
    calendar = chains.features.calendar
    starts = calendar.chain_starts(MOST_CHAINS, MOST_CHAINS, 1, rng)[:, 0]
    starts = starts + rng.integers(200, size=len(starts)) * calendar.step  # at all times of day
    past, _ = chains.burn_in(starts, steps, rng)
    gram, moments = np.zeros(1), np.zeros(1)
    for done in range(rounds):
        gram, moments, squares = gram * done / rounds, moments * done / rounds, []
        for look in range(0, steps, SPACING):
            seconds = starts[:, None] + (look + np.arange(SPACING + 1)) * calendar.step
            chains.run(past, seconds[:, :-1], rng)
            known = chains.memory.recall(past)
            of_time = chains.features.of_time(seconds[:, -1], np.zeros(len(starts)))
            view, mixture = chains.forecast(known, of_time)
            basis = drift_basis(known, of_time).astype(float)
            gram = gram + basis.T @ basis
            moments = moments + basis.T @ view.out_of_frame(mixture.mean())
            squares.append(np.mean(past.surprise**2, axis=0))
        starts = starts + len(squares) * SPACING * calendar.step
        drift = -np.linalg.solve(gram + np.diag(np.diag(gram) * 1e-6 + 1e-6), moments)
        variance = np.mean(squares, axis=0)
        if chains.features.windy:
            variance[-2:] = variance[-2:].mean()
        log_gain = chains.balance.log_gain - GAIN_STEP * np.log(variance + 1e-6) / 2
        balance = Balance(drift.astype(np.float32), log_gain.clip(-MOST_GAIN, MOST_GAIN))
        chains = replace(chains, balance=balance)
    return chains.balance
