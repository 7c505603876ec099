"""Generated windows carry dates that mean something, or none."""

import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.data.pairing import pair
from gaussgan_lib.data.weather_columns import own_columns

QUICK = {"count": 120, "length": 12, "profile": "smoke", "progress": False, "verdict": False}


def season(time):
    return 100 * np.sin(2 * np.pi * time.day_of_year / 365)


@pytest.fixture
def real(tmp_path):
    time = pd.date_range("2021-01-01", "2024-12-31", freq="D", name="Zeit")
    load = 1000 + season(time) + np.random.default_rng(0).normal(0, 10, len(time))
    pd.DataFrame({"load": load}, time).to_csv(tmp_path / "real.csv")
    return tmp_path / "real.csv"


@pytest.mark.parametrize("model", ["autoregressive", "seasonal_gaussian", "block_bootstrap"])
def test_a_windows_dates_are_those_of_its_season(model, real, tmp_path):
    gg.generate(real, tmp_path / "out.csv", model=model, **QUICK)
    written = pd.read_csv(tmp_path / "out.csv", parse_dates=["Zeit"])
    assert written["Zeit"].dt.month.nunique() == 12
    assert written["load"].corr(season(written["Zeit"].dt)) > 0.9


def test_a_gans_windows_count_steps_and_can_be_judged(real, tmp_path):
    gg.generate(real, tmp_path / "out.csv", model="rcgan", **QUICK)
    assert pd.read_csv(tmp_path / "out.csv")["Zeit"].tolist() == [*range(12)] * 120
    report = gg.evaluate(real, tmp_path / "out.csv")
    assert (report.count, report.verdict) == (120, "different")


def test_undated_weather_windows_are_taken_to_start_at_the_hour_of_the_real_ones(weather):
    undated = weather.test[:3].drop_vars(["start", "record", "position"])
    units = {"t2m": "K", "d2m": "K", "sp": "Pa", "u10": "m/s", "v10": "m/s"}
    _, series = pair(weather, own_columns(undated, units, "surface"))
    np.testing.assert_allclose(series.sel(channel="hour_sin"), undated[..., 7], atol=1e-9)
    assert "start" not in series.coords
