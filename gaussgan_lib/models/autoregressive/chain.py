"""Running the model step by step, compiled by numba.

One loop serves every purpose: it takes each value that is known and draws each that is NaN. So it
simulates, continues a history, follows given columns, fills gaps, and works out what the network
is trained on. docs/generator.md has the formulas.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from ..simulation.rules import ANGLE, LOG, ROOT, SEAM, TURN, Rules, linked
from .forecast import MEAN_STEPS, Forecast
from .network import CONTEXT, LOG_SCALE_LIMIT, MOST_PULL, NEWS, Weights

FEATURE_LIMIT = 4.0  # with bounded inputs the network cannot feed a blow-up
FAR = 1e4  # scales; stands for an infinite edge
BEYOND = 500.0  # the same for a lower edge, to which the width is added in single precision
NARROWEST = 1e-3  # scales; the cell of a value that is not rounded
BY_COLUMN, BY_VARIABLE = 3, 5  # features

# numba's cache on disk sees changes to this file alone, and not to the constants that it imports.
# Sums may be reordered, but NaN and infinity keep their meaning.
compiled: Any = njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"}
)
_linked = compiled(linked)


class Steps(NamedTuple):
    """Rows to run through. A new chain begins wherever `age` is 0."""

    values: np.ndarray  # (row, variable); NaN is replaced by a draw
    age: np.ndarray
    same_day: np.ndarray  # as the row before
    cycle: np.ndarray  # (row, column): the usual value at that time
    outside: np.ndarray  # (row, input): the calendar, and what is fixed in the sequence
    uniform: np.ndarray  # (row, variable, 2): picks a component, and a place in it


class Past(NamedTuple):
    """All that the next step depends on."""

    anomalies: np.ndarray  # (age modulo the longest lag, column)
    means: np.ndarray  # (time constant, column), running
    columns: np.ndarray
    values: np.ndarray
    change: np.ndarray
    innovation: np.ndarray
    volatility: np.ndarray
    hidden: np.ndarray  # of the LSTM
    cell: np.ndarray

    @classmethod
    def empty(cls, rules: Rules, forecast: Forecast, weights: Weights) -> "Past":
        columns, variables = len(rules.anchor), len(rules.link)
        return cls(
            np.zeros((forecast.lags[-1], columns)),
            np.zeros((len(MEAN_STEPS), columns)),
            np.zeros(columns),
            *np.zeros((4, variables)),
            *np.zeros((2, len(weights.recurrent)), np.float32),
        )


class Trace(NamedTuple):
    """What each row was worked out from. An array of one row keeps only the latest."""

    predictors: np.ndarray
    anomalies: np.ndarray
    features: np.ndarray
    news: np.ndarray  # (row, variable, NEWS): what later variables of the step are told
    context: np.ndarray  # (row, variable, CONTEXT): what its own head is told
    output: np.ndarray  # (row, variable, parameter)
    # (row, variable, 5): the lower edge of the value's cell, the cell's width and the last value,
    # in scales from the centre; then the signs of the value less the last one, and less the pile.
    targets: np.ndarray

    @classmethod
    def empty(
        cls, rules: Rules, forecast: Forecast, weights: Weights, rows: int, kept: tuple[str, ...]
    ) -> "Trace":
        count = len(rules.link)
        shapes = [
            forecast.weights.shape[:1],
            rules.anchor.shape,
            weights.input.shape[:1],
            *((count, size) for size in (NEWS, CONTEXT, weights.output.shape[2], 5)),
        ]
        sizes = [rows if name in kept else 1 for name in cls._fields]
        arrays = [np.zeros((n, *it), np.float32) for n, it in zip(sizes, shapes, strict=True)]
        # A meter's reading is too large beside its changes for single precision.
        return cls(*arrays)._replace(anomalies=arrays[1].astype(float))


def feature_count(rules: Rules, outside: int) -> int:
    return BY_COLUMN * len(rules.anchor) + BY_VARIABLE * len(rules.link) + outside


@compiled
def advance(
    rules: Rules, forecast: Forecast, weights: Weights, past: Past, steps: Steps, trace: Trace
) -> None:
    """Complete `steps.values`, fill `trace` and move `past` on, all in place."""
    count, width = len(rules.link), len(past.hidden)
    expected, errors = np.zeros(len(rules.anchor)), np.zeros(len(rules.anchor))
    linear = np.zeros(len(expected), np.float32)
    gates, trunk = np.zeros(4 * width, np.float32), np.zeros(2 * width, np.float32)
    heads = np.zeros(len(weights.heads_bias), np.float32)
    size = len(heads) // count
    for row in range(len(steps.values)):
        age, values, cycle = steps.age[row], steps.values[row], steps.cycle[row]
        predictors, features = _at(trace.predictors, row), _at(trace.features, row)
        news, context = _at(trace.news, row), _at(trace.context, row)
        outputs, targets = _at(trace.output, row), _at(trace.targets, row)
        stage = min(age, 1)
        if age == 0:
            _forget(rules, past)
        _recall(rules, forecast.lags, past, age, steps.outside[row], predictors)
        linear.fill(0)
        _add_product(linear, predictors, forecast.weights)
        for c in range(len(expected)):
            base = past.columns[c] if rules.anchor[c] >= 0 else cycle[c]
            expected[c], errors[c] = base + stage * linear[c], 0
        _describe(rules, forecast, past, expected, predictors, steps.outside[row], features)
        _think(weights, past, features, gates, trunk, heads)

        for j in range(count):
            last, length = past.values[j], _length(rules, j, values)
            centre, scale = _locate(rules, forecast, stage, j, length, expected, errors)
            low, high = _bounds(rules, j, values, last if age else np.nan)
            unmoved = _standard(rules, j, last, centre, scale)
            context[j, 0] = _squash(unmoved, FEATURE_LIMIT)
            context[j, 1] = _squash(_standard(rules, j, low, centre, scale) / 2, 2.0) + 2
            context[j, 2] = _squash(_standard(rules, j, high, centre, scale) / 2, 2.0) - 2
            context[j, 3] = math.log(scale) + 1 if rules.link[j] == ANGLE else 0.0
            _head(weights, j, context[j], heads[j * size : (j + 1) * size], outputs[j])

            is_held = (rules.daily[j] and steps.same_day[row]) or (rules.rests[j] and length == 0)
            if np.isnan(values[j]) and is_held:
                values[j] = last
            elif np.isnan(values[j]):
                chosen, error = _draw(outputs[j], steps.uniform[row, j], unmoved)
                # A part of tiny weight may be very wide, since the likelihood hardly checks it.
                error = min(max(error, -forecast.widest[stage, j]), forecast.widest[stage, j])
                drawn = _unlinked(rules, j, centre + scale * error)
                if chosen < 2:
                    drawn = rules.pile[j] if chosen else last
                values[j] = _recorded(rules, j, drawn, low, high)
            value = values[j]
            innovation = _standard(rules, j, value, centre, scale)
            _target(rules, j, value, low, high, centre, scale, targets[j])
            targets[j, 2], targets[j, 3] = unmoved, np.sign(value - last)
            targets[j, 4] = np.sign(value - rules.pile[j])

            _place(rules, j, value, length, past.columns)
            for c in (j, rules.cosine[j]):
                errors[c] = past.columns[c] - expected[c]
            past.values[j], past.innovation[j] = value, innovation
            past.change[j] = stage * (innovation - unmoved)
            past.volatility[j] += (min(abs(innovation), 10.0) - past.volatility[j]) / 4
            news[j, 0] = _squash(innovation, FEATURE_LIMIT)
            news[j, 1] = _squash(_level(rules, j, past.columns), FEATURE_LIMIT)
            news[j, 2] = value == rules.pile[j]
            _add_product(heads, news[j], weights.news[j * NEWS : (j + 1) * NEWS])
        _remember(rules, past, age, cycle, _at(trace.anomalies, row))


@compiled
def _at(array: np.ndarray, row: int) -> np.ndarray:
    return array[min(row, len(array) - 1)]


@compiled
def _forget(rules: Rules, past: Past) -> None:
    past.anomalies.fill(0)
    past.means.fill(0)
    past.columns.fill(0)
    past.hidden.fill(0)
    past.cell.fill(0)
    for j in range(len(past.values)):
        past.values[j], past.volatility[j] = rules.pile[j], 1
        past.change[j] = past.innovation[j] = 0


@compiled
def _remember(rules: Rules, past: Past, age: int, cycle: np.ndarray, anomalies: np.ndarray) -> None:
    reach = len(past.anomalies)
    now = past.anomalies[age % reach]
    for c in range(len(now)):
        now[c] = past.columns[c] - cycle[c]
        anomalies[c] = now[c]
    for c in range(len(now)):
        for k in range(len(MEAN_STEPS)):
            past.means[k, c] += (_level(rules, c, now) - past.means[k, c]) / MEAN_STEPS[k]
        for earlier in range(reach if age == 0 else 0):  # the first step stands in for them
            past.anomalies[earlier, c] = now[c]


@compiled
def _level(rules: Rules, c: int, columns: np.ndarray) -> float:
    """A wandering column has no level but its distance from the one that it wanders with."""
    return columns[c] - columns[rules.anchor[c]] if rules.anchor[c] >= 0 else columns[c]


@compiled
def _recall(
    rules: Rules, lags: np.ndarray, past: Past, age: int, outside: np.ndarray, out: np.ndarray
) -> None:
    """The linear forecast's predictors: levels, running means, changes between lags, inputs."""
    reach, count = past.anomalies.shape
    latest = past.anomalies[(age - 1) % reach]
    for c in range(count):
        out[c] = _level(rules, c, latest)
        for k in range(len(MEAN_STEPS)):
            out[(1 + k) * count + c] = past.means[k, c]
    for k in range(1, len(lags)):
        later, earlier = (age - lags[k - 1]) % reach, (age - lags[k]) % reach
        for c in range(count):
            change = past.anomalies[later, c] - past.anomalies[earlier, c]
            out[(len(MEAN_STEPS) + k) * count + c] = change
    for i in range(len(outside)):
        out[len(out) - len(outside) + i] = outside[i]


@compiled
def _describe(
    rules: Rules,
    forecast: Forecast,
    past: Past,
    expected: np.ndarray,
    predictors: np.ndarray,
    outside: np.ndarray,
    out: np.ndarray,
) -> None:
    """The network's features. Slow means would tell it the week, which it would learn by heart."""
    columns = len(expected)
    for c in range(columns):
        out[BY_COLUMN * c] = _level(rules, c, past.columns)
        out[BY_COLUMN * c + 1] = predictors[c]
        out[BY_COLUMN * c + 2] = predictors[2 * columns + c]
    for j in range(len(past.values)):
        first, move = BY_COLUMN * columns + BY_VARIABLE * j, expected[j] - past.columns[j]
        if rules.link[j] == ANGLE:  # how much stronger the wind is expected to be
            c = rules.cosine[j]
            move = math.hypot(expected[j], expected[c])
            move -= math.hypot(past.columns[j], past.columns[c])
        out[first] = move / forecast.scale[1, j]
        out[first + 1] = past.change[j] / 2
        out[first + 2] = past.innovation[j]
        out[first + 3] = math.log(past.volatility[j] + 0.1)
        out[first + 4] = past.values[j] == rules.pile[j]
    for i in range(len(outside)):
        out[len(out) - len(outside) + i] = outside[i]
    for i in range(len(out)):
        out[i] = _squash(out[i], FEATURE_LIMIT)


@compiled
def _think(
    weights: Weights,
    past: Past,
    features: np.ndarray,
    gates: np.ndarray,
    trunk: np.ndarray,
    heads: np.ndarray,
) -> None:
    """`Network.forward` up to the heads. torch's calls would cost far more than these sums."""
    hidden, cell, width = past.hidden, past.cell, len(past.hidden)
    _copy(gates, weights.gates_bias)
    _add_product(gates, features, weights.input)
    _add_product(gates, hidden, weights.recurrent)
    for i in range(width):
        kept = _sigmoid(gates[width + i]) * cell[i]
        cell[i] = kept + _sigmoid(gates[i]) * _tanh(gates[2 * width + i])
    for i in range(width):
        hidden[i] = _sigmoid(gates[3 * width + i]) * _tanh(cell[i])
    _copy(trunk, weights.trunk_bias)
    _add_product(trunk, features, weights.trunk[: len(features)])
    _add_product(trunk, hidden, weights.trunk[len(features) :])
    for i in range(width):
        gates[i] = hidden[i] + trunk[i] * _sigmoid(trunk[width + i])
    _copy(heads, weights.heads_bias)
    _add_product(heads, gates[:width], weights.heads)


@compiled
def _head(weights: Weights, j: int, context: np.ndarray, head: np.ndarray, out: np.ndarray) -> None:
    _add_product(head, context, weights.context[j])
    for i in range(len(head)):
        head[i] *= _sigmoid(head[i])
    _copy(out, weights.output_bias[j])
    _add_product(out, head, weights.output[j])


@compiled
def _length(rules: Rules, j: int, values: np.ndarray) -> float:
    """Of the vector that an angle is the direction of."""
    return (values[rules.speed[j]] if rules.speed[j] >= 0 else 1.0) / rules.spread[j]


@compiled
def _place(rules: Rules, j: int, value: float, length: float, columns: np.ndarray) -> None:
    if rules.link[j] == ANGLE:
        columns[j], columns[rules.cosine[j]] = length * math.sin(value), length * math.cos(value)
    else:
        columns[j] = (_linked(value, rules.link[j]) - rules.offset[j]) / rules.spread[j]


@compiled
def _locate(
    rules: Rules,
    forecast: Forecast,
    stage: int,
    j: int,
    length: float,
    expected: np.ndarray,
    errors: np.ndarray,
) -> tuple[float, float]:
    """The linear forecast and the size of its error, given the errors so far in this step."""
    c, scale = rules.cosine[j], forecast.scale[stage, j]
    centre, cosine = expected[j], expected[c]
    for i in range(len(errors)):
        centre += errors[i] * forecast.coupling[stage, i, j]
        cosine += errors[i] * forecast.coupling[stage, i, c]
    if rules.link[j] == ANGLE:  # a round Gaussian's angle, given its length
        steadiness = math.hypot(centre, cosine) * abs(length) / scale**2
        return math.atan2(centre, cosine), 1 / math.sqrt(steadiness + 0.5)
    return centre * rules.spread[j] + rules.offset[j], scale * rules.spread[j]


@compiled
def _bounds(rules: Rules, j: int, values: np.ndarray, last: float) -> tuple[float, float]:
    low, high = rules.low[j], rules.high[j]
    for i in range(j + 1):
        other = values[i] if i < j else last
        if rules.order[j, i] > 0 and other > low:
            low = other
        elif rules.order[j, i] < 0 and other < high:
            high = other
    return low, high


@compiled
def _standard(rules: Rules, j: int, value: float, centre: float, scale: float) -> float:
    if np.isinf(value):
        return math.copysign(FAR, value)
    error = _linked(value, rules.link[j]) - centre
    if rules.link[j] == ANGLE:
        error -= TURN * np.rint(error / TURN)
    return min(max(error / scale, -FAR), FAR)


@compiled
def _cell(rules: Rules, j: int, value: float) -> tuple[float, float, float]:
    """What `value` is recorded as, and the range of all that is recorded so."""
    first, last, step = rules.first_level[j], rules.first_level[j + 1] - 1, rules.step[j]
    if first > last:
        value = np.rint(value / step) / (1 / step) if step else value
        return value, value - step / 2, value + step / 2
    while first < last:
        middle = (first + last) // 2
        if value > rules.levels[middle, 2]:
            first = middle + 1
        else:
            last = middle
    return rules.levels[first, 0], rules.levels[first, 1], rules.levels[first, 2]


@compiled
def _target(
    rules: Rules,
    j: int,
    value: float,
    low: float,
    high: float,
    centre: float,
    scale: float,
    out: np.ndarray,
) -> None:
    """A value at a bound stands for all that lies beyond it."""
    _, lower, upper = _cell(rules, j, value)
    lower, upper = min(lower, value, high), max(upper, value, low)
    below, above = (
        _standard(rules, j, lower, centre, scale),
        _standard(rules, j, upper, centre, scale),
    )
    if rules.link[j] == ANGLE:
        above = below + (upper - lower) / scale
    if value >= high:
        above = FAR
    if value <= low:
        below = min(above, 0.0) - BEYOND
    out[0], out[1] = below, max(above - below, NARROWEST)


@compiled
def _draw(output: np.ndarray, uniform: np.ndarray, unmoved: float) -> tuple[int, float]:
    """From `network.Mixture`: which part was chosen, and a logistic's draw in scales."""
    components = (len(output) - 2) // 4
    total = 0.0
    for k in range(components + 2):
        total += math.exp(output[k])
    chosen, left = 0, uniform[0] * total - math.exp(output[0])
    while left > 0 and chosen <= components:
        chosen += 1
        left -= math.exp(output[chosen])
    mean = output[components + chosen]
    mean += output[2 * components + chosen] * min(max(unmoved, -MOST_PULL), MOST_PULL)
    spread = math.exp(_squash(output[3 * components + chosen], LOG_SCALE_LIMIT))
    return chosen, mean + spread * math.log(uniform[1] / (1 - uniform[1]))


@compiled
def _unlinked(rules: Rules, j: int, value: float) -> float:
    if rules.link[j] == ROOT:
        value *= abs(value)
    elif rules.link[j] == LOG:
        value = math.exp(value)
    elif rules.link[j] == ANGLE:
        value = (value - SEAM) % TURN + SEAM
    return _cell(rules, j, value)[0]


@compiled
def _recorded(rules: Rules, j: int, value: float, low: float, high: float) -> float:
    """A draw stops at a bound that real values reach, and is mirrored in one that they do not."""
    if value < low and not rules.reaches[j, 0]:
        value = _cell(rules, j, 2 * low - value)[0]
    elif value > high and not rules.reaches[j, 1]:
        value = _cell(rules, j, 2 * high - value)[0]
    if rules.step[j] and not low <= value <= high:  # another variable may be rounded more finely
        steps = 1 / rules.step[j]
        low, high = np.ceil(low * steps - 1e-6) / steps, np.floor(high * steps + 1e-6) / steps
    return min(max(min(max(value, low), high), rules.low[j]), rules.high[j])


@compiled
def _add_product(out: np.ndarray, vector: np.ndarray, matrix: np.ndarray) -> None:
    """Four rows at a time, which spares three in four of the writes."""
    whole = len(vector) // 4 * 4
    for i in range(0, whole, 4):
        a, b, c, d = vector[i], vector[i + 1], vector[i + 2], vector[i + 3]
        for k in range(len(out)):
            first = a * matrix[i, k] + b * matrix[i + 1, k]
            out[k] += first + c * matrix[i + 2, k] + d * matrix[i + 3, k]
    for i in range(whole, len(vector)):
        for k in range(len(out)):
            out[k] += vector[i] * matrix[i, k]


@compiled
def _copy(out: np.ndarray, source: np.ndarray) -> None:
    for i in range(len(out)):  # slice assignment takes numba seconds to compile
        out[i] = source[i]


@compiled
def _squash(x: Any, limit: float) -> float:
    return x / math.sqrt(1 + (x / limit) ** 2)


@compiled
def _tanh(x: Any) -> Any:
    """Lambert's continued fraction, within 1e-4. Unlike the library's, it can be vectorised."""
    f = np.float32
    x = min(max(x, f(-4.97)), f(4.97))
    square = x * x
    above = f(135135) + square * (f(17325) + square * (f(378) + square))
    return x * above / (f(135135) + square * (f(62370) + square * (f(3150) + square * f(28))))


@compiled
def _sigmoid(x: Any) -> Any:
    half = np.float32(0.5)
    return half + half * _tanh(half * x)
