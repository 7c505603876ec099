"""Resuming, with a stand-in for the cluster that finishes each run at once."""

import shutil

import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.experiments.results import write_result
from gaussgan_lib.sweep import engine
from gaussgan_lib.sweep.plan import read_plan


@pytest.fixture
def sweep(monkeypatch):
    """Sweeps a plan, and gives the seeds that had to run."""
    ran = []

    def run_all(plan, jobs, ledger, slurm):
        for job in jobs:
            ran.append(job.parameters["seed"])
            row = {"value": -job.parameters["scale"] / 3, "note": "=1+1", "code": "007"}
            write_result(plan.out, job.run, [row])
            ledger.put([job.run], [ledger.rows_of(job.run)])
        return {}

    def run(path, *only):
        ran.clear()
        engine.sweep(read_plan(path).only(only))
        return list(ran)

    monkeypatch.setattr(engine, "_run_all", run_all)
    return run


def test_the_table_grows_and_alone_is_enough_to_resume_from(sweep, toy_plan, tmp_path):
    plan, table = toy_plan([123, 42, 7], table="kept/table.csv"), tmp_path / "kept" / "table.csv"
    assert sweep(plan, "seed=123") == [123]
    header, first = table.read_text().splitlines()
    assert "-0.3333333333333333,'=1+1,007" in first
    shutil.rmtree(tmp_path / "plan")
    assert sweep(plan) == [42, 7]
    lines = table.read_text().splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["7", "42", "123"]
    assert (lines[0], lines[3]) == (header, first)
    assert sweep(plan) == []
    assert table.read_text().splitlines() == lines
    assert list(table.parent.iterdir()) == [table]


def test_a_lost_table_is_rebuilt_from_the_result_files(sweep, toy_plan, tmp_path):
    sweep(toy_plan())
    table = tmp_path / "plan" / "results.csv"
    before = table.read_text()
    table.unlink()
    assert sweep(toy_plan()) == []
    assert table.read_text() == before


def test_changed_settings_run_again_and_lose_no_old_row(sweep, toy_plan, tmp_path):
    table = tmp_path / "plan" / "results.csv"
    sweep(toy_plan())
    shutil.rmtree(tmp_path / "plan" / "runs")
    before = table.read_text()
    assert sweep(toy_plan(parameters={"scale": 3})) == [0, 1]
    assert list(pd.read_csv(table)["value"]) == [-1, -1]
    assert sweep(toy_plan()) == []
    assert table.read_text() == before


def test_changed_data_or_notebook_code_runs_again(sweep, toy_plan, tmp_path):
    plan = toy_plan([0], parameters={"input_file": "input.csv"})
    data, notebook = tmp_path / "input.csv", tmp_path / "toy.ipynb"
    data.write_text("1")
    assert (sweep(plan), sweep(plan)) == ([0], [])
    data.write_text("2")
    assert sweep(plan) == [0]
    notebook.write_text(notebook.read_text().replace("scale *", "scale +"))
    assert sweep(plan) == [0]


def test_a_table_that_is_not_a_sweeps_is_left_alone(sweep, toy_plan, tmp_path):
    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    with pytest.raises(gg.InputError, match="not a sweep's table"):
        sweep(toy_plan(table="mine.csv"))
    assert (tmp_path / "mine.csv").read_text() == "a,b\n1,2\n"
