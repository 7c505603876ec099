"""The manual's examples run, its links lead somewhere, and its generated parts are current."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from fill_docs import PAGES, filled
from interfaces import write_meters

from gaussgan_lib.cli import build_parser, main

STATUS = {"consistent": 0, "different": 1, "inconclusive": 3}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), flags=re.M | re.S)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("gaussgan ")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), flags=re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """It holds the meters.csv that the manual speaks of, and nothing else."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GAUSSGAN_PROFILE", "smoke")
    monkeypatch.setenv("GAUSSGAN_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("GAUSSGAN_RUNS", str(tmp_path / "runs"))
    write_meters(tmp_path / "meters.csv", years=1)


@each_page
def test_python_examples_run(page, users_folder):
    names = {}
    for example in blocks(page, "python"):
        exec(compile(example, page.name, "exec"), names)
    for example in blocks(page, "py"):  # these download, or need a file of the reader's
        compile(example, page.name, "exec")


@each_page
def test_commands_on_the_users_file_run_and_all_others_parse(page, users_folder, capsys):
    for command in commands(page):
        build_parser().parse_args(command)
        if "meters.csv" in command:
            status, first_word = main(command), capsys.readouterr().out.partition(" ")[0]
            # An untrained model may get any of these verdicts, but it has copied nothing.
            assert status == (STATUS[first_word] if command[0] == "evaluate" else 0)


@pytest.mark.parametrize(
    ("seed", "shift", "verdict", "status"),
    [(1, 0, "consistent", 0), (1, 100, "different", 1), (0, 0, "copied", 1)],
)
def test_the_readmes_evaluate_gives_the_true_verdict(
    seed, shift, verdict, status, users_folder, capsys
):
    def write_load(file, seed, shift):
        time = pd.date_range("2024-01-01", periods=8784, freq="h", name="time")
        load = np.random.default_rng(seed).normal(1000 + shift, 50, len(time))
        pd.DataFrame({"Load (kW)": load}, time).to_csv(file)

    write_load("meters.csv", 0, 0)
    write_load("synthetic.csv", seed, shift)
    [command] = [command for command in commands(PAGES[0]) if command[0] == "evaluate"]
    assert main(command) == status
    assert capsys.readouterr().out.startswith(verdict)


@each_page
def test_links_within_the_project_exist(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name} has no #{anchor}"


@each_page
def test_generated_parts_agree_with_the_results_and_docstrings(page):
    text = page.read_text("utf-8")
    assert text == filled(text), "Run `make docs`."
