import numpy as np
import pytest
import torch
from scipy import stats

import gaussgan_lib as gg
from gaussgan_lib.models.statd2gan import StatD2GAN
from gaussgan_lib.models.statd2gan.config import Config, Schedule
from gaussgan_lib.models.statd2gan.losses import evolve, marginal_loss, physics_loss
from gaussgan_lib.models.statd2gan.networks import MomentCritic, RankCritic, SortedCritic
from gaussgan_lib.models.statd2gan.trainer import Trainer
from gaussgan_lib.nn.scaling import Scaler
from gaussgan_lib.papers.arms import ARMS
from gaussgan_lib.series import Schema


@pytest.fixture(scope="module")
def arms(weather):
    train = weather.train[::10, :48]
    return {
        arm: gg.fit("statd2gan", train, profile="smoke", progress=False, arm=arm) for arm in ARMS
    }


def test_each_of_the_nine_arms_gives_other_samples(arms):
    assert len({model.sample(3).values.tobytes() for model in arms.values()}) == 9
    assert arms["no_calibration"].sample(3).equals(arms["full_model"].sample(3, stage="raw"))


def test_weights_evolve_and_sum_to_the_number_of_critics(arms):
    for arm, model in arms.items():
        weights = model.history.filter(like="weight_").iloc[-1]
        assert weights.sum() == pytest.approx(len(ARMS[arm].critics))
        assert (weights == 1).all() == (arm == "fixed_lambda")


def test_samples_are_physical(arms):
    model = arms["full_model"]
    samples = model.sample(50)
    assert not model.constraints.violations(samples).any()
    for sine in (4, 7):
        np.testing.assert_allclose(
            np.hypot(samples[..., sine], samples[..., sine + 1]), 1, atol=1e-4
        )


def test_one_replicator_step_by_hand_and_its_limit():
    distances = torch.tensor([[-3.0, 2.0, 1.0], [1.0, 0.0, -1.0]])  # mean sizes 2, 1 and 1
    weights = evolve(torch.ones(3), distances)
    torch.testing.assert_close(weights, torch.tensor([1.005, 0.9975, 0.9975]))
    for _ in range(500):
        weights = evolve(weights, distances)
    torch.testing.assert_close(weights, torch.tensor([1.8, 0.6, 0.6]))


def test_the_generator_steps_under_the_weights_of_its_own_batch(weather, monkeypatch):
    seen, loss = [], Trainer.generator_loss

    def note_weights(trainer, *arguments):
        seen.append(trainer.critics["stat"].weight.item())
        return loss(trainer, *arguments)

    monkeypatch.setattr(Trainer, "generator_loss", note_weights)
    model = gg.fit("statd2gan", weather.train[:20, :14], profile="smoke", progress=False)
    assert seen == model.history["weight_stat"].dropna().tolist()
    assert seen[0] != 1


def test_the_schedule_is_the_papers():
    assert Schedule.at(20, Config()) == Schedule(1e-3, 3, 0, 0)
    assert Schedule.at(30, Config()) == Schedule(1e-4, 3, 0, 0.1)
    assert Schedule.at(100, Config()) == Schedule(1e-4, 2, 0.01, 0.3)
    assert Schedule.at(10, Config(epochs=15)) == Schedule.at(100, Config())


def test_losses_by_hand(weather):
    real = torch.randn(4, 10, 3, generator=torch.Generator().manual_seed(0))
    assert marginal_loss(real, real.flip(1) + 0.5, torch.tensor([0.1, 0.5])) == pytest.approx(
        38 / 4
    )
    hour = torch.tensor(weather.train.values[:1, :1])
    hour[..., 1], hour[..., 6] = hour[..., 0] + 1.9, 103
    unscaled, constraints = Scaler(np.zeros(11), np.ones(11)), gg.Constraints.fit(weather.train)
    assert physics_loss(hour, unscaled, constraints) == pytest.approx(50 * 2**2 + 5 * 3)


def test_each_critic_sees_only_what_it_should():
    torch.manual_seed(0)
    x = torch.randn(4, 40, 3)
    shuffled = x[:, torch.randperm(40)]
    by_order, by_rank = SortedCritic(3, 1, 16).eval(), RankCritic(3, 1, 16, 32).eval()
    torch.testing.assert_close(by_order(x), by_order(shuffled))
    torch.testing.assert_close(by_rank(x), by_rank(x + 3), atol=1e-4, rtol=0)
    assert not torch.allclose(by_order(x), by_order(x + 3))
    assert not torch.allclose(by_rank(x), by_rank(shuffled))
    by_moment = MomentCritic(3, 8)
    by_moment.mlp = torch.nn.Unflatten(1, (1, 12))
    values = x.numpy()
    moments = [values.mean(1), values.var(1), stats.skew(values, 1), stats.kurtosis(values, 1)]
    np.testing.assert_allclose(by_moment(x), np.hstack(moments), atol=1e-4)


@pytest.mark.parametrize(
    ("profile", "level", "fixed"),
    [("paper", "sea", True), ("paper", "surface", False), ("laptop", "sea", False)],
)
def test_the_fixed_pressure_bounds_are_for_the_paper_profile_at_sea_level(
    profile, level, fixed, weather
):
    train = weather.train.assign_attrs(pressure_level=level)
    model = StatD2GAN(StatD2GAN.configure(profile), Schema.of(train), 0, profile)
    constraints = model.fit_constraints(train)
    assert ((constraints.lower[2], constraints.upper[2]) == (980, 1045)) == fixed
