import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.evaluation.defects import DEFECTS
from gaussgan_lib.evaluation.distance import Jackknife
from gaussgan_lib.evaluation.judge import Judge


@pytest.fixture(scope="module")
def judge(noise):
    groups = np.arange(400) // 40
    real = noise(0, 400, length=24)
    return Judge(gg.Split(real[:320], real[320:], groups[:320], groups[320:]))


@pytest.fixture(scope="module")
def measure(judge, noise):
    """The distance alone, which is far quicker than a verdict."""
    judge(noise(1, 20, length=24))
    return judge.latest.distance


def test_fresh_data_lies_at_about_one(weather_judge, fresh_weather, motion_judge, fresh_motion):
    assert 0.6 < weather_judge(fresh_weather).distance < 1.5
    assert 0.6 < motion_judge(fresh_motion).distance < 1.5


@pytest.mark.parametrize("count", [40, 80, 800])
def test_it_is_about_one_for_any_number_of_samples(measure, noise, count):
    squares = [measure(noise(seed, count, length=24)).squared for seed in range(1, 21)]
    assert np.sqrt(np.mean(squares)) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("defect", sorted(DEFECTS.keys() - {"copies"}))
def test_it_rises_with_every_defect(weather_judge, fresh_weather, defect):
    weather_judge(fresh_weather)
    spoiled = (gg.spoil(fresh_weather, defect, strength) for strength in (0, 0.25, 0.5, 1))
    distances = [weather_judge.latest.distance(it.values).value for it in spoiled]
    assert (np.diff(distances) > 0).all() and distances[-1] > 3


def test_it_sees_a_reversal_that_changes_nothing_else():
    """A sawtooth at a random phase has the values, the spectrum and the mean of its reverse."""
    rng = np.random.default_rng(0)
    saws = (rng.random((600, 1, 1)) + np.arange(24)[:, None] / 7.3) % 1
    saws += 0.1 * rng.standard_normal(saws.shape)
    judge = Judge(gg.Split(saws[:300], saws[300:400]))
    assert judge(saws[400:, ::-1]).distance > 4 * judge(saws[400:]).distance


def test_it_keeps_rising_far_beyond_the_verdicts_clipping(measure, noise):
    fresh = noise(1, 100, length=24)
    assert (np.diff([measure(fresh + shift).value for shift in (1, 10, 100, 1000)]) > 1).all()


def test_a_collapsed_generator_lies_far_off(judge, noise):
    assert judge(noise(1, 1, length=24).repeat(100, axis=0)).distance > 4


def test_too_few_samples_have_no_distance(judge, noise):
    verdict = judge(noise(1, 5, length=24))
    assert np.isnan(verdict.distance) and "No distance" in str(verdict)


def test_the_jackknife_of_a_mean_is_its_squared_standard_error():
    values = pd.Series(np.random.default_rng(0).standard_normal(12))
    left_out = Jackknife((values.sum() - values) / 11, pd.Series(np.full(12, 1 / 12)))
    assert left_out.variance == pytest.approx(values.sem() ** 2)
    assert left_out.freedom == pytest.approx(11)
    assert (left_out - left_out).variance == 0


@pytest.mark.parametrize("scale", [1, 1.3])
def test_two_draws_of_one_model_are_seldom_unequal(measure, noise, scale):
    draws = [measure(scale * noise(seed, 100, length=24)) for seed in range(1, 121)]
    p_values = np.array([a.p_beyond(b) for a, b in zip(draws[::2], draws[1::2], strict=True)])
    assert np.sum(np.minimum(p_values, 1 - p_values) < 0.025) <= 6  # of 60; 3 are expected at 5%


def test_a_slightly_worse_model_is_found(measure, noise):
    better, worse = measure(1.2 * noise(1, 400, 24)), measure(1.3 * noise(2, 400, 24))
    assert worse.p_beyond(better) < 0.001 and better.p_beyond(worse) > 0.999


def test_draws_that_come_subject_by_subject_are_seldom_unequal(measure, noise):
    def draw(seed):
        subjects = np.random.default_rng(seed).lognormal(0.4, 0.15, 6).repeat(20)
        return measure(subjects[:, None, None] * noise(seed, 120, length=24))

    p_values = np.array([draw(seed).p_beyond(draw(seed + 100)) for seed in range(1, 61)])
    assert np.sum(np.minimum(p_values, 1 - p_values) < 0.025) <= 6
