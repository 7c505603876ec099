"""A stack of transformer blocks with dropout of one half, as one torch operation."""

from functools import cache
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .attention import attention_kernels
from .dropout import dropout
from .lanes import LANES, kernel
from .layers import gelu_dropout, layer_norm, layer_norm_backward, linear, linear_backward, scale

CACHED_LANES = 2500  # tokens × width × groups of sequences taken at once, to stay in cache
LAYERS = ("attention_norm", "query_key_value", "merge", "mlp_norm", "expand", "contract")
PER_BLOCK = 2 * len(LAYERS)  # a weight and a bias for each
DROPOUTS = 4


def run_blocks(blocks: nn.Sequential, x: Tensor, heads: int) -> Tensor:
    """`blocks(x)` in training mode, for (sequence, token, feature)."""
    layers = [getattr(block, name) for block in blocks for name in LAYERS]
    weights = [weight for layer in layers for weight in (layer.weight, layer.bias)]
    padded = F.pad(x, (0, 0, 0, 0, 0, -len(x) % LANES)) if len(x) % LANES else x
    grouped = padded.unflatten(0, (-1, LANES)).permute(0, 2, 3, 1).contiguous()
    result = Blocks.apply(grouped, heads, torch.is_grad_enabled(), *weights)
    return result.permute(0, 3, 1, 2).flatten(0, 1)[: len(x)]


class Blocks(torch.autograd.Function):
    """On (group, token, feature, lane)."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, heads: int, tracked: bool, *weights: Tensor) -> Tensor:
        ctx.tokens, width = x.shape[1:3]
        forward, ctx.block_backward = block_kernels(heads, width // heads)
        ctx.blocks = by_block([weight.detach().numpy() for weight in weights])
        ctx.groups, ctx.tapes = max(CACHED_LANES // (ctx.tokens * width), 1), []
        result = torch.empty_like(x)
        for out, finished in zip(chunks(x, ctx.groups), chunks(result, ctx.groups), strict=True):
            all_seeds = torch.randint(2**62, (len(ctx.blocks), DROPOUTS), device="cpu").numpy()
            tape = []
            for block, seeds in zip(ctx.blocks, all_seeds, strict=True):
                out, saved = forward(out, ctx.tokens, block, seeds, tracked)
                tape.append((block, seeds, saved if tracked else None))
            finished[:] = out
            ctx.tapes.append(tape)
        return result

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor | None, ...]:
        learns, weights = any(ctx.needs_input_grad[3:]), sum(ctx.blocks, ())
        gradients = [np.zeros(w.shape, np.float32) for w in weights] if learns else list(weights)
        d_x = d_out.clone(memory_format=torch.contiguous_format)
        for chunk, tape in zip(chunks(d_x, ctx.groups), ctx.tapes, strict=True):
            for step, d_block in reversed(list(zip(tape, by_block(gradients), strict=True))):
                ctx.block_backward(chunk, ctx.tokens, *step, d_block, learns)
        return d_x, None, None, *(torch.from_numpy(each) if learns else None for each in gradients)


def by_block(arrays: list[np.ndarray]) -> list[tuple[np.ndarray, ...]]:
    return [tuple(arrays[i : i + PER_BLOCK]) for i in range(0, len(arrays), PER_BLOCK)]


def chunks(x: Tensor, groups: int) -> list[np.ndarray]:
    """Views of (row, feature, lane), where a row is one token of one group."""
    rows = x.detach().numpy().reshape(-1, *x.shape[2:])
    return np.split(rows, range(groups * x.shape[1], len(rows), groups * x.shape[1]))


@cache
def block_kernels(heads: int, head_width: int) -> tuple[Any, Any]:
    """One block, forwards and backwards. `w` holds the weight and the bias of each of `LAYERS`."""
    attend, attend_backward = attention_kernels(heads, head_width)

    @kernel
    def forward(x: Any, tokens: int, w: Any, seeds: Any, tracked: bool) -> tuple[Any, Any]:
        normed = layer_norm(x, w[0], w[1])
        projected = linear(normed, w[2], w[3])
        attended, normalisers = attend(projected, tokens, seeds[0])
        middle = dropout(linear(attended, w[4], w[5]), seeds[1], x)
        renormed = layer_norm(middle, w[6], w[7])
        hidden = linear(renormed, w[8], w[9])
        slopes = gelu_dropout(hidden, seeds[2], tracked)
        out = dropout(linear(hidden, w[10], w[11]), seeds[3], middle)
        return out, (x, normed, projected, attended, normalisers, middle, renormed, hidden, slopes)

    @kernel
    def backward(
        d_x: Any, tokens: int, w: Any, seeds: Any, saved: Any, d_w: Any, learns: bool
    ) -> None:
        """Turns `d_x` from the output's gradient to the input's; adds to `d_w` if it `learns`."""
        x, normed, projected, attended, normalisers, middle, renormed, hidden, slopes = saved
        d = dropout(d_x, seeds[3], None)
        d = linear_backward(hidden, w[10], d, d_w[10], d_w[11], learns)
        scale(d, slopes)
        d = linear_backward(renormed, w[8], d, d_w[8], d_w[9], learns)
        layer_norm_backward(middle, w[6], d, d_x, d_w[6], d_w[7], learns)
        d = dropout(d_x, seeds[1], None)
        d = linear_backward(attended, w[4], d, d_w[4], d_w[5], learns)
        d = attend_backward(projected, tokens, seeds[0], attended, normalisers, d)
        d = linear_backward(normed, w[2], d, d_w[2], d_w[3], learns)
        layer_norm_backward(x, w[0], d, d_x, d_w[0], d_w[1], learns)

    return forward, backward
