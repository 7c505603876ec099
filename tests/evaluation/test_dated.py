"""A dated synthetic record is held against the real calendar."""

import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg


def faults(real, synthetic):
    return (
        gg.evaluate(real, synthetic).faults.drop_duplicates("kind").set_index("kind")["description"]
    )


def rolled(record, hours):
    return pd.DataFrame(np.roll(record, hours, axis=0), record.index, record.columns)


@pytest.mark.parametrize(("years", "start"), [(6, "2001"), (1, "2030-05-17 13:00"), (2.5, "2020")])
def test_fresh_records_pass_whatever_their_dates(air, make, years, start):
    assert gg.evaluate(air, make.air(years, start)).verdict == "consistent"


def test_one_season_is_held_against_that_season(air, make):
    fresh = make.air(5)
    assert gg.evaluate(air, fresh[fresh.index.month.isin([5, 6, 7, 8])]).verdict == "consistent"
    winters = rolled(fresh, 182 * 24)[fresh.index.month.isin([5, 6, 7, 8])]
    assert gg.evaluate(air, winters).verdict == "different"


@pytest.mark.parametrize(("days", "gap"), [(182, 18), (28, 4.3)])
def test_a_shifted_season(air, make, days, gap):
    found = faults(air, rolled(make.air(), 24 * days))
    assert found.index[0] == "season"
    assert float(found["season"].split()[-4]) == pytest.approx(gap, abs=1.5)


def test_two_real_years_are_enough_to_pass_and_to_fail(make):
    assert sum(gg.evaluate(make.air(2), make.air(2)).verdict == "consistent" for _ in range(8)) >= 7
    assert faults(make.air(2), rolled(make.air(2), 182 * 24)).index[0] == "season"


def test_windows_that_do_not_touch_have_a_season_too(make):
    real, fresh = gg.split(make.air(), 24, 72), make.air(3)
    assert gg.evaluate(real, fresh).verdict == "consistent"
    assert faults(real, rolled(fresh, 182 * 24)).index[0] == "season"


def test_an_ensemble_of_single_years_is_held_against_the_calendar(make):
    def members(shift):
        years = [rolled(make.air(1), shift).resample("D").mean()[:365] for _ in range(12)]
        return gg.read(pd.concat(years, keys=range(12), names=["id", "time"]).reset_index())

    real = make.air(12).resample("D").mean()
    assert gg.evaluate(real, members(0)).verdict == "consistent"
    assert "season" in faults(real, members(182 * 24))


def test_one_real_year_cannot_pass_summer_in_january(make):
    real, fresh = make.air(1.05), make.air(1.05)
    assert gg.evaluate(real, fresh).verdict == "consistent"
    report = gg.evaluate(real, rolled(fresh, 182 * 24))
    assert report.verdict == "different" or "season" in set(report.blind_spots["aspect"])


@pytest.mark.parametrize(("hours", "kind"), [(1, "hour"), (12, "hour"), (48, "weekday")])
@pytest.mark.parametrize("years", [0.7, 4])
def test_a_shifted_clock(make, hours, kind, years):
    assert kind in faults(make.load(years), rolled(make.load(years), hours)).index


def test_people_keep_local_time(make):
    real, fresh = (make.load(3, tz="Europe/Oslo") for _ in range(2))
    assert gg.evaluate(real, fresh.tz_convert("UTC")).verdict == "consistent"
    without_summer_time = faults(real, make.load(3, tz="Etc/GMT-1"))["hour"]
    assert "07:00" in without_summer_time or "17:00" in without_summer_time


@pytest.mark.parametrize("steps", [168, 100])
def test_joins(air, make, steps):
    one, other = make.air(), make.air()
    joined = one.where(np.arange(len(one))[:, None] // steps % 2 == 0, other)
    assert f"jumps every {steps} steps" in faults(air, joined)["joins"]


def test_lost_memory_beyond_a_window(make):
    def record(slow):
        time = make.hours(8)
        values = make.noise(len(time), 0.9) + 0.8 * make.noise(len(time), slow)
        return pd.DataFrame({"flow": values}, time)

    real = gg.split(record(0.999), 24)
    assert gg.evaluate(real, record(0.999)).verdict == "consistent"
    assert {"memory", "slow spread"} <= set(faults(real, record(0.98)).index)


def test_lost_spread_between_years(make):
    def record(years, spread):
        air = make.air(years)
        return air + spread * make.rng.standard_normal(years + 1)[air.index.year - 2001, None]

    found = gg.evaluate(record(12, 1.5), record(20, 0)).faults.set_index("aspect")["description"]
    assert "the spread between years is" in found["years"] and found["years"].endswith("too small")


def test_lost_extremes(air, make):
    assert "highest" in faults(air, make.air(12).clip(upper=25))["extremes"]


def test_drizzle(make):
    real = gg.split(make.rain(8))
    assert gg.evaluate(real, make.rain(8)).verdict == "consistent"
    found = faults(real, make.rain(8, persistence=0.7))
    assert found.index[0] == "dry days" and "too rare" in found["dry days"] and "spells" in found


def test_the_trend_counts_on_the_same_dates_only(make):
    warming = np.linspace(-2, 2, 8766 * 8)[:, None]
    real = gg.split(make.air(8) + warming)
    assert gg.evaluate(real, make.air(8) + warming).verdict == "consistent"
    assert float(faults(real, make.air(8))["trend"].split()[-4]) == pytest.approx(4, abs=1)
    assert "trend" not in faults(real, make.air(8, "2051")).index


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("step", "count"), [("D", 7000), ("MS", 1500), ("10min", 20000), ("s", 9000)]
)
def test_any_time_step(make, step, count):
    def record(shift):
        time = pd.date_range("1890", periods=count, freq=step, name="time")
        season = np.cos(2 * np.pi * (time.day_of_year.to_numpy() - shift) / 365.25)
        return pd.DataFrame({"x": (count < 8000) * 2 * season + make.noise(count, 0.5)}, time)

    real = gg.split(record(0))
    assert gg.evaluate(real, record(0)).verdict == "consistent"
    assert count > 8000 or faults(real, record(182)).index[0] == "season"


def test_the_picture_of_a_slow_spread_shows_what_was_tested(air, make):
    """A short record is held against the real season, so a wrong one widens its spread."""
    record = make.air(3)
    report = gg.evaluate(air, record.set_axis(record.index + pd.Timedelta(days=182)))
    curves = report.evidence[report.faults.index[report.faults["kind"] == "slow spread"][0]]
    assert np.nanstd(curves.synthetic) > 3 * np.nanstd(curves.real)
