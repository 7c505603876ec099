import numpy as np
import pytest

from gaussgan_lib.evaluation.features import Features
from gaussgan_lib.evaluation.floor import MARGIN, Floor
from gaussgan_lib.evaluation.groups import Grouped


def subjects(rng, count, between):
    """Scores of 30 sequences a subject, of which a share `between` of the variance is theirs."""
    own = np.repeat(rng.standard_normal((count, 2000)), 30, axis=0)
    return np.sqrt(between) * own + np.sqrt(1 - between) * rng.standard_normal(own.shape)


@pytest.mark.parametrize("between", [0, 0.1, 0.8])
def test_floor_is_the_standard_error_of_fresh_subjects(between):
    rng, group = np.random.default_rng(0), np.repeat(np.arange(16), 30)
    real, fresh = subjects(rng, 16, between), subjects(rng, 4, between)
    floor = Floor(Grouped(real, group, group >= 12, inferred=False), real)
    gaps = floor.gaps(real, fresh.mean(axis=0), len(fresh))
    exact = np.sqrt((between + (1 - between) / 30) * (1 / 4 + 1 / 16))
    assert np.median(gaps.floor) / MARGIN == pytest.approx(exact, rel=0.1)
    assert 0.005 < (gaps.p_either() < 0.05).mean() < 0.05


def test_few_samples_widen_the_floor():
    group = np.repeat(np.arange(16), 30)
    real = subjects(np.random.default_rng(0), 16, 0)
    floor = Floor(Grouped(real, group, group >= 12, inferred=False), real)
    few = np.median(floor.gaps(real, real[0], 10).floor)
    assert few / MARGIN == pytest.approx(np.sqrt(1 / 10 + 1 / 480), rel=0.05)


def test_residuals_of_a_distorted_gaussian_process_are_white(noise):
    def draw(seed):
        return np.exp(noise(seed, 300) @ [[0.5, 0.4], [0, 0.3]])

    group = np.arange(300) // 30
    features = Features(Grouped(draw(0), group, group >= 8, inferred=False))
    residuals = features.residuals(draw(1))
    neighbours = np.concatenate([residuals[:, 1:], residuals[:, :-1]], axis=2).reshape(-1, 4)
    assert np.allclose(np.cov(neighbours.T), np.eye(4), atol=0.07)
