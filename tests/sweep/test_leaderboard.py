"""The leaderboard's plan, runs and table, on simulated Sines."""

import json

import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.cli import main
from gaussgan_lib.data import benchmark
from gaussgan_lib.experiments import folders, leaderboard_run
from gaussgan_lib.models.baselines import Copies, Gaussian
from gaussgan_lib.standard import SCORES, recurrent, ts2vec
from gaussgan_lib.sweep import engine
from gaussgan_lib.sweep.plan import as_text, read_plan
from gaussgan_lib.tables.board import leaderboard_runs

MINE = """
import numpy as np

class Noise:
    def fit(self, train, seed):
        self.mean, self.sd = train.mean(axis=0), train.std(axis=0)

    def sample(self, count, seed):
        return np.random.default_rng(seed).normal(self.mean, self.sd, (count, *self.mean.shape))
"""


@pytest.fixture(autouse=True)
def small(monkeypatch, tmp_path):
    """Fewer sines than the published rows had, as a user's copy of a file may differ from ours."""
    monkeypatch.setattr(benchmark, "SINES", 400)
    monkeypatch.setattr(ts2vec, "SMALL_STEPS", 2)
    monkeypatch.setattr(recurrent, "DISCRIMINATIVE_STEPS", 20)
    monkeypatch.setattr(recurrent, "PREDICTIVE_STEPS", 20)
    monkeypatch.setattr("gaussgan_lib.standard.repeat._remembered", {})
    monkeypatch.setattr(leaderboard_run, "usual_samples", lambda profile: 300)
    monkeypatch.setenv("GAUSSGAN_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


def test_one_more_line_runs_one_more_model_and_changes_no_other_row(tmp_path, sweep_here, capsys):
    table = folders.shipped_table("leaderboard")
    published, before = table.read_bytes(), gg.leaderboard()
    (tmp_path / "mine.py").write_text(MINE)
    assert main(["leaderboard", "--plan", "board.yml"]) == 0
    with (tmp_path / "board.yml").open("a") as plan:
        plan.write("    - mine:Noise\n")

    ran = sweep_here("board.yml", "--only", "data=sines", "--only", "seed=0")
    assert [run["model"] for run in ran] == ["mine:Noise"]
    board = gg.leaderboard("board")
    mine = board.loc["sines", "mine:Noise"]
    assert (mine["origin"], mine["runs"], mine["verdicts"]) == ("yours", 1, "1 different")
    assert mine[[*SCORES, "distance", "seconds"]].notna().all()
    pd.testing.assert_frame_equal(board.drop(("sines", "mine:Noise")), before)
    assert table.read_bytes() == published

    assert main(["leaderboard", "board"]) == 0
    assert "mine:Noise" in capsys.readouterr().out.partition("sines (simulated)")[2]
    assert main(["leaderboard", "--plan", "board.yml"]) == 2
    assert "mine:Noise" in (tmp_path / "board.yml").read_text()


def test_the_scores_see_everything_and_the_verdict_only_a_fit_to_the_training_part():
    data = gg.benchmark("sines")
    run = gg.runs.leaderboard_run(data, Copies, profile="smoke", results="mine")
    assert len(run.models["everything"].instance.train) == 400
    assert (run.models["train"].instance.train == data.train.values).all()
    assert run.table["context_fid"].item() == pytest.approx(0, abs=1e-5)
    assert run.table["verdict"].item() == "copied"


def test_a_model_that_brings_the_held_out_part_with_it_ranks_last():
    data = gg.benchmark("sines")

    class Pretrained(Copies):
        def fit(self, train, seed):
            self.train = data.test.values

    gg.runs.leaderboard_run(data, Pretrained, profile="smoke", results="mine")
    lines = gg.leaderboard("mine").loc["sines"].dropna(subset="verdicts")
    assert lines[lines["origin"] == "yours"]["verdicts"].item() == "1 copied"
    assert "yours" in set(lines["origin"][-2:]) and data.set_aside


def test_two_versions_of_a_model_get_a_line_each(tmp_path):
    runs = leaderboard_runs(folders.shipped_table("leaderboard"))
    runs = runs.query("location == 'sines' and arm == 'flow'").assign(arm="mine")
    for name, distance in [("v1", 30.0), ("v2", 0.9)]:
        version = runs.assign(key=runs["key"] + name, settings_key=name, distance=distance)
        version.to_csv(f"{name}.csv", index=False)
    distances = gg.leaderboard("v1.csv", "v2.csv").loc["sines", "distance"]
    assert distances[["mine v1", "mine v2"]].tolist() == pytest.approx([30, 0.9])
    assert gg.leaderboard("v1.csv", "v1.csv").loc[("sines", "mine"), "runs"] == 3
    runs.drop(columns="verdict").to_csv("cut.csv", index=False)
    with pytest.raises(gg.InputError, match=r"lacks \['verdict'\]"):
        gg.leaderboard("cut.csv")


def test_a_users_runs_are_not_averaged_with_ours_or_with_other_lengths():
    options = {"profile": "smoke", "results": "mine"}
    for data in ("sines", {"source": "sines", "length": 16}):
        gg.runs.leaderboard_run(data, {"model": Gaussian, "name": "gaussian"}, **options)
    board = gg.leaderboard("mine")
    assert board.index[board["origin"] == "yours"].tolist() == [
        ("sines", "gaussian (yours) (smoke)"),
        ("sines, 16 steps", "gaussian (yours) (smoke)"),
    ]
    assert board.loc["sines", "gaussian"].equals(gg.leaderboard().loc["sines", "gaussian"])


def test_models_are_ranked_by_distance_and_copies_come_last():
    for _, lines in gg.leaderboard().query("origin == 'gaussgan'").groupby("data"):
        copied = lines["verdicts"].str.contains("copied")
        assert copied.is_monotonic_increasing and copied.any()
        assert lines["distance"][~copied].is_monotonic_increasing


def test_the_committed_table_holds_the_plans_runs():
    plan = read_plan(folders.shipped_runs() / "leaderboard.yml")
    wanted = {(point["data"], as_text(point["model"]), point["seed"]) for point in plan.points}
    runs = leaderboard_runs(plan.published)
    done = set(zip(runs["location"], runs["arm"], runs["seed"], strict=True))
    assert done == wanted
    assert set(runs["profile"]) == {plan.parameters["profile"]}


def test_mistakes_are_named(tmp_path, monkeypatch, capsys):
    plan = {"notebook": "leaderboard", "grid": {"data": "simulated"}}
    (tmp_path / "plan.yml").write_text(json.dumps(plan))
    assert main(["sweep", "plan.yml"]) == 2
    assert "is one of sines, stocks" in capsys.readouterr().err
    with pytest.raises(gg.InputError, match="no runs of the leaderboard"):
        gg.leaderboard(tmp_path)
    monkeypatch.setattr(engine, "checkout", lambda: None)
    assert main(["sweep", str(gg.runs.leaderboard_plan("board.yml")), "--publish"]) == 2
    assert "installed package" in capsys.readouterr().err
