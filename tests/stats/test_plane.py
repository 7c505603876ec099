import numpy as np
import pytest

from gaussgan_lib.stats.plane import Plane, coverage


@pytest.fixture
def draw():
    rng = np.random.default_rng(0)
    return lambda: rng.normal(size=(1000, 6, 2)) * np.array([9, 4, 1, 1, 1, 1])[:, None]


def test_the_plane_is_that_of_the_widest_directions(draw):
    plane = Plane(draw()[..., 0])
    np.testing.assert_allclose(abs(plane.axes), np.eye(6)[:2], atol=0.05)
    np.testing.assert_allclose(plane.shares, [81 / 101, 16 / 101], atol=0.02)


def test_a_fresh_draw_covers_all_but_one_in_32(draw):
    assert coverage(draw(), draw()) == pytest.approx(1 - 2**-5, abs=0.02)


def test_samples_from_half_the_plane_cover_half(draw):
    real, other = draw(), draw()
    other[:, 0] = abs(other[:, 0].sum(axis=1, keepdims=True)) / 2
    assert coverage(real, other) == pytest.approx(0.5, abs=0.06)
    assert coverage(real, real[:1].repeat(1000, axis=0)) < 0.02
