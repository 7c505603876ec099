"""An LSTM that gets the whole benefit of bfloat16 on a CPU.

Torch's own CPU kernel goes backwards at nearly float32 speed, and always works out the weights'
gradients. This one keeps the cell state in float32, takes each weight gradient in one large
product, and skips those of frozen weights.
"""

from typing import Any

import torch
from torch import Tensor, nn


class LSTM(nn.LSTM):
    """Batch first. `states` gives the last layer's state at every step."""

    def __init__(self, inputs: int, width: int, layers: int) -> None:
        super().__init__(inputs, width, layers, batch_first=True)

    def states(self, x: Tensor) -> Tensor:
        if x.device.type == "cpu" and torch.is_autocast_enabled("cpu") and torch.is_grad_enabled():
            return self.unrolled(x.bfloat16())
        return self(x)[0]

    def unrolled(self, x: Tensor) -> Tensor:
        x = x.transpose(0, 1).contiguous()
        for layer in range(self.num_layers):
            names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            w_in, w_state, b_in, b_state = (getattr(self, f"{name}_l{layer}") for name in names)
            x = Layer.apply(x, *(w.to(x.dtype) for w in (w_in, w_state, b_in + b_state)))
        return x.transpose(0, 1)


class Layer(torch.autograd.Function):
    """One layer on (time, sequence, feature), with gates in torch's order."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, w_in: Tensor, w_state: Tensor, bias: Tensor) -> Tensor:
        gates = nn.functional.linear(x, w_in, bias)
        states = x.new_zeros(len(x) + 1, x.shape[1], w_state.shape[1])
        cells = torch.zeros_like(states, dtype=torch.float32)
        for t in range(len(x)):
            opened = gates[t].addmm_(states[t], w_state.T).float()
            admit, forget, new, emit = opened.chunk(4, dim=1)
            torch.mul(forget.sigmoid_(), cells[t], out=cells[t + 1])
            cells[t + 1].addcmul_(admit.sigmoid_(), new.tanh_())
            states[t + 1] = cells[t + 1].tanh().mul_(emit.sigmoid_())
            gates[t] = opened
        ctx.save_for_backward(x, w_in, w_state, gates, states, cells)
        return states[1:]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        x, w_in, w_state, gates, states, cells = ctx.saved_tensors
        through_sigmoid, through_tanh = (
            torch.ops.aten.sigmoid_backward,
            torch.ops.aten.tanh_backward,
        )
        d_gates = torch.empty_like(gates)
        d_later, d_cell = torch.zeros_like(states[0]), torch.zeros_like(cells[0])
        for t in reversed(range(len(x))):
            admit, forget, new, emit = gates[t].float().chunk(4, dim=1)
            d_admit, d_forget, d_new, d_emit = d_gates[t].chunk(4, dim=1)
            d_state, squashed = (d_states[t] + d_later).float(), cells[t + 1].tanh()
            d_cell += through_tanh(d_state * emit, squashed)
            d_admit.copy_(through_sigmoid(d_cell * new, admit))
            d_forget.copy_(through_sigmoid(d_cell * cells[t], forget))
            d_new.copy_(through_tanh(d_cell * admit, new))
            d_emit.copy_(through_sigmoid(d_state * squashed, emit))
            d_cell *= forget
            d_later = d_gates[t] @ w_state
        d_x = d_gates @ w_in if ctx.needs_input_grad[0] else None
        if not ctx.needs_input_grad[1]:
            return d_x, None, None, None
        rows = d_gates.flatten(0, 1)
        return d_x, rows.T @ x.flatten(0, 1), rows.T @ states[:-1].flatten(0, 1), rows.sum(dim=0)
