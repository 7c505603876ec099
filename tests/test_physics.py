import numpy as np
import pandas as pd
import pytest

from gaussgan_lib import physics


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
    base = pd.DataFrame(
        {"temperature": 10, "dew_point": 5, "pressure": 1000 + time.hour, "u": 3, "v": 4}, time
    )
    record = physics.weather_record(base)
    tendency = record.sel(channel="pressure_tendency").values
    assert tendency.tolist() == [0, 0, 0, 3, 3, 0, 0, 0, 3, 3, 3]
    wind = record.sel(channel=["wind_speed", "wind_dir_sin", "wind_dir_cos"])
    np.testing.assert_allclose(wind[0], [5, 0.6, 0.8])
    np.testing.assert_allclose(record.sel(channel="hour_sin")[3], np.sqrt(0.5))
