"""What all three generators of dated series promise."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import gaussgan_lib as gg
from gaussgan_lib.data.weather import load_weather
from gaussgan_lib.physics import relative_humidity

NAMES = ["autoregressive", "seasonal_gaussian", "block_bootstrap"]
pytestmark = pytest.mark.parametrize("name", NAMES)


def fit(name, train):
    return gg.fit(name, train, profile="smoke", progress=False)


def test_a_seed_fixes_the_result_and_survives_saving(name, fitted, tmp_path):
    model = fitted(name)
    model.save(tmp_path / "model.npz")
    loaded = gg.load(tmp_path / "model.npz")
    assert loaded.sample(5, seed=1).equals(model.sample(5, seed=1))
    assert not model.sample(5, seed=2).equals(model.sample(5, seed=1))
    span = ("2030-01-01", "2030-01-09")
    assert loaded.simulate(*span, seed=1).equals(model.simulate(*span, seed=1))


def test_simulated_weather_is_dated_seasonal_and_physical(name, fitted, weather):
    series = fitted(name).simulate("2030-01-01", "2032-12-31 23:00", seed=1)
    assert series.indexes["time"].equals(pd.date_range("2030", "2032-12-31 23:00", freq="h"))
    assert list(series["units"].values) == list(weather.train["units"].values)
    assert weather.source in series.attrs["source"]

    table = series.to_pandas()
    base = series[:, :6].assign_attrs(source="the free channels")
    np.testing.assert_allclose(load_weather(base)[3:], series[3:], atol=1e-4)
    assert (table.dew_point <= table.temperature).all()
    assert (table.wind_speed >= 0).all()
    by_month, by_hour = (
        table.temperature.groupby(k).mean() for k in (table.index.month, table.index.hour)
    )
    assert 9 < by_month[7] - by_month[1] < 15
    assert by_hour.idxmax() in (14, 15, 16)


def test_physics_holds_in_any_order_and_beside_any_column(name):
    record = load_weather("simulated", 2010, extra=["precipitation", "radiation"]).to_pandas()
    record = record.drop(columns=["vpd", "hour_cos"]).iloc[:, ::-1]
    record.insert(3, "load", np.random.default_rng(0).normal(size=len(record)))
    table = fit(name, gg.split(record).train).simulate("2030-03-01", "2030-06-01").to_pandas()
    assert list(table) == list(record)
    assert (table.dew_point <= table.temperature).all()
    humidity = relative_humidity(table.temperature, table.dew_point)
    np.testing.assert_allclose(table.humidity, humidity, atol=1e-9)
    np.testing.assert_allclose(table.pressure_tendency[3:], table.pressure.diff(3)[3:], atol=1e-9)
    np.testing.assert_allclose(np.hypot(table.wind_dir_sin, table.wind_dir_cos), 1)
    assert (table[["precipitation", "radiation", "wind_speed"]] >= 0).all(axis=None)


@pytest.mark.parametrize("vane_rests", [True, False])
def test_a_stations_rounded_humidity_and_calms_are_kept(name, vane_rests):
    eleven, rng = load_weather("simulated", 2010).to_pandas(), np.random.default_rng(0)
    real = eleven[["temperature", "dew_point", "humidity", "wind_speed"]].round(1)
    real["humidity"], real["wind_speed"] = (
        real.humidity.round(),
        (real.wind_speed - 1).clip(0).round(),
    )
    real["wind_direction"] = rng.integers(1, 37, len(real)) * 10
    real.loc[(real.wind_speed == 0) & vane_rests, "wind_direction"] = 0
    table = fit(name, gg.split(real).train).simulate("2030-03-01", "2030-06-01").to_pandas()
    assert (table.humidity % 1 == 0).all()
    assert (table.humidity - relative_humidity(table.temperature, table.dew_point)).std() < 0.5
    assert (table.wind_speed == 0).any()
    assert (table.wind_direction == 0).equals((table.wind_speed == 0) & vane_rests)


@pytest.mark.parametrize(("lowest", "seam"), [(0, 0), (10, 360), (-180, -180)])
def test_a_heading_crosses_north_smoothly_and_keeps_its_convention(name, lowest, seam):
    veer = lfilter([22], [1, -0.9], np.random.default_rng(0).standard_normal(4000)).round(-1)
    heading = (veer + (180 if lowest < 0 else 0) - lowest) % 360 + lowest
    time = pd.date_range("2020", periods=4000, freq="h")
    model = fit(name, gg.split(pd.DataFrame({"Heading (deg)": heading}, time)).train)
    drawn = model.sample(100).values[..., 0]
    assert set(drawn.ravel()) <= set(range(lowest, lowest + 360, 10))
    assert seam in drawn
    assert np.abs((np.diff(drawn) + 180) % 360 - 180).mean() < 25  # real: 17


def test_windows_are_near_the_real_ones(name, fitted, weather):
    samples = fitted(name).sample(300, seed=1)
    scores = gg.score(weather, samples)
    assert scores["violation_rate"] == 0
    assert scores["acf_mae"] < 0.05
    assert scores["between_sd"] == pytest.approx(scores["between_sd_floor"], rel=0.2)
    np.testing.assert_allclose(samples.sel(channel="hour_cos")[:, 0], 1)


def test_an_ensemble_has_distinct_members(name, fitted):
    members = fitted(name).simulate("2030-06-01 00:30+02:00", "2030-06-03", members=3)
    assert members.dims == ("sequence", "time", "channel")
    assert members["time"][0] == np.datetime64("2030-05-31T23:00")
    assert len(np.unique(members[:, 5, 0])) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start": "2031", "end": "2030"}, "start first"),
        ({"start": "soon", "end": "2030"}, "not a date"),
        ({"start": None, "end": "2030"}, "not a date"),
        ({"start": "1000-01-01", "end": "9000-01-01"}, "shorter span"),
        ({"start": "2030", "end": "2031", "members": 0}, "members"),
        ({"start": "2030", "end": "2031", "members": 10**6}, "fewer members"),
        ({"start": "2030", "end": "2031", "seed": -1}, "seed"),
    ],
)
def test_bad_requests_are_refused(name, fitted, arguments, message):
    with pytest.raises(gg.InputError, match=message):
        fitted(name).simulate(**arguments)


def test_undated_motion_gives_standardised_windows_only(name, motion):
    model = fit(name, motion.train[:100])
    samples = model.sample(4)
    np.testing.assert_allclose(samples.std("time"), 1)
    with pytest.raises(gg.InputError, match="no calendar"):
        model.simulate("2030", "2031")


def test_undated_weather_keeps_its_hours(name, weather):
    windows = weather.train[:40, 6:54].drop_vars("start").drop_attrs()
    hours = {"channel": ["hour_sin", "hour_cos"]}
    np.testing.assert_allclose(
        fit(name, windows).sample(40).sel(hours), windows.sel(hours), atol=1e-9
    )


def test_the_plain_rules_of_a_table_are_kept(name, windows_of):
    rng, steps = np.random.default_rng(0), 2400
    wander, other = lfilter([0.4], [1, -0.9], rng.standard_normal((2, steps)))
    sun = np.sin(2 * np.pi * (np.arange(steps) - 6.5) / 24).clip(0) * rng.uniform(1, 5, steps)
    columns = {
        "high": wander,
        "low": wander - rng.exponential(0.3, steps),
        "repeat": wander,
        "constant": np.full(steps, 0.1),
        "count": rng.poisson(2, steps),
        "rain": (other - 0.8).clip(0) ** 2,
        "valve": (other * 50 + 60).clip(0, 100).round(1),
        "sun": sun,
    }
    columns["total"] = columns["count"] + columns["valve"]
    train = windows_of(columns)
    table = fit(name, train).simulate("2020-01-10", "2020-03-10").to_pandas()
    assert (table.low <= table.high).all()
    assert (table["repeat"] == table.high).all()
    assert (table.constant == 0.1).all()
    assert (table["count"] % 1 == 0).all()
    assert (table[["count", "rain", "valve", "sun"]] >= 0).all(axis=None)
    assert (table.rain == 0).mean() == pytest.approx((columns["rain"] == 0).mean(), abs=0.12)
    assert table.rain.max() < 2 * columns["rain"].max()
    assert table.valve.max() == 100
    np.testing.assert_allclose(table.valve, table.valve.round(1), atol=1e-9)
    assert (table.sun[table.index.hour < 6] == 0).all()
    np.testing.assert_allclose(table.total, table["count"] + table.valve, atol=1e-9)


@pytest.mark.parametrize("freq", ["20ms", "10min", "D", "W", "MS", "ME"])
def test_any_regular_step(name, windows_of, freq):
    values = np.random.default_rng(0).standard_normal(400)
    train = windows_of({"x": values}, freq, "1980-01-01", length=12, stride=6)
    stamps = pd.date_range("1980-01-01", periods=430, freq=freq)[400:]
    series = fit(name, train).simulate(stamps[0], stamps[-1])
    assert series.indexes["time"].equals(stamps)
    assert 0.5 < series.std() < 1.6


@pytest.mark.parametrize("values", [np.full((8, 4, 2), 3.0), np.arange(32.0).reshape(8, 4, 1)])
def test_the_smallest_data(name, values):
    samples = fit(name, values).sample(3)
    assert samples.min() >= 0
    assert samples.max() <= 2 * values.max()


def test_seasons_that_were_never_seen_bring_a_warning(name, windows_of):
    model = fit(name, windows_of({"x": np.random.default_rng(0).standard_normal(600)}))
    with pytest.warns(UserWarning, match="no seasons"):
        model.simulate("2030-07-01", "2030-07-02")


def test_a_file_of_one_year_keeps_its_seasons(name):
    time = pd.date_range("2021-01-01", "2021-12-31 23:00", freq="6h")
    season = pd.Series(-10 * np.cos(2 * np.pi * time.day_of_year / 365), time)
    record = season + np.random.default_rng(0).standard_normal(len(time))
    year = fit(name, gg.split(record).train).simulate("2030-01-01", "2030-12-31")[:, 0]
    error = year.groupby("time.month").mean().values - season.groupby(time.month).mean().values
    # The bootstrap can only fill the held-out autumn from the nearest weeks that it has.
    assert np.abs(error).mean() < (2 if name == "block_bootstrap" else 0.5)
