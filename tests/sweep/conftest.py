import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from gaussgan_lib.cli import main
from gaussgan_lib.sweep import engine
from gaussgan_lib.sweep.jobs import _as_a_kernel_sees_it
from gaussgan_lib.sweep.notebook import code_cells

TOY_PARAMETERS = "seed = 0\nscale = 1.0\ninput_file = None\nresult_file = None"
# A file named trap-SEED springs once. It is no parameter, so the run keeps its key.
TOY_WORK = """
import json, os, random, sys, time
from pathlib import Path

with open("starts.log", "a") as log:
    print(json.dumps({
        "seed": seed, "python": sys.executable, "threads": os.environ["OMP_NUM_THREADS"],
        "gpu": os.environ.get("CUDA_VISIBLE_DEVICES"), "worker": os.getppid(),
        "device": os.environ["GAUSSGAN_DEVICE"], "trim": os.environ.get("MALLOC_TRIM_THRESHOLD_"),
    }), file=log)
trap = Path(f"trap-{seed}")
if trap.exists():
    action = trap.read_text()
    trap.unlink()
    exec(action)
"""
TOY_RESULT = (
    'Path(result_file).write_text(json.dumps({"value": scale * random.Random(seed).random()}))'
)


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """No sweep looks for a GPU, and what dask sets for its workers does not outlive the test."""
    monkeypatch.setenv("GAUSSGAN_DEVICE", "cpu")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture
def sweep_here(monkeypatch):
    """Sweeps a plan in this process, with no cluster, and gives the parameters of what ran."""
    ran = []

    def run_here(plan, calls, slurm):
        for place, call in enumerate(calls):
            defaults, *cells = (cell.source for cell in code_cells(call["notebook"]))
            ran.append(call["parameters"])
            call["output"].parent.mkdir(exist_ok=True)
            with _as_a_kernel_sees_it(call["cwd"]):
                exec(defaults, names := {})
                exec("\n".join(cells), names | call["parameters"])
            yield place, None

    def sweep(plan, *options):
        ran.clear()
        assert main(["sweep", str(plan), *map(str, options)]) == 0
        return list(ran)

    monkeypatch.setattr(engine, "run_on_cluster", run_here)
    return sweep


@pytest.fixture
def write_notebook():
    def write(path, parameters, *cells):
        tagged = new_code_cell(parameters, metadata={"tags": ["parameters"]})
        nbformat.write(new_notebook(cells=[tagged, *map(new_code_cell, cells)]), path)

    return write


@pytest.fixture
def toy_plan(tmp_path, write_notebook):
    """Writes a plan for a notebook that imports nothing heavy, and gives its path."""
    write_notebook(tmp_path / "toy.ipynb", TOY_PARAMETERS, TOY_WORK, TOY_RESULT)

    def write(seeds=(0, 1), **entries):
        plan = {"notebook": "toy.ipynb", "grid": {"seed": list(seeds)}} | entries
        (tmp_path / "plan.yml").write_text(json.dumps(plan))  # which is YAML too
        return tmp_path / "plan.yml"

    return write


@pytest.fixture
def starts(tmp_path):
    """What each start of the toy notebook saw."""
    log = tmp_path / "starts.log"
    return lambda: list(map(json.loads, log.read_text().splitlines())) if log.exists() else []
