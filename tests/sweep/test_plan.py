from pathlib import Path

import pytest

import gaussgan_lib as gg
from gaussgan_lib.cli import main
from gaussgan_lib.data.named import DataSet
from gaussgan_lib.reproduction.weather import WEATHER as WEATHER_RUNS
from gaussgan_lib.sweep import jobs
from gaussgan_lib.sweep.plan import read_plan

CHECKOUT = Path(__file__).parents[2]
WEATHER = "notebook: weather\n"
TOY = "notebook: toy.ipynb\n"


@pytest.fixture(autouse=True)
def downloads(tmp_path, monkeypatch, weather):
    """No data is at hand. Every data set is a stand-in, and a download is only noted."""
    asked = []

    def load(data_set):
        asked.extend([data_set.source] * data_set.needs_download)
        train = weather.train[: 9 + len(data_set.source)]
        return gg.Split(train.assign_attrs(location=data_set.source), weather.test[:9])

    monkeypatch.setenv("GAUSSGAN_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(DataSet, "load", load)
    return asked


@pytest.mark.parametrize(
    ("name", "runs"),
    [
        ("smoke", 12),
        ("laptop", 350),
        ("paper", 275),
        ("motion", 8),
        ("paper_running", 1),
        ("paper_jumping", 1),
    ],
)
def test_a_dry_run_lists_each_shipped_plan_and_touches_nothing(
    name, runs, tmp_path, capsys, downloads
):
    plan = CHECKOUT / "papermill_runs" / f"{name}.yml"
    assert main(["sweep", str(plan), "--dry-run", "--out", str(tmp_path / "out")]) == 0
    *lines, total = capsys.readouterr().out.splitlines()
    assert len(set(lines)) == runs
    assert total.startswith(f"{runs} run")
    assert not downloads and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOY + "grid: {sead: [1]}", "mean 'seed'"),
        (TOY + "grid: {seed: [1]}\nparameters: {scael: 2}", "mean 'scale'"),
        (TOY + "grid: {seed: [1]}\nparameter: {scale: 2}", "mean 'parameters'"),
        (TOY + "grid: {seed: [1]}\nparameters: {seed: 2}", "both in its grid"),
        (TOY + "grid: {seed: [1], seed: [2]}", 'duplicate key "seed"'),
        (TOY + "grid: {seed: [1, 1]}", "seed=1 twice"),
        (TOY + "grid: {seed: []}", "no value for seed"),
        (TOY + "grid: {seed: [1]}\nworkers: 0", "at least 1"),
        (TOY + "grid: [{seed: [1]}, {scale: [1]}]", "differ in their names"),
        (TOY + f"grid: {{seed: {[0] * 400}, scale: {[0] * 400}}}", "more than 100,000"),
        (TOY + "grid: {seed: [1", "not valid YAML"),
        (TOY + "grid: !!python/object/apply:os.getcwd []", "not valid YAML"),
        (TOY, "grid must be"),
        ("", "not a plan"),
        ("notebook: absent.ipynb\ngrid: {seed: [1]}", "Cannot read the notebook"),
        ("notebook: plan.yml\ngrid: {seed: [1]}", "not a Jupyter notebook"),
        (WEATHER + "grid: {location: [plymouth, denvre]}", "mean 'denver'"),
        (WEATHER + "grid: {location: [denver], arm: [rcgan, no_D_sort]}", "mean 'no_D_sorted'"),
        (WEATHER + "grid: {location: [denver], seed: [1, -1]}", "seed must be"),
        (TOY + "grid: {seed: [1]}\nthreads: two", "threads must be a whole number"),
        (TOY + "grid: {seed: [1]}\ndevice: gpu", "device must be cpu, cuda"),
        ("notebook: wether\ngrid: {seed: [1]}", "mean 'weather'"),
        ("grid: {data: [denver], model: [mine:Net]}", "Cannot import mine:Net"),
        ("grid: {data: [denver], model: [gaussian_gan]}", "draws no samples"),
        ("grid: {data: [denver], model: [{model: rcgan, widht: 8}]}", "mean 'width'"),
        ("grid: {data: [denver, absent.csv]}", "no data file at absent.csv"),
        ("grid: {data: [{length: 24}]}", "needs a source"),
        (WEATHER + "grid: {profile: [smoke]}", "grid axis"),
        (WEATHER + "grid: {seed: [1]}\nparameters: {profile: lapto}", "mean 'laptop'"),
        (WEATHER + "grid: {seed: [1]}\nparameters: {settings: {epochs: 1}}", "a model's name"),
        (WEATHER + "grid: {seed: 1}\nparameters: {settings: {statd2gan: {epoch: 1}}}", "'epochs'"),
    ],
)
def test_a_wrong_plan_is_refused_before_anything_runs(text, message, toy_plan, capsys, downloads):
    plan = toy_plan()
    plan.write_text(text)
    assert main(["sweep", str(plan)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not downloads and not plan.with_suffix("").exists()


def test_plain_values_mean_what_they_look_like(toy_plan):
    plan = toy_plan()
    text = (
        TOY + "grid: {seed: [no, 007, 2020-01-01, 2020_01, 3, true]}\nparameters: {scale: 1e-3}\n"
    )
    plan.write_text(text + "slurm:\r\n  walltime: 12:00:00", encoding="utf-8-sig")
    read = read_plan(plan)
    assert [point["seed"] for point in read.points] == [
        "no",
        "007",
        "2020-01-01",
        "2020_01",
        3,
        True,
    ]
    assert (read.parameters["scale"], read.slurm["walltime"]) == (0.001, "12:00:00")


def test_only_takes_part_of_the_grid():
    plan = read_plan(CHECKOUT / "papermill_runs" / "laptop.yml")
    part = plan.only(["location=denver", "seed=42,123"]).points
    assert len(part) == 28
    assert {(point["location"], point["seed"]) for point in part} == {
        ("denver", 42),
        ("denver", 123),
    }
    with pytest.raises(gg.InputError, match="mean 'denver'"):
        plan.only(["location=denvre"])


def test_each_site_is_downloaded_once_and_a_shared_model_is_loaded_last(toy_plan, downloads):
    plan = toy_plan()
    arms = ["full_model", "no_calibration", "rcgan"]
    plan.write_text(WEATHER + f"grid: {{location: [phoenix, denver], arm: {arms}}}")
    found, _ = jobs.jobs_of(read_plan(plan), [WEATHER_RUNS], may_download=True)
    assert downloads == ["phoenix", "denver"]
    assert [job.parameters["arm"] for job in found] == ["full_model", "rcgan"] * 2 + [
        "no_calibration"
    ] * 2
