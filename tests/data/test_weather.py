import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gaussgan_lib as gg
from gaussgan_lib.data.weather import load_weather
from gaussgan_lib.papers.statd2gan import CHANNELS


def grid(table, longitudes, time="valid_time"):
    """Each cell's temperature is raised by a hundredth of its longitude."""
    data = (
        table.rename_axis(time)
        .to_xarray()
        .expand_dims(latitude=[39.0, 38.75], longitude=longitudes)
    )
    return data.assign(t2m=(data.t2m + data.longitude / 100).assign_attrs(units="K"))


def test_the_simulator_is_labelled_seeded_and_has_seasons_and_days(weather):
    assert weather.source == "simulated weather"
    assert list(weather.train["channel"].values) == CHANNELS
    record, again, other = (load_weather("simulated", 2010, seed) for seed in (0, 0, 1))
    assert record.equals(again) and not record.equals(other)
    by_month, by_hour = (record[:, 0].groupby(f"time.{it}").mean() for it in ("month", "hour"))
    assert by_month[6] - by_month[0] > 6
    assert by_hour[15] - by_hour[3] > 3


def test_an_unset_source_is_simulated_where_there_is_no_data(monkeypatch, tmp_path):
    monkeypatch.setenv("GAUSSGAN_DATA", str(tmp_path))
    assert gg.weather(None, 2010).source == "simulated weather"
    assert gg.motion(None).source == "simulated Jogging"


def test_a_gap_drops_its_windows_and_restarts_the_tendency(era5):
    table = era5().drop(pd.date_range("2020-01-03 05:00", periods=4, freq="h"))
    tendency = load_weather(table).sel(
        channel="pressure_tendency", time=slice("2020-01-03 09:00", None)
    )
    assert (tendency[:3] == 0).all() and tendency[3] != 0
    assert gg.weather(table, length=48).dropped == 2


def test_other_units_give_the_same_channels(era5):
    table = era5()
    record = load_weather(table)
    theirs = {
        "Temperature (°F)": (table.t2m - 273.15) * 1.8 + 32,
        "Relative Humidity": record.values[:, 6],
        "pressure": table.sp / 1000,
        "Wind speed [knots]": np.hypot(table.u10, table.v10) * 3600 / 1852,
        "wind_dir": np.degrees(np.arctan2(-table.u10, -table.v10)) % 360,
    }
    np.testing.assert_allclose(load_weather(pd.DataFrame(theirs)), record, atol=1e-9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda it: it.drop(columns="d2m"), "lacks: dew point"),
        (lambda it: it[::3], "lacks: hourly steps"),
        (lambda it: it.assign(t2m=it.t2m - 273.15), "'t2m' are impossible"),
        (
            lambda it: it.rename(columns={"t2m": "temperature"}),
            "unit of 'temperature' is not given",
        ),
    ],
)
def test_weather_is_refused_with_what_it_lacks(era5, change, message):
    with pytest.raises(gg.InputError, match=message):
        gg.weather(change(era5()))


def test_simulated_rain_and_sun_leave_the_rest_as_it_was():
    record = load_weather("simulated", (2010, 2014), extra=["precipitation", "radiation"])
    assert record[:, :11].equals(load_weather("simulated", (2010, 2014)))
    table = record.to_pandas()
    assert 500 < table.precipitation.sum() / 5 < 1200
    assert 0.3 < (table.precipitation.resample("D").sum() > 0).mean() < 0.6
    assert (table.radiation[(table.index.hour < 4) | (table.index.hour > 21)] == 0).all()
    by_month = table.radiation.groupby(table.index.month).mean()
    assert by_month[6] > 5 * by_month[12] > 0


def test_totals_since_midnight_become_hourly_amounts(era5):
    hourly = era5().assign(tp=np.random.default_rng(0).choice([0, 0, 0.001, 0.004], 744))
    day = (np.arange(744) - 1) // 24  # midnight ends the day before
    running = hourly.assign(tp=hourly["tp"].groupby(day).cumsum())
    wanted, got = (load_weather(it, extra=["precipitation"]) for it in (hourly, running))
    assert got.sel(time=wanted["time"][1:]).values == pytest.approx(wanted.values[1:])


def test_other_columns_are_kept_when_asked_for_and_else_named(era5, caplog, tmp_path):
    table = era5().assign(tp=np.resize([0.002, -1e-9], 744), ssrd=np.resize([0, 7.2e5], 744))
    table["load"] = table.u10 + 1
    assert gg.weather(table).train.sizes["channel"] == 11
    assert "Left out: 'tp', 'ssrd', 'load'" in caplog.text
    caplog.clear()
    record = load_weather(table, extra=["load", "precipitation", "radiation"])
    assert record.values[:2, 12:].tolist() == [[2, 0], [0, 200]]
    assert not caplog.text
    written = gg.read(gg.write(record, tmp_path / "back.csv"))
    assert list(written["channel"].values) == list(table)
    np.testing.assert_allclose(written, table, atol=1e-6)
    with pytest.raises(gg.InputError, match="lacks: precipitation"):
        gg.weather(era5(), extra=["precipitation"])


@pytest.mark.parametrize("level", ["sea", "surface"])
def test_the_pressure_goes_back_to_its_own_column_and_new_channels_stay(era5, tmp_path, level):
    table = era5().assign(msl=lambda it: it.sp + 2000)
    data = gg.weather(table, pressure=level)
    added = data.test[..., :1].assign_coords(channel=["indoors"])
    path = gg.write(xr.concat([data.test, added], "channel"), tmp_path / "out.csv", like=data)
    written = gg.read(path).mean(["sequence", "time"]).to_pandas()
    name = {"sea": "msl", "surface": "sp"}[level]
    assert list(written.index) == ["u10", "v10", "d2m", "t2m", name, "indoors"]
    assert written[name] == pytest.approx(table[name].mean(), abs=200)


def test_environment_canadas_headers_are_weather():
    columns = {
        "Temp (°C)": 10.0,
        "Dew Point Temp (°C)": 5.0,
        "Rel Hum (%)": 71,
        "Precip. Amount (mm)": [0, 0.2, 0],
        "Wind Dir (10s deg)": [9, np.nan, 36],
        "Wind Spd (km/h)": [18, 0, 36],
        "Stn Press (kPa)": 95.5,
    }
    table = pd.DataFrame(columns, pd.date_range("2020", periods=3, freq="h"))
    record = load_weather(table, extra=["precipitation"]).values
    np.testing.assert_allclose(record[0, :3], [10, 5, 955])
    np.testing.assert_allclose(record[:, 3:6], [[5, -1, 0], [0, 0, 1], [10, 0, -1]], atol=1e-12)
    assert record[:, 11].tolist() == [0, 0.2, 0]


def test_a_spurious_wind_is_a_gap(era5):
    table = era5()
    table.iloc[30, 0] = 290
    assert gg.weather(table).dropped == 1


def test_longitude_minus_9_1_picks_the_right_cell_of_a_0_to_360_grid(era5, tmp_path):
    grid(era5()[:5], np.arange(0, 360, 0.25)).to_netcdf(tmp_path / "world.nc")
    with pytest.raises(gg.InputError, match=r"2 × 1440 cells.*point="):
        gg.read(tmp_path / "world.nc")
    for longitude, cell in [(-9.1, 351), (350.9, 351), (-0.1, 0)]:
        record = gg.read(tmp_path / "world.nc", point=(38.7, longitude))
        assert record.sel(channel="t2m")[0] == pytest.approx(era5().t2m.iloc[0] + cell / 100)
    with pytest.raises(gg.InputError, match="outside the data"):
        gg.read(tmp_path / "world.nc", point=(-9.1, 38.7))


def test_a_wind_from_the_north_is_0_degrees_read_and_written(tmp_path, saved):
    hourly = {
        "time": [f"2024-01-01T0{hour}:00" for hour in range(4)],
        "temperature_2m": [5] * 4,
        "dew_point_2m": [1] * 4,
        "pressure_msl": [1000] * 4,
        "wind_speed_10m": [36] * 4,
        "wind_direction_10m": [0, 360, 90, 225],
    }
    units = dict(zip(hourly, ["iso8601", "°C", "°C", "hPa", "km/h", "°"], strict=True))
    reply = {"utc_offset_seconds": 3600, "hourly_units": units, "hourly": hourly}
    record = load_weather(saved(json.dumps(reply), "reply.json"))
    assert record["time"][0] == np.datetime64("2023-12-31T23:00")
    np.testing.assert_allclose(record[:3, 3:6], [[10, 0, -1], [10, 0, -1], [10, -1, 0]], atol=1e-12)
    written = pd.read_csv(gg.write(record, tmp_path / "out.csv"))
    assert written["wind_direction_10m (°)"].tolist() == [0, 0, 90, 225]
    assert written["wind_speed_10m (km/h)"].tolist() == pytest.approx([36] * 4)
    assert written["time"][0] == "2024-01-01T00:00+01:00"


def test_open_meteo_local_time_in_a_csv_becomes_utc(saved):
    above = (
        "latitude,longitude,elevation,utc_offset_seconds,timezone\n1,2,3,-18000,America/Lima\n\n"
    )
    rows = "".join(f"2024-01-01T0{hour}:00,{hour}\n" for hour in range(4))
    record = gg.read(saved(above + "time,wind_speed_10m (km/h)\n" + rows))
    assert (record["time"][0], record["units"][0]) == (np.datetime64("2024-01-01T05:00"), "km/h")


@pytest.mark.parametrize("suffix", ["nc", "parquet", "csv"])
def test_packed_files_with_different_scales_join_save_and_reopen(era5, tmp_path, suffix):
    winter, summer = era5(), era5("2020-02-01", "2020-02-29 23:00") * 1.1
    for name, table in (("a.nc", winter), ("b.nc", summer)):
        packing = {
            column: {
                "dtype": "int16",
                "add_offset": it.mean(),
                "scale_factor": np.ptp(it) / 3e4,
                "_FillValue": -32767,
            }
            for column, it in table.items()
        }
        table.rename_axis("time").to_xarray().to_netcdf(tmp_path / name, encoding=packing)
    joined = gg.read([tmp_path / "b.nc", tmp_path / "a.nc"])
    np.testing.assert_allclose(joined, pd.concat([winter, summer]), rtol=1e-6, atol=1e-3)
    xr.testing.assert_allclose(
        gg.read(gg.write(joined, tmp_path / f"joined.{suffix}")), joined, rtol=1e-12, atol=1e-15
    )
    joined.to_netcdf(tmp_path / "by_xarray.nc")
    assert gg.read(tmp_path / "by_xarray.nc").equals(joined)


def test_final_data_is_preferred_and_preliminary_fills_in(era5):
    table = era5()[:6]
    final, preliminary = table[:4].to_xarray(), (table[2:] + 1).to_xarray()
    as_axis = xr.concat([preliminary, final], pd.Index([5, 1], name="expver"), join="outer")
    as_files = [(table[2:] + 1).assign(expver="0005"), table[:4].assign(expver="0001")]
    for source in (as_axis, as_files):
        np.testing.assert_array_equal(gg.read(source), pd.concat([table[:4], table[4:] + 1]))


def test_files_for_different_places_are_not_joined(era5):
    with pytest.raises(gg.InputError, match="different places"):
        gg.read([era5()[:5].assign(latitude=50.0), era5()[5:].assign(latitude=51.0)])


SAMPLES = [
    # The file, its point, rows, first time in UTC, one first value, and what it lacks as weather.
    ("cds_new_netcdf", None, 1440, "2024-01-01", ("t2m", 280.15894), None),
    ("cds_old_netcdf/57.75N12.0E-200301-sfc.nc", None, 744, "2003-01-01", ("sp", 100808.14), None),
    (
        "cds_old_netcdf/ERA5Land_1980_Feb.nc",
        (43.8, 279.3),
        696,
        "1980-02-01",
        ("u10", 1.6318427),
        None,
    ),
    ("cds_old_netcdf_expver", (44, 6), 22, "2020-01-01", ("u100", -0.2665439), "hourly steps"),
    ("cds_zip_steptype", (-39.5, -74), 600, "2000-01-01T12", ("sst", 287.2964), "temperature"),
    ("cds_timeseries_netcdf/era5_2024.zip", None, 8784, "2024-01-01", ("d2m", 277.60126), None),
    (
        "cds_timeseries_csv/*.zip",
        None,
        19080,
        "2024-01-01",
        ("t2m", 280.82764),
        "dew point.*pressure",
    ),
    (
        "cds_timeseries_csv/*.csv",
        None,
        19080,
        "2024-01-01",
        ("t2m", 280.82764),
        "dew point.*pressure",
    ),
    ("open_meteo/*.csv", None, 8808, "2022-12-31", ("surface_pressure", 959.9), "dew point"),
    ("open_meteo/*.json", None, 8760, "2021-12-31T13", ("windspeed_10m", 17.5), "pressure.*wind"),
    ("epw", None, 8760, "2001-01-01T00", ("wind_direction", 257), None),
]


@pytest.mark.parametrize(("name", "point", "rows", "start", "first", "lacks"), SAMPLES)
def test_real_files_as_they_arrive(real_file, name, point, rows, start, first, lacks):
    record = gg.read(real_file("formats") / name, point=point)
    assert (len(record), record["time"][0]) == (rows, np.datetime64(start))
    assert record.sel(channel=first[0])[0] == pytest.approx(first[1])
    assert np.isfinite(record).all()
    if lacks:
        with pytest.raises(gg.InputError, match=f"lacks: .*{lacks}"):
            gg.weather(record)
    else:
        assert 950 < gg.weather(record).train.sel(channel="pressure").mean() < 1030


def test_a_real_station_with_gaps(real_file):
    real_file("weather/yorkton.csv.gz")
    data = gg.weather("yorkton")
    assert (data.source, data.train.attrs["pressure_level"]) == (
        "yorkton (ECCC station 3062)",
        "surface",
    )
    assert set(data.test["group"].values) == {2003, 2004}
    assert data.dropped > 0
    assert (data.train["start"].dt.hour == 0).all()
