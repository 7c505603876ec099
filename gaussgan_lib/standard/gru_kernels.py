"""A narrow GRU with a sigmoid output, forwards and backwards, on a batch side by side in lanes.

It is TensorFlow's GRU, which resets the state before the product, where torch's does so after:

    reset, update = sigmoid(gates @ [state, x, 1])
    new = tanh(candidate @ [x, 1, reset * state])
    state = update * state + (1 - update) * new

Arrays are (time, row, part, lane), and a batch is the last two axes. The rows of `inputs` are
[state, x, 1, reset * state], so that each product reads one stretch of them, and the rows of
`units` are [reset, update, new].
"""

from typing import Any

from ..nn.kernels.cells import sigmoid, tanh
from ..nn.kernels.lanes import LANES, full, kernel, lanes, registers, total

BLOCK = 4  # sums held in registers, each way
PARTS = 8
BATCH = PARTS * LANES


@kernel
def load(windows: Any, chosen: Any, rows: Any, first: int) -> None:
    """Put the `chosen` of (sequence, time, channel) into (time, row, sequence), from `first` on."""
    for t in range(windows.shape[1]):
        for s in range(BATCH):
            step = windows[chosen[s], t]
            for channel in range(len(step)):
                rows[t, first + channel, s] = step[channel]


@kernel
def _multiply(weights: Any, source: Any, target: Any) -> None:
    """The first rows of `target` become `weights` times the first rows of `source`."""
    rows, columns = weights.shape
    x, out = lanes(source), lanes(target)
    for row in range(0, rows, BLOCK):
        for part in range(0, PARTS, BLOCK):
            sums = registers(BLOCK, BLOCK)
            for column in range(columns):
                for r in range(BLOCK):
                    weight = weights[min(row + r, rows - 1), column]
                    for p in range(BLOCK):
                        sums[r, p] += weight * x[column, part + p]
            for r in range(BLOCK):
                for p in range(BLOCK):
                    out[min(row + r, rows - 1), part + p] = sums[r, p]


@kernel
def forward(gates: Any, candidate: Any, head: Any, inputs: Any, units: Any, outputs: Any) -> None:
    width = len(candidate)
    recalled = inputs.shape[1] - width
    row, unit, output = lanes(inputs), lanes(units), lanes(outputs)
    for t in range(len(units)):
        _multiply(gates, inputs[t], units[t])
        for i in range(width):
            for p in range(PARTS):
                reset = unit[t, i, p] = sigmoid(unit[t, i, p])
                row[t, recalled + i, p] = reset * row[t, i, p]
        _multiply(candidate, inputs[t, width:], units[t, 2 * width :])
        for i in range(width):
            for p in range(PARTS):
                update = unit[t, width + i, p] = sigmoid(unit[t, width + i, p])
                new = unit[t, 2 * width + i, p] = tanh(unit[t, 2 * width + i, p])
                row[t + 1, i, p] = new + update * (row[t, i, p] - new)
        for p in range(PARTS):
            logit = full(head[width])
            for i in range(width):
                logit += head[i] * row[t + 1, i, p]
            output[t, p] = sigmoid(logit)


@kernel
def backward(
    from_gates: Any, from_new: Any, head: Any, inputs: Any, units: Any, d_logits: Any, room: Any
) -> None:
    """Replace `units` by the gradients of their products.

    `from_gates` and `from_new` are the transposed weights of the state, and `room` holds zeros.
    """
    width = len(from_new)
    row, unit, d_logit = lanes(inputs), lanes(units), lanes(d_logits)
    d_state, passed = lanes(room[0]), lanes(room[1])
    for t in range(len(units) - 1, -1, -1):
        for i in range(width):
            for p in range(PARTS):
                update, new = unit[t, width + i, p], unit[t, 2 * width + i, p]
                d_out = d_state[i, p] + passed[i, p] + head[i] * d_logit[t, p]
                d_new = d_out * (1 - update)
                unit[t, width + i, p] = d_new * update * (row[t, i, p] - new)
                unit[t, 2 * width + i, p] = d_new * (1 - new * new)
                d_state[i, p] = d_out * update
        _multiply(from_new, units[t, 2 * width :], room[1])
        for i in range(width):
            for p in range(PARTS):
                reset = unit[t, i, p]
                d_state[i, p] += passed[i, p] * reset
                unit[t, i, p] = passed[i, p] * reset * (1 - reset) * row[t, i, p]
        _multiply(from_gates, units[t], room[1])


@kernel
def add_gradient(d_weights: Any, d_targets: Any, target: int, sources: Any, source: int) -> None:
    """Of weights that took rows from `source` on to rows from `target` on, over time and batch."""
    rows, columns = d_weights.shape
    d_out, x = lanes(d_targets), lanes(sources)
    for row in range(0, rows, BLOCK):
        for column in range(0, columns, BLOCK):
            sums = registers(BLOCK, BLOCK)
            for t in range(len(d_out)):
                for p in range(PARTS):
                    for r in range(BLOCK):
                        gradient = d_out[t, target + min(row + r, rows - 1), p]
                        for c in range(BLOCK):
                            sums[r, c] += gradient * x[t, source + min(column + c, columns - 1), p]
            for r in range(BLOCK):
                for c in range(BLOCK):
                    if row + r < rows and column + c < columns:
                        d_weights[row + r, column + c] += total(sums[r, c])
