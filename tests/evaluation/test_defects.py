import numpy as np
import pytest

import gaussgan_lib as gg
from gaussgan_lib.evaluation.defects import DEFECTS


@pytest.fixture
def x(noise):
    return noise(0, 200, channels=3)


@pytest.mark.parametrize("defect", DEFECTS)
def test_grows_from_nothing_repeats_by_seed_and_leaves_its_input(defect, x, noise):
    before, train = x.copy(), noise(1, 50, channels=3)
    none, weak, strong, again = (gg.spoil(x, defect, s, train=train) for s in (0, 0.2, 1, 1))
    assert np.array_equal(none, before) and np.array_equal(x, before)
    assert 0 < abs(weak - x).mean() < abs(strong - x).mean()
    assert strong.identical(again)


@pytest.mark.parametrize("defect", DEFECTS)
def test_one_channel_alone(defect, x):
    spoiled = gg.spoil(x, defect, 1, channel="channel_1", train=x + 1).values
    assert (spoiled != x).any(axis=(0, 1)).tolist() == [False, True, False]


def test_each_defect_does_what_it_says(x):
    def spoiled(defect, strength=1):
        return gg.spoil(x, defect, strength).values

    assert (spoiled("noise", 0.3) - x).std() == pytest.approx(0.3 * x.std(), rel=0.02)
    assert np.array_equal(spoiled("time_reversal"), x[:, ::-1])
    spectra = [abs(np.fft.rfft(values, axis=1)) for values in (x, spoiled("scrambled_phases"))]
    assert np.allclose(*spectra)
    assert np.allclose(spoiled("lost_between_variance").mean(axis=1), x.mean(axis=(0, 1)))
    assert np.array_equal(np.sort(spoiled("mixed_channels"), axis=0), np.sort(x, axis=0))
    assert (spoiled("clipped_tails", 0.2) != x).mean() == pytest.approx(0.1, abs=0.002)
    assert (spoiled("white_noise", 0.1) != x).any(axis=(1, 2)).sum() == 20


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("nois", 1), {}, "Did you mean 'noise'"),
        (("noise", 1.5), {}, "between 0 and 1"),
        (("noise", 1), {"channel": "wind"}, "Unknown channel"),
        (("copies", 1), {}, "needs the training data"),
    ],
)
def test_bad_requests(x, arguments, options, message):
    with pytest.raises(gg.InputError, match=message):
        gg.spoil(x, *arguments, **options)
