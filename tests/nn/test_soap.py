import pytest
import torch
from torch import nn

from gaussgan_lib.nn.device import CPU, seeded
from gaussgan_lib.nn.learner import Learner
from gaussgan_lib.nn.soap import Soap


def error_after_training(learner_of):
    """Least squares whose inputs' spreads range over a factor of 100, along oblique axes."""
    with seeded(CPU, 0):
        rotation = torch.linalg.qr(torch.randn(12, 12)).Q
        inputs = torch.randn(200, 12) * torch.logspace(0, -2, 12) @ rotation
        layer, wanted = nn.Linear(12, 6), inputs @ torch.randn(12, 6) + 1
    learner = learner_of(layer)
    for step in range(300):
        learner.rate = 0.1 * (1 - step / 300)
        loss = learner.descend((layer(inputs) - wanted).square().mean())
    return loss


@pytest.mark.parametrize("mixed", [False, True])
def test_soap_solves_an_ill_conditioned_problem_that_holds_adam_up(mixed):
    soap = error_after_training(lambda layer: Soap(layer, 0, mixed))
    assert soap < error_after_training(lambda layer: Learner(layer, 0)) / 10
