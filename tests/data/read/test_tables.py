import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gaussgan_lib as gg

TIME = pd.date_range("2024-01-12 22:00", periods=6, freq="h")
VALUES = np.array([[1000.5, -2], [1001.25, 0.5], [999, 3], [1200, 4], [1100.5, 5], [990, 6]])
TABLE = pd.DataFrame(VALUES, TIME.rename("date"), ["load", "heat"])
CLEAN = TABLE.to_csv()
HEADER, *ROWS = CLEAN.splitlines()


def with_rows(*rows, above=()):
    return "\n".join([*above, *rows]) + "\n"


def zipped(text):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("folder/a.CSV", text)
        archive.writestr("__MACOSX/folder/._a.CSV", b"\0\5")
    return packed.getvalue()


AS_PEOPLE_SAVE = {
    "clean": CLEAN,
    "semicolons and decimal commas": TABLE.to_csv(sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(decimal=","),
    "tabs": TABLE.to_csv(sep="\t"),
    "spaces": TABLE.to_csv(sep=" ", date_format="%Y-%m-%dT%H:%M").replace(" ", "   "),
    "byte-order mark": "\ufeff" + CLEAN,
    "old line ends below a title": ("Title\n\n" + CLEAN).replace("\n", "\r"),
    "title with a stray quote": with_rows(CLEAN, above=['The 5" meter', "Site,Oslo,", ",,"]),
    "numbers above the table": with_rows(CLEAN, above=["built,lat,lon", "2001,59.9,10.7", ""]),
    "groups above the names": with_rows(CLEAN, above=["When,Readings,"]),
    "units below the names": with_rows(HEADER, ",kW,[°C]", *ROWS),
    "units in the names": with_rows('Date,"load\n(kW)",heat [°C]', *ROWS),
    "empty rows": with_rows(HEADER, ROWS[0], "", ",,", *ROWS[1:], ",,", " "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "total": with_rows(CLEAN, "Total,6291.25,16.5"),
    "newest first": with_rows(HEADER, *ROWS[::-1]),
    "a row twice": with_rows(HEADER, *ROWS, ROWS[2]),
    "thousands": CLEAN.replace("1000.5", '"1,000.5"').replace("1200.0", "1 200"),
    "other minus signs": CLEAN.replace("-2.0", "(2.0)"),
    "row numbers and remarks": TABLE.reset_index().assign(note=list("abcdef")).to_csv(),
    "unnamed dates": TABLE.rename_axis(None).to_csv(),
    "date and clock": TABLE.assign(Date=TIME.date, Time=TIME.strftime("%H:%M")).to_csv(index=False),
    "calendar columns": TABLE.assign(YEAR=2024, MO=1, DY=TIME.day, HR=TIME.hour).to_csv(
        index=False
    ),
    "no clock at midnight": CLEAN.replace(" 00:00:00", ""),
    "24:00": CLEAN.replace("13 00:00:00", "12 24:00:00"),
    "offsets": TABLE.tz_localize("UTC").tz_convert("Asia/Kolkata").to_csv(),
    "unix": TABLE.set_axis(TIME.as_unit("ms").astype(int).rename("timestamp")).to_csv(),
    "serials": TABLE.set_axis(pd.Index(45303 + np.arange(22, 28) / 24, name="time")).to_csv(),
    "day first with offsets": TABLE.tz_localize("UTC")
    .tz_convert("Asia/Kolkata")
    .to_csv(date_format="%d/%m/%Y %H:%M%z"),
    "day first, no clock at midnight": TABLE.to_csv(date_format="%d/%m/%Y %H:%M").replace(
        " 00:00", ""
    ),
    **{
        form: TABLE.to_csv(date_format=form)
        for form in ("%d.%m.%Y %H:%M", "%m/%d/%y %I:%M %p", "%d %b %Y %H:%M", "%Y%m%d%H")
    },
    **{
        form: TABLE.to_csv(date_format=form)
        for form in ("%H:%M %d/%m/%Y", "%a %d/%m/%Y %H:%M", "%A, %d %B %Y %H:%M", "%Y%m%dT%H%M%S")
    },
    "commas in dates and numbers": TABLE.to_csv(
        sep=";", decimal=",", date_format="%b %d, %Y %H:%M"
    ),
    "title that opens a quote": with_rows(CLEAN, above=['"Readings']),
    "semicolons in every remark": TABLE.assign(note=[f"a;{it}" for it in "bcdefg"]).to_csv(),
    "a currency below the names": with_rows(HEADER, ",€,$", *ROWS),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
    "parquet": TABLE.to_parquet(),
}


@pytest.mark.parametrize("name", AS_PEOPLE_SAVE)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saved, name):
    record = gg.read(saved(AS_PEOPLE_SAVE[name]))
    assert list(record["channel"].values) == ["load", "heat"]
    np.testing.assert_array_equal(record["time"], TIME)
    np.testing.assert_array_equal(record, VALUES)


@pytest.mark.parametrize("name", [name for name in AS_PEOPLE_SAVE if name != "parquet"])
def test_what_is_written_in_its_form_reads_back(saved, tmp_path, name):
    record = gg.read(saved(AS_PEOPLE_SAVE[name]))
    again = gg.read(gg.write(record, tmp_path / "out.csv"))
    assert again.drop_vars("time").equals(record.drop_vars("time"))
    np.testing.assert_array_equal(again["time"], TIME)


@pytest.mark.parametrize(
    ("content", "message", "options", "first"),
    [
        ("date,a\n01/02/2024,1\n02/02/2024,2\n", "day/month.*dayfirst", {"dayfirst": True}, 1),
        ('a,b\n"1,234",1\n"5,678",2\n', "'1,234' could have", {"decimal": "."}, 1234),
        ("a;b\n1.234;1\n987;2\n", "'1.234' could have", {"decimal": ","}, 1234),
        (
            "a,b\n1,2\n3,4\noff,off\n5,6\n7,8\n9,1\n",
            "'a', data row 3: 'off'",
            {"missing": "off"},
            1,
        ),
        ("t (°C),b\n7,2\n".encode("cp1252"), "not UTF-8.*encoding", {"encoding": "cp1252"}, 7),
        ("time,who,a\n0,x,1\n0,y,2\n1,x,3\n1,y,4\n", "comes twice.*id=", {"id": "WHO"}, 1),
        ("who,a\n" + "x,1\n" * 9 + "y,2\n" * 9, "separate sequences", {"id": "who"}, 1),
        ("time,a\n0,1\n4,2\n8,3\n9,4\n13,5\n", "9 follows 8", {"consecutive": True}, 1),
    ],
)
def test_an_ambiguous_table_names_the_option_that_settles_it(
    saved, content, message, options, first
):
    with pytest.raises(gg.InputError, match=message):
        gg.read(saved(content))
    assert gg.read(saved(content), **options).values.flat[0] == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows of numbers"),
        ("a,b\n7,5,2,5\n3,5,4,5\n", "2 names, but its rows have 4"),
        ("a,a\n1,2\n", "Two columns are named 'a'"),
        (with_rows(HEADER, *ROWS, ",1,2"), "row 7 has values but no 'date'"),
        (with_rows(HEADER, *ROWS, "2024-02-30 00:00:00,1,2"), "row 7: '2024-02-30"),
        (with_rows(HEADER, *ROWS, "2024-01-13 04:00:00+01:00,1,2"), "Only some stamps"),
        (with_rows(HEADER, *ROWS, "2024-01-13 04:00:00,1,5,2"), "cannot be read"),
        (with_rows(HEADER, "2024-01-12 21:00:00,1,5,2", *ROWS), "cannot be read"),
        ("date,a\n13/01/2024,1\n01/14/2024,2\n", "row 2: '01/14/2024'"),
        ("date,a\n13.02.2024 10:00,1\n30.02.2024 10:00,2\n", "row 2: '30.02.2024"),
        ("date,a\n13.02.2024 10:00,1\n13.02.2024 25:00,2\n", "row 2: '13.02.2024 25"),
        ("date,a\nMonday,1\nTuesday,2\n", "not a date"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged"),
        (TABLE.to_parquet()[:-20], "damaged"),
        (b"\x89HDF\r\n\x1a\n" + bytes(50), "damaged"),
        (b"\x80\x04pickle", "never loaded"),
        (b"GRIB\0\0", "netCDF or CSV"),
        ('{"a": [1, 2]}', "Open-Meteo"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_a_broken_file_is_refused_in_one_line(saved, content, message):
    with pytest.raises(gg.InputError, match=rf"^table\.csv: .*{message}[^\n]*$"):
        gg.read(saved(content))


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("load\n1,5\n2,25\n3\n", [[1.5], [2.25], [3]]),
        ("Report\n\nload\n1,5\n2,25\n", [[1.5], [2.25]]),
        ("load\n１．５\n2\n3\n", [[1.5], [2], [3]]),
        ("load\n1\n\n3\n", [[1], [np.nan], [3]]),
        ("1.5,2\n3,4\n", [[1.5, 2], [3, 4]]),
        ("0,1\n1.5,2\n3,4\n", [[1.5, 2], [3, 4]]),
        ("a,b\n1,2\n,\n3,4\n", [[1, 2], [np.nan, np.nan], [3, 4]]),
        ("id,t\n7,21.5\n8,20\n9,22\n", [[21.5], [20], [22]]),
        ("date,weekday\n2024-01-01,3\n2024-01-02,1\n", [[3], [1]]),
        ("user,idle\n3,97\n5,95\n3,97\n", [[3, 97], [5, 95], [3, 97]]),
        ("date,hr\n2024-01-01,61\n2024-01-02,64\n", [[61], [64]]),
        ("from,to,kwh\n2024-01-01,2024-01-02,5\n2024-01-02,2024-01-03,6\n", [[5], [6]]),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n', [[5, 6], [7, 8]]),
        (
            "session,trial,x\n1,1,5\n1,1,6\n1,1,7\n2,1,8\n2,1,9\n2,1,4\n",
            [[[5], [6], [7]], [[8], [9], [4]]],
        ),
        ("time,1,2\n0,5,6\n1,7,8\n", [[5, 6], [7, 8]]),
    ],
)
def test_tables_with_little_to_go_on(saved, content, values):
    np.testing.assert_array_equal(gg.read(saved(content)), values)


def test_units_come_from_the_headers(saved):
    for name in ("units in the names", "units below the names"):
        assert list(gg.read(saved(AS_PEOPLE_SAVE[name]))["units"].values) == ["kW", "°C"]


def test_codes_and_infinities_are_gaps_but_values_like_them_are_not(caplog):
    frame = pd.DataFrame(
        {
            "load": [0, 5000, -999, 4000, 9999],
            "heat": [20, 21, 9999, np.inf, -9999.0],
            "pressure": [1001, 1005, 999.9, 1003, 1002],
        }
    )
    assert np.isnan(gg.read(frame).values).sum(axis=0).tolist() == [2, 3, 0]
    assert "'heat': 3 values" in caplog.text
    assert np.isnan(gg.read(frame, missing=[0]).values).sum(axis=0).tolist() == [1, 1, 0]
    assert frame["load"][2] == -999


def test_the_hour_that_repeats_in_autumn_needs_its_zone(saved):
    utc = pd.date_range("2024-10-26 22:00", periods=6, freq="h")
    local = utc.tz_localize("UTC").tz_convert("Europe/Oslo")
    naive = saved(TABLE.set_axis(local.tz_localize(None)).to_csv())
    with pytest.raises(gg.InputError, match="timezone="):
        gg.read(naive)
    np.testing.assert_array_equal(gg.read(naive, timezone="Europe/Oslo")["time"], utc)
    np.testing.assert_array_equal(gg.read(saved(TABLE.set_axis(local).to_csv()))["time"], utc)


def test_sequences_keep_their_gaps_and_subjects(saved):
    rows = ["Anna,1,0,1", "Bo,1,0,5", "anna,1,1,2", "Bo,1,1,6", "Anna,1,3,4", "Anna,2,0,7"]
    sequences = gg.read(saved(with_rows("Subject,Trial,Time,x", *rows)))
    gap = np.nan
    np.testing.assert_array_equal(
        sequences[..., 0], [[1, 2, gap, 4], [5, 6, gap, gap], [7, gap, gap, gap]]
    )
    assert list(sequences["group"].values) == ["Anna", "Bo", "Anna"]


def test_dated_files_join_and_undated_ones_are_sequences(saved, tmp_path):
    saved(TABLE[2:].rename(columns=str.upper).to_csv(), "b.csv"), saved(TABLE[:3].to_csv(), "a.csv")
    np.testing.assert_array_equal(gg.read(tmp_path / "*.csv"), VALUES)
    assert gg.read(tmp_path, id="file").shape == (2, 4, 2)
    assert gg.read([saved("x\n1\n2\n", "c.txt"), saved("x\n3\n", "d.txt")]).shape == (2, 2, 1)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    cents=st.lists(st.tuples(*[st.integers(-(10**8), 10**8)] * 2), min_size=2, max_size=12),
    dialect=st.sampled_from(
        [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", ".")]
    ),
    form=st.sampled_from(
        ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M", "%m-%d-%Y %H:%M", "%Y/%m/%d %H:%M"]
    ),
    title=st.sampled_from(["", "\ufeff", "Report\n\n", "# from, to; 2024\n"]),
    step=st.sampled_from(["min", "h", "D", "MS"]),
    order=st.randoms(),
)
def test_any_table_reads_back_in_any_dialect(
    tmp_path_factory, cents, dialect, form, title, step, order
):
    values = np.array(cents) / 100
    time = pd.date_range("2023-12-01", periods=len(values), freq=step) + pd.Timedelta(days=20)
    table = pd.DataFrame(values, time, ["a", "b"]).iloc[order.sample(range(len(time)), len(time))]
    text = table.to_csv(sep=dialect[0], decimal=dialect[1], date_format=form, float_format="%.2f")
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(title + text, encoding="utf-8")
    record = gg.read(path, missing=[])
    np.testing.assert_allclose(record, values, rtol=1e-14)
    np.testing.assert_array_equal(record["time"], time)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.integers(0, len(CLEAN)), st.text(',;"\n -.:a1', max_size=3)), max_size=4)
)
def test_a_damaged_table_is_read_or_refused_but_never_crashes(tmp_path_factory, edits):
    text = CLEAN
    for at, insertion in edits:
        text = text[:at] + insertion + text[at + 2 :]
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(text)
    try:
        assert gg.read(path).dtype == np.float64
    except gg.InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("form", "start", "step"),
    [
        ("%y-%m-%d", "2024-01-13", "D"),
        ("%y/%m/%d %H:%M", "2020-01-01", "h"),
        ("%d.%m.%y", "2020-01-13", "D"),
        ("%m/%d/%y", "1968-12-01", "D"),
        ("%d-%b-%y", "1960-01-31", "3ME"),
        ("%Y%m", "2020-01-01", "MS"),
    ],
)
def test_short_dates_keep_their_order_and_century(saved, form, start, step):
    time = pd.date_range(start, periods=60, freq=step, name="date")
    record = gg.read(saved(pd.Series(np.arange(60), time, name="n").to_csv(date_format=form)))
    np.testing.assert_array_equal(record["time"], time)


def test_short_dates_that_could_be_days_or_years_are_refused(saved):
    with pytest.raises(gg.InputError, match="start or end with the year"):
        gg.read(saved("date,a\n24-01-13,1\n24-01-14,2\n"))


def test_a_clock_runs_on_past_midnight(saved):
    record = gg.read(saved("time,n\n23:58:00,0\n23:59:00,1\n00:00:00,2\n00:01:00,3\n"))
    assert (record.values.ravel().tolist(), set(np.diff(record["time"]))) == ([0, 1, 2, 3], {60})


def test_thousands_far_down_a_file_are_not_taken_for_decimals(saved):
    path = saved("a;b\n" + "999;1\n" * 500 + "1.450;1\n")
    with pytest.raises(gg.InputError, match=r"'1\.450' could have"):
        gg.read(path)
    assert gg.read(path, decimal=",").values[-1, 0] == 1450
    assert gg.read(saved("a;b\n" + "999;1\n" * 500 + "1.45;1\n")).values[-1, 0] == 1.45


@pytest.mark.parametrize(
    "content",
    [
        "year,month,day,hr\n2024,1,1,61\n2024,1,2,64\n",
        "No,date,hr\n1,2024-01-01,61\n2,2024-01-02,64\n",
        "epoch,hr\n1704067200,61\n1704153600,64\n",
    ],
)
def test_row_numbers_and_clocks_are_no_channels_and_a_heart_rate_is_no_hour(saved, content):
    record = gg.read(saved(content))
    assert record.values.tolist() == [[61], [64]]
    assert record["time"][1] == np.datetime64("2024-01-02")


def test_a_count_of_persons_is_not_taken_for_the_subject():
    time = pd.date_range("2024", periods=400, freq="h")
    room = pd.DataFrame({"person": np.arange(400) // 10 % 3, "co2": 500.0}, time)
    with pytest.raises(gg.InputError, match="'person' could be a measurement"):
        gg.read(room)
    assert gg.read(room, columns=["person", "co2"]).shape == (400, 2)
    assert gg.read(room, columns=["co2"]).shape == (400, 1)
    assert len(gg.read(room, group="person")) == 3


@pytest.mark.parametrize("kind", [np.asarray, pd.DataFrame])
def test_rows_that_look_like_sequences_are_not_taken_for_channels(kind):
    waves = np.sin(np.arange(48) / 5 + np.random.default_rng(0).uniform(0, 6, (200, 1)))
    with pytest.raises(gg.InputError, match="rows look like sequences of 48 steps"):
        gg.read(kind(waves))
    np.testing.assert_array_equal(gg.read(kind(waves), axes="sequence,time")[..., 0], waves)
    assert gg.read(kind(waves), axes="time,channel").shape == (200, 48)
    assert gg.read(kind(waves[:20].T)).shape == (48, 20)


def test_a_folder_holds_its_compressed_files_too(tmp_path):
    for row, suffix in enumerate(["csv", "csv.gz", "csv.bz2", "csv.xz"]):
        TABLE[row : row + 1].to_csv(tmp_path / f"{row}.{suffix}")
    np.testing.assert_array_equal(gg.read(tmp_path), TABLE[:4])


@pytest.mark.parametrize("form", ["%I:%M %p", "%I:%M:%S%p"])
def test_a_twelve_hour_clock_without_a_date_runs_on_past_midnight(saved, form):
    clock = pd.date_range("2024-01-01 11:00", periods=15, freq="h", name="time")
    record = gg.read(saved(pd.DataFrame({"load": range(15)}, clock).to_csv(date_format=form)))
    np.testing.assert_array_equal(record["time"], 3600 * np.arange(11, 26))
