import numpy as np
import pandas as pd
import pytest
from pvlib import solarposition

from gaussgan_lib import physics
from gaussgan_lib.data.weather import load_weather
from gaussgan_lib.series import to_seconds


def test_humidity_and_deficit_match_psychrometric_tables():
    assert physics.relative_humidity(20.0, 10.0) == pytest.approx(52.5, abs=0.1)
    assert physics.relative_humidity(5.0, 6.0) == 100
    assert physics.vapour_pressure_deficit(20.0, 0.0) == pytest.approx(2.338, abs=0.002)


@pytest.mark.parametrize(
    ("u", "v", "degrees"), [(0, -1, 0), (-1, 0, 90), (0, 1, 180), (1, 0, 270), (3, 3, 225)]
)
def test_wind_direction_is_where_it_blows_from(u, v, degrees):
    assert physics.wind_from_degrees(u, v) == pytest.approx(degrees)
    assert physics.wind_components(np.hypot(u, v), degrees) == pytest.approx((u, v))


def test_tendency_never_reaches_across_a_gap():
    time = pd.date_range("2020-01-01", periods=14, freq="h").delete([5, 6, 7])
    base = {"t2m": 283, "d2m": 278, "pressure (hPa)": 1000 + time.hour, "u10": 3, "v10": 4}
    record = load_weather(pd.DataFrame(base, time))
    tendency = record.sel(channel="pressure_tendency").values
    assert tendency.tolist() == [0, 0, 0, 3, 3, 0, 0, 0, 3, 3, 3]
    wind = record.sel(channel=["wind_speed", "wind_dir_sin", "wind_dir_cos"])
    np.testing.assert_allclose(wind[0], [5, 0.6, 0.8])
    np.testing.assert_allclose(record.sel(channel="hour_sin")[3], np.sqrt(0.5))


def test_formulas_chain_but_never_run_in_a_circle():
    vpd = physics.derivation("vpd", ["dew_point", "temperature", "u"])
    assert vpd.inputs == {"temperature", "dew_point"}
    values = {"temperature": np.array(20.0), "dew_point": np.array(10.0)}
    assert vpd(values) == pytest.approx(2.338 - 1.228, abs=0.003)
    assert physics.derivation("humidity", ["temperature"]) is None
    assert physics.derivation("u", ["wind_speed", "v"]) is None


@pytest.mark.parametrize("place", [(50, 0), (-30, -51), (69, 150)])
def test_the_height_of_the_sun_matches_pvlib(place):
    time = pd.date_range("2021", "2025", freq="77h", tz="UTC")
    exact = solarposition.get_solarposition(time, *place)["elevation"]
    ours = physics.sun_height(to_seconds(time.tz_localize(None).to_numpy()), *place)
    assert np.abs(np.degrees(np.arcsin(ours)) - exact).max() < 1
