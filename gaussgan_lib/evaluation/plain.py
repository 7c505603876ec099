"""Faults that show in a single sample: values far beyond anything real, and a dead channel."""

import numpy as np
from scipy import special

from ..series import Schema
from .finding import Example, Finding, amount, number, percent
from .groups import Real
from .kinds import Tier
from .residuals import RESOLUTION, Scale, batches
from .tails import tail_chance, trial_count

FAR, FAR_IF_WANDERING = 0.5, 4  # real ranges beyond the real range
FAR_JUMP = 3  # times the largest real one
HEDGE = 0.7  # the power of a chance, for a tail that is heavier than it looked
STEEPEST = 25  # about the tail index of a Gaussian's largest values
BRIEF = 0.1  # share of a sequence's steps; what lasts no longer is a spike
LEAST_DEAD, MOST_EXTRA_DEAD = 1e-3, 0.25  # shares of honest samples
SHORTEST_STUCK = 8  # steps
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

    def __init__(self, real: Real, scale: Scale, wanders: np.ndarray, schema: Schema) -> None:
        self._real, self._scale, self._schema = real.grouped, scale, schema
        self._high, self._low, self._jump = extent(real.grouped.values)
        self._largest_jump = np.maximum(self._jump.max(axis=0), real.largest_jump)
        self._far = np.where(wanders, FAR_IF_WANDERING, FAR)

    def __call__(
        self, samples: np.ndarray, independent: float, uncut: np.ndarray | None
    ) -> list[Finding]:
        """`independent` is the share of the samples that count as separate trials."""
        high, low, jump = extent(samples)
        pieces, apart, found = samples, independent, []
        if uncut is not None:  # no window holds a record's last steps, or those beside a gap
            steps, length = uncut.reshape(-1, samples.shape[2]), samples.shape[1]
            steps = np.pad(steps, ((0, -len(steps) % length), (0, 0)), constant_values=np.nan)
            np.copyto(steps, self._scale.mean, where=np.isnan(steps))
            pieces, apart = steps.reshape(-1, *samples.shape[1:]), 1
            high, low, _ = extent(pieces)
        for channel in range(samples.shape[2]):
            far = self._far_values(pieces, channel, high[:, channel], low[:, channel], apart)
            sudden = self._far_jumps(samples, channel, jump[:, channel], independent)
            found += [far, sudden, self._dead(samples, channel, independent)]
        return [finding for finding in found if finding]

    def _far_values(
        self,
        samples: np.ndarray,
        channel: int,
        high: np.ndarray,
        low: np.ndarray,
        independent: float,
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
        is_high = high - ceiling >= floor - low
        values, chances = np.where(is_high, high, low), np.ones(len(samples))
        for rows, real in ((is_high & (excess > 0), top), (~is_high & (excess > 0), bottom)):
            seen = np.abs(real - middle) + RESOLUTION * sd
            chances[rows] = tail_chance(seen, np.abs(values[rows] - middle), STEEPEST)
        far = samples[excess > 0, :, channel]
        is_brief = np.mean((far > ceiling) | (far < floor)) <= BRIEF
        name, unit = self._schema.channels[channel], self._schema.units[channel]
        text = (
            f"{name}: {percent(np.mean(excess > 0))} of samples "
            f"{'have a spike of' if is_brief else 'reach'} {amount(values[worst], unit)}; real "
            f"values run from {number(bottom.min())} to {amount(top.max(), unit)}"
        )
        p = _p_value(chances, independent) * samples.shape[2]
        size, example = abs(values[worst] - middle) / sd, Example(samples[worst])
        # Where the usual sample is off too, its wrong level or spread says it more plainly.
        usual_gaps = np.median(high) - np.median(top), np.median(low) - np.median(bottom)
        tier = Tier.CALENDAR if np.abs(usual_gaps).min() > sd / 2 else None
        return Finding(name, "far values", size, p, text, example, tier=tier)

    def _far_jumps(
        self, samples: np.ndarray, channel: int, jump: np.ndarray, independent: float
    ) -> Finding | None:
        """A spike can stay within the range of a record that drifts."""
        real, sd = self._jump[:, channel], self._scale.sd[channel]
        largest = self._largest_jump[channel]
        is_far = jump > FAR_JUMP * largest + RESOLUTION * sd
        if not is_far.any():
            return None
        chances = np.where(is_far, tail_chance(real + RESOLUTION * sd, jump, STEEPEST), 1)
        name, unit = self._schema.channels[channel], self._schema.units[channel]
        text = (
            f"{name}: {percent(is_far.mean())} of samples jump by up to {amount(jump.max(), unit)} "
            f"in one step; the largest real jump is {amount(largest, unit)}"
        )
        p = _p_value(chances, independent) * samples.shape[2]
        example = Example(samples[jump.argmax()])
        # A wrong season or scale can make a few jumps too, and says more.
        return Finding(name, "far values", is_far.mean(), p, text, example, tier=Tier.JOINS)

    def _dead(self, samples: np.ndarray, channel: int, independent: float) -> Finding | None:
        """Samples that are constant, or stand still far longer than any real window does."""
        still, length = STILL * self._scale.sd[channel], samples.shape[1]
        is_still = _stands_still(samples[..., channel], still)
        if is_still.sum(axis=1).max() < min(SHORTEST_STUCK, length) - 1:
            return None
        real, group = _stands_still(self._real.values[..., channel], still), self._real.group
        real_runs, runs = _longest_runs(real), _longest_runs(is_still)
        stuck = min(max(FAR_JUMP * real_runs.max(), SHORTEST_STUCK), length)
        if not (is_dead := runs >= stuck).any():
            return None
        # Real outages and dry spells come in runs, so the worst group says how many may come.
        usual = float(np.mean(real_runs >= stuck))
        worst = np.max(np.bincount(group, real.mean(axis=1) > 0.5) / np.bincount(group))
        # What no real window did, a fresh one may do, unless none came near it.
        unseen = min(tail_chance(real_runs, stuck, STEEPEST) ** HEDGE, 1 / len(real))
        allowed = min(max(usual, min(worst, usual + MOST_EXTRA_DEAD)) + max(unseen, LEAST_DEAD), 1)
        trials = trial_count(independent, len(samples))
        p = special.bdtrc(int(is_dead.mean() * trials) - 1, trials, allowed) * samples.shape[2]
        name, unit = self._schema.channels[channel], self._schema.units[channel]
        first, shortest = samples[is_dead, 0, channel], runs[is_dead].min()
        if shortest < length:
            text = f"for {shortest} steps or more in {percent(is_dead.mean())} of samples"
        elif not is_dead.all():
            text = f"in {percent(is_dead.mean())} of samples"
        elif np.ptp(first) <= still:
            text = f"at {amount(first[0], unit)} in all samples"
        else:
            text = "within each sample"
        in_real_data = f"{percent(usual)} of the real windows are" if usual else "no real window is"
        text = f"{name} is constant {text}; {in_real_data}"
        example = Example(samples[runs.argmax()])
        return Finding(name, "constant", is_dead.mean() / allowed, p, text, example)


def _p_value(chances: np.ndarray, independent: float) -> float:
    """Of the farthest sample alone, or of so many far ones. The latter errs together, so hedges."""
    trials = trial_count(independent, len(chances))
    ordered = np.sort(chances[chances < 1])
    if not len(ordered):
        return 1
    counts = np.ceil(independent * np.arange(1, len(ordered) + 1))
    many = special.bdtrc(counts - 1, trials, ordered**HEDGE).min() * (1 + np.log(len(ordered)))
    return float(2 * min(ordered[0] * trials, many))


def _stands_still(series: np.ndarray, tolerance: float) -> np.ndarray:
    parts = batches(series, series.shape[1])
    return np.vstack([np.abs(np.diff(part)) <= tolerance for part in parts])


def _longest_runs(is_still: np.ndarray) -> np.ndarray:
    """The most equal values in a row, in each sequence."""
    total = is_still.cumsum(axis=1)
    return (total - np.maximum.accumulate(total * ~is_still, axis=1)).max(axis=1) + 1
