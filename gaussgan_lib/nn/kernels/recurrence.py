"""LSTM and GRU layers that spend their time in matrix products, in float32 or bfloat16.

Torch's own CPU layers gain little from bfloat16 going backwards, work out the gradients of frozen
weights, and run a GRU as a dozen operations a step.
"""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .cells import CELLS, SAVED
from .lanes import LANES
from .products import as_array, multiplier, product

GRADIENT_ROWS = 2048  # of time steps × sequences in each product for the weights' gradients


def run_layers(cell: nn.LSTM | nn.GRU, x: Tensor) -> Tensor:
    """The last layer's states for (time, sequence, feature), at the precision of `x`."""
    layers: Any = cell.all_weights
    for w_in, w_state, *biases in layers:
        if spare := -x.shape[-1] % LANES:
            x, w_in = F.pad(x, (0, spare)), F.pad(w_in, (0, spare))
        options = (cell.mode, torch.is_grad_enabled())
        x = Layer.apply(x.contiguous(), w_in, w_state, torch.stack(biases), *options)
    return x


def in_lanes(x: Tensor) -> np.ndarray:
    return as_array(x).reshape(*x.shape[:-1], -1, LANES)


class Layer(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: Tensor, w_in: Tensor, w_state: Tensor, biases: Tensor, mode: str, tracked: bool
    ) -> Tensor:
        (steps, count, _), width = x.shape, w_state.shape[1]
        ctx.mode, w_in, w_state = mode, w_in.to(x.dtype), w_state.to(x.dtype)
        # A pass that needs no gradient keeps only the latest of these.
        kept = steps if tracked else 1
        saved = x.new_empty(kept, count, SAVED, width)
        memories = x.new_empty(kept + 1, count, width, dtype=torch.float32)
        states = x.new_empty(steps + 1, count, width)
        states[0] = memories[0] = 0
        ctx.save_for_backward(x, w_in, w_state, saved, memories, states)

        from_input, from_state = multiplier(w_in, count), multiplier(w_state, count)
        inputs, state, memory, values = map(in_lanes, (x, states, memories, saved))
        bias = in_lanes(biases.reshape(2, -1, width))
        step, gates = CELLS[mode][0], (count, *bias.shape[1:])
        for t in range(steps):
            a, b = from_input(inputs[t]).reshape(gates), from_state(state[t]).reshape(gates)
            old, new = memory[t % (kept + 1)], memory[(t + 1) % (kept + 1)]
            step(a, b, bias, old, new, state[t + 1], values[t % kept])
        return states[1:]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        x, w_in, w_state, saved, memories, states = ctx.saved_tensors
        (steps, count, width), (needs_input, learns) = d_states.shape, ctx.needs_input_grad[:2]
        kept = min(-(-GRADIENT_ROWS // count), steps) if learns else 1
        d_from_input = x.new_empty(kept, count, len(w_in) // width, width)
        d_from_state = d_from_input if ctx.mode == "LSTM" else torch.empty_like(d_from_input)
        d_biases = memories.new_zeros(2, *d_from_input.shape[2:])
        d_w_in, d_w_state = memories.new_zeros(w_in.shape), memories.new_zeros(w_state.shape)
        d_x = torch.empty_like(x) if needs_input else None

        to_input, to_state = multiplier(w_in.T, count), multiplier(w_state.T, count)
        values, memory, d_state = map(in_lanes, (saved, memories, d_states.contiguous()))
        d_a, d_b, d_bias = map(in_lanes, (d_from_input, d_from_state, d_biases))
        d_later, d_memory = (in_lanes(torch.zeros_like(each[0])) for each in (states, memories))
        step, d_inputs = CELLS[ctx.mode][1], None if d_x is None else as_array(d_x)
        for t in reversed(range(steps)):
            a, b = d_a[t % kept], d_b[t % kept]
            step(values[t], memory[t], d_state[t], d_later, d_memory, d_bias, a, b)
            d_later = to_state(b).reshape(d_later.shape)
            if d_inputs is not None:
                d_inputs[t] = to_input(a)
            if learns and t % kept == 0:
                done = slice(t, min(t + kept, steps))
                d_w_in += weight_gradient(d_from_input, x[done])
                d_w_state += weight_gradient(d_from_state, states[done])
        return d_x, d_w_in, d_w_state, d_biases.flatten(1), None, None


def weight_gradient(d_out: Tensor, x: Tensor) -> Tensor:
    d_out, x = d_out[: len(x)].flatten(2).flatten(0, 1), x.flatten(0, 1)
    # oneDNN copies its transposed input, so that should be the smaller one.
    return product(x.T, d_out.T).T if x.dtype == torch.float32 else d_out.T @ x
