"""Between values as they were recorded and the unbounded numbers that a flow moves."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import xarray as xr
from scipy.special import ndtr

from ...physics import DAY
from ...series import Schema, thin
from ..simulation.channels import Channels
from ..simulation.derived import CHECKED_WINDOWS
from ..simulation.marginals import Warp, rounded
from ..simulation.rules import ANGLE, TURN, Rules, fit_rules
from ..simulation.vectors import SEAM

ROUGH = 0.25  # SDs of second differences
PILED = 0.05  # the share of the commonest value
MOST_COMPARED, MOST_BISECTED = 5000, 400  # windows
KNOTS = 40
BISECTIONS = 10
REPEAT = 1e-4  # SDs: a change as small as this comes of writing one value with too few digits


@dataclass(frozen=True)
class Recording:
    """A number for each variable, but two for an angle: a vector, which holds its speed too."""

    channels: Channels
    rules: Rules
    warped: np.ndarray  # the variables that have one of `warps`
    warps: list[Warp]
    # By variable, how far a record may lag behind the numbers. It then stands still at turns.
    slack: np.ndarray

    @classmethod
    def fit(cls, train: xr.DataArray, rows: np.ndarray, fixed: list[int], step: float) -> Self:
        """`rows` holds each step of the training windows once."""
        channels = Channels.fit(train, rows, [], fixed, step)
        values, unknown = channels.encode(rows), np.zeros(len(rows), int)
        rules = fit_rules(values, unknown, unknown > 0, channels.hints(train, rows, False))
        # A warp makes a marginal easier to learn, but bends what was straight or smooth.
        some = channels.encode(thin(train.values, CHECKED_WINDOWS))
        rough = np.diff(some, 2, axis=1).std(axis=(0, 1)) > ROUGH * values.std(axis=0)
        piled = (values == rules.pile).mean(axis=0) > PILED
        in_vector = (rules.link == ANGLE) | np.isin(np.arange(len(rough)), rules.speed)
        may_bend = ~in_vector & (np.ptp(values, axis=0) > 0) & (not channels.standardised)
        warped = np.flatnonzero(may_bend & (piled | (rough & ~rules.order.any(axis=1))))
        warps = [Warp.fit(values[:, j], np.random.default_rng(0)) for j in warped]
        return cls(channels, rules, warped, warps, np.zeros(len(rough)))

    @property
    def kept(self) -> np.ndarray:
        return np.setdiff1d(np.arange(len(self.rules.owner)), self.rules.speed)

    def encode(self, values: np.ndarray) -> np.ndarray:
        """(window, time, number) from (window, time, channel)."""
        rules, variables = self.rules, self.channels.encode(values)
        numbers = variables[..., rules.owner]
        for j in np.flatnonzero(rules.link == ANGLE):
            length = variables[..., rules.speed[j]] if rules.speed[j] >= 0 else 1
            angle = np.nan_to_num(variables[..., j])
            numbers[..., j] = length * np.sin(angle)
            numbers[..., rules.cosine[j]] = length * np.cos(angle)
        for j, warp in zip(self.warped, self.warps, strict=True):
            numbers[..., j] = _middle_of_its_interval(variables[..., j], warp)
        return numbers[..., self.kept]

    def decode(
        self, numbers: np.ndarray, blank: np.ndarray, seconds: np.ndarray, schema: Schema
    ) -> np.ndarray:
        """`blank` has the fixed channels. It and `seconds` begin `channels.lead` steps early."""
        if lead := self.channels.lead:
            numbers = _begun_early(numbers, lead, seconds[0, 1] - seconds[0, 0])
        variables = self._variables(numbers)
        variables = self._recorded(variables, self.slack)
        return self.channels.decode(variables.T, blank, seconds, schema)

    def calibrated(self, real: np.ndarray, drawn: np.ndarray) -> Self:
        """For decoding only: it gives `drawn` numbers the marginals and repeats of `real`."""
        variables = self.channels.encode(thin(real, MOST_COMPARED))
        places = np.searchsorted(self.kept, self.warped)
        warps = [
            _matching(variables[..., j], drawn[..., place], self.rules.pile[j])
            for j, place in zip(self.warped, places, strict=True)
        ]
        return replace(self, warps=warps)._with_repeats_of(variables, thin(drawn, MOST_BISECTED))

    def _with_repeats_of(self, real: np.ndarray, drawn: np.ndarray) -> Self:
        """With the slack that makes `drawn` numbers repeat as often as `real` values do."""
        wanted = self._share_of_repeats(real.T)
        variables = self._variables(drawn)
        changes = np.abs(np.diff(variables, axis=1))
        low, high = np.zeros(len(wanted)), 2 * np.array(list(map(np.quantile, changes, wanted)))
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            too_few = self._share_of_repeats(self._recorded(variables, middle)) < wanted
            low, high = np.where(too_few, middle, low), np.where(too_few, high, middle)
        return replace(self, slack=low)

    def _variables(self, numbers: np.ndarray) -> np.ndarray:
        """(variable, time, window), not yet rounded or bounded."""
        rules = self.rules
        columns = np.zeros((len(rules.owner), *numbers.T.shape[1:]))
        columns[self.kept] = numbers.T
        variables = columns[: len(rules.link)]
        for j, warp in zip(self.warped, self.warps, strict=True):
            variables[j] = warp.undo(variables[j])
        for j in np.flatnonzero(rules.link == ANGLE):
            sine, cosine = columns[[j, rules.cosine[j]]]
            variables[j] = (np.arctan2(sine, cosine) - SEAM) % TURN + SEAM
            if rules.speed[j] >= 0:
                variables[rules.speed[j]] = np.hypot(sine, cosine)
        return variables

    def _recorded(self, variables: np.ndarray, slack: np.ndarray) -> np.ndarray:
        rules, variables = self.rules, variables.copy()
        for step in range(1, variables.shape[1]):
            before, now = variables[:, step - 1], variables[:, step]
            lagging = before.clip(now - slack[:, None], now + slack[:, None])
            np.copyto(now, lagging, where=now != rules.pile[:, None])  # a dry hour stays dry
        for j, value in enumerate(variables):
            value[:] = self._rounded(value, j).clip(rules.low[j], rules.high[j])
            for other in np.flatnonzero(rules.order[j, :j]):
                limit = np.maximum if rules.order[j, other] > 0 else np.minimum
                limit(value, variables[other], out=value)
        return variables

    def _rounded(self, value: np.ndarray, j: int) -> np.ndarray:
        rules = self.rules
        levels = rules.levels[rules.first_level[j] : rules.first_level[j + 1], 0]
        if len(levels):
            return levels[np.searchsorted((levels[:-1] + levels[1:]) / 2, value)]
        return rounded(value, round(-np.log10(rules.step[j]))) if rules.step[j] else value

    def _share_of_repeats(self, variables: np.ndarray) -> np.ndarray:
        tolerance = REPEAT * np.nanstd(variables, axis=(1, 2), keepdims=True)
        return (np.abs(np.diff(variables, axis=1)) <= tolerance).mean(axis=(1, 2))


def _begun_early(numbers: np.ndarray, lead: int, step: float) -> np.ndarray:
    """With `lead` steps in front, for a tendency to look back on. They change as a day later."""
    a_day = round(DAY / step)
    changes = np.diff(numbers, axis=1).take(a_day - 1 - np.arange(lead), axis=1, mode="wrap")
    earlier = numbers[:, :1] - changes.cumsum(axis=1)
    return np.concatenate([earlier[:, ::-1], numbers], axis=1)


def _middle_of_its_interval(recorded: np.ndarray, warp: Warp) -> np.ndarray:
    """A common value, such as zero, owns an interval. In its middle, small errors do no harm."""
    highest = np.interp(recorded, warp.recorded, warp.warped)
    lowest = np.interp(-recorded, -warp.recorded[::-1], warp.warped[::-1])
    return (lowest + highest) / 2


def _matching(recorded: np.ndarray, drawn: np.ndarray, pile: float) -> Warp:
    """From quantile to quantile, with a knot at each end of the commonest value."""
    ends = np.array([0, 1, np.mean(recorded < pile), np.mean(recorded <= pile)])
    shares = np.union1d(ndtr(np.linspace(-3.3, 3.3, KNOTS)), ends)
    knots = np.quantile(recorded, shares, method="inverted_cdf")
    knots[np.isin(shares, ends[2:])] = pile
    # The ramp keeps the knots apart where the draws are all alike.
    return Warp(knots, np.quantile(drawn, shares) + 1e-9 * np.arange(len(shares)))
