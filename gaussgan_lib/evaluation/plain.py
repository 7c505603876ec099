"""Faults that show in a single sample: values far beyond anything real, and a dead channel."""

import numpy as np
from scipy import special

from ..series import Schema
from .finding import Example, Finding, amount, number, percent
from .groups import Grouped
from .residuals import RESOLUTION, Scale, batches
from .tails import tail_chance

FAR, FAR_IF_WANDERING = 1, 4  # real ranges beyond the real range
STEEPEST = 25  # about the tail index of a Gaussian's largest values
BRIEF = 0.1  # share of a sequence's steps; what lasts no longer is a spike
STILL = 1e-3 * RESOLUTION  # SDs


def extent(values: np.ndarray) -> np.ndarray:
    """Each sequence's highest value, lowest value and largest change: (3, sequence, channel)."""
    parts = []
    for rows in batches(np.arange(len(values)), values[0].size):
        x = np.ascontiguousarray(values[rows].transpose(0, 2, 1))
        parts.append([x.max(axis=2), x.min(axis=2), np.abs(np.diff(x)).max(axis=2)])
    return np.concatenate(parts, axis=1)


class Plain:
    """`wanders` marks the channels that may well leave their range in a fresh record."""

    def __init__(self, real: Grouped, scale: Scale, wanders: np.ndarray, schema: Schema) -> None:
        self._real, self._scale, self._schema = real, scale, schema
        self._high, self._low, self._jump = extent(real.values)
        self._far = np.where(wanders, FAR_IF_WANDERING, FAR)

    def __call__(self, samples: np.ndarray, independent: float) -> list[Finding]:
        """`independent` is the share of the samples that count as separate trials."""
        high, low, jump = extent(samples)
        found = []
        for channel in range(samples.shape[2]):
            far = self._far_values(samples, channel, high[:, channel], low[:, channel])
            found.append(far or self._far_jumps(samples, channel, jump[:, channel]))
            found.append(self._dead(samples, channel, jump[:, channel], independent))
        return [finding for finding in found if finding]

    def _far_values(
        self, samples: np.ndarray, channel: int, high: np.ndarray, low: np.ndarray
    ) -> Finding | None:
        top, bottom = self._high[:, channel], self._low[:, channel]
        sd, middle = self._scale.sd[channel], self._scale.mean[channel]
        reach = self._far[channel] * max(top.max() - bottom.min(), sd)
        # Where most real windows touch one bound, such as zero rain, nothing goes far past it.
        ceiling = top.max() + (sd if np.mean(top == top.max()) > 0.5 else reach)
        floor = bottom.min() - (sd if np.mean(bottom == bottom.min()) > 0.5 else reach)
        excess = np.maximum(high - ceiling, floor - low)
        if not (excess > 0).any():
            return None
        worst = int(excess.argmax())
        is_high = high[worst] - ceiling >= floor - low[worst]
        value, real = (high[worst], top) if is_high else (low[worst], bottom)
        chance = tail_chance(np.abs(real - middle) + RESOLUTION * sd, abs(value - middle), STEEPEST)
        beyond = (samples[excess > 0, :, channel] > ceiling) | (
            samples[excess > 0, :, channel] < floor
        )
        what = "have a spike of" if beyond.mean() <= BRIEF else "reach"
        unit = self._schema.units[channel]
        text = (
            f"{percent(np.mean(excess > 0))} of samples {what} {amount(value, unit)}; real values "
            f"run from {number(bottom.min())} to {amount(top.max(), unit)}"
        )
        return self._far_finding(samples, worst, channel, chance, abs(value - middle) / sd, text)

    def _far_jumps(self, samples: np.ndarray, channel: int, jump: np.ndarray) -> Finding | None:
        """A spike can stay within the range of a record that drifts."""
        real, sd = self._jump[:, channel], self._scale.sd[channel]
        is_far = jump > (1 + FAR_IF_WANDERING) * real.max() + RESOLUTION * sd
        if not is_far.any():
            return None
        chance = tail_chance(real + RESOLUTION * sd, jump.max(), STEEPEST)
        unit = self._schema.units[channel]
        text = (
            f"{percent(is_far.mean())} of samples jump by up to {amount(jump.max(), unit)} in one "
            f"step; the largest real jump is {amount(real.max(), unit)}"
        )
        worst = int(jump.argmax())
        return self._far_finding(samples, worst, channel, chance, jump[worst] / sd, text)

    def _far_finding(
        self, samples: np.ndarray, worst: int, channel: int, chance: float, size: float, text: str
    ) -> Finding:
        name, trials = self._schema.channels[channel], len(samples) * samples.shape[2]
        example = Example(samples[worst])
        return Finding(name, "far values", size, chance * trials, f"{name}: {text}", example)

    def _dead(
        self, samples: np.ndarray, channel: int, jump: np.ndarray, independent: float
    ) -> Finding | None:
        still = STILL * self._scale.sd[channel]
        if not (is_dead := jump <= still).any():
            return None
        # Real outages and dry spells come in runs, so the worst group says how many may come.
        real, group = self._real.values[..., channel], self._real.group
        half_dead = np.mean(np.abs(np.diff(real)) <= still, axis=1) > 0.5
        usual = np.mean(self._jump[:, channel] <= still)
        worst = np.max(np.bincount(group, half_dead) / np.bincount(group))
        allowed = min(max(usual, min(worst, usual + 0.25)) + 1 / len(real), 1)
        trials = max(round(independent * len(samples)), 1)
        p = special.bdtrc(int(is_dead.mean() * trials) - 1, trials, allowed) * samples.shape[2]
        name, unit = self._schema.channels[channel], self._schema.units[channel]
        first = samples[is_dead, 0, channel]
        if not is_dead.all():
            text = f"is constant in {percent(is_dead.mean())} of samples"
        elif np.ptp(first) <= still:
            text = f"is constant at {amount(first[0], unit)} in all samples"
        else:
            text = "is constant within each sample"
        text += f"; {percent(usual) if usual else 'none'} of the real windows are constant"
        example = Example(samples[is_dead.argmax()])
        return Finding(name, "constant", is_dead.mean() / allowed, p, f"{name} {text}", example)
