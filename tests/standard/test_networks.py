"""The fast networks of the standard scores against plain torch."""

import numpy as np
import plain_scores
import pytest
import torch

from gaussgan_lib.standard import ts2vec
from gaussgan_lib.standard.gru import BATCH, GRU


def tensorflows_gru(gates, candidate, head, x):
    state, one, logits = x.new_zeros(len(x), len(candidate)), x.new_ones(len(x), 1), []
    for step in x.unbind(1):
        reset, update = (torch.cat([state, step, one], 1) @ gates.T).sigmoid().chunk(2, 1)
        new = (torch.cat([step, one, reset * state], 1) @ candidate.T).tanh()
        state = update * state + (1 - update) * new
        logits.append(torch.cat([state, one], 1) @ head)
    return torch.stack(logits)


@pytest.mark.parametrize(("channels", "width"), [(1, 1), (6, 3), (27, 14)])
def test_the_gru_has_torchs_outputs_gradients_and_adam(channels, width):
    rng = np.random.default_rng(0)
    windows = rng.random((BATCH + 5, 7, channels), np.float32)
    gru = GRU(7, channels, width, rng)
    weights = [torch.tensor(w, requires_grad=True) for w in (gru.gates, gru.candidate, gru.head)]
    optimiser = torch.optim.Adam(weights)
    for _ in range(3):
        optimiser.zero_grad()
        for _ in range(2):  # gradients add up
            chosen = rng.permutation(len(windows))[:BATCH]
            d_logits = rng.standard_normal((7, BATCH), np.float32)
            gru.forward(windows, chosen)
            gru.backward(d_logits)
            tensorflows_gru(*weights, torch.tensor(windows[chosen])).backward(
                torch.tensor(d_logits)
            )
        expected = torch.cat([weight.grad.flatten() for weight in weights])
        np.testing.assert_allclose(gru.gradient, expected, rtol=1e-3, atol=1e-4)
        gru.descend()
        optimiser.step()
    expected = tensorflows_gru(*weights, torch.tensor(windows)).sigmoid().detach().T
    np.testing.assert_allclose(gru.predict(windows), expected, atol=1e-4)


def test_the_gru_starts_with_glorot_weights_and_gate_biases_of_one():
    gru = GRU(24, 28, 14, np.random.default_rng(0))
    assert (gru.gates[:, -1] == 1).all()
    assert not gru.candidate[:, 28].any()
    assert np.abs(gru.gates[:, :-1]).max() == pytest.approx(np.sqrt(6 / (42 + 28)), rel=0.01)


def with_weights_of(plain, length, channels):
    ours = ts2vec.Encoder(length, channels)
    for mine, full in zip(ours.parameters(), plain.parameters(), strict=True):
        if full.ndim == 3:
            is_centre = mine.numel() < full.numel()
            full = full[..., 1] if is_centre else full.transpose(1, 2).flatten(1)
        mine.data = full.detach().clone()
    return ours


@pytest.mark.parametrize("length", [2, 24, 32, 33])
def test_the_encoder_gives_the_codes_of_the_one_with_all_its_taps(length):
    torch.manual_seed(0)
    plain, x = plain_scores.Encoder(3).eval(), torch.rand(70, length, 3)
    weights = with_weights_of(plain, length, 3).state_dict()
    codes = ts2vec.encode({name: it.numpy() for name, it in weights.items()}, x.numpy())
    np.testing.assert_allclose(codes, plain(x).amax(dim=1).detach(), atol=1e-4)


def test_training_has_the_plain_loss_and_gradient(monkeypatch):
    monkeypatch.setattr(ts2vec, "MASKED", 0)
    monkeypatch.setattr(ts2vec, "DROPOUT", 0)
    torch.manual_seed(0)
    plain, x = plain_scores.Encoder(3).eval(), torch.randn(8, 24, 3)
    ours = with_weights_of(plain, 24, 3)
    loss = ts2vec.contrastive_loss(ours.overlaps(x[:, :20], x[:, 9:22], 11))
    expected = plain_scores.contrastive_loss(plain(x[:, :20])[:, 9:], plain(x[:, 9:22])[:, :11])
    torch.testing.assert_close(loss, expected, rtol=1e-4, atol=1e-4)
    (loss + expected).backward()
    torch.testing.assert_close(
        ours.embed.weight.grad, plain.embed.weight.grad, rtol=1e-3, atol=1e-4
    )


def test_two_crops_share_the_steps_that_are_contrasted():
    rng = np.random.default_rng(0)
    batch = rng.random((8, 24, 2))
    crops = [ts2vec._crops(batch, rng) for _ in range(200)]
    assert all(torch.equal(first[:, -n:], second[:, :n]) for first, second, n in crops)
    assert {n for *_, n in crops} == set(range(2, 25))
