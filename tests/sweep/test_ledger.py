"""Resuming, and what is run again."""

import shutil

import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.cli import main

PARAMETERS = "seed = 0\nscale = 1.0\ninput_file = None\nresult_file = None"
WORK = """import json, pathlib
row = {"value": -scale / 3, "note": "=1+1", "code": "007", "site": "Tromsø, N"}
pathlib.Path(result_file).write_text(json.dumps(row))"""


@pytest.fixture
def sweep(sweep_here, toy_plan, write_notebook, tmp_path):
    """Gives the seeds that had to run."""
    write_notebook(tmp_path / "toy.ipynb", PARAMETERS, WORK)
    return lambda *arguments: [run["seed"] for run in sweep_here(*arguments)]


def test_the_table_grows_and_alone_is_enough_to_resume_from(sweep, toy_plan, tmp_path):
    plan, table = toy_plan([123, 42, 7], table="kept/table.csv"), tmp_path / "kept" / "table.csv"
    assert sweep(plan, "--only", "seed=123") == [123]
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


@pytest.mark.parametrize(
    "dialect",
    [
        {"sep": ";", "decimal": ",", "encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"sep": "\t"},
        {"decimal": ",", "quoting": 1},
    ],
)
def test_a_table_saved_by_a_spreadsheet_resumes(dialect, sweep, toy_plan, tmp_path):
    plan, table = toy_plan(["007", "1,5", "b"], table="table.csv"), tmp_path / "table.csv"
    sweep(plan)
    whole = table.read_text("utf-8")
    shutil.rmtree(tmp_path / "plan")
    rows = pd.read_csv(table, converters={"code": str, "value": float})[1::-1]
    rows = rows.replace({"seed": {"007": "7"}}).reindex([1, 0, 9]).assign(**{"": ""})
    rows.to_csv(table, index=False, **dialect)
    assert sweep(plan) == ["b"]
    assert table.read_text("utf-8") == whole


def test_a_table_in_another_encoding_is_refused_and_kept(sweep, toy_plan, tmp_path):
    plan, table = toy_plan(table="table.csv"), tmp_path / "table.csv"
    sweep(plan)
    table.write_text(table.read_text("utf-8"), "utf-16")
    before = table.read_bytes()
    with pytest.raises(gg.InputError, match="Save it as CSV UTF-8"):
        gg.runs.read_results(table)
    assert main(["sweep", str(plan)]) == 2
    assert table.read_bytes() == before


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


def test_changed_data_code_or_imports_run_again(sweep, toy_plan, tmp_path, write_notebook):
    plan = toy_plan([0], parameters={"input_file": "input.csv"})
    data, helper = tmp_path / "input.csv", tmp_path / "helper.py"
    data.write_text("1")
    assert (sweep(plan), sweep(plan)) == ([0], [])
    data.write_text("2")
    assert sweep(plan) == [0]
    helper.write_text("RATE = 1")
    write_notebook(tmp_path / "toy.ipynb", PARAMETERS, "import helper", WORK)
    assert (sweep(plan), sweep(plan)) == ([0], [])
    helper.write_text("RATE = 20")
    assert sweep(plan) == [0]


def test_a_table_that_is_not_a_sweeps_is_left_alone(toy_plan, tmp_path, capsys):
    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    assert main(["sweep", str(toy_plan(table="mine.csv"))]) == 2
    assert "not a sweep's table" in capsys.readouterr().err
    assert (tmp_path / "mine.csv").read_text() == "a,b\n1,2\n"


def test_a_key_of_the_first_release_is_still_that_of_its_run(sweep, toy_plan, tmp_path):
    (tmp_path / "plan").mkdir()
    (tmp_path / "plan" / "results.csv").write_text(
        "seed,value,key\n0,5,k80b0c3d4c2f-k46ef8a0f9b3\n"
    )
    assert sweep(toy_plan()) == [1]
