import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.data.pairing import windows_like


def counting(freq="h"):
    time = pd.date_range("2024-10-01", periods=1200, freq=freq, name="time")
    return pd.DataFrame({"n": np.arange(1200.0)}, time)


def windows_of(synthetic, data):
    return windows_like(gg.read(synthetic, like=data.train), data)


def test_a_file_written_like_the_real_one_is_read_on_its_clock(saved, tmp_path):
    local = counting().tz_localize("UTC").tz_convert("Europe/Oslo").tz_localize(None)
    data = gg.split(saved(local.to_csv()), timezone="Europe/Oslo")
    path = gg.write(counting(), tmp_path / "fake.csv", like=data)
    np.testing.assert_array_equal(windows_of(path, data)[:30], data.train[:30])
    np.testing.assert_array_equal(windows_of(counting(), data)[:30], data.train[:30])


def test_a_file_written_like_the_real_one_is_read_with_its_id(tmp_path):
    cities = [(counting() + 2000 * index).assign(city=city) for index, city in enumerate("abc")]
    data = gg.split(pd.concat(cities), id="city")
    path = gg.write(data.test, tmp_path / "fake.csv", like=data)
    np.testing.assert_array_equal(windows_of(path, data), data.test)


def test_a_record_at_another_step_is_refused():
    with pytest.raises(gg.InputError, match="real step is 3600 seconds"):
        gg.evaluate(gg.split(counting()), counting("15min"))


def test_weather_in_its_own_columns_becomes_the_eleven_channels(era5, tmp_path):
    data = gg.weather(era5())
    np.testing.assert_array_equal(windows_of(era5(), data)[:20], data.train[:20])
    with pytest.raises(gg.InputError, match="first pressure tendencies"):
        windows_of(gg.write(data.test, tmp_path / "fake.csv", like=data), data)
