"""Attention with dropout of one half on its weights, which are never stored.

`heads` is (group, token, 3, head, feature, lane): queries, keys and values. The backward pass
works the weights and their masks out again, as FlashAttention does (Dao et al. 2022).
"""

import math
from typing import Any

import numpy as np

from .dropout import draw_bits, mask_buffer
from .lanes import (
    LOG2_E,
    ROUGH,
    copysign,
    empty,
    exp2,
    full,
    inlined,
    kernel,
    lanes,
    masked,
    maximum,
    registers,
    total,
)

QUERY, KEY, VALUE = range(3)
SAFE_SCORE = 60  # in bits: sums of such powers of two neither overflow nor vanish
LOWEST_SCORE = -100


def attention_kernels(count: int, width: int) -> tuple[Any, Any]:
    """The forward and backward kernels, compiled for `count` heads of one width."""
    scale = (count * width) ** -0.5
    to_bits = scale * LOG2_E

    @inlined
    def gather(heads: Any, group: int, head: int, memory: Any) -> bool:
        """Put a head's keys and values side by side, and say whether no score can be large."""
        queries, keys, bound = registers(1, width), registers(1, width), full(0)
        for j in range(len(memory)):
            for d in range(width):
                memory[j, d] = heads[group, j, KEY, head, d]
                memory[j, width + d] = heads[group, j, VALUE, head, d]
                keys[0, d] = maximum(keys[0, d], copysign(memory[j, d], 1))
                queries[0, d] = maximum(queries[0, d], copysign(heads[group, j, QUERY, head, d], 1))
        for d in range(width):
            bound += queries[0, d] * keys[0, d]
        return total(maximum(0, bound * to_bits - SAFE_SCORE)) == 0

    @inlined
    def score(query: Any, memory: Any, j: int, start: Any) -> Any:
        for d in range(width):
            start += query[0, d] * memory[j, d]
        return start

    @inlined
    def weight_of(query: Any, memory: Any, j: int, shift: Any, safe: bool) -> Any:
        bits = score(query, memory, j, shift)
        return exp2(bits if safe else maximum(LOWEST_SCORE, bits), ROUGH)

    @inlined
    def attend(query: Any, memory: Any, masks: Any, shift: Any, safe: bool, sums: Any) -> Any:
        weights = full(0)
        for j in range(len(memory)):
            weight = weight_of(query, memory, j, shift, safe)
            weights += weight
            for d in range(width):
                sums[0, d] += masked(weight, masks[j]) * memory[j, width + d]
        return weights

    @kernel
    def forward(x: Any, tokens: int, seed: int) -> tuple[Any, Any]:
        """The result, and each row's shift of its scores and inverse sum of weights."""
        groups = len(x) // tokens
        result, normalisers = empty(len(x), count * width), empty(groups * count * tokens, 2)
        heads = lanes(x.reshape(groups, tokens, 3, count, width, -1))
        out, memory = lanes(result), lanes(empty(tokens, 2 * width))
        saved, (words, masks) = lanes(normalisers), mask_buffer(tokens)
        for group, head in np.ndindex(groups, count):
            safe = gather(heads, group, head, memory)
            for i in range(tokens):
                row = (group * count + head) * tokens + i
                draw_bits(words, seed, row)
                query, sums, shift = registers(1, width), registers(1, width), full(0)
                for d in range(width):
                    query[0, d] = heads[group, i, QUERY, head, d] * to_bits
                if safe:
                    inverse = 1 / attend(query, memory, masks, shift, True, sums)
                else:
                    largest = full(-np.inf)
                    for j in range(tokens):
                        largest = maximum(largest, score(query, memory, j, full(0)))
                    shift -= largest
                    inverse = 1 / attend(query, memory, masks, shift, False, sums)
                for d in range(width):
                    out[group * tokens + i, head * width + d] = 2 * inverse * sums[0, d]
                saved[row, 0], saved[row, 1] = shift, inverse
        return result, normalisers

    @kernel
    def backward(
        x: Any, tokens: int, seed: int, result: Any, normalisers: Any, d_result: Any
    ) -> Any:
        groups, d_x = len(x) // tokens, empty(len(x), x.shape[1])
        heads = lanes(x.reshape(groups, tokens, 3, count, width, -1))
        d_heads = lanes(d_x.reshape(groups, tokens, 3, count, width, -1))
        out, d_out, saved = lanes(result), lanes(d_result), lanes(normalisers)
        memory, d_memory = lanes(empty(tokens, 2 * width)), lanes(empty(tokens, 2 * width))
        words, masks = mask_buffer(tokens)
        for group, head in np.ndindex(groups, count):
            gather(heads, group, head, memory)
            for j in range(tokens):
                for d in range(2 * width):
                    d_memory[j, d] = full(0)
            for i in range(tokens):
                row = (group * count + head) * tokens + i
                draw_bits(words, seed, row)
                shift, inverse, d_weights = saved[row, 0], saved[row, 1], full(0)
                query, d_query = registers(1, width), registers(1, width)
                d_sums = registers(1, width)
                for d in range(width):
                    at = (group * tokens + i, head * width + d)
                    query[0, d] = heads[group, i, QUERY, head, d] * to_bits
                    d_sums[0, d] = 2 * inverse * d_out[at]
                    d_weights -= inverse * d_out[at] * out[at]
                for j in range(tokens):
                    weight = weight_of(query, memory, j, shift, False)
                    kept, d_kept = masked(weight, masks[j]), d_sums[0, 0] * memory[j, width]
                    for d in range(1, width):
                        d_kept += d_sums[0, d] * memory[j, width + d]
                    d_score = weight * d_weights + kept * d_kept
                    for d in range(width):
                        d_query[0, d] += d_score * memory[j, d]
                    for d in range(width):
                        d_memory[j, d] += d_score * query[0, d]
                        d_memory[j, width + d] += kept * d_sums[0, d]
                for d in range(width):
                    d_heads[group, i, QUERY, head, d] = d_query[0, d] * scale
            for j in range(tokens):
                for d in range(width):
                    d_heads[group, j, KEY, head, d] = d_memory[j, d] * math.log(2)
                    d_heads[group, j, VALUE, head, d] = d_memory[j, width + d]
        return d_x

    return forward, backward
