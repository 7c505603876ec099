"""How each variable was recorded: its rounding, bounds and zeros, and whether it wanders."""

from typing import Any, NamedTuple

import numpy as np

from .marginals import PILE, UNROUNDED, Levels, decimals_of, plain_bounds
from .vectors import SEAM

PLAIN, ROOT, LOG, ANGLE = range(4)  # links
TURN = 2 * np.pi
MARGIN = 0.15  # of the range seen, by which a steady variable may pass it
AMOUNT_ZEROS = 0.15  # the share of zeros that makes a variable an amount
SKEWED = 2.0  # beyond this, as in a river's flow, changes are taken to grow with the level
FEWEST_WANDERING = 200  # steps
TRENDING = 0.8  # correlation with time
FEWEST_DAILY_CHANGES = 4


class Rules(NamedTuple):
    """By variable, in the order in which they are drawn.

    The linear forecast sees each variable as a *column*, (link(value) - offset) / spread. An angle
    has two, the components of its vector; the second ones follow all the others.
    """

    link: np.ndarray
    offset: np.ndarray
    spread: np.ndarray
    cosine: np.ndarray  # an angle's second column; else the variable's own
    speed: np.ndarray  # the variable that is the length of an angle's vector, or -1
    rests: np.ndarray  # whether an angle is not recorded in a calm
    low: np.ndarray
    high: np.ndarray
    order: np.ndarray  # [j, i]: 1 if j is never below i, -1 if never above; [j, j]: its last value
    reaches: np.ndarray  # (variable, 2): whether real values lie on the lower and the upper bound
    pile: np.ndarray  # its commonest value, such as an amount's zero
    daily: np.ndarray  # whether it changes only at midnight
    step: np.ndarray  # that it is rounded to, or 0, unless it has `levels`
    levels: np.ndarray  # (level, 3): a value and the edges of its cell, for all variables
    first_level: np.ndarray  # where each variable's levels begin, and the last one's end
    anchor: np.ndarray  # by column: -1 if steady, else the first column that it wanders with

    @property
    def owner(self) -> np.ndarray:
        """The variable of each column."""
        return np.r_[np.arange(len(self.link)), np.flatnonzero(self.link == ANGLE)]

    @property
    def wanders(self) -> np.ndarray:
        return self.anchor[: len(self.link)] >= 0


class Hints(NamedTuple):
    """What the channels' names and relations say of the variables."""

    angle: np.ndarray
    speed: np.ndarray
    rests: np.ndarray
    amount: np.ndarray
    may_wander: np.ndarray
    bounds: np.ndarray  # (variable, 2)
    order: np.ndarray


def linked(value: Any, link: int) -> Any:
    if link == ROOT:
        return np.sign(value) * np.sqrt(np.abs(value))
    return np.log(np.maximum(value, 1e-300)) if link == LOG else value


def fit_rules(values: np.ndarray, age: np.ndarray, same_day: np.ndarray, hints: Hints) -> Rules:
    """From (row, variable) values with gaps."""
    count, angles = values.shape[1], np.flatnonzero(hints.angle)
    rules = Rules(
        link=np.where(hints.angle, ANGLE, PLAIN),
        offset=np.zeros(count),
        spread=np.ones(count),
        cosine=np.where(hints.angle, count + np.cumsum(hints.angle) - 1, np.arange(count)),
        speed=hints.speed,
        rests=hints.rests,
        low=np.full(count, -np.inf),
        high=np.full(count, np.inf),
        order=hints.order.copy(),
        reaches=np.zeros((count, 2), bool),
        pile=np.zeros(count),
        daily=holds_for_days(values, same_day),
        step=np.zeros(count),
        levels=np.empty((0, 3)),
        first_level=np.empty(0, int),
        anchor=np.full(count + len(angles), -1),
    )
    tables = []
    for j, column in enumerate(values.T):
        seen = column[~np.isnan(column)]
        distinct, counts = np.unique(seen, return_counts=True)
        rules.pile[j] = distinct[counts.argmax()]
        if hints.angle[j]:
            length = values[:, hints.speed[j]] if hints.speed[j] >= 0 else np.ones(1)
            rules.spread[j] = np.sqrt(np.nanmean(length**2) / 2) or 1
        elif hints.may_wander[j] and wanders(column, age):
            _fit_wandering(rules, j, values, age)
        else:
            _fit_steady(rules, j, seen, hints)
        others = np.column_stack([values[:, :j], np.roll(column, 1)])
        for side, (sign, bound) in enumerate([(1, rules.low[j]), (-1, rules.high[j])]):
            beyond = sign * (others[:, rules.order[j, : j + 1] == sign] - column[:, None])
            rules.reaches[j, side] = bound in distinct or (beyond >= 0).any()
        decimals = decimals_of(seen)
        rules.step[j] = 10.0**-decimals if decimals < UNROUNDED else 0
        tables.append(np.empty((0, 3)) if rules.anchor[j] >= 0 else _levels(seen, hints.angle[j]))
    first_level = np.cumsum([0, *map(len, tables)])
    return rules._replace(levels=np.concatenate(tables), first_level=first_level)


def _fit_steady(rules: Rules, j: int, seen: np.ndarray, hints: Hints) -> None:
    is_speed = j in hints.speed
    is_amount = hints.amount[j] or (np.mean(seen == 0) > AMOUNT_ZEROS and not is_speed)
    if is_amount and seen.min() >= 0:
        rules.link[j] = ROOT
    elif seen.min() >= 0 and not is_speed and _skewness(seen) > SKEWED:
        rules.link[j] = LOG if seen.min() > 0 else ROOT
    numbers = linked(seen, rules.link[j])
    rules.offset[j], rules.spread[j] = numbers.mean(), numbers.std() or 1
    reach = np.array([numbers.min(), numbers.max()]) + MARGIN * np.ptp(numbers) * np.array([-1, 1])
    if rules.link[j] != PLAIN:
        reach = reach * np.abs(reach) if rules.link[j] == ROOT else np.exp(reach)
    reach = reach.round(decimals_of(seen)) if np.ptp(seen) > 1e-2 else reach
    low, high = np.transpose([reach, plain_bounds(seen), hints.bounds[j]])
    rules.low[j], rules.high[j] = min(low.max(), seen.min()), max(high.min(), seen.max())


def _skewness(values: np.ndarray) -> float:
    return float(np.mean(((values - values.mean()) / (values.std() or 1)) ** 3))


def _fit_wandering(rules: Rules, j: int, values: np.ndarray, age: np.ndarray) -> None:
    """A meter only rises. A price moves in proportion to itself, and together with its like."""
    changes = _changes(values[:, j], age, 1)
    rules.order[j, j] = int((changes >= 0).all()) - int((changes <= 0).all())
    lowest = np.nanmin(values[:, j])
    if lowest > 0 and not rules.order[j, j] and _is_proportional(values[:, j], age):
        rules.link[j] = LOG
    rules.low[j] = min(lowest, 10.0 ** -decimals_of(changes)) if lowest >= 0 else -np.inf
    numbers = linked(values[:, j], rules.link[j])
    rules.anchor[j], rules.spread[j] = j, 3 * _changes(numbers, age, 1).std() or 1
    for i in np.flatnonzero((rules.anchor[:j] == np.arange(j)) & (rules.link[:j] == rules.link[j])):
        gap = numbers - linked(values[:, i], rules.link[i])
        if np.nanstd(gap) < np.nanstd(numbers) / 2 and not wanders(gap, age):
            rules.anchor[j], rules.spread[j] = i, rules.spread[i]
            rules.offset[j] = np.nanmean(gap)
            break


def wanders(column: np.ndarray, age: np.ndarray) -> bool:
    """Whether it moves like a random walk, or along a trend under noise."""
    if len(column) < FEWEST_WANDERING or _far_lag(age) < 4:
        return False
    near, far = (_changes(column, age, steps) for steps in (1, _far_lag(age)))
    if not (len(far) and near.any()):
        return False
    seen = ~np.isnan(column)
    trends = abs(np.corrcoef(column[seen], age[seen])[0, 1]) > TRENDING
    # A switch that is seldom thrown adds up too, but keeps to its few values.
    is_free = np.unique(column, return_counts=True)[1].max() < len(column) / 5
    is_slow = np.mean(far**2) < 0.7 * np.nanvar(column)
    return bool((trends or _adds_up(column, age)) and is_free and is_slow)


def _far_lag(age: np.ndarray) -> int:
    return min(len(age) // 50, age.max() // 2)


def _adds_up(column: np.ndarray, age: np.ndarray) -> bool:
    """Whether its changes add up over a fiftieth of the record, as those of a random walk do."""
    near, far = (_changes(column, age, steps) for steps in (1, _far_lag(age)))
    return bool(np.mean(far**2) > 0.3 * _far_lag(age) * np.mean(near**2))


def _is_proportional(column: np.ndarray, age: np.ndarray) -> bool:
    """A positive walk is taken to be. A trend is, if its logarithm runs straighter than it does."""
    seen = ~np.isnan(column)
    curve = np.polynomial.Polynomial.fit(age[seen], column[seen], 2)
    first, middle, last = curve.linspace(3)[1]
    geometric, arithmetic = np.sqrt(abs(first * last)), (first + last) / 2
    return _adds_up(column, age) or abs(middle - geometric) < abs(middle - arithmetic)


def _changes(column: np.ndarray, age: np.ndarray, lag: int) -> np.ndarray:
    changes = (column[lag:] - column[:-lag])[age[lag:] >= lag]
    return changes[~np.isnan(changes)]


def holds_for_days(values: np.ndarray, same_day: np.ndarray) -> np.ndarray:
    """Which columns of (row, column) values change at midnight, and only then."""
    changed = np.abs(np.diff(values, axis=0)) > 0
    is_daily = ~changed[same_day[1:]].any(axis=0) & same_day.any()
    return is_daily & (changed.sum(axis=0) >= FEWEST_DAILY_CHANGES)


def _levels(seen: np.ndarray, is_angle: bool) -> np.ndarray:
    levels = Levels.fit(seen)
    edges = levels.edges.clip(SEAM, SEAM + TURN) if is_angle else levels.edges
    table = np.column_stack([levels.values, edges[:-1], edges[1:]])
    return table[(table[:, 0] >= SEAM) & (table[:, 0] < SEAM + TURN)] if is_angle else table


def atom_shares(rules: Rules, values: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """(variable, 2): a first guess at how often a value is a repeat, and how often the pile."""
    piled = (values == rules.pile) & scored
    repeated = (values == np.roll(values, 1, axis=0)) & scored & ~piled
    repeats, piles = (it.sum(axis=0) / scored.sum(axis=0).clip(1) for it in (repeated, piled))
    # Most repeats of a rounded value are the logistics' own. So is a value that is merely the
    # commonest: with a probability of its own, a smooth series would now and then jump to it.
    at_bound = (rules.pile == rules.low) | (rules.pile == rules.high)
    piles = np.where(at_bound | (piles > 0.1), piles, 0) * (piles > PILE)
    return np.column_stack([repeats**2, piles * ~rules.wanders])
