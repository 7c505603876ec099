"""Real kernels and real dask clusters, all on loopback."""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import psutil
import pytest
import torch
import yaml
from threadpoolctl import threadpool_limits

import gaussgan_lib as gg
from gaussgan_lib.cli import main
from gaussgan_lib.sweep.cluster import slurm_cluster
from gaussgan_lib.sweep.plan import read_plan

pytestmark = pytest.mark.skipif(os.name != "posix", reason="kills processes by signal")
CHECKOUT = Path(__file__).parents[2]


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def values(tmp_path):
    table = pd.read_csv(tmp_path / "plan" / "results.csv", converters={"value": float})
    return dict(zip(table["seed"], table["value"], strict=True))


def serial(*seeds):
    return {seed: random.Random(seed).random() for seed in seeds}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_failed_runs_stop_no_others_and_only_they_run_again(
    toy_plan, starts, tmp_path, capsys, monkeypatch
):
    traps = {
        1: ("os.kill(os.getpid(), 9)", "The kernel died"),
        2: ("raise RuntimeError('diverged')", "RuntimeError: diverged"),
        3: ("sys.exit(0)", "The notebook stopped before its last cell"),
        0: ("result_file = 'elsewhere'", "The notebook ended without writing"),
    }
    for seed, (action, _) in traps.items():
        (tmp_path / f"trap-{seed}").write_text(action)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,7")
    # A "python3" kernel of the user's that is not this interpreter.
    (tmp_path / "kernels" / "python3").mkdir(parents=True)
    other = {"argv": ["false"], "display_name": "other", "language": "python"}
    (tmp_path / "kernels" / "python3" / "kernel.json").write_text(json.dumps(other))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    plan = str(toy_plan(range(5), threads=3))

    assert main(["sweep", plan]) == 1
    printed = capsys.readouterr().out
    for seed, (_, message) in traps.items():
        assert f"Failed: seed={seed}: {message}" in printed
    assert "[5/5, " in printed and " left]" in printed
    assert values(tmp_path) == serial(4)
    assert {(start["python"], start["threads"]) for start in starts()} == {(sys.executable, "3")}
    assert {start["trim"] for start in starts()} == {None}  # dask's setting halves training speed
    assert "This run failed" in next(tmp_path.glob("plan/runs/1-*.ipynb")).read_text()
    gpu_of = {(start["worker"], start["gpu"]) for start in starts()}
    assert sorted(gpu for _, gpu in gpu_of) == ["4", "7"]

    assert main(["sweep", plan]) == 0
    assert sorted(start["seed"] for start in starts()[5:]) == sorted(traps)
    assert values(tmp_path) == serial(*range(5))
    assert len(list(tmp_path.glob("plan/runs/*.ipynb"))) == 5


def test_a_killed_worker_costs_only_the_run_that_it_was_on(toy_plan, starts, tmp_path):
    (tmp_path / "trap-1").write_text("os.kill(os.getppid(), 9); time.sleep(600)")
    assert main(["sweep", str(toy_plan(range(3))), "--workers", "1"]) == 0
    assert sorted(start["seed"] for start in starts()) == [0, 1, 1, 2]
    assert values(tmp_path) == serial(0, 1, 2)


def test_a_killed_sweep_leaves_no_process_and_resumes(toy_plan, starts, tmp_path):
    (tmp_path / "trap-1").write_text("time.sleep(600)")
    arguments = ["sweep", str(toy_plan(range(2))), "--workers", "1"]
    with psutil.Popen([sys.executable, "-m", "gaussgan_lib.cli", *arguments]) as sweep:
        try:
            table, trap = tmp_path / "plan" / "results.csv", tmp_path / "trap-1"
            wait_for(lambda: table.exists() and not trap.exists())
            family = [sweep, *sweep.children(recursive=True)]
            sockets = [socket for process in family for socket in process.net_connections()]
        finally:
            sweep.kill()
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
    wait_for(lambda: all(map(has_ended, family)))
    assert values(tmp_path) == serial(0)

    assert main(arguments) == 0
    assert [start["seed"] for start in starts()] == [0, 1, 1]
    assert values(tmp_path) == serial(0, 1)


@pytest.fixture
def scheduler(tmp_path):
    """The address of a scheduler with two workers, started as a user would."""
    file = tmp_path / "scheduler.json"
    common = ["--scheduler-file", str(file), "--host", "127.0.0.1", "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", *common, "--nthreads", "1", "--no-nanny"]
    with ExitStack() as stack:
        for command in (["scheduler", *common, "--port", "0"], worker, worker):
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-m", "dask", *command])
            )
            stack.callback(process.kill)
        wait_for(lambda: file.exists() and file.read_text().strip().endswith("}"))
        yield json.loads(file.read_text())["address"]


def test_a_separate_scheduler_gives_the_numbers_of_a_serial_run(scheduler, tmp_path):
    arms = ["no_calibration", "full_model", "rcgan"]
    fixed = {"profile": "smoke", "years": [2010, 2014], "verdict": False}
    plan = {
        "notebook": str(CHECKOUT / "notebooks" / "sweep" / "weather.ipynb"),
        "grid": {"location": ["simulated"], "seed": [7], "arm": arms},
        "parameters": fixed,
    }
    (tmp_path / "plan.yml").write_text(yaml.safe_dump(plan))
    assert main(["sweep", str(tmp_path / "plan.yml"), "--scheduler", scheduler]) == 0

    threads = torch.get_num_threads()
    with ExitStack() as stack, threadpool_limits(1):
        stack.callback(torch.set_num_threads, threads)
        torch.set_num_threads(1)
        for arm in arms:
            gg.runs.weather_run("simulated", 7, arm, results=tmp_path / "serial", **fixed)
    swept, alone = (
        gg.runs.read_results(tmp_path / name).drop(columns=["seconds", "verdict"])
        for name in ("plan", "serial")
    )
    assert len(swept) == 9
    pd.testing.assert_frame_equal(swept, alone, check_exact=True)
    assert len(list(tmp_path.glob("plan/models/*.npz"))) == 2


def test_slurm_jobs_ask_for_a_gpu_and_run_one_notebook_over_tls(toy_plan, tmp_path, monkeypatch):
    """A stand-in for sbatch runs the real job script here."""
    scripts = {
        "sbatch": f'cp "$1" "{tmp_path}/job.sh"\nsed "s/ --name / --host 127.0.0.1 '
        f'--dashboard-address 127.0.0.1:0 --name /; s/^\\//exec \\//" "$1" > "{tmp_path}/run.sh"\n'
        f'bash "{tmp_path}/run.sh" > "{tmp_path}/job.log" 2>&1 &\necho $!',
        "scancel": 'kill "$1" 2> /dev/null; true',
    }
    for name, body in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    slurm = {"gpus": 1, "queue": "short", "scheduler_options": {"host": "127.0.0.1"}}
    assert main(["sweep", str(toy_plan([0], slurm=slurm, threads=2)), "--slurm"]) == 0
    assert values(tmp_path) == serial(0)
    job = (tmp_path / "job.sh").read_text()
    for part in (
        "--gres=gpu:1",
        "-p short",
        "--cpus-per-task=2",
        "--nthreads 1",
        "tls://127.0.0.1",
    ):
        assert part in job


def test_a_misspelt_slurm_option_is_refused(toy_plan):
    with pytest.raises(gg.InputError, match="mean 'walltime'"):
        slurm_cluster(read_plan(toy_plan(slurm={"waltime": "1:00:00"})))
