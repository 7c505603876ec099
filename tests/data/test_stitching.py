"""Shuffled, overlapping, min-max windows, which is what the field's code saves."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter

import gaussgan_lib as gg
from gaussgan_lib.cli import main
from gaussgan_lib.data.stitching import time_order


def record(seed, steps=3000, channels=3):
    noise = np.random.default_rng(seed).normal(size=(steps, channels))
    return lfilter([1], [1, -0.7], noise, axis=0) / 14 + 0.5


def cut(values):
    return sliding_window_view(values, 24, axis=0).transpose(0, 2, 1)


def shuffled(windows, seed=0):
    return np.random.default_rng(seed).permutation(windows)


@pytest.mark.parametrize("calm", [0, 20, 23, 24, 25, 100])
def test_the_order_comes_back_across_calm_stretches(calm):
    values = record(0, 1000)
    for start in (200, 500, 800):
        values[start : start + calm] = values[start]
    windows = cut(values)
    for seed in range(3):
        mixed = shuffled(windows, seed)
        np.testing.assert_array_equal(mixed[time_order(mixed)], windows)


@pytest.mark.parametrize("kind", ["stride 5", "a random half", "standardised", "twice"])
def test_the_order_of_other_kinds_of_windows_comes_back(kind):
    windows = cut(record(0, 1000))
    windows = {
        "stride 5": windows[::5],
        "a random half": windows[np.random.default_rng(1).random(len(windows)) < 0.5],
        "standardised": (windows - windows.mean(1, keepdims=True)) / windows.std(1, keepdims=True),
        "twice": windows.repeat(2, axis=0),
    }[kind]
    mixed = shuffled(windows)
    np.testing.assert_array_equal(mixed[time_order(mixed)], windows)


@pytest.mark.parametrize("share", [1, 0.3, 0.1, 0.03])
@pytest.mark.parametrize("channels", [1, 3])
def test_no_step_of_several_shuffled_records_is_on_both_sides(share, channels):
    windows = shuffled(np.concatenate([cut(record(seed, 2000, channels)) for seed in range(3)]))
    windows = windows[: int(share * len(windows))]
    data = gg.split(windows)
    assert not np.isin(data.test, data.train).any()
    assert len(data.train) + len(data.test) > 0.8 * len(windows)


@pytest.mark.parametrize("channels", [7, 24, 28])
def test_overlap_tells_which_axis_is_time(channels):
    windows = shuffled(cut(record(0, 500, channels)))
    np.testing.assert_array_equal(gg.read(windows), windows)
    np.testing.assert_array_equal(gg.read(windows.transpose(0, 2, 1)), windows)


def test_windows_of_28_channels_are_judged_from_the_files_as_they_are(tmp_path, capsys):
    real = shuffled(cut(record(0, channels=28)))
    fresh = record(1, 24 * 300, 28).reshape(-1, 24, 28)
    np.save(tmp_path / "real.npy", real)
    for fake, verdict in [
        (real[:300], "copied"),
        (0.5 + (fresh - 0.5) / 2, "different"),
        (fresh, "consistent"),
    ]:
        np.save(tmp_path / "fake.npy", fake.astype(np.float32))
        main(["evaluate", str(tmp_path / "real.npy"), str(tmp_path / "fake.npy")])
        assert capsys.readouterr().out.startswith(verdict)
