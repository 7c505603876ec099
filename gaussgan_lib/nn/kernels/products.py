"""Products with one weight matrix, again and again, as the steps of a recurrent layer need."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from numba.core.registry import cpu_target
from torch import Tensor

from .lanes import LANES, add_pair_products, kernel, lanes, registers

ROWS, PARTS = 4, 4  # sums held in registers at once
NARROW = 2**16  # weights up to which a call to torch costs as much as the product itself
HAS_BFLOAT16 = "+avx512bf16" in cpu_target.target_context.codegen().magic_tuple()[2]


def as_array(x: Tensor) -> np.ndarray:
    """NumPy has no bfloat16, so its bits travel as uint16."""
    return (x.view(torch.uint16) if x.dtype == torch.bfloat16 else x).detach().numpy()


def as_tensor(x: np.ndarray) -> Tensor:
    return torch.from_numpy(x).view(torch.bfloat16 if x.dtype == np.uint16 else torch.float32)


def has_onednn(x: Tensor) -> bool:
    # In float32 `@` goes to MKL, which has half of oneDNN's speed on AMD processors.
    return torch.backends.mkldnn.is_available() and (x.dtype == torch.float32 or HAS_BFLOAT16)


def product(x: Tensor, weight: Tensor) -> Tensor:
    """`x @ weight.T`."""
    if weight.is_mkldnn or (x.dtype == torch.float32 and has_onednn(x)):
        return torch.ops.mkldnn._linear_pointwise(x, weight, None, "none", [], "")
    return x @ weight.T


def multiplier(weight: Tensor, rows: int) -> Callable[[np.ndarray], np.ndarray]:
    """The function from `x` to `x @ weight.T`. Its next call may overwrite a result."""
    if HAS_BFLOAT16 and weight.dtype == torch.bfloat16 and weight.numel() <= NARROW:
        return _narrow_multiplier(weight, rows)
    if has_onednn(weight):
        weight = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), rows)
    return lambda x: as_array(product(as_tensor(x).flatten(1), weight))


def _narrow_multiplier(weight: Tensor, rows: int) -> Callable[[np.ndarray], np.ndarray]:
    pairs = (
        F.pad(weight, (0, 0, 0, -len(weight) % (PARTS * LANES))).contiguous().view(torch.float32)
    )
    blocks = as_array(pairs.unflatten(0, (-1, PARTS, LANES)).permute(0, 3, 1, 2).contiguous())
    out = as_array(weight.new_empty(rows, len(weight)))

    def multiply(x: np.ndarray) -> np.ndarray:
        _narrow_product(x, blocks, out)
        return out

    return multiply


@kernel
def _narrow_product(x: Any, blocks: Any, result: Any) -> None:
    rows = len(x)
    pairs = x.reshape(rows, -1).view(np.float32)
    blocks, out = lanes(blocks), lanes(result.reshape(rows, -1, LANES))
    for block in range(len(blocks)):
        for start in range(0, rows, ROWS):
            sums = registers(ROWS, PARTS)
            for k in range(pairs.shape[1]):
                for r in range(ROWS):
                    pair = pairs[min(start + r, rows - 1), k]
                    for p in range(PARTS):
                        sums[r, p] = add_pair_products(sums[r, p], blocks[block, k, p], pair)
            for r in range(ROWS):
                for p in range(PARTS):
                    if start + r < rows and block * PARTS + p < out.shape[1]:
                        out[start + r, block * PARTS + p] = sums[r, p]
