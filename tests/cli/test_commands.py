import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter

import gaussgan_lib as gg
from gaussgan_lib.cli import main
from gaussgan_lib.data.pairing import pair, windows_like
from gaussgan_lib.data.weather import load_weather
from gaussgan_lib.data.weather_columns import own_columns

QUICK = ["--model", "seasonal_gaussian", "--profile", "smoke"]
NAMES = ["Load (kW)", "<script>alert(1)</script>"]
GERMAN = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"}


def meter(seed, steps=4800):
    noise = np.random.default_rng(seed).normal(size=(steps + 50, 2))
    time = pd.date_range("2024-01-01", periods=steps, freq="h", name="Zeit")
    return pd.DataFrame(1000 + 10 * lfilter([1], [1, -0.7], noise, axis=0)[50:], time, NAMES)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that has real.csv; gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    meter(0).to_csv("real.csv", **GERMAN)
    return lambda *args: (main(list(args)), *capsys.readouterr())


def test_help_imports_nothing_heavy():
    script = "import sys, gaussgan_lib.cli as cli; cli.build_parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "argparse" in loaded
    assert not {"numpy", "pandas", "torch", "xarray"} & set(loaded)


def test_the_program_itself_reads_netcdf_and_exits_with_the_verdict(run):
    gg.write(meter(1) + 100, "fake.nc")
    program = [sys.executable, "-m", "gaussgan_lib.cli", "evaluate", "real.csv", "fake.nc"]
    done = subprocess.run(program, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[0], done.stderr) == (1, "different", "")


def test_generate_continues_the_record_in_its_own_form_and_scale(run, tmp_path):
    assert run("generate", "real.csv", "--out", "fake.csv", "--profile", "smoke")[0] == 0
    header, first, *rest = (tmp_path / "fake.csv").read_text().splitlines()
    assert header == ";".join(["Zeit", *NAMES])
    assert (first.split(";")[0], len(rest)) == ("19.07.2024 00:00", 4799)
    assert gg.read("fake.csv").mean("time").values == pytest.approx([1000, 1000], abs=5)


@pytest.mark.filterwarnings("ignore:.*no seasons")
def test_the_functions_give_what_the_commands_give(run, tmp_path):
    run("generate", "real.csv", "--out", "a.csv", "--seed", "3", "--end", "2024-12", *QUICK)
    quick = {"model": "seasonal_gaussian", "profile": "smoke"}
    series = gg.generate("real.csv", seed=3, end="2024-12", verdict=False, **quick)
    assert gg.write(series, "b.csv").read_text() == (tmp_path / "a.csv").read_text()
    _, out, _ = run("evaluate", "real.csv", "a.csv", "--length", "24", "--json")
    assert out.strip() == gg.evaluate("real.csv", "a.csv", length=24).to_json().strip()
    in_memory = gg.evaluate("real.csv", series.assign_attrs(source="a.csv"), length=24)
    assert out.strip() == in_memory.to_json().strip()


@pytest.mark.parametrize("flags", [[], ["-u"]], ids=["buffered", "unbuffered"])
def test_a_closed_pipe_is_no_crash(run, flags):
    (meter(1) + 100).to_csv("fake.csv")
    program = [sys.executable, *flags, "-m", "gaussgan_lib.cli", "evaluate", "real.csv", "fake.csv"]
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


class Jitter:
    """A user's model that knows nothing of angles, counts or dew points."""

    def fit(self, train, seed):
        self.train = np.asarray(train)

    def sample(self, count, seed):
        rng = np.random.default_rng(seed)
        return self.train[:count] + rng.normal(0, 0.2, self.train[:count].shape)


def test_any_model_keeps_angles_counts_and_orders():
    rng = np.random.default_rng(0)
    air = rng.normal(size=2000)
    columns = {"Wind Dir (°)": rng.normal(0, 10, 2000) % 360, "n": rng.poisson(9, 2000)}
    real = pd.DataFrame(columns | {"Temp (°C)": air, "Dew Point Temp (°C)": air - 0.01})
    drawn = gg.generate(real, model=Jitter, count=20)
    assert drawn["units"].values.tolist() == ["°", "", "°C", "°C"]
    direction, count, air, dew = np.moveaxis(drawn.values, -1, 0)
    assert 0 <= direction.min() < 1 < 359 < direction.max() < 360
    assert 12 < ((direction + 180) % 360).std() < 19  # noise of 0.2 radians, beside 10°
    assert (count % 1 == 0).all() and (dew <= air).all()


def test_dates_are_on_the_files_clock_and_a_last_day_is_whole(run):
    meter(0).tz_localize("+05:30").to_csv("india.csv")
    period = ["--start", "2030-02-01", "--end", "2030-02-02"]
    assert run("generate", "india.csv", "--out", "fake.csv", *period, *QUICK)[0] == 0
    time = pd.read_csv("fake.csv")["Zeit"]
    assert time.iloc[[0, -1]].tolist() == ["2030-02-01 00:00:00+05:30", "2030-02-02 23:00:00+05:30"]


def test_a_climate_models_record_is_continued(run):
    time = ("time", np.arange(3600.0), {"units": "days since 2001-01-01", "calendar": "360_day"})
    xr.Dataset({"tas": ("time", meter(0, 3600).values[:, 0])}, {"time": time}).to_netcdf("m.nc")
    assert run("generate", "m.nc", "--out", "fake.nc", "--end", "2011-02", *QUICK)[0] == 0
    assert gg.read("fake.nc")["time"][-1] == np.datetime64("2011-02-28")


def test_monthly_data_stays_on_month_ends(run):
    meter(0, 480).set_axis(pd.date_range("1980", periods=480, freq="ME")).to_csv("months.csv")
    assert run("generate", "months.csv", "--out", "fake.csv", "--end", "2020-03", *QUICK)[0] == 0
    assert pd.read_csv("fake.csv").iloc[:, 0].tolist() == ["2020-01-31", "2020-02-29", "2020-03-31"]


def test_an_array_comes_back_in_its_order_of_axes(run):
    np.save("real.npy", meter(0).to_numpy().reshape(200, 24, 2).transpose(0, 2, 1))
    axes = ["--axes", "sequence,channel,time"]
    assert run("generate", "real.npy", "--out", "fake.npy", "--count", "150", *axes, *QUICK)[0] == 0
    assert np.load("fake.npy").shape == (150, 2, 24)
    assert run("evaluate", "real.npy", "fake.npy", *axes)[0] != 2


def test_a_fresh_record_is_consistent_and_scoring_it_twice_gives_the_same(run):
    meter(1).to_csv("fake.csv")
    first, second = (
        run("evaluate", "real.csv", "fake.csv", "--length", "24", "--json") for _ in "12"
    )
    assert first == second
    assert (first[0], json.loads(first[1])["verdict"]) == (0, "consistent")


def test_data_scaled_to_0_1_is_called_out_and_names_stay_text(run, tmp_path):
    fake = meter(1)
    ((fake - fake.min()) / (fake.max() - fake.min())).to_parquet("<b>.parquet")
    status, out, _ = run(
        "evaluate", "real.csv", "<b>.parquet", "--length", "24", "--html", "a.html"
    )
    assert status == 1
    assert "scale" in out.lower()
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "&lt;script&gt;alert(1)" in page and "&lt;b&gt;.parquet" in page
    assert "<script>alert" not in page and "<b>.parquet" not in page


def test_copies_exit_1_and_too_few_samples_exit_3(run):
    meter(0)[:3000].to_csv("copy.csv")
    status, out, _ = run("evaluate", "real.csv", "copy.csv", "--length", "24", "--json")
    assert (status, json.loads(out)["verdict"]) == (1, "copied")
    meter(1, 48).to_csv("short.csv", **GERMAN)  # alone, its dates could be month/day
    assert run("evaluate", "real.csv", "short.csv", "--length", "24")[0] == 3


@pytest.mark.parametrize("plan", ["--end 2011-03", "--count 40", "--count 40 --weather"])
def test_weather_goes_out_in_its_own_columns_and_back_through_evaluate(run, plan):
    units = {"t2m": "K", "d2m": "K", "sp": "Pa", "wind_speed": "km/h", "wind_direction": "°"}
    gg.write(own_columns(load_weather("simulated", 2010), units, "surface"), "site.csv")
    assert (
        run("generate", "site.csv", "--out", "fake.csv", "--length", "24", *plan.split(), *QUICK)[0]
        == 0
    )
    real, fake = pd.read_csv("site.csv"), pd.read_csv("fake.csv")
    assert list(fake)[-6:] == list(real)
    assert 270 < fake["t2m (K)"].mean() < 290
    assert (fake["d2m (K)"] <= fake["t2m (K)"] + 0.11).all()
    assert pair("site.csv", "fake.csv")[1].sizes["channel"] == 5
    data, series = pair("site.csv", "fake.csv", length=24, weather=True)
    windows = windows_like(series, data)
    assert windows.shape[1:] == (24, 11)
    np.testing.assert_allclose(windows[0, :, 7:9], data.train[0, :, 7:9], atol=1e-9)  # the hours
    assert (windows[5, 0, -1] == 0) == (data.train[5, 0, -1] == 0)
    status, out, _ = run("evaluate", "site.csv", "fake.csv", "--length", "24", "--json")
    assert status != 2 and "violation_rate" in out


def test_synthetic_columns_match_in_any_case_and_order_but_not_in_other_units(caplog):
    real, fake = gg.read(meter(0, 8760)), meter(1)
    respelt = fake.set_axis(["load (kW)", NAMES[1].upper()], axis=1)
    _, series = pair(real, respelt.iloc[:, ::-1].assign(extra=fake.iloc[:, 0]))
    np.testing.assert_array_equal(series, fake)
    assert "Left out: 'extra'" in caplog.text
    with pytest.raises(gg.InputError, match="in kW in the real data, but in MW"):
        pair(real, gg.read(fake.rename(columns={"Load (kW)": "Load (MW)"})))
    with pytest.raises(gg.InputError, match="real step is 3600 seconds"):
        pair(real, gg.read(fake[::2]))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate real.csv absent.csv", "no data file at absent.csv"),
        ("evaluate real.csv real.csv --html ./real.csv", "never overwritten"),
        ("evaluate real.csv real.csv --length 0", "whole number"),
        ("evaluate real.csv real.csv --columns Lod", "Did you mean 'Load'"),
        ("generate real.csv --out link.csv", "never overwritten"),
        ("generate real.csv --out fake.xlsx", "must end in"),
        ("generate real.csv --out fake.csv --model gan", "Unknown model"),
        ("generate real.csv --out fake.csv --model gaussian_gan", "draws none"),
        ("generate . --out fake.csv", "a part of the real data"),
        ("generate real*.csv --out real_fake.csv", "a part of the real data"),
        ("generate real.csv --out fake.csv --start soon", "not a date"),
        ("generate real.csv --out fake.csv --end 2020", "after the start"),
        ("generate real.csv --out fake.csv --end 2030 --count 5", "either"),
        ("generate real.csv --out fake.csv --start 2030 --consecutive", "no dates"),
        ("generate real.csv --out fake.csv --weather", "lacks: temperature"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(run, tmp_path, command, message):
    (tmp_path / "link.csv").hardlink_to("real.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, errors = run(*command.split())
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_crash_is_not_mistaken_for_a_verdict(run, monkeypatch):
    monkeypatch.setattr("gaussgan_lib.report.pair", lambda *args: 1 / 0)
    status, _, errors = run("evaluate", "real.csv", "real.csv")
    assert status == 4
    assert "ZeroDivisionError" in errors


def test_a_synthetic_file_in_the_real_folder_is_not_read_as_real(run):
    meter(1).shift(4800, "h").to_csv("fake.csv")
    assert run("evaluate", ".", "fake.csv")[:2] == run("evaluate", "real.csv", "fake.csv")[:2]


def test_the_decimal_mark_of_the_real_file_does_not_bind_a_synthetic_one(run):
    meter(1).to_csv("fake.csv")
    assert run("evaluate", "real.csv", "fake.csv", "--decimal", ",")[0] == 0
