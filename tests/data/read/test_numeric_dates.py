import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg


def table(dates):
    return pd.DataFrame({"date": dates, "load": np.arange(len(dates)) % 7 + 0.5}).to_csv(
        index=False
    )


@pytest.mark.parametrize(
    ("form", "start", "count", "step"),
    [
        *(
            (form, *span)
            for form in ("%y%m%d", "%d%m%y", "%m%d%y", "%d%m%Y", "%m%d%Y", "%Y%j")
            for span in [("2001", 400, "D"), ("1998", 2000, "D"), ("2002", 48, "MS")]
        ),
        ("%y%m%d", "2003", 90, "B"),
        ("%y%m%d", "2024", 100, "D"),
        ("%y%m%d%H", "2004", 900, "h"),
        ("%y%m%d%H%M", "2015", 900, "h"),
        ("%Y%m%d%H%M%S", "2024", 200, "h"),
        ("%Y%m%d", "1890", 90, "D"),
    ],
)
def test_dates_in_digits_alone_are_read_and_written_back(saved, tmp_path, form, start, count, step):
    time = pd.date_range(start, periods=count, freq=step)
    text = table(time.strftime(form))
    record = gg.read(saved(text))
    np.testing.assert_array_equal(record["time"], time)
    assert gg.write(record, tmp_path / "again.csv").read_text() == text


@pytest.mark.parametrize(
    "serials",
    [
        range(40101, 40161),
        range(41000, 41700, 7),
        range(40179, 44000, 365),
        [day for day in range(40101, 41300) if day % 7 > 1],
        np.random.default_rng(0).permutation(range(40101, 40400)),
    ],
    ids=["daily", "weekly", "yearly", "weekdays", "shuffled"],
)
def test_serials_that_could_be_spelt_as_dates_stay_serials(saved, serials):
    expected = pd.to_datetime(sorted(serials), unit="D", origin="1899-12-30")
    np.testing.assert_array_equal(gg.read(saved(table(serials)))["time"], expected)


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (range(40101, 40121), "40120 could be a spreadsheet serial.* or %y%m%d"),
        ([*range(10120, 130120, 10000), *range(10220, 130220, 10000)], "%d%m%y or %m%d%y"),
        ([*pd.date_range("2004", periods=200).strftime("%y%m%d"), "040732"], "row 201: 40732"),
    ],
)
def test_digits_that_leave_the_date_open_are_refused(saved, dates, message):
    with pytest.raises(gg.InputError, match=message):
        gg.read(saved(table(dates)))


@pytest.mark.parametrize(
    ("step", "parts"),
    [
        ("D", {"YEAR": "%Y", "DOY": "%j"}),
        ("6h", {"year": "%Y", "day_of_year": "%j", "hour": "%H"}),
        ("30min", {"date": "%Y-%m-%d", "hour": "%H", "minute": "%M"}),
    ],
)
def test_a_time_in_several_columns_is_read_and_written_so(step, parts, tmp_path):
    time = pd.date_range("2020-12-30", periods=200, freq=step)
    columns = {name: time.strftime(form) for name, form in parts.items()}
    pd.DataFrame(columns | {"x": np.sin(range(200))}).to_csv(tmp_path / "in.csv", index=False)
    record = gg.read(tmp_path / "in.csv")
    assert record["channel"].values.tolist() == ["x"]
    assert (record["time"] == time.values).all()
    written = pd.read_csv(gg.write(record, tmp_path / "out.csv"))
    pd.testing.assert_frame_equal(written, pd.read_csv(tmp_path / "in.csv"))


def test_a_total_under_the_years_leaves_the_dates(tmp_path):
    rows = [f"2021,{month},{month % 5}.5" for month in range(1, 13)]
    (tmp_path / "in.csv").write_text("\n".join(["year,month,x", *rows, "Total,,34"]))
    time = gg.read(tmp_path / "in.csv")["time"]
    assert (time == pd.date_range("2021", periods=12, freq="MS").values).all()


def test_a_year_without_its_century_is_refused():
    table = pd.DataFrame({"year": 24, "month": range(1, 13), "x": np.sin(range(12))})
    with pytest.raises(gg.InputError, match="century"):
        gg.read(table)
