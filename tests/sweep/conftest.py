import json

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_notebook

TOY_PARAMETERS = "seed = 0\nscale = 1.0\ninput_file = None\nresult_file = None"
# A file named trap-SEED springs once. It is no parameter, so the run keeps its key.
TOY_WORK = """
import json, os, random, sys, time
from pathlib import Path

with open("starts.log", "a") as log:
    print(json.dumps({
        "seed": seed, "python": sys.executable, "threads": os.environ["OMP_NUM_THREADS"],
        "gpu": os.environ.get("CUDA_VISIBLE_DEVICES"), "worker": os.getppid(),
        "trim": os.environ.get("MALLOC_TRIM_THRESHOLD_"),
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
        (tmp_path / "plan.yml").write_text(yaml.safe_dump(plan, sort_keys=False))
        return tmp_path / "plan.yml"

    return write


@pytest.fixture
def starts(tmp_path):
    """What each start of the toy notebook saw."""
    log = tmp_path / "starts.log"
    return lambda: list(map(json.loads, log.read_text().splitlines())) if log.exists() else []
