import numpy as np
import pytest
from scipy import stats

import gaussgan_lib as gg


def noise(seed=0, count=400):
    return np.random.default_rng(seed).standard_normal((count, 16))


def test_parts_match_numpy_and_scipy():
    codes = np.random.default_rng(0).standard_t(12, (400, 16))
    result = gg.diagnose(codes)
    np.testing.assert_allclose(result["correlation"], np.corrcoef(codes.T), atol=1e-12)
    shapiro = np.array([stats.shapiro(column).pvalue for column in codes.T])
    dagostino = np.array([stats.normaltest(column).pvalue for column in codes.T])
    np.testing.assert_allclose(result["shapiro_p"], shapiro, rtol=1e-5)
    assert 0 < result["S3"] == np.mean((shapiro < 0.05) | (dagostino < 0.05)) < 1
    assert result["S"] == result["S1"] + result["S2"] + result["S3"]


def test_moment_distance_has_its_closed_form():
    exact = stats.zscore(noise())
    assert gg.diagnose(exact)["S1"] == pytest.approx(0, abs=1e-6)
    assert gg.diagnose(0.5 * exact - 0.3)["S1"] == pytest.approx(0.3 + np.sqrt(0.75))


def test_true_noise_scores_what_theory_says():
    results = [gg.diagnose(noise(seed)) for seed in range(30)]
    mean_absolute_correlation = np.sqrt(2 / np.pi / 399)
    assert np.mean([r["S2"] for r in results]) == pytest.approx(
        mean_absolute_correlation * 15 / 16, rel=0.05
    )
    assert 0.03 < np.mean([r["S3"] for r in results]) < 0.11  # either of two 5% tests
    assert 0.9 < np.mean([inside_band(r) for r in results]) < 0.99


def inside_band(result):
    norms = result["squared_norm"]
    return float(((result["chi2_low"] < norms) & (norms < result["chi2_high"])).mean())


@pytest.mark.parametrize("scale", [0.52, 1.3])
def test_the_band_catches_a_wrong_scale(scale):
    assert inside_band(gg.diagnose(scale * noise())) < 0.05


def test_each_part_catches_its_own_fault():
    assert gg.diagnose(noise() + noise(1)[:, :1])["S2"] > 0.4
    assert gg.diagnose(np.exp(noise()))["S3"] == 1


def test_collapsed_codes_score_badly_rather_than_nan():
    assert gg.diagnose(np.ones((50, 16)))["S"] > 3


def test_too_few_codes_are_refused():
    with pytest.raises(gg.InputError, match="at least 20"):
        gg.diagnose(noise(count=10))
