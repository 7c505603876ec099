import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.data.steps import sparse_channels

HOURS = pd.date_range("2024-01-01", "2024-04-30 23:00", freq="h", name="time")
RNG = np.random.default_rng(0)
RAMP, COUNTS = np.arange(len(HOURS)) / 2, RNG.poisson(0.3, len(HOURS))


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(
    ("header", "values"),
    [
        *((header, COUNTS) for header in ("NO (ppb)", "NO", "index", "step", "t", "seconds")),
        *((header, RAMP) for header in ("NO (ppb)", "T (degC)", "index (hPa)", "ts (K)")),
    ],
)
def test_a_measurement_is_a_channel_whatever_its_name(header, values, dated):
    frame = pd.DataFrame({header: values, "other": 1.5}, HOURS if dated else None)
    np.testing.assert_array_equal(gg.read(frame), frame)


def test_every_column_is_a_channel_or_is_written_again_or_is_named(tmp_path, caplog):
    extras = {
        "No": np.arange(len(HOURS)),
        "record_id": RNG.permutation(len(HOURS)),
        "remark": RNG.choice(["a", "b"], len(HOURS)),
        "spare": np.nan,
        "until": HOURS + pd.Timedelta("1h"),
        "site": "Oslo",
        "hour": HOURS.hour,
    }
    record = gg.read(pd.DataFrame({"load": 1.5, **extras}, HOURS))
    written = pd.read_csv(gg.write(record, tmp_path / "out.csv"))
    assert list(written) == ["time", "load", "site", "hour"]
    named = {message.split("'")[1] for message in caplog.messages}
    assert named == {"No", "record_id", "remark", "spare", "until"}


def test_a_flag_with_a_blank_is_a_channel(saved):
    record = gg.read(saved("load,holiday\n1,TRUE\n2,\n3,False\n"))
    np.testing.assert_array_equal(record[:, 1], [1, np.nan, 0])


@pytest.mark.parametrize("march", ["empty cells", "only a header", "no bytes"])
@pytest.mark.parametrize("columns", [None, ["roof"]])
def test_an_empty_month_is_a_gap_and_each_note_comes_once(saved, tmp_path, caplog, march, columns):
    table = pd.DataFrame({"roof": RAMP, "spare": np.nan}, HOURS)
    table.loc["2024-03", "roof"] = np.nan
    for month, rows in table.groupby(HOURS.month):
        emptied = {"empty cells": rows.to_csv(), "only a header": rows[:0].to_csv(), "no bytes": ""}
        saved(emptied[march] if month == 3 else rows.to_csv(), f"{month}.csv")
    record = gg.read(tmp_path, columns=columns, missing=[]).dropna("time")
    np.testing.assert_array_equal(record[:, 0], table["roof"].dropna())
    assert caplog.text.count("'spare'") == (columns is None)
    assert caplog.text.count("3.csv") == (march != "empty cells")


def test_one_files_constant_is_not_passed_off_as_all_files(tmp_path, caplog):
    frames = [pd.DataFrame({"x": [1.5, 2.5], "activity": name}) for name in ("walk", "run")]
    assert "walk" not in gg.write(gg.read(frames), tmp_path / "out.csv").read_text()
    assert "'activity' differs from file to file" in caplog.text


def test_sparse_channels_are_named():
    frame = pd.DataFrame({"full": 1.5, "cloud": [1, None, None, None]})
    assert sparse_channels(gg.read(frame)) == "'cloud' (75% missing)"
    assert sparse_channels(gg.read(frame[["full"]])) == ""


def test_reading_leaves_the_frame_as_it_was():
    frame = pd.DataFrame({" Load (kW)": [1.5, 2]}, index=[3, 1])
    frame.attrs["units"] = {}
    gg.read(frame)
    assert (list(frame), list(frame.index), frame.attrs) == ([" Load (kW)"], [3, 1], {"units": {}})
