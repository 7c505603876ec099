"""Making the model's own long runs as steady and as lively as the data.

A likelihood judges one step at a time, after a real past. It barely notices a bias of a few
hundredths of an innovation, or a spread a few per cent too narrow, but both add up when the model
runs on its own output. In the training data, innovations have variance 1 and a known regression on
the past and the calendar. Requiring the same of the model's runs gives them the data's cycles,
variances and correlations, season by season.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..simulation.anomalies import Cycles
from ..simulation.calendar import Calendar, fit_waves
from .chains import USUAL_CHAINS, Balance, Chains

SPACING = 4  # steps between looks at the chains
GAIN_STEP, MOST_GAIN = 0.7, 0.5  # calm breeds calm, so a full correction would overshoot
SUSPECT = 0.2  # a long run's log SD this far from the data's casts doubt on the corrections


@dataclass(frozen=True)
class Aim:
    """What the training data shows."""

    sd: np.ndarray  # of the anomalies
    drift: np.ndarray  # the regression of innovations on `Inputs.drift_basis`

    @classmethod
    def of(cls, anomalies: np.ndarray, basis: np.ndarray, innovations: np.ndarray) -> Self:
        basis = basis.astype(float)
        gram = basis.T @ basis
        ridge = np.diag(gram) * len(gram) / len(basis) + 1e-3
        drift = np.linalg.solve(gram + np.diag(ridge), basis.T @ innovations)
        return cls(anomalies.std(axis=(0, 1)), drift)


def balanced(
    chains: Chains, aim: Aim, rounds: int, steps: int, rng: np.random.Generator
) -> tuple[Balance, Cycles]:
    """The corrections, and the cycles less whatever seasonal mean is left in long runs.

    If corrected runs stray from the data's SD, uncorrected ones are tried, and the nearer wins.
    """
    calendar, trials = chains.inputs.calendar, []
    for balance in (_corrections(chains, aim, rounds, steps, rng), chains.balance):
        seconds = _starts(calendar, rng)[:, None] + np.arange(3 * steps) * calendar.step
        path = replace(chains, balance=balance).burn_in(seconds[:, -1], 3 * steps, rng)[1]
        seconds, path = seconds[:, steps:] - calendar.step, path[:, steps:]
        size = np.sqrt(np.mean(path**2, axis=(0, 1)))
        misfit = np.abs(np.log((size + 1e-3) / (aim.sd + 1e-3)))
        trials.append((misfit.mean(), balance, _recentred(chains, seconds, path)))
        if misfit.max() < SUSPECT:
            break
    _, balance, cycles = min(trials, key=lambda trial: trial[0])
    return balance, cycles


def _corrections(
    chains: Chains, aim: Aim, rounds: int, steps: int, rng: np.random.Generator
) -> Balance:
    """Run for `steps`, correct what is seen, and repeat; later rounds are averaged."""
    calendar = chains.inputs.calendar
    starts = _starts(calendar, rng)
    past, _ = chains.burn_in(starts, steps, rng)
    gram, moments = np.zeros(1), np.zeros(1)
    for done in range(rounds):
        gram, moments, squares = gram * done / rounds, moments * done / rounds, []
        for _ in range(steps // SPACING + 1):
            chains.run(past, starts[:, None] + np.arange(SPACING) * calendar.step, rng)
            starts = starts + SPACING * calendar.step
            known = chains.memory.recall(past)
            of_time = chains.inputs.of_time(starts, np.zeros(len(starts)))
            view, mixture = chains.forecast(known, of_time)
            basis = chains.inputs.drift_basis(known, of_time).astype(float)
            gram = gram + basis.T @ basis
            moments = moments + basis.T @ view.out_of_frame(mixture.mean())
            squares.append(np.mean(past.innovation**2, axis=0))
        drift = aim.drift - np.linalg.solve(gram + np.diag(np.diag(gram) * 1e-6 + 1e-6), moments)
        variance = np.mean(squares, axis=0)
        if chains.inputs.windy:
            variance[-2:] = variance[-2:].mean()
        log_gain = chains.balance.log_gain - GAIN_STEP * np.log(variance + 1e-6) / 2
        balance = Balance(drift.astype(np.float32), log_gain.clip(-MOST_GAIN, MOST_GAIN))
        chains = replace(chains, balance=balance)
    return chains.balance


def _recentred(chains: Chains, seconds: np.ndarray, path: np.ndarray) -> Cycles:
    cycles, yearly = chains.inputs.cycles, np.arange(chains.inputs.calendar.yearly)
    excess = fit_waves(seconds, path, cycles.frequencies[yearly])
    if chains.inputs.windy:
        excess[:, -2:] = 0  # a calm has to stay where the network aims for it
    weights = cycles.weights.copy()
    weights[np.r_[0, 1 + yearly, 1 + len(cycles.frequencies) + yearly]] -= excess
    return replace(cycles, weights=weights)


def _starts(calendar: Calendar, rng: np.random.Generator) -> np.ndarray:
    """In all seasons and at all times of day."""
    starts = calendar.chain_starts(USUAL_CHAINS, USUAL_CHAINS, 1, rng)[:, 0]
    return starts + rng.integers(200, size=len(starts)) * calendar.step
