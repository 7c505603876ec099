import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gaussgan_lib as gg
from gaussgan_lib.series import labelled

GERMAN = "Datum;Last (kW);Ort\n13.01.2024 00:00;1000,5;Köln\n13.01.2024 01:00;990,25;Köln\n"


def test_a_file_is_given_back_in_its_own_form(saved, tmp_path):
    assert gg.write(gg.read(saved(GERMAN)), tmp_path / "out.csv").read_text("utf-8") == GERMAN


def test_samples_get_an_id_and_no_dates_but_their_own(saved, tmp_path):
    samples = labelled(np.array([[[1.5], [2]], [[3], [4]]]), ["Last"], ["kW"], step_seconds=3600)
    lines = (
        gg.write(samples, tmp_path / "out.csv", like=saved(GERMAN)).read_text("utf-8").splitlines()
    )
    assert lines[0] == "sequence;Datum;Last (kW);Ort"
    assert lines[2:4] == ["1;1;2;Köln", "2;0;3;Köln"]
    dated = samples.assign_coords(start=("sequence", pd.to_datetime(["2030-05-01", "2031-06-02"])))
    lines = gg.write(dated, tmp_path / "out.csv", like=saved(GERMAN)).read_text("utf-8").split("\n")
    assert lines[2:4] == ["1;01.05.2030 01:00;2;Köln", "2;02.06.2031 00:00;3;Köln"]


def test_undated_samples_get_one_column_of_steps_for_a_date_in_several(saved, tmp_path):
    like = saved("year,month,day,weekday,x\n2024,1,1,0,1.5\n2024,1,2,1,2.5\n2024,1,3,2,3.5\n")
    path = gg.write(np.ones((2, 3, 1)), tmp_path / "out.csv", like=like)
    assert path.read_text().splitlines()[:3] == ["sequence,step,x", "1,0,1", "1,1,1"]


def test_a_bare_array_takes_the_columns_by_position(saved, tmp_path):
    path = gg.write(np.ones((3, 5, 1)), tmp_path / "out.csv", like=saved(GERMAN))
    assert gg.read(path).sel(channel="Last").shape == (3, 5)


@pytest.mark.parametrize("name", ["a.csv", "a.CSV.gz", "a.tsv", "a.parquet", "a.nc", "a.npz"])
@pytest.mark.parametrize("kind", ["weather", "motion"])
def test_windows_come_back_from_every_format(request, tmp_path, name, kind):
    windows = request.getfixturevalue(kind).train[:3]
    again = gg.read(gg.write(windows, tmp_path / name))
    np.testing.assert_allclose(again, windows, rtol=1e-12, atol=1e-15)
    if name != "a.npz":
        assert again["channel"].equals(windows["channel"])


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.nc"])
def test_unequal_sequences_and_odd_names_come_back(tmp_path, name):
    table = pd.DataFrame({"trial": ["=1+1"] * 3 + ["b"] * 2, "a/b": 1.0, "=cmd|'x'!A1": 2.0})
    sequences = gg.read(table)
    assert gg.read(gg.write(sequences, tmp_path / name)).equals(sequences)


def test_parquet_keeps_units_that_the_headers_lack(saved, tmp_path):
    record = gg.read(saved("a,b\nkW,°C\n1,2\n3,4\n"))
    assert list(gg.read(gg.write(record, tmp_path / "a.parquet"))["units"]) == ["kW", "°C"]


def test_sequences_in_netcdf_keep_a_time_axis_of_any_name(tmp_path):
    table = pd.DataFrame({"subject": list("aaabbb"), "seconds": [0, 0.5, 1] * 2, "x": 1.0})
    path = gg.write(np.ones((3, 4, 1)), tmp_path / "out.nc", like=table)
    assert xr.load_dataset(path)["seconds"].values.tolist() == [0, 0.5, 1, 1.5]
    assert gg.read(path).shape == (3, 4, 1)


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    table = pd.DataFrame({"=SUM(A1)": [-1.0, 2], "@x": 1.0, "note": "+cmd"})
    lines = gg.write(table, tmp_path / "out.csv").read_text().splitlines()
    assert lines[:2] == ["'=SUM(A1),'@x,note", "-1,1,'+cmd"]


def test_netcdf_has_a_variable_for_each_column(era5, tmp_path):
    data = gg.weather(era5().assign(latitude=50.5))
    written = xr.load_dataset(gg.write(gg.read(era5()), tmp_path / "out.nc", like=data))
    assert (list(written), written["t2m"].attrs, written["latitude"]) == (
        list(era5()),
        {"units": "K"},
        50.5,
    )


def test_a_failed_write_leaves_the_old_file_and_nothing_else(saved, tmp_path, monkeypatch):
    def fill_the_disk(self, path, **options):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    path = saved("old", "out.parquet")
    monkeypatch.setattr(pd.DataFrame, "to_parquet", fill_the_disk)
    with pytest.raises(gg.InputError, match="No space left"):
        gg.write(np.ones((5, 2)), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_the_file_that_gives_the_form_is_never_overwritten(saved):
    path = saved(GERMAN)
    with pytest.raises(gg.InputError, match="never overwritten"):
        gg.write(np.ones((3, 5, 1)), path, like=path)
    assert path.read_text("utf-8") == GERMAN


def test_a_bare_array_may_have_more_channels_than_steps(tmp_path):
    assert np.load(gg.write(np.ones((5, 4, 6)), tmp_path / "out.npy")).shape == (5, 4, 6)


def test_integer_columns_stay_integers(saved, tmp_path):
    table = "cars,rain\n30000000000,0.5\n4,1.5\n"
    record = gg.read(saved(table))
    assert gg.write(record, tmp_path / "out.csv").read_text() == table
    assert pd.read_parquet(gg.write(record, tmp_path / "out.parquet"))["cars"].dtype == np.int64
    assert pd.read_parquet(gg.write(record / 8, tmp_path / "b.parquet", record))["cars"][1] == 0.5


@pytest.mark.parametrize(
    "table",
    [
        'a,"b, ""c""",note\n1.5,,"x\ny"\n2,3,"x\ny"\n',
        'a,b\n"1,5","2"\n"3","-4,25"\n',
        "a b\nNaN 1.5\n2 3\n",
        "a\n1.5\nNaN\n2\n",
        "time;a;b\n-;kW;-\n13.01.2024 11:00 PM;1,5;2\n14.01.2024 12:00 AM;3;4\n",
    ],
)
def test_quotes_gaps_and_units_rows_are_written_as_they_came(saved, tmp_path, table):
    assert gg.write(gg.read(saved(table)), tmp_path / "out.csv").read_text() == table


def test_values_are_not_written_under_a_header_in_other_units(saved, tmp_path):
    with pytest.raises(gg.InputError, match="in kW in the real data, but in MW"):
        gg.write(labelled(np.ones((5, 1)), ["Last"], ["MW"]), tmp_path / "a.csv", saved(GERMAN))


@pytest.mark.parametrize("zone", [None, "+09:00"])
@pytest.mark.parametrize(
    ("header", "form"),
    [("weekday", "%w"), ("Day of week", "%u"), ("day", "%A"), ("DOY", "%j"), ("hour", "%H")],
)
def test_calendar_columns_follow_the_dates_and_are_no_channels(saved, tmp_path, header, form, zone):
    def table(start):
        time = pd.date_range(start, periods=200, freq="h", tz=zone, name="time")
        return pd.DataFrame({header: time.strftime(form), "load": 1.5}, time)

    real, later = gg.read(saved(table("2024-01-01").to_csv())), table("2030-05-05")
    assert list(real["channel"].values) == ["load"]
    written = pd.read_csv(gg.write(later[["load"]], tmp_path / "out.csv", like=real))
    assert written[header].equals(pd.read_csv(saved(later.to_csv()))[header])


FULL_DISK = """
import resource, signal, sys
import numpy as np
import gaussgan_lib as gg

record = gg.read(np.random.default_rng(0).normal(size=(50_000, 2)))
gg.write(record[:5], "out.nc")
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))
for name in ("out.nc", "out.csv", "out.csv.gz", "out.parquet", "out.npy"):
    try:
        gg.write(record, name)
    except gg.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a file's size")
def test_a_full_disk_gives_one_line_in_every_format(tmp_path):
    run = subprocess.run(
        [sys.executable, "-c", FULL_DISK], cwd=tmp_path, capture_output=True, text=True
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert [line[:12] for line in run.stdout.splitlines()] == ["Cannot write"] * 5
    assert [len(gg.read(path)) for path in tmp_path.iterdir()] == [5]
