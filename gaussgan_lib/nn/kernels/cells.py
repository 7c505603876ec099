"""One time step of an LSTM or a GRU, after its two matrix products, with gates in torch's order.

Arrays are (sequence, gate, part, lane) or (sequence, part, lane), in float32 or bfloat16; here the
lanes are features. The memory is the LSTM's cell or the GRU's state, always in float32.
"""

from typing import Any

from .lanes import LOG2_E, exp2, inlined, kernel, lanes, maximum

SAVED = 4  # values that a step keeps of each feature, for its backward pass


@inlined
def sigmoid(x: Any) -> Any:
    below_limit = maximum(-60, x * LOG2_E)
    return 1 / (1 + exp2(maximum(-60, 0 - below_limit)))


@inlined
def tanh(x: Any) -> Any:
    return 2 * sigmoid(2 * x) - 1


@kernel
def lstm(
    from_input: Any, from_state: Any, biases: Any, old: Any, new: Any, state: Any, saved: Any
) -> None:
    a, b, bias, saved = lanes(from_input), lanes(from_state), lanes(biases), lanes(saved)
    old, new, state = lanes(old), lanes(new), lanes(state)
    for s in range(len(state)):
        for p in range(state.shape[1]):
            i = sigmoid(a[s, 0, p] + b[s, 0, p] + bias[0, 0, p] + bias[1, 0, p])
            f = sigmoid(a[s, 1, p] + b[s, 1, p] + bias[0, 1, p] + bias[1, 1, p])
            g = tanh(a[s, 2, p] + b[s, 2, p] + bias[0, 2, p] + bias[1, 2, p])
            o = sigmoid(a[s, 3, p] + b[s, 3, p] + bias[0, 3, p] + bias[1, 3, p])
            cell = f * old[s, p] + i * g
            new[s, p], state[s, p] = cell, o * tanh(cell)
            saved[s, 0, p], saved[s, 1, p], saved[s, 2, p], saved[s, 3, p] = i, f, g, o


@kernel
def lstm_backward(
    saved: Any, old: Any, d_state: Any, d_later: Any, d_memory: Any, d_biases: Any, d_a: Any, _: Any
) -> None:
    """Both products have the same gradient, so only the first is filled in."""
    saved, old, d_state, d_later = lanes(saved), lanes(old), lanes(d_state), lanes(d_later)
    d_memory, d_biases, d_a = lanes(d_memory), lanes(d_biases), lanes(d_a)
    for s in range(len(old)):
        for p in range(old.shape[1]):
            i, f, g, o = saved[s, 0, p], saved[s, 1, p], saved[s, 2, p], saved[s, 3, p]
            d_out, squashed = d_state[s, p] + d_later[s, p], tanh(f * old[s, p] + i * g)
            d_cell = d_memory[s, p] + d_out * o * (1 - squashed * squashed)
            d_memory[s, p] = d_cell * f
            d_gates = (
                d_cell * g * i * (1 - i),
                d_cell * old[s, p] * f * (1 - f),
                d_cell * i * (1 - g * g),
                d_out * squashed * o * (1 - o),
            )
            for gate in range(4):
                d_a[s, gate, p] = d_gates[gate]
                d_biases[0, gate, p] += d_gates[gate]
                d_biases[1, gate, p] += d_gates[gate]


@kernel
def gru(
    from_input: Any, from_state: Any, biases: Any, old: Any, new: Any, state: Any, saved: Any
) -> None:
    a, b, bias, saved = lanes(from_input), lanes(from_state), lanes(biases), lanes(saved)
    old, new, state = lanes(old), lanes(new), lanes(state)
    for s in range(len(state)):
        for p in range(state.shape[1]):
            r = sigmoid(a[s, 0, p] + b[s, 0, p] + bias[0, 0, p] + bias[1, 0, p])
            z = sigmoid(a[s, 1, p] + b[s, 1, p] + bias[0, 1, p] + bias[1, 1, p])
            recalled = b[s, 2, p] + bias[1, 2, p]
            n = tanh(a[s, 2, p] + bias[0, 2, p] + r * recalled)
            new[s, p] = state[s, p] = n + z * (old[s, p] - n)
            saved[s, 0, p], saved[s, 1, p], saved[s, 2, p], saved[s, 3, p] = r, z, n, recalled


@kernel
def gru_backward(
    saved: Any,
    old: Any,
    d_state: Any,
    d_later: Any,
    d_memory: Any,
    d_biases: Any,
    d_a: Any,
    d_b: Any,
) -> None:
    saved, old, d_state, d_later = lanes(saved), lanes(old), lanes(d_state), lanes(d_later)
    d_memory, d_biases, d_a, d_b = lanes(d_memory), lanes(d_biases), lanes(d_a), lanes(d_b)
    for s in range(len(old)):
        for p in range(old.shape[1]):
            r, z, n, recalled = saved[s, 0, p], saved[s, 1, p], saved[s, 2, p], saved[s, 3, p]
            d_out = d_state[s, p] + d_later[s, p] + d_memory[s, p]
            d_memory[s, p] = d_out * z
            d_n = d_out * (1 - z) * (1 - n * n)
            d_r, d_z = d_n * recalled * r * (1 - r), d_out * (old[s, p] - n) * z * (1 - z)
            d_input, d_recurrent = (d_r, d_z, d_n), (d_r, d_z, d_n * r)
            for gate in range(3):
                d_a[s, gate, p], d_b[s, gate, p] = d_input[gate], d_recurrent[gate]
                d_biases[0, gate, p] += d_input[gate]
                d_biases[1, gate, p] += d_recurrent[gate]


CELLS = {"LSTM": (lstm, lstm_backward), "GRU": (gru, gru_backward)}
