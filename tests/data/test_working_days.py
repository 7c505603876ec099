"""Records of Monday to Friday, and other days that are written with an offset."""

import numpy as np
import pandas as pd
import pytest
from pandas.tseries.holiday import USFederalHolidayCalendar

import gaussgan_lib as gg
from gaussgan_lib.data.steps import MONTH
from gaussgan_lib.models.simulation.sequences import unbroken
from gaussgan_lib.series import step_of, to_seconds, to_time
from gaussgan_lib.working_days import WORKING_DAY

WEEKDAYS = pd.bdate_range("2015-01-02", "2020-12-31", name="Date")
OPEN_DAYS = WEEKDAYS.drop(USFederalHolidayCalendar().holidays("2015-01-02", "2020-12-31"))
QUICK = {"profile": "smoke", "progress": False}


def counting(days):
    return pd.DataFrame({"n": np.arange(len(days), dtype=float)}, days)


def usual_calls(days):
    return 100 + 30 * np.cos(2 * np.pi * days.day_of_year / 365) - 40 * (days.day_of_week == 4)


def calls():
    noise = np.random.default_rng(0).normal(0, 3, len(OPEN_DAYS))
    return pd.DataFrame({"calls": usual_calls(OPEN_DAYS) + noise}, OPEN_DAYS)


def test_working_days_are_evenly_spaced_in_seconds_and_weekends_lie_between():
    assert set(np.diff(to_seconds(WEEKDAYS.values, WORKING_DAY))) == {WORKING_DAY}
    hours = pd.date_range("1969-12-20", "1970-01-20", freq="h").values
    seconds = to_seconds(hours, WORKING_DAY)
    assert (np.diff(seconds) > 0).all()
    np.testing.assert_array_equal(to_time(seconds, WORKING_DAY), hours)


@pytest.mark.parametrize("rows", [OPEN_DAYS, WEEKDAYS, pd.date_range("2015", "2021", name="Date")])
def test_a_weekend_is_no_gap_but_a_holiday_is_one_whether_absent_or_empty(rows):
    data = gg.split(counting(WEEKDAYS).loc[OPEN_DAYS].reindex(rows))
    assert (data.stride, data.train.sizes["time"], step_of(data.train)) == (1, 15, WORKING_DAY)
    assert (np.diff(data.train.values, axis=1) == 1).all()
    first = data.train.values[:, 0, 0].astype(int)
    np.testing.assert_array_equal(data.train["start"], WEEKDAYS[first])
    assert set(data.train["start"].dt.month.values) == set(range(1, 13))


def test_a_record_with_one_sunday_has_gaps():
    days = WEEKDAYS.union(pd.DatetimeIndex(["2016-01-03"]))
    with pytest.raises(gg.InputError, match="consecutive=True"):
        gg.split(counting(days))


def test_windows_of_many_sequences_have_their_true_dates():
    panel = pd.concat(counting(OPEN_DAYS).assign(id=it, size=it) for it in range(5))
    train = gg.split(panel).train
    assert step_of(train) == WORKING_DAY
    np.testing.assert_array_equal(train["start"], OPEN_DAYS[train.values[:, 0, 0].astype(int)])


def test_a_generated_series_goes_on_from_monday_to_friday_with_seasons_and_weekdays(tmp_path):
    calls().to_csv(tmp_path / "real.csv")
    gg.generate(tmp_path / "real.csv", tmp_path / "out.csv", end="2024", verdict=False, **QUICK)
    written = pd.read_csv(tmp_path / "out.csv", index_col=0, parse_dates=True)
    assert written.index.tolist() == pd.bdate_range("2021-01-01", "2024-12-31").tolist()
    assert (written["calls"] - usual_calls(written.index)).std() < 6


def test_a_span_may_begin_and_end_on_any_day():
    model = gg.fit("seasonal_gaussian", gg.split(calls()).train, **QUICK)
    for start in pd.date_range("2024-01-01", periods=7):
        end = start + pd.Timedelta(days=17)
        assert model.simulate(start, end).indexes["time"].tolist() == [*pd.bdate_range(start, end)]


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/London", "Asia/Tokyo"])
@pytest.mark.parametrize("freq", ["B", "D", "MS"])
def test_days_with_offsets_keep_their_dates_when_clocks_change(zone, freq, tmp_path):
    days = pd.date_range("1990", periods=720, freq=freq, tz=zone, name="Date")
    real, out = tmp_path / "real.csv", tmp_path / "out.csv"
    counting(days[:360]).to_csv(real)
    gg.generate(real, out, model="block_bootstrap", verdict=False, **QUICK)
    assert pd.read_csv(out)["Date"].tolist() == days[360:].astype(str).tolist()


@pytest.mark.parametrize("with_record", [True, False])
def test_a_models_chain_goes_on_over_a_holiday_but_not_over_a_closure(with_record):
    days = WEEKDAYS.delete([50, *range(100, 110)])
    record = gg.read(counting(days))
    train = gg.split(record).train
    steps = unbroken(train, record if with_record else None)[0]
    assert steps.values[steps.age == 0].ravel().tolist() == [0, 99]


@pytest.mark.parametrize("which", ["first", "last"])
def test_one_working_day_of_each_month_is_a_monthly_record(which):
    days = OPEN_DAYS.to_series().resample("MS").agg(which)
    data = gg.split(counting(pd.DatetimeIndex(days)), length=6)
    assert (step_of(data.train), data.dropped) == (MONTH, 0)
