import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gaussgan_lib as gg
from gaussgan_lib.data.layout import zone_of
from gaussgan_lib.data.pairing import pair, windows_like
from gaussgan_lib.data.weather import load_weather


def counting(freq="h"):
    time = pd.date_range("2024-10-01", periods=1200, freq=freq, name="time")
    return pd.DataFrame({"n": np.arange(1200.0)}, time)


def windows_of(synthetic, data):
    return windows_like(pair(data, synthetic)[1], data)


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
    before = data.train.copy()
    blind, windows = pair(data, gg.write(data.test, tmp_path / "fake.csv", like=data))
    np.testing.assert_allclose(windows, blind.test, atol=1e-9)  # neither has its first tendencies
    assert data.train.identical(before)


def test_the_eleven_channels_are_judged_in_the_real_files_columns(era5, caplog):
    data, series = pair(era5(), load_weather(era5()))
    np.testing.assert_allclose(series, era5(), atol=1e-9)
    assert list(data.train["channel"].values) == list(era5())
    assert "Left out: 'humidity', 'hour_sin', 'hour_cos', 'vpd', 'pressure_tendency'" in caplog.text


def test_a_missing_weather_channel_is_not_made_up(era5):
    data = gg.weather(era5())
    with pytest.raises(gg.InputError, match=r"lacks the channels \['vpd'\]"):
        pair(data, data.test.drop_sel(channel="vpd"))


def test_a_long_record_stays_whole_with_its_dates_and_the_real_zone():
    real = counting().tz_localize("UTC").tz_convert("Australia/Melbourne")
    synthetic = counting().drop(counting().index[5]).tz_localize("UTC")
    _, series = pair(real, synthetic)
    assert series.indexes["time"].equals(synthetic.index.tz_localize(None))
    assert np.diff(series["position"])[3:6].tolist() == [1, 2, 1]
    assert zone_of(series) == "Australia/Melbourne"


def test_synthetic_windows_set_the_length_but_a_long_ensemble_is_cut():
    windows = np.zeros((10, 30, 1))
    assert pair(counting(), windows)[0].train.sizes["time"] == 30
    members = xr.concat([gg.read(counting()[:600])] * 10, "sequence")
    data, series = pair(counting(), members)
    assert series.shape == (10, 600, 1)
    assert windows_like(series, data).shape == (250, 24, 1)


def test_a_list_of_unequal_sequences_is_cut():
    data = gg.split(counting(), length=24)
    assert windows_of([np.ones((30, 1)), np.ones((50, 1))], data).shape == (3, 24, 1)


def test_a_split_takes_no_other_length():
    with pytest.raises(gg.InputError, match="chosen already"):
        pair(gg.split(counting()), counting(), length=48)


def trials(label, time="t"):
    """Twelve sequences of thirty steps, as a table. The columns that are None are left out."""
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=360)})
    clocks = {"t": np.arange(30), "date": pd.date_range("2024-01-01", periods=30)}
    if time:
        table[time] = np.tile(clocks[time], 12)
    return table.assign(**{label: np.arange(12).repeat(30)}) if label else table


@pytest.mark.parametrize("time", ["t", "date", None])
@pytest.mark.parametrize(
    "real, synthetic, named",
    [("city", "sequence", "city"), ("city", None, "city"), ("subject", "draw", "draw")],
)
def test_only_one_of_the_two_tables_needs_the_id(real, synthetic, named, time):
    _, series = pair(trials(real, time), trials(synthetic, time), id=named)
    np.testing.assert_array_equal(series, trials(None)["x"].to_numpy().reshape(12, 30, 1))


def test_a_real_record_needs_no_id_beside_synthetic_windows(saved):
    real, windows = saved(counting("D").to_csv()), trials("draw").rename(columns={"x": "n"})
    assert pair(real, windows, id="draw")[1].shape == (12, 30, 1)


@pytest.mark.parametrize("real", ["city", "subject"])
def test_an_id_that_neither_table_has_is_refused(real):
    with pytest.raises(gg.InputError, match="Unknown column 'cty'"):
        pair(trials(real), trials("city"), id="cty")


def test_rows_that_do_not_divide_into_the_real_sequences_stay_whole_with_a_note(caplog):
    assert pair(trials("subject", None), trials(None, None)[:-1])[1].shape == (359, 1)
    assert "no column like 'subject', so all its rows" in caplog.text


@pytest.mark.parametrize("steps", [[0, 0, 1, 1, 2, 2], [0, 1, 2, 2, 3, 4]])
def test_other_repeated_times_are_no_new_sequences(steps):
    with pytest.raises(gg.InputError, match="comes twice"):
        pair(trials("subject"), pd.DataFrame({"time": steps, "x": np.arange(6.0)}))


def test_a_misspelt_option_is_refused_where_nothing_is_read():
    with pytest.raises(gg.InputError, match="Unknown option 'lenght'"):
        pair(gg.split(counting()), np.zeros((10, 24, 1)), lenght=3)


@pytest.mark.parametrize("calendar", ["360_day", "noleap"])
@pytest.mark.parametrize("in_parts", [True, False])
def test_a_climate_models_table_pairs_with_a_series_on_the_real_calendar(calendar, in_parts):
    def table(days):
        parts = {it: [getattr(day, it) for day in days] for it in ("year", "month", "day")}
        time = parts if in_parts else {"date": [day.strftime("%Y-%m-%d") for day in days]}
        return pd.DataFrame(time | {"n": np.arange(len(days)) / 2})

    real = table(xr.date_range("2001", periods=1200, calendar=calendar))
    days = pd.date_range("2008", periods=400)
    _, series = pair(real, table(days), calendar=calendar)
    np.testing.assert_array_equal(series["time"], days)
    assert (np.diff(series["position"]) == 1).all()
