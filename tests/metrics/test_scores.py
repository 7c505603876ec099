from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter
from statsmodels.tsa.stattools import acf

import gaussgan_lib as gg
from gaussgan_lib.metrics import statistics
from gaussgan_lib.metrics.scores import METRICS


@pytest.mark.parametrize("decimals", [0, 1, 8])
@pytest.mark.parametrize("sizes", [(50, 300), (300, 50), (1, 9)])
def test_ks_matches_scipy_with_and_without_ties(sizes, decimals):
    rng = np.random.default_rng(0)
    a, b = (np.sort(rng.normal(i / 3, 1, n).round(decimals)) for i, n in enumerate(sizes))
    assert statistics.ks_distance(a, b) == pytest.approx(stats.ks_2samp(a, b).statistic)


def test_kendall_matches_scipy_with_ties():
    values = np.random.default_rng(0).normal(size=(40, 25, 3)).cumsum(axis=2)
    values[..., 1] = values[..., 1].round()
    pairs, rows = [(0, 1), (1, 2), (2, 0)], values.reshape(-1, 3)
    expected = [stats.kendalltau(rows[:, a], rows[:, b]).statistic for a, b in pairs]
    np.testing.assert_allclose(statistics.kendall_taus(values, pairs), expected)


def test_the_taus_of_many_channels_are_near_scipys():
    values = np.random.default_rng(0).normal(size=(40, 25, 17)).cumsum(axis=2)
    values[..., 1], values[..., 2], values[..., 3] = values[..., 1].round(), values[..., 2] > 1, 7
    pairs, rows = list(combinations(range(17), 2)), values.reshape(-1, 17)
    exact = np.nan_to_num([stats.kendalltau(rows[:, a], rows[:, b]).statistic for a, b in pairs])
    errors = np.abs(statistics.kendall_taus(values, pairs) - exact)
    assert 0 < errors.mean() < 0.002
    assert errors.max() < 0.006


@pytest.mark.parametrize("shape", [(7, 60), (7, 30_000), (1, 250_000)])
def test_autocorrelation_matches_statsmodels(shape):
    series = np.random.default_rng(0).normal(size=shape).cumsum(axis=1)
    expected = np.mean([acf(row, nlags=24, adjusted=False) for row in series], axis=0)
    np.testing.assert_allclose(statistics.mean_autocorrelation(series, 24), expected)


def gaussian(seed, correlation=0.0, shift=0.0, shape=(600, 100)):
    covariance = [[1, correlation], [correlation, 1]]
    return np.random.default_rng(seed).multivariate_normal([shift] * 2, covariance, shape)


def test_metrics_have_their_closed_forms_for_gaussians():
    scores = gg.score(gg.Split(gaussian(0), gaussian(1)), gaussian(2, correlation=0.5, shift=1))
    assert scores["ks"] == pytest.approx(2 * stats.norm.cdf(0.5) - 1, abs=0.01)
    assert scores["kendall_mae"] == pytest.approx(2 / np.pi * np.arcsin(0.5), abs=0.015)
    assert scores["between_sd"] == pytest.approx(0.1, rel=0.1)
    assert scores["within_sd"] == pytest.approx(1, rel=0.02)
    assert scores["step_diff"] == pytest.approx(2 / np.sqrt(np.pi), rel=0.02)
    assert max(scores[f"{name}_floor"] for name in ("ks", "kendall_mae", "acf_mae")) < 0.015


def test_acf_gap_of_an_autoregression_has_its_closed_form():
    train, test, noise = (gaussian(seed, shape=(40, 4000)) for seed in range(3))
    scores = gg.score(gg.Split(train, test), lfilter([1], [1, -0.8], noise, axis=1))
    assert scores["acf_mae"] == pytest.approx(np.sum(0.8 ** np.arange(1, 25)) / 25, abs=0.01)


def test_floors_are_the_real_blocks_own_scores(weather):
    of_train, of_test = gg.score(weather, weather.train), gg.score(weather, weather.test)
    for name in ("ks", "kendall_mae", "acf_mae"):
        assert of_train[name] == of_train[f"{name}_floor"] > 0 == of_test[name]
    for name in ("violation_rate", "between_sd", "within_sd", "step_diff"):
        assert of_test[name] == of_test[f"{name}_floor"]


def test_any_channel_can_be_asked_for_and_is_named():
    data = gg.Split(gaussian(0) * [1, 3], gaussian(1) * [1, 3])
    first, second = (gg.score(data, gaussian(2) * [1, 5], it) for it in (None, "channel_1"))
    assert (first.channel, second.channel) == ("channel_0", "channel_1")
    spreads = [first["within_sd"], second["within_sd"], second["within_sd_floor"]]
    assert spreads == pytest.approx([1, 5, 3], rel=0.02)
    assert "channel_1" in repr(second)
    with pytest.raises(gg.InputError, match="Unknown channel"):
        gg.score(data, gaussian(2), "load")


def test_the_papers_choices_hold_in_any_order_and_other_channels_count_too():
    data = gg.weather("simulated", 2010, extra=["radiation"])
    noisy = data.test + np.random.default_rng(0).normal(size=data.test.shape)

    def scores(channels, samples=noisy):
        part = gg.Split(data.train[..., channels], data.test[..., channels])
        return gg.score(part, samples[..., channels], "temperature")

    assert scores(slice(10, None, -1)) == pytest.approx(scores(slice(11)))
    shifted = data.test.copy()
    shifted.values[..., 11] = np.roll(shifted.values[..., 11], 12, axis=1)
    assert scores(slice(11), shifted)["kendall_mae"] == 0
    assert scores(slice(12), shifted)["kendall_mae"] > 0.1


def test_a_sample_of_the_pairs_stands_for_very_many_channels():
    noise = np.random.default_rng(0).normal(size=(3, 100, 40, 131))
    train, test, samples = noise[..., 1:]
    samples[..., :65] += noise[2, ..., :1]  # a quarter of the pairs get a correlation of 0.5
    scores = gg.score(gg.Split(train, test), samples)
    assert scores["kendall_mae"] == pytest.approx(
        1 / 12 + 0.75 * scores["kendall_mae_floor"], abs=0.01
    )


def test_calibration_hides_pure_noise_from_ks_alone(weather):
    table = gg.score_stages(weather, np.random.default_rng(0).normal(size=(600, 168, 11)))
    raw, calibrated, projected = (row for _, row in table.iterrows())
    assert set(METRICS) < set(table)
    assert raw["ks"] > 0.5
    assert calibrated["ks"] == pytest.approx(calibrated["ks_floor"], abs=0.005)
    assert calibrated["kendall_mae"] == pytest.approx(raw["kendall_mae"], abs=0.001)
    assert calibrated["violation_rate"] > 0.1
    assert projected["violation_rate"] == 0
    assert raw["source"] == "simulated weather"


def test_a_constant_channel_leaves_the_scores_finite():
    values = gaussian(0, shape=(30, 20)) * [1, 0]
    assert np.isfinite(list(gg.score(gg.Split(values[:15], values[15:]), values).values())).all()


def test_sequences_in_place_of_a_split_are_refused(motion):
    with pytest.raises(gg.InputError, match="must be a Split"):
        gg.score(motion.train, motion.test)
