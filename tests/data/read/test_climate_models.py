import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gaussgan_lib as gg
from gaussgan_lib.data.steps import on_grid

CALENDARS = ["noleap", "365_day", "360_day", "all_leap", "julian", "standard"]


def run(calendar, start="1999-01-01", step="D", count=2200):
    """A model's output whose one variable is the month."""
    time = xr.date_range(start, periods=count, freq=step, calendar=calendar, use_cftime=True)
    return xr.Dataset({"x": ("time", time.month + 0.5)}, {"time": time})


@pytest.mark.parametrize("calendar", CALENDARS)
@pytest.mark.parametrize(
    ("start", "step"),
    [("1999-01-01 12:00", "D"), ("0001-01-01", "D"), ("2000-12-01", "3h"), ("0850-01-01", "MS")],
)
def test_every_step_is_kept_in_its_season_without_gaps(tmp_path, calendar, start, step):
    data = run(calendar, start, step)
    data.to_netcdf(tmp_path / "model.nc")
    record = gg.read(tmp_path / "model.nc")
    np.testing.assert_array_equal(record[:, 0], data["x"])
    assert np.mean(record["time"].dt.month.values == data["time"].dt.month.values) > 0.99
    assert (np.diff(on_grid(record)["position"]) == 1).all()
    assert gg.split(record).dropped == 0


@pytest.mark.parametrize("calendar", ["noleap", "360_day", "all_leap"])
@pytest.mark.parametrize("name", ["out.nc", "out.csv", "out.parquet"])
def test_a_models_record_is_written_in_its_calendar(tmp_path, calendar, name):
    record = gg.read(run(calendar, step="6h"))
    options = {} if name == "out.nc" else {"calendar": calendar}
    again = gg.read(gg.write(record, tmp_path / name), **options)
    assert again.equals(record) and gg.split(again).dropped == 0


@pytest.mark.parametrize("calendar", ["noleap", "360_day", "all_leap"])
def test_a_series_of_real_days_keeps_them(tmp_path, calendar):
    real = gg.read(run(calendar))
    days = pd.DataFrame({"x": 1.5}, pd.date_range("2030-01-01", periods=1500))
    written = gg.read(gg.write(days, tmp_path / "out.nc", like=real)).assign_attrs(real.attrs)
    np.testing.assert_array_equal(written["time"], days.index)
    assert (np.diff(on_grid(written)["position"]) == 1).all()


def test_a_day_that_the_model_lost_is_still_a_gap():
    record = gg.read(run("360_day").drop_isel(time=58))
    assert np.flatnonzero(np.diff(on_grid(record)["position"]) - 1).tolist() == [57]


def test_members_of_an_ensemble_have_no_gaps_and_keep_their_seasons(tmp_path):
    sequences = gg.read(run("360_day").expand_dims(run=[1, 2]))
    assert sequences.shape == (2, 2200, 1) and sequences.notnull().all()
    windows = gg.split(sequences).train
    np.testing.assert_array_equal(windows["start"].dt.month + 0.5, windows[:, 0, 0])
    assert gg.read(gg.write(sequences, tmp_path / "a.csv"), calendar="360_day").equals(sequences)


def test_a_models_date_may_be_spread_over_columns(saved, tmp_path):
    table = "year,month,day,x\n2001,02,29,1\n2001,02,30,2\n2001,03,01,3\n"
    record = gg.read(saved(table), calendar="360_day")
    assert np.diff(on_grid(record)["position"]).tolist() == [1, 1]
    assert gg.write(record, tmp_path / "out.csv").read_text() == table


def test_a_control_runs_first_years_are_dates_in_csv_too(saved):
    data = run("standard", "0110-01-01", count=30)
    assert gg.read(saved(data.to_dataframe().to_csv())).equals(gg.read(data))


def test_a_table_with_30_february_asks_for_its_calendar(saved):
    path = saved(run("360_day").to_dataframe().to_csv())
    with pytest.raises(gg.InputError, match=r"1999-02-29.*calendar="):
        gg.read(path)
    assert gg.read(path, calendar="360_day").equals(gg.read(run("360_day")))


def test_only_bounds_are_left_out_without_a_word(caplog):
    data = run("noleap", count=9).assign(
        winds=("time", np.arange(9.0)),
        sun_seconds=("time", np.arange(9.0), {"units": "seconds"}),
        edges=(("time", "two"), np.zeros((9, 2))),
        time_bnds=(("time", "bnds"), np.zeros((9, 2))),
        height=2.0,
    )
    data["time"].attrs["bounds"] = "edges"
    assert list(gg.read(data)["channel"].values) == ["x", "winds", "sun_seconds"]
    assert caplog.messages == ["Variable 'height' is no time series, and is left out."]


@pytest.mark.parametrize(
    ("attrs", "encoding"),
    [
        ({"valid_range": [0.0, 50.0]}, {}),
        ({"valid_min": 0, "valid_max": 50}, {}),
        ({"valid_range": np.int16([-100, 400])}, {"scale_factor": 0.1, "add_offset": 10}),
        ({"valid_range": np.float32([0, 50])}, {"scale_factor": 0.5, "add_offset": 10}),
    ],
)
def test_values_outside_the_valid_range_are_gaps(tmp_path, caplog, attrs, encoding):
    data = xr.Dataset({"x": ("time", [0.0, -1, 20, 51, 50], attrs)})
    packing = {"x": {**encoding, "dtype": "int16", "_FillValue": -32767}} if encoding else {}
    data.to_netcdf(tmp_path / "x.nc", encoding=packing)
    np.testing.assert_allclose(gg.read(tmp_path / "x.nc")[:, 0], [0, np.nan, 20, np.nan, 50])
    assert "2 values outside its valid range" in caplog.text
