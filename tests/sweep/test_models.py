"""Any model on any data, through the shipped notebooks."""

import json
import shutil

import numpy as np
import pytest

import gaussgan_lib as gg

MINE = """
import numpy as np
from knobs import SPREAD

class Noise:
    def __init__(self, shift=0.0):
        self.shift = shift

    def fit(self, train, seed):
        self.mean = train.mean(axis=0) + self.shift

    def sample(self, count, seed):
        return np.random.default_rng(seed).normal(self.mean, SPREAD, (count, *self.mean.shape))

def waves(rows):
    return np.sin(np.arange(rows))[:, None] + np.random.default_rng(0).normal(size=(rows, 1))
"""
QUICK = {"profile": "smoke", "samples": 50, "verdict": False}


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "knobs.py").write_text("SPREAD = 1")
    for seed, folder in enumerate("ab"):
        (tmp_path / folder).mkdir()
        np.save(tmp_path / folder / "x.npy", np.random.default_rng(seed).normal(size=(40, 12, 2)))

    def write(data="a/x.npy", model="mine:Noise", seed=0, parameters=QUICK, **entries):
        grid = {"data": data, "model": model, "seed": seed}
        (tmp_path / "plan.yml").write_text(
            json.dumps({"grid": grid, "parameters": parameters} | entries)
        )
        return tmp_path / "plan.yml"

    return write


def test_a_users_model_reaches_the_tests_the_table_and_the_explorer(plan, sweep_here, tmp_path):
    data = ["a/x.npy", "b/x.npy", {"source": "mine:waves", "rows": 900}]
    shifted = {"model": "mine:Noise", "name": "shifted", "shift": 3}
    assert len(sweep_here(plan(data, ["block_bootstrap", "mine:Noise", shifted]))) == 9
    results = gg.runs.read_results(tmp_path / "plan")
    assert results["location"].nunique() == 3  # though the two files have one name
    tests = gg.paired_tests(results, "ks", baseline="mine:Noise", stage="final")
    assert tests.loc["shifted", "pairs"] == 3 and tests.loc["shifted", "median_diff"] > 0.5
    table = gg.tables.compare_generators(results)
    assert table["runs"].to_dict() == {"block_bootstrap": 3, "mine:Noise": 3, "shifted": 3}
    explorer = gg.widgets.sweep_explorer(results, baseline="mine:Noise")
    assert "higher in 3 of 3" in explorer.snapshot(metric="ks", arm="shifted").alt
    assert sweep_here(tmp_path / "plan.yml", "--only", "data=b/x.npy") == []
    assert len(sweep_here(tmp_path / "plan.yml")) == 0
    assert gg.runs.read_results(tmp_path / "plan").sort_values("key").shape == results.shape


def test_only_the_runs_that_rest_on_changed_code_run_again(plan, sweep_here, tmp_path):
    path = plan(model=["block_bootstrap", "mine:Noise"])
    sweep_here(path)
    (tmp_path / "knobs.py").write_text('"""Knobs."""\n\nSPREAD = 1  # as it was')
    assert sweep_here(path) == []
    (tmp_path / "knobs.py").write_text("SPREAD = 20")
    assert [run["model"] for run in sweep_here(path)] == ["mine:Noise"]
    raw = gg.runs.read_results(tmp_path / "plan").query("arm == 'mine:Noise' and stage == 'raw'")
    assert raw["within_sd"].item() == pytest.approx(20, rel=0.2)


def test_a_published_table_stands_in_whatever_the_code_and_changes_only_when_asked(
    plan, sweep_here, tmp_path
):
    published, own = tmp_path / "published.csv", tmp_path / "plan" / "results.csv"

    def sweep(*options, **entries):
        return len(sweep_here(plan(published="published.csv", **entries), *options))

    assert sweep("--publish") == 1
    record = published.read_bytes()
    shutil.rmtree(tmp_path / "plan")
    (tmp_path / "knobs.py").write_text("SPREAD = 20")
    assert (sweep(), sweep()) == (0, 0)
    assert own.read_bytes() == record and not own.with_name("superseded.csv").exists()
    assert sweep(parameters=QUICK | {"settings": {"mine:Noise": {"shift": 1}}}) == 1
    assert sweep(parameters=QUICK | {"profile": "laptop"}) == 1
    assert sweep("--table", tmp_path / "mine.csv") == 1
    shutil.copy(tmp_path / "b" / "x.npy", tmp_path / "a")  # as a user's own download differs
    assert sweep() == 1
    assert published.read_bytes() == record
    assert sweep("--publish") == 0
    assert published.read_bytes() == own.read_bytes() != record


def test_a_committed_table_is_published_even_if_a_plan_calls_it_its_table(
    plan, sweep_here, tmp_path, monkeypatch
):
    monkeypatch.setattr("gaussgan_lib.experiments.folders.project_folder", lambda: tmp_path)
    assert len(sweep_here(plan(table="papermill_runs/results/campaign.csv"))) == 1
    assert not (tmp_path / "papermill_runs").exists()


@pytest.mark.parametrize(
    ("notebook", "grid", "rows"),
    [
        ("weather", {"location": "simulated", "arm": ["no_calibration", "mine:Noise"]}, 6),
        ("motion", {"source": "simulated"}, 12),
    ],
)
def test_the_papers_notebooks_write_the_results_that_the_sweep_expects(
    notebook, grid, rows, plan, sweep_here, tmp_path
):
    untrained = {
        name: {"epochs": 1, "steps_per_epoch": 1}
        for name in ("statd2gan", "gaussian_gan", "tts_gan")
    }
    parameters = {"profile": "smoke", "verdict": False, "settings": untrained}
    parameters |= {"years": [2010, 2010], "samples": 50} if notebook == "weather" else {}
    path = plan(notebook=notebook, grid=grid, parameters=parameters)
    sweep_here(path)
    assert len(gg.runs.read_results(tmp_path / "plan", notebook)) == rows
