import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.data.layout import local_time, zone_of

ZONE = "America/New_York"


def load(step="h", start="2015-01-01", end="2016-01-01", ends=False):
    """A year on the local clock, each row holding its own number; and the true moments."""
    starts = pd.date_range(start, end, freq=step, tz=ZONE, inclusive="left", name="time")
    shift = starts[1] - starts[0] if ends else pd.Timedelta(0)
    table = pd.DataFrame({"MW": np.arange(len(starts)) + 0.5}, starts.tz_localize(None) + shift)
    return table, starts.tz_convert(None) + shift


@pytest.mark.parametrize("ends", [False, True])
@pytest.mark.parametrize("step", ["h", "15min"])
@pytest.mark.parametrize("order", ["oldest first", "newest first", "newest day first"])
def test_local_stamps_may_start_or_end_their_step(saved, tmp_path, step, ends, order):
    table, moments = load(step, ends=ends)
    by_day = table.iloc[np.argsort(-table.index.day_of_year, kind="stable")]
    rows = {"oldest first": table, "newest first": table[::-1], "newest day first": by_day}[order]
    record = gg.read(saved(rows.to_csv()), timezone=ZONE, missing=[])
    np.testing.assert_array_equal(record["time"], moments)
    np.testing.assert_array_equal(record, table)
    assert gg.write(record, tmp_path / "out.csv").read_text() == table.to_csv()


@pytest.mark.parametrize("month", ["2015-03", "2015-11"])
def test_one_change_of_the_clocks_shows_that_stamps_end_the_hour(month):
    table, moments = load(start=f"{month}-01", end=f"{month}-20", ends=True)
    np.testing.assert_array_equal(gg.read(table, timezone=ZONE)["time"], moments)


def test_hours_numbered_1_to_24_beside_the_date_end_their_hour():
    table, moments = load(ends=True)
    starts = table.index - pd.Timedelta("1h")
    frame = pd.DataFrame({"date": starts.date, "hour": starts.hour + 1, "MW": 1.5})
    np.testing.assert_array_equal(gg.read(frame, timezone=ZONE)["time"], moments)


def test_meters_side_by_side_each_have_their_repeated_hour():
    table, _ = load(start="2015-10-31", end="2015-11-03")
    both = pd.concat([table.assign(id="a"), table.assign(id="b")]).sort_values("MW")
    np.testing.assert_array_equal(gg.read(both, timezone=ZONE), [table, table])


def test_two_stretches_in_any_order_keep_their_autumn_hours():
    table, moments = load("15min", "2015-10-31", "2015-11-03", ends=True)
    middle = np.flatnonzero(table.index.duplicated())[-1] + 5
    record = gg.read(pd.concat([table[middle:], table[:middle]]), timezone=ZONE)
    np.testing.assert_array_equal(record["time"], moments)
    np.testing.assert_array_equal(record, table)


def test_a_stamp_that_could_be_two_moments_is_a_gap(caplog):
    table, moments = load()
    record = gg.read(table[~table.index.duplicated()], timezone=ZONE)
    np.testing.assert_array_equal(record["time"], moments[~table.index.duplicated(keep=False)])
    assert "showed twice, but come only once" in caplog.text


def test_stamps_that_ignore_the_clock_change_are_refused():
    table = pd.DataFrame({"MW": 1.5}, pd.date_range("2015-03-01", periods=500, freq="h"))
    with pytest.raises(gg.InputError, match=r"do not fit the time zone.*2015-03-08 02:00"):
        gg.read(table, timezone=ZONE)
    with pytest.raises(gg.InputError, match="Unknown time zone"):
        gg.read(table, timezone="New York")


@pytest.mark.parametrize(
    "zone", [ZONE, "Australia/Melbourne", "Europe/Oslo", "Australia/Lord_Howe"]
)
def test_offsets_that_change_tell_the_zone(saved, tmp_path, zone):
    def table(year):
        time = pd.date_range(f"{year}-01-01", periods=8760, freq="h", tz=zone, name="time")
        return pd.DataFrame({"MW": 1.5}, time)

    record, later = gg.read(saved(table(2015).to_csv())), table(2019)
    clock = local_time(record, later.index.tz_convert(None).to_numpy())
    np.testing.assert_array_equal(clock, later.index.tz_localize(None))
    assert gg.write(later, tmp_path / "out.csv", like=record).read_text() == later.to_csv()


def test_one_offset_stays_fixed(saved):
    rows = "time,a\n2024-07-01T00:00+02:00,1\n2024-07-01T01:00+02:00,2\n"
    assert zone_of(gg.read(saved(rows))) == "UTC+02:00"


def test_a_grid_operators_file(real_file):
    record = gg.read(real_file("other/dominion_load.csv.gz"), timezone=ZONE)
    assert len(record) == len(pd.read_csv(real_file("other/dominion_load.csv.gz")))
    autumn = record.sel(time=slice("2014-11-02 05:00", "2014-11-02 08:00"))
    assert autumn.values.ravel().tolist() == [8839, 8555, 8562, 8522]
