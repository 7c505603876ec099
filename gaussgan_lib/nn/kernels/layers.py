"""Linear layers, layer norm and GELU on (row, feature, lane), forwards and backwards.

`d_name` is the loss's gradient with respect to `name`. Those given for weights are added to, if
the layer `learns`.
"""

import math
from typing import Any

import numpy as np

from .dropout import draw_bits, mask_buffer
from .lanes import (
    LOG2_E,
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
    sqrt,
    total,
)

# Sums held in registers at once. Every width is a multiple of the five heads.
FEATURES, ROWS = 5, 4


@kernel
def linear(x: Any, weight: Any, bias: Any) -> Any:
    result = empty(len(x), len(weight))
    x, out = lanes(x), lanes(result)
    for start in range(0, len(x), ROWS):
        for first in range(0, len(weight), FEATURES):
            sums = registers(ROWS, FEATURES)
            for i in range(x.shape[1]):
                for r in range(ROWS):
                    for o in range(FEATURES):
                        sums[r, o] += weight[first + o, i] * x[min(start + r, len(x) - 1), i]
            for r in range(ROWS):
                for o in range(FEATURES):
                    shift = 0 if bias is None else bias[first + o]
                    out[min(start + r, len(x) - 1), first + o] = sums[r, o] + shift
    return result


@kernel
def linear_backward(
    x: Any, weight: Any, d_out: Any, d_weight: Any, d_bias: Any, learns: bool
) -> Any:
    if learns:
        _add_weight_gradients(x, d_out, d_weight, d_bias)
    return linear(d_out, weight.T, None)


@kernel
def _add_weight_gradients(x: Any, d_out: Any, d_weight: Any, d_bias: Any) -> None:
    x, d_out = lanes(x), lanes(d_out)
    for first_out in range(0, d_out.shape[1], FEATURES):
        for first_in in range(0, x.shape[1], FEATURES):
            sums = registers(FEATURES, FEATURES)
            for row in range(len(x)):
                for o in range(FEATURES):
                    for i in range(FEATURES):
                        sums[o, i] += d_out[row, first_out + o] * x[row, first_in + i]
            for o in range(FEATURES):
                for i in range(FEATURES):
                    d_weight[first_out + o, first_in + i] += total(sums[o, i])
        sums = registers(1, FEATURES)
        for row in range(len(x)):
            for o in range(FEATURES):
                sums[0, o] += d_out[row, first_out + o]
        for o in range(FEATURES):
            d_bias[first_out + o] += total(sums[0, o])


@inlined
def _mean_and_inverse_sd(x: Any, row: int) -> tuple[Any, Any]:
    mean, squares, share = full(0), full(0), 1 / x.shape[1]
    for i in range(x.shape[1]):
        mean += x[row, i]
    mean *= share
    for i in range(x.shape[1]):
        squares += (x[row, i] - mean) * (x[row, i] - mean)
    return mean, 1 / sqrt(squares * share + 1e-5)


@kernel
def layer_norm(x: Any, weight: Any, bias: Any) -> Any:
    result = empty(len(x), len(weight))
    x, out = lanes(x), lanes(result)
    for row in range(len(x)):
        mean, inverse_sd = _mean_and_inverse_sd(x, row)
        for i in range(len(weight)):
            out[row, i] = (x[row, i] - mean) * inverse_sd * weight[i] + bias[i]
    return result


@kernel
def layer_norm_backward(
    x: Any, weight: Any, d_out: Any, d_x: Any, d_weight: Any, d_bias: Any, learns: bool
) -> None:
    """Adds to `d_x`, as a residual connection does."""
    room = empty(2, len(weight))
    room[:] = 0
    x, d_out, d_x, d_weights = lanes(x), lanes(d_out), lanes(d_x), lanes(room)
    for row in range(len(x)):
        mean, inverse_sd = _mean_and_inverse_sd(x, row)
        d_mean, d_spread = full(0), full(0)
        for i in range(len(weight)):
            product = d_out[row, i] * (x[row, i] - mean) * inverse_sd
            d_weights[0, i] += product
            d_weights[1, i] += d_out[row, i]
            d_mean += d_out[row, i] * weight[i]
            d_spread += product * weight[i]
        d_mean *= 1 / len(weight)
        d_spread *= inverse_sd * (1 / len(weight))
        for i in range(len(weight)):
            d_normed = d_out[row, i] * weight[i]
            d_x[row, i] += (d_normed - d_mean - (x[row, i] - mean) * d_spread) * inverse_sd
    if learns:
        for i in range(len(weight)):
            d_weight[i] += total(d_weights[0, i])
            d_bias[i] += total(d_weights[1, i])


@kernel
def gelu_dropout(x: Any, seed: int, tracked: bool) -> Any:
    """In place. Returns the derivatives, if they are `tracked`."""
    result = empty(len(x) if tracked else 0, x.shape[1])
    values, slopes = lanes(x), lanes(result)
    words, masks = mask_buffer(x.shape[1])
    for row in range(len(x)):
        draw_bits(words, seed, row)
        for i in range(x.shape[1]):
            z = values[row, i]
            # erf, by Abramowitz and Stegun, formula 7.1.26.
            t = 1 / (1 + 0.3275911 / math.sqrt(2) * copysign(z, 1))
            tail = t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))
            tail = t * (0.254829592 + t * (-0.284496736 + tail))
            bell = exp2(maximum(-100, -LOG2_E / 2 * z * z))
            twice_cdf = 1 + copysign(1 - tail * bell, z)
            values[row, i] = masked(z * twice_cdf, masks[i])
            if tracked:
                slope = twice_cdf + math.sqrt(2 / math.pi) * z * bell
                slopes[row, i] = masked(slope, masks[i])
    return result


@kernel
def scale(x: Any, factors: Any) -> None:
    x, factors = lanes(x), lanes(factors)
    for at in np.ndindex(x.shape):
        x[at] *= factors[at]
