import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import gaussgan_lib as gg
from gaussgan_lib.series import labelled

quick = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def sequences(channels=2, length=6):
    return arrays(float, (5, length, channels), elements=st.floats(-1e6, 1e6, width=32))


@quick
@given(sequences(), sequences(), sequences())
def test_calibration_keeps_order_and_stays_in_the_training_range(train, generated, samples):
    calibrated = gg.Calibration.fit(train, generated)(samples).values
    for channel in range(2):
        real, before, after = (x[..., channel].ravel() for x in (train, samples, calibrated))
        assert (np.diff(after[before.argsort()]) >= -1e-6).all()
        assert real.min() - 1e-6 <= after.min() <= after.max() <= real.max() + 1e-6


def test_calibration_finds_the_true_map_between_gaussians():
    train, generated, samples = np.random.default_rng(0).normal(size=(3, 2000, 50, 1))
    calibrated = gg.Calibration.fit(1000 + 5 * train, generated)(samples.clip(-2, 2))
    np.testing.assert_allclose(calibrated, 1000 + 5 * samples.clip(-2, 2), atol=0.25)


def test_calibration_changes_neither_its_input_nor_the_circular_channels(weather):
    samples = 2 * weather.test[:20]
    calibrated = gg.Calibration.fit(weather.train, samples)(samples)
    np.testing.assert_array_equal(samples, 2 * weather.test[:20])
    changed = (calibrated != samples).any(["sequence", "time"]).values
    assert np.flatnonzero(~changed).tolist() == [4, 5, 7, 8]


@quick
@given(sequences(channels=11))
def test_projection_removes_every_violation_and_touches_nothing_else(weather, samples):
    constraints = gg.Constraints.fit(weather.train[:50, :6])
    samples[0] = weather.train[0, :6]
    projected = constraints.project(samples).values
    assert not constraints.violations(projected).any()
    np.testing.assert_array_equal(
        (projected != samples).any(axis=2), constraints.violations(samples)
    )


def test_each_weather_constraint_counts(weather):
    samples = weather.train[:1].copy()
    samples[0, 0, 1] = samples[0, 0, 0] + 0.2
    samples[0, 1, 1] = samples[0, 1, 0] + 0.05  # within the tolerance
    samples[0, 2, 6], samples[0, 3, 6], samples[0, 4, 2] = 101, -1, 800
    broken = gg.Constraints.fit(weather.train).violations(samples)
    assert np.flatnonzero(broken).tolist() == [0, 2, 3, 4]


def test_constraints_go_by_name_in_any_order_and_unit():
    air = np.random.default_rng(0).normal(size=(4, 50))
    columns = [air, 50 + air, 280 + air, 30 + air, air.clip(0)]
    channels, units = ["load", "Rel Hum", "t2m", "dew_point", "rain"], ["", "%", "K", "°F", "mm"]
    train = labelled(np.stack(columns, axis=-1), channels, units)
    samples = np.tile([-9, 50, 283.15, 30, 0], (1, 50, 1))
    samples[0, [1, 2, 3, 4], [1, 3, 4, 3]] = 101, 60, -1, 50.1  # the last is within the tolerance
    constraints = gg.Constraints.fit(train)
    assert np.flatnonzero(constraints.violations(samples)).tolist() == [1, 2, 3]
    projected = constraints.project(samples).values[0, [1, 2, 3], [1, 3, 4]]
    assert projected == pytest.approx([100, 50.18, 0])


def test_other_data_keeps_only_the_sign_that_it_always_had():
    constraints = gg.Constraints.fit(np.array([[[0, -1], [5, 5]]]))
    assert constraints.project([[[-2, -2], [9, 9]]]).values.tolist() == [[[0, -2], [9, 9]]]


@pytest.mark.parametrize("site", ["plymouth", "campinas", "yorkton", "phoenix", "denver"])
def test_real_held_out_weather_breaks_no_constraint(site, real_file):
    real_file(f"weather/{site}.csv.gz")
    data = gg.weather(site)
    assert not gg.Constraints.fit(data.train).violations(data.test).any()
