import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d

import gaussgan_lib as gg
from gaussgan_lib.data.weather import load_weather
from gaussgan_lib.models.simulation import calendar
from gaussgan_lib.models.simulation.marginals import Marginal
from gaussgan_lib.models.simulation.stretches import Stretches
from gaussgan_lib.models.simulation.unrounding import unround
from gaussgan_lib.physics import wind_components

NORMAL = np.random.default_rng(0).standard_normal(5000)


@pytest.mark.parametrize(
    "recorded",
    [NORMAL, NORMAL.round(1), NORMAL.clip(0), np.exp(3 * NORMAL), (NORMAL > 1) * 1.0, 1e9 + NORMAL],
    ids=["plain", "rounded", "zeros", "long tail", "switch", "far from zero"],
)
def test_a_marginal_gives_values_back_from_tame_numbers(recorded):
    rng = np.random.default_rng(1)
    marginal = Marginal.fit(recorded, rng)
    numbers = marginal.encode(recorded, rng)
    np.testing.assert_allclose(marginal.decode(numbers), recorded, rtol=1e-9, atol=1e-9)
    assert numbers.std() == pytest.approx(1, abs=0.05)
    assert np.abs(numbers).max() < 10
    assert len(np.unique(numbers)) > 0.99 * len(numbers)


def test_waves_fitted_in_chunks_have_their_known_weights(monkeypatch):
    monkeypatch.setattr(calendar, "FITTED_STEPS", 700)
    seconds = np.arange(2000.0)
    values = 5 + 2 * np.cos(2 * np.pi * seconds / 1000) - 3 * np.sin(2 * np.pi * seconds / 8)
    values += np.where(seconds < 1000, 1, -1)  # which only the whole record averages away
    weights = calendar.fit_waves(seconds, values[:, None], np.array([1 / 1000, 1 / 8]))
    np.testing.assert_allclose(weights[:, 0], [5, 2, 0, 0, -3], atol=0.01)


def test_unrounding_recovers_a_smooth_series():
    smooth = 30 * gaussian_filter1d(NORMAL, 5)[None]
    rounded = smooth.round()
    recovered = unround(rounded - 0.5, rounded + 0.5, np.random.default_rng(0))
    assert (recovered.round() == rounded).all()
    assert np.diff(recovered, 3).std() < np.diff(rounded, 3).std() / 2


def test_a_stations_calms_and_vane_are_kept():
    rng = np.random.default_rng(0)
    speed = (rng.rayleigh(6, 5000).round() / 2).clip(1) * (NORMAL > -1.5)
    u, v = np.round(wind_components(speed, 10 * rng.integers(36, size=5000)), 4)
    base = {"t2m": 280 + NORMAL, "d2m": 270 + NORMAL[::-1], "sp": 1e5 + u, "u10": u, "v10": v}
    record = load_weather(pd.DataFrame(base, pd.date_range("2020", periods=5000, freq="h")))
    model = gg.fit("seasonal_gaussian", gg.split(record).train, profile="smoke")
    encoding, seconds = model.anomalies.encoding, np.arange(3000)[None] * 3600.0
    again = encoding.decode(encoding.encode(record.values[None, :3000], rng), seconds, model.schema)
    np.testing.assert_allclose(again[0], record[3:3000], atol=1e-3)
    fresh = encoding.decode(rng.standard_normal((1, 3000, 5)), seconds, model.schema)[0]
    assert (fresh[:, 3] == 0).mean() == pytest.approx((speed == 0).mean(), abs=0.03)
    tens = np.degrees(np.arctan2(fresh[:, 4], fresh[:, 5])) / 10
    np.testing.assert_allclose(tens, tens.round(), atol=0.01)


def test_shuffled_windows_with_a_gap_give_their_record_back(weather):
    record = load_weather("simulated", years=(2010, 2014)).values
    windows = weather.train[np.random.default_rng(0).permutation(np.r_[0:3, 20:22])]
    joined = Stretches.joined(windows)
    np.testing.assert_array_equal(joined.values[0], record[np.r_[0:216, 480:672]])
    np.testing.assert_array_equal(joined.age[0], np.r_[0:216, 0:192])
    assert Stretches.joined(windows.copy(data=windows - windows.mean("time"))) is None
