"""Each shortcut must give the gradients of the recipe written plainly."""

import numpy as np
import plain_recipes
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from gaussgan_lib.models.registry import model_class
from gaussgan_lib.models.statd2gan.networks import LSTMCritic
from gaussgan_lib.nn.learner import Learner
from gaussgan_lib.nn.loop import Tick, batches
from gaussgan_lib.nn.penalty import difference_penalty, exact_penalty
from gaussgan_lib.nn.sorting import quantiles, sort
from gaussgan_lib.series import Schema


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def gradient(loss, inputs):
    return parameters_to_vector(
        g.contiguous() for g in torch.autograd.grad(loss, inputs, materialize_grads=True)
    )


def error(fast, plain):
    return float((fast - plain).norm() / plain.norm())


def test_a_learner_takes_the_steps_of_torchs_adam():
    fast = Learner(torch.nn.Linear(3, 2), 0.1, (0.5, 0.9), clip=1)
    plain, x = plain_recipes.PlainLearner(fast), torch.randn(8, 3)
    for learner in 5 * [fast, plain]:
        learner.descend(learner.module(x).square().sum())
    torch.testing.assert_close(fast.module.state_dict(), plain.module.state_dict())


def test_sort_and_quantiles():
    x = torch.randn(4, 50, 3, requires_grad=True)
    levels, weights = torch.tensor([0, 0.1, 0.5, 1]), torch.arange(4.0)
    fast, plain = quantiles(sort(x.mT), levels), x.quantile(levels, dim=1).permute(1, 2, 0)
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(sort(x.detach()), x.sort().values)
    assert error(*(gradient((y * weights).sum(), [x]) for y in (fast, plain))) < 1e-6


@pytest.mark.parametrize("gain", [1, 4])
def test_penalty_by_differences(gain):
    critic, x = LSTMCritic(11, 1, 32, 2).eval(), torch.randn(8, 48, 11)
    with torch.no_grad():
        for weight in critic.lstm.parameters():
            weight *= gain  # from the flat critic of the first step to a steep one
    fast = difference_penalty(critic, x)
    with plain_recipes.stock_operations():
        plain = exact_penalty(critic, x)
    torch.testing.assert_close(fast, plain)
    assert error(*(gradient(loss, list(critic.parameters())) for loss in (fast, plain))) < 2e-3


def step_gradients(step, learners, examples, tick):
    """Each learner's gradient in one step, with its weights held still."""
    for learner in learners.values():
        learner.update = lambda learner=learner: setattr(
            learner,
            "seen",
            parameters_to_vector(p.grad.contiguous() for p in learner.module.parameters()),
        )
        learner.module.eval()  # holds the power iteration of spectral normalisation still too
    torch.manual_seed(1)
    step(batches(examples, 16), tick)
    return {name: learner.seen for name, learner in learners.items() if hasattr(learner, "seen")}


def prepared(name, train, profile, **settings):
    cls = model_class(name)
    model = cls(cls.configure(profile, batch_size=16, **settings), Schema.of(train), 0, profile)
    return model, *model.prepare(train, "cpu")


@pytest.mark.parametrize("name", ["tts_gan", "gaussian_gan"])
def test_whole_least_squares_step(name, motion):
    model, plan, examples = prepared(name, motion.train[:64, :30], "paper", depth=1)
    plain = plain_recipes.PlainLeastSquares(model, plan, motion.train)
    expected = step_gradients(plain.play, plain.learners, examples, Tick(0, 0))
    found = step_gradients(plan.phases[0].step, plan.learners, examples, Tick(0, 0))
    assert max(error(found[name], expected[name]) for name in plan.learners) < 1e-4


@pytest.mark.parametrize(
    ("phase", "tick", "arm", "mixed_precision"),
    [
        (0, Tick(0, 0), "full_model", False),
        (1, Tick(60, 0), "full_model", False),
        (1, Tick(60, 1), "rank_D_sort", False),
        (1, Tick(60, 0), "moment_D_stat", False),
        (1, Tick(60, 0), "full_model", True),
    ],
)
def test_whole_statd2gan_step(phase, tick, arm, mixed_precision, weather):
    train = weather.train[::20, :32]
    sizes = dict.fromkeys(["generator", "temporal", "stat"], (16, 2))
    model, plan, examples = prepared(
        "statd2gan", train, "paper", arm=arm, mixed_precision=mixed_precision, **sizes
    )
    plain = plain_recipes.PlainStatD2GAN(model, plan, train)
    expected = step_gradients(plain.steps[phase], plain.learners, examples, tick)
    found = step_gradients(plan.phases[phase].step, plan.learners, examples, tick)
    assert len(expected) == (4 if phase else 1)
    errors = [error(found[name], expected[name]) for name in expected]
    assert np.max(errors) < (0.1 if mixed_precision else 2e-3)


@pytest.mark.parametrize("mixed_precision", [False, True])
@pytest.mark.parametrize(("name", "phase"), [("rcgan", 0), *(("timegan", n) for n in range(3))])
def test_whole_baseline_step(name, phase, mixed_precision, weather):
    train = weather.train[::20, :32]
    model, plan, examples = prepared(
        name, train, "paper", width=16, mixed_precision=mixed_precision
    )
    plain = plain_recipes.RECIPES[name](model, plan, train)
    expected = step_gradients(plain.steps[phase], plain.learners, examples, Tick(0, 0))
    found = step_gradients(plan.phases[phase].step, plan.learners, examples, Tick(0, 0))
    assert found.keys() == expected.keys()
    errors = [error(found[name], expected[name]) for name in expected]
    assert np.max(errors) < (0.1 if mixed_precision else 2e-3)
