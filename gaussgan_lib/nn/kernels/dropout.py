"""Dropout of one half, from one random bit a value. A seed gives the same bits again."""

from typing import Any

import numpy as np

from .lanes import empty, inlined, kernel, lanes, masked


@inlined
def mask_buffer(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Words for `draw_bits` to fill, and the same memory as `count` masks or more."""
    words = np.empty((count + 31) // 32 * 8, np.uint64)
    return words, words.view(np.uint16)


@inlined
def draw_bits(words: np.ndarray, seed: int, row: int) -> None:
    """Fill `words` with a row of the SplitMix64 stream (Steele, Lea and Flood 2014)."""
    for index in range(len(words)):
        z = np.uint64(seed + row * len(words) + index) * np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        words[index] = z ^ (z >> np.uint64(31))


@kernel
def dropout(x: Any, seed: int, added: Any) -> Any:
    """Dropout of `x`, plus `added` unless that is None. It is its own backward pass."""
    out = empty(len(x), x.shape[1])
    values, result = lanes(x), lanes(out)
    residual = values if added is None else lanes(added)
    words, masks = mask_buffer(x.shape[1])
    for row in range(len(x)):
        draw_bits(words, seed, row)
        for i in range(x.shape[1]):
            result[row, i] = masked(2 * values[row, i], masks[i])
            if added is not None:
                result[row, i] += residual[row, i]
    return out
