"""What is particular to the flow model. `test_gans.py` has what it shares with the others."""

import numpy as np
import pandas as pd
import pytest
import torch
import xarray as xr

import gaussgan_lib as gg
from gaussgan_lib.models.flow import matching
from gaussgan_lib.models.flow.config import PROFILES, SHAPE_UPDATES, Sizes
from gaussgan_lib.models.flow.rhythm import echoes, is_rhythmic, periods_of
from gaussgan_lib.models.flow.whitening import Whitening

SHORT = {"epochs": 3, "steps_per_epoch": 50, "width": 32, "solver_steps": 6, "rate": 0.01}


def fit(train, **options):
    return gg.fit("flow", train, **{"profile": "smoke", "progress": False} | options)


def named(**channels):
    values = np.stack(list(channels.values()), axis=-1)
    return xr.DataArray(values, {"channel": list(channels)}, ("sequence", "time", "channel"))


def walks(rng, count=300, length=16):
    return rng.normal(size=(count, length)).cumsum(axis=1)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("examples", [10, 500, 10**6])
def test_codes_are_white_and_give_the_values_back(examples, rng):
    walk = walks(rng, 2000, 11)
    values = torch.tensor(np.stack([walk, walk + walks(rng, 2000, 11) / 9]).T).float()
    values = values.transpose(1, 2).contiguous()
    whitening = Whitening(11, 2, examples).fit(values)
    codes = whitening.encode(values)
    assert (whitening.sd > 0).sum() == 22
    assert torch.allclose(
        codes @ codes.mT / 2000, (whitening.sd > 0) * torch.eye(codes.shape[1]), atol=1e-3
    )
    assert torch.allclose(whitening.decode(codes), values, atol=1e-4)
    assert torch.allclose(whitening.to_codes(whitening.to_series(codes)), codes, atol=1e-4)


def test_the_untrained_model_already_has_the_covariance_of_gaussian_data(rng):
    noise = rng.normal(size=(3, 3000, 12))
    train = named(a=noise[0] + noise[1, :, :1], b=noise[0] + noise[2]).values
    samples = fit(train, epochs=0).sample(3000).values
    real, drawn = (np.cov(it.reshape(3000, -1).T) for it in (train, samples))
    assert np.abs(real - drawn).mean() < 0.08  # the covariances are 0, 1 or 2


def test_training_finds_two_modes_that_the_gaussian_blurs(rng):
    sides = rng.choice([-1, 1], (2, 2000, 1))
    train = named(a=3 * sides[0] + sides[1] * np.linspace(-1, 1, 8) + rng.normal(0, 0.2, (2000, 8)))

    def between_modes(model):
        values = model.sample(1000).values[..., 0]
        level, rise = values.mean(axis=1), values[:, -1] - values[:, 0]
        return np.array([np.mean(np.abs(level) < 2), np.mean(np.abs(rise) < 1)])

    assert (between_modes(fit(train, **SHORT)) < between_modes(fit(train, epochs=0)) / 2).all()


def test_a_draw_in_parts_is_the_whole_one(rng, monkeypatch):
    model = fit(named(a=walks(rng) ** 3), mixed_precision=False)
    whole = model.sample(150)
    monkeypatch.setattr(matching, "TOKENS_AT_ONCE", 1)
    np.testing.assert_allclose(model.sample(150), whole, atol=1e-4 * whole.std().item())


def test_samples_keep_the_rules_of_the_record(rng):
    low = walks(rng).round(1)
    part = rng.gamma(2, size=low.shape)
    train = named(
        low=low,
        high=(low + rng.exponential(size=low.shape)).round(1),
        part=part,
        twin=part,
        total=part + low,
        lights=10.0 * rng.poisson(0.3, low.shape),
        rain=(walks(rng) - 2).clip(0) ** 2,
        wind_direction=(20 * walks(rng)) % 360,
    )
    low, high, part, twin, total, lights, rain, direction = fit(train).sample(300).values.T
    assert (high >= low).all()
    assert np.array_equal(high, high.round(1))
    assert np.array_equal(part, twin)
    assert np.allclose(total, part + low)
    assert (lights % 10 == 0).all()
    assert min(it.min() for it in (part, lights, rain, direction)) >= 0
    assert np.mean(rain == 0) == pytest.approx(np.mean(train.values[..., 6] == 0), abs=0.06)
    assert direction.max() < 360
    assert np.mean(np.abs(direction - 180) < 60) < 0.1  # it passes north, not south


def test_values_repeat_as_often_as_real_ones(rng):
    steps = rng.normal(size=(2, 400, 20))
    held = (steps[0] * (rng.random((400, 20)) > 0.2)).cumsum(axis=1)
    samples = fit(named(held=held, free=steps[1].cumsum(axis=1))).sample(400).values
    repeats = (np.diff(samples, axis=1) == 0).mean(axis=(0, 1))
    assert repeats == pytest.approx([0.2, 0], abs=0.025)


def test_weather_keeps_its_physics_and_its_clock(weather):
    samples = fit(weather.train[:60]).sample(30)
    assert gg.Constraints.fit(weather.train).project(samples).values == pytest.approx(
        samples.values, abs=1e-6
    )
    changes = np.abs(np.diff(samples.sel(channel="pressure_tendency").values)).mean(axis=0)
    assert changes[:3].min() > changes.mean() / 3  # though it looks back to before the window
    clock = ["hour_sin", "hour_cos"]
    assert np.allclose((samples.sel(channel=clock) ** 2).sum("channel"), 1)


def test_generated_windows_claim_no_dates_since_they_follow_no_season(rng):
    days = pd.date_range("2021-01-01", periods=800)
    real = pd.DataFrame({"load": rng.normal(size=800)}, days)
    options = {"length": 12, "count": 20, "profile": "smoke", "progress": False, "verdict": False}
    assert "start" not in gg.generate(real, model="flow", **options).coords


def test_windows_that_were_each_standardised_stay_so(motion):
    samples = fit(motion.train[::10]).sample(20)
    assert np.allclose(samples.mean("time"), 0)
    assert np.allclose(samples.std("time"), 1)


def test_given_chooses_among_what_is_fixed_within_a_sequence(rng, tmp_path):
    is_up = np.arange(900) % 3 == 0
    slopes = np.where(is_up, 1, -1)[:, None] * np.linspace(0, 2, 8)
    age = np.repeat(rng.choice([20.0, 30, 50], (900, 1)), 8, axis=1)
    train = named(x=slopes + rng.normal(0, 0.2, (900, 8)), age=age)
    fit(train.assign_coords(way=("sequence", np.where(is_up, "up", "down"))), **SHORT).save(
        tmp_path / "m"
    )
    model = gg.load(tmp_path / "m")

    mixed = model.sample(300)
    assert np.mean(mixed["way"] == "up") == pytest.approx(1 / 3, abs=0.1)
    assert np.mean((mixed[:, -1, 0] > mixed[:, 0, 0]) == (mixed["way"] == "up")) > 0.97
    chosen = model.sample(100, given={"way": "up", "age": 30})
    assert (chosen["way"] == "up").all()
    assert (chosen.sel(channel="age") == 30).all()
    assert np.mean(chosen[:, -1, 0] > chosen[:, 0, 0]) > 0.97
    with pytest.raises(gg.InputError, match="way = 'sideways'"):
        model.sample(5, given={"way": "sideways"})
    with pytest.raises(gg.InputError, match="when it samples"):
        fit(train, given=["age"])


def test_periods_are_found_between_whole_steps_and_only_in_a_rhythm(rng):
    periods = torch.linspace(12, 30, 50)
    phases = 2 * np.pi * torch.arange(150)[:, None, None] / periods
    waves = phases.sin() + (2 * phases).cos()
    assert torch.allclose(periods_of(waves - waves.mean(dim=0))[0], periods, atol=0.25)
    assert is_rhythmic(waves)
    assert not is_rhythmic(torch.tensor(walks(rng, 200, 150).T[:, None]))
    assert not is_rhythmic(torch.tensor(rng.normal(size=(24, 3, 200))))


def test_an_echo_shows_other_cycles_and_never_the_step_itself():
    pulse = torch.zeros(40, 1, 1)
    pulse[12] = 1
    near, far = (it.flatten() for it in echoes(pulse, torch.tensor([10.0])))
    assert near.round(decimals=3).nonzero().flatten().tolist() == [2, 22]
    assert near[[2, 22]] == pytest.approx(
        [1, 0.5], abs=1e-4
    )  # step 2 has one neighbour in the window
    assert far.round(decimals=3).nonzero().flatten().tolist() == [32]


def test_overlapping_windows_count_once_and_little_data_shortens_the_training(rng):
    windows = np.lib.stride_tricks.sliding_window_view(rng.normal(size=(300, 2)), 12, axis=0)
    assert fit(rng.permutation(windows.transpose(0, 2, 1))).facts.distinct_steps == 300
    config = PROFILES["laptop"]
    few, many = (Sizes.of(config, (count, 24, 3), count * 24) for count in (30, 30_000))
    seen = config.epochs * few.steps_per_epoch * SHAPE_UPDATES * few.batch_size
    assert seen < config.passes * 30 / 2
    assert (many.steps_per_epoch, many.batch_size) == (config.steps_per_epoch, config.batch_size)


def test_too_long_a_window_is_refused():
    with pytest.raises(gg.InputError, match="up to 5,000 steps"):
        fit(np.zeros((8, 5001, 1)))
