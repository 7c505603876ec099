"""The compiled kernels against torch's operations, given the same dropout masks."""

import numpy as np
import plain_recipes
import pytest
import torch
from torch import nn

from gaussgan_lib.nn.kernels import blocks
from gaussgan_lib.nn.kernels.dropout import draw_bits, mask_buffer
from gaussgan_lib.nn.kernels.lanes import LANES
from gaussgan_lib.nn.recurrent import states_of
from gaussgan_lib.nn.transformer import Blocks


def kernel_mask(seed, shape):
    """The mask that the kernels draw for a tensor whose first axis is the sequences."""
    groups, (words, _) = -(-shape[0] // LANES), mask_buffer(shape[-1])
    rows = []
    for row in range(groups * np.prod(shape[1:-1])):
        draw_bits(words, seed, row)
        rows.append(np.unpackbits(words.view(np.uint8), bitorder="little")[: shape[-1] * LANES])
    mask = torch.tensor(np.array(rows)).reshape(groups, *shape[1:], LANES)
    return mask.movedim(-1, 1).flatten(0, 1)[: shape[0]]


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(
    ("shape", "gain"), [((16, 150, 10), 1), ((19, 11, 50), 1), ((5, 7, 10), 15)], ids=str
)
def test_values_and_gradients_are_the_plain_recipes(shape, gain, frozen, monkeypatch):
    torch.manual_seed(0)
    stack, x = Blocks(shape[-1], 2, 0.5), torch.randn(shape, requires_grad=True)
    with torch.no_grad():
        for weight in stack.parameters():
            weight += 0.1 * torch.randn_like(weight)
        stack[0].query_key_value.weight[: 2 * shape[-1]] *= gain  # scores past exp's range
    stack.requires_grad_(not frozen)
    inputs = [x] if frozen else [x, *stack.parameters()]
    d_out = torch.randn(shape)

    torch.manual_seed(1)
    fast = stack(x)
    torch.manual_seed(1)
    seeds = iter(torch.randint(2**62, (8,)).tolist())
    monkeypatch.setattr(
        plain_recipes.F, "dropout", lambda x, rate: 2 * x * kernel_mask(next(seeds), x.shape)
    )
    with plain_recipes.stock_operations():
        plain = stack(x)

    assert (fast - plain).norm() < 1e-4 * gain * plain.norm()
    gradients = (torch.autograd.grad(y, inputs, d_out) for y in (fast, plain))
    for found, expected in zip(*gradients, strict=True):
        assert (found - expected).norm() < 3e-4 * gain * expected.norm()


def test_chunks_add_up_to_the_whole_batch(monkeypatch):
    torch.manual_seed(0)
    stack, x = Blocks(10, 1, 0.5), torch.randn(3 * LANES, 6, 10)
    monkeypatch.setattr(blocks, "CACHED_LANES", 1)
    results = []
    for parts in ([x], x.split(LANES)):
        torch.manual_seed(1)
        out = torch.cat([stack(part) for part in parts])
        gradients = torch.autograd.grad(out.square().sum(), list(stack.parameters()))
        results.append([out, nn.utils.parameters_to_vector(gradients)])
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-3)


def test_masks_are_fair_and_independent_coins():
    first, second = (kernel_mask(seed, (32, 100, 150)).float() for seed in (1, 2**40))
    limit = 4.5 / first.numel() ** 0.5
    assert abs(2 * first.mean() - 1) < limit
    for other in (second, *(first.roll(1, axis) for axis in range(3)), first.roll(LANES, 0)):
        assert abs(((2 * first - 1) * (2 * other - 1)).mean()) < 1.5 * limit


def test_each_pass_and_each_sequence_drops_other_values():
    stack, x = Blocks(10, 1, 0.5), torch.ones(300, 150, 10)
    with torch.no_grad():
        assert len(torch.cat([stack(x), stack(x)]).unique(dim=0)) == 600


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(("halved", "tolerance"), [(False, 2e-5), (True, 0.02)])
@pytest.mark.parametrize(("kind", "width"), [(nn.LSTM, 32), (nn.LSTM, 144), (nn.GRU, 48)])
def test_recurrent_layers_are_torchs(kind, width, halved, tolerance, frozen):
    torch.manual_seed(0)
    cell = kind(11, width, 2, batch_first=True).requires_grad_(not frozen)
    x, d_out = torch.randn(6, 40, 11), torch.randn(6, 40, width)
    x[0, 20] *= 1 if halved else 500  # far into the gates' saturation
    inputs = [x.requires_grad_()] if frozen else [x.requires_grad_(), *cell.parameters()]
    with torch.autocast("cpu", torch.bfloat16, enabled=halved):
        fast = states_of(cell, x).float()
        with torch.no_grad():
            assert torch.equal(states_of(cell, x).float(), fast)
    plain = cell(x)[0]
    assert 0 < (fast - plain).norm() < tolerance * plain.norm()
    gradients = (torch.autograd.grad(y, inputs, d_out) for y in (fast, plain))
    for found, expected in zip(*gradients, strict=True):
        assert (found - expected).norm() < tolerance * expected.norm()
