import numpy as np
import pytest

import gaussgan_lib as gg
from gaussgan_lib.data.overlap import apart, locate
from gaussgan_lib.evaluation.groups import Real


def grouped(data):
    return Real(data, 3600).grouped


@pytest.mark.parametrize("standardise", [False, True])
def test_shuffled_windows_are_put_back_in_place(noise, standardise):
    records, rng = noise(0, 2, length=900), np.random.default_rng(0)
    which, starts = np.tile([0, 1], 80), np.cumsum(rng.integers(0, 9, 160))
    order = rng.permutation(160)
    which, starts = which[order], starts[order]
    windows = np.stack([records[k, s : s + 48] for k, s in zip(which, starts, strict=True)])
    if standardise:
        windows = (windows - windows.mean(1, keepdims=True)) / windows.std(1, keepdims=True)
    record, position = locate(windows)
    assert len(set(record)) == 2
    for k in (0, 1):
        assert np.ptp((position - starts)[which == k]) == 0
        kept = [index for index in apart(record, position, 48) if which[index] == k]
        assert np.diff(starts[kept]).min() >= 48


def test_independent_calm_and_periodic_windows_do_not_overlap(noise):
    phase = np.random.default_rng(0).integers(12, size=(100, 1, 1))
    cycle = np.sin((np.arange(48)[:, None] + phase) % 12 * np.pi / 6)
    for windows in (noise(0, 100), np.zeros((100, 48, 1)), cycle):
        assert len(apart(*locate(windows), 48)) == 100


def test_bare_arrays_give_the_same_windows_as_labelled_ones(weather):
    labelled, bare = grouped(weather), grouped(gg.Split(weather.train.values, weather.test.values))
    assert np.array_equal(labelled.values, bare.values)
    assert (labelled.count, labelled.inferred) == (5, False)
    assert (bare.count, bare.inferred) == (10, True)


def test_dates_without_groups_give_years(weather):
    assert (
        grouped(gg.Split(*(x.drop_vars("group") for x in (weather.train, weather.test)))).count == 5
    )
