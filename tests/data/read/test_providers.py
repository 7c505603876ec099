import json

import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.data.layout import point_of, zone_of

EPW_HEAD = "LOCATION,Oslo,-,NOR,x,1,59.9,10.7,1.0,20\nDESIGN CONDITIONS,0\n" + "COMMENTS\n" * 6


def epw(starts, years=None, rain_hours=1):
    """A row for each hour that begins at `starts`. The temperature is the hour at its end."""
    rows = []
    for index, (start, year) in enumerate(zip(starts, years or starts.year, strict=True)):
        fields = [year, start.month, start.day, start.hour + 1, 0, "?", start.hour + 1, 0, 80, 1e5]
        fields += [9999, 9999, 300, index, 0, 0, *[999999] * 4, 180, 3, index % 10, *[99] * 10]
        rows.append(",".join(map(str, [*fields, index % 3, rain_hours])))
    return EPW_HEAD + "\n".join(rows) + "\n"


def test_an_epw_runs_on_through_new_year_and_its_stamps_end_the_hour(saved, caplog):
    starts = pd.date_range("2019-11-01", "2020-02-29 23:00", freq="h")
    record = gg.read(saved(epw(starts), "oslo.epw"))
    np.testing.assert_array_equal(record["time"], starts)  # an hour later, and an hour east
    np.testing.assert_array_equal(record.sel(channel="temp_air"), starts.hour + 1)
    rain = record.sel(channel="liquid_precipitation_depth")
    assert (rain[:4].values.tolist(), rain["units"]) == ([0, 1, 2, 0], "mm")
    assert (point_of(record), zone_of(record)) == ((59.9, 10.7), "UTC+01:00")
    assert caplog.messages == ["These EPW fields are left out: total_sky_cover."]


@pytest.mark.parametrize(
    ("first", "last", "start"),
    [
        ("2019-01-01", "2019-12-31", "2001-01-01"),
        ("2020-01-01", "2020-12-31", "2004-01-01"),
        ("2019-11-01", "2020-03-31", "2003-11-01"),
    ],
)
def test_a_typical_year_keeps_its_order_and_its_leap_day(saved, first, last, start):
    starts = pd.date_range(first, f"{last} 23:00", freq="h")
    record = gg.read(saved(epw(starts, list(1980 + 4 * (starts.month % 5))), "typical.epw"))
    hours = pd.date_range(start, periods=len(starts), freq="h")
    np.testing.assert_array_equal(record["time"], hours)
    np.testing.assert_array_equal(record.sel(channel="ghi"), np.arange(len(starts)))


def test_rain_of_six_hours_is_not_one_hours(saved, caplog):
    record = gg.read(saved(epw(pd.date_range("2020", periods=24, freq="h"), rain_hours=6)))
    assert "liquid_precipitation_depth" not in record["channel"]
    assert "liquid_precipitation_depth" in caplog.text


def test_open_meteo_gives_its_place_and_names_the_section_that_is_left_out(saved, caplog):
    hourly = {"time": ["2024-01-01T00:00", "2024-01-01T01:00"], "rain": [0, 1]}
    reply = {"latitude": 1.5, "longitude": -2, "hourly": hourly, "daily": {"time": []}}
    assert point_of(gg.read(saved(json.dumps(reply), "reply.json"))) == (1.5, -2)
    assert "not the daily" in caplog.text


def test_environment_canadas_months_are_one_record_of_weather(saved, tmp_path, caplog):
    time = pd.date_range("2020-01-01", "2020-03-31 23:00", freq="h")
    noise = np.random.default_rng(0).uniform(size=len(time)).round(2)
    table = pd.DataFrame(
        {
            "Longitude (x)": -102.46,
            "Latitude (y)": 51.26,
            "Station Name": "YORKTON",
            "Climate ID": 4019080,
            "Date/Time (LST)": time.strftime("%Y-%m-%d %H:%M"),
            "Year": time.year,
            "Month": time.month,
            "Day": time.day,
            "Time (LST)": time.strftime("%H:%M"),
            "Temp (°C)": noise,
            "Temp Flag": np.where(time.day_of_year == 40, "M", ""),
            "Dew Point Temp (°C)": noise - 3,
            "Rel Hum (%)": 80,
            "Wind Dir (10s deg)": 27,
            "Wind Spd (km/h)": 36,
            "Stn Press (kPa)": 95 + noise,
        }
    )
    for month, rows in table.groupby("Month"):
        saved("\ufeff" + rows.to_csv(index=False, quoting=1), f"{month}.csv")
    record = gg.read(tmp_path)
    assert (record.shape, point_of(record)) == ((len(time), 6), (51.26, -102.46))
    assert len(caplog.messages) == 2  # the clock and the flag
    assert gg.weather(record).train.sel(channel="wind_speed").values == pytest.approx(10)


@pytest.mark.parametrize("separator", [" ", "   ", ",", "\t"])
def test_a_buoy_has_names_above_units_and_a_code_for_each_field(saved, tmp_path, separator):
    lines = [
        "#YY MM DD hh mm WDIR WSPD GST PRES VIS",
        "#yr mo dy hr mn degT m/s m/s hPa nmi",
        "2020 01 31 22 50 99 5.1 99.0 999.0 99.0",
        "2020 01 31 23 50 999 99.0 7.5 1001.5 99.0",
        "2020 02 01 00 50 120 MM 7.0 9999.0 99.0",
    ]
    record = gg.read(saved("\n".join(lines).replace(" ", separator)), timezone="America/New_York")
    assert list(record["channel"].values) == ["WDIR", "WSPD", "GST", "PRES"]
    assert list(record["units"].values) == ["degT", "m/s", "m/s", "hPa"]
    gap = np.nan
    expected = [[99, 5.1, gap, 999], [gap, gap, 7.5, 1001.5], [120, gap, 7, gap]]
    np.testing.assert_array_equal(record, expected)
    time = pd.date_range("2020-01-31 22:50", periods=3, freq="h")
    np.testing.assert_array_equal(record["time"], time)
    assert gg.read(gg.write(record, tmp_path / "again.csv")).equals(record)
