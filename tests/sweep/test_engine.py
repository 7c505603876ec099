"""Real kernels and real dask clusters, all on loopback."""

import json
import os
import random
import signal
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial

import dask
import pandas as pd
import psutil
import pytest
import torch
from distributed import LocalCluster
from threadpoolctl import threadpool_limits

import gaussgan_lib as gg
from gaussgan_lib.cli import main
from gaussgan_lib.sweep import cluster
from gaussgan_lib.sweep.slurm import NO_DASHBOARD

pytestmark = pytest.mark.skipif(os.name != "posix", reason="kills processes by signal")


def wait_for(condition):
    while not condition():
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
    toy_plan, starts, tmp_path, capsys, monkeypatch, request
):
    traps = {
        1: ("os.kill(os.getpid(), 9)", "The kernel died"),
        2: ("raise RuntimeError('diverged')", "RuntimeError: diverged"),
        3: ("sys.exit(0)", "The notebook stopped before its last cell"),
        0: ("result_file = 'elsewhere'", "The notebook ended without writing"),
    }
    for seed, (action, _) in traps.items():
        (tmp_path / f"trap-{seed}").write_text(action)
    monkeypatch.setattr(cluster, "visible_gpus", lambda device: ["4", "7"])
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

    assert [run["seed"] for run in request.getfixturevalue("sweep_here")(plan)] == sorted(traps)
    assert values(tmp_path) == serial(*range(5))


def test_a_killed_worker_is_replaced_however_slowly_and_costs_only_its_run(
    toy_plan, starts, tmp_path
):
    (tmp_path / "trap-1").write_text("os.kill(os.getppid(), 9); time.sleep(600)")
    # To this, any machine is as slow as a busy one is to dask's own 15 s.
    with dask.config.set({"distributed.deploy.lost-worker-timeout": "1ms"}):
        assert main(["sweep", str(toy_plan()), "--workers", "1"]) == 0
    assert sorted(start["seed"] for start in starts()) == [0, 1, 1]
    assert values(tmp_path) == serial(0, 1)


def test_a_worker_that_cannot_be_replaced_ends_the_sweep(toy_plan, tmp_path, capsys, monkeypatch):
    (tmp_path / "fragile.py").write_text(f"open(r'{tmp_path}/trap-0').close()")
    (tmp_path / "trap-0").write_text("os.kill(os.getppid(), 9); time.sleep(600)")
    monkeypatch.setattr(cluster, "PRELOAD", [str(tmp_path / "fragile.py")])
    assert main(["sweep", str(toy_plan([0]))]) == 2
    assert "no new one would start" in capsys.readouterr().err


@pytest.mark.parametrize("ending", ["Ctrl-C", "kill"])
def test_a_stopped_sweep_leaves_no_process_and_resumes(ending, toy_plan, tmp_path, sweep_here):
    (tmp_path / "trap-1").write_text(
        "try: Path('training').touch(); time.sleep(600)\n"
        "finally: time.sleep(0.5); Path('checkpoint').touch()"
    )
    plan = toy_plan(range(3), workers=1)
    command = [sys.executable, "-m", "gaussgan_lib.cli", "sweep", str(plan)]
    # A shell's background jobs ignore Ctrl-C, and the sweep would inherit that.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(command, start_new_session=True, preexec_fn=heed_ctrl_c) as sweep:
        try:
            table = tmp_path / "plan" / "results.csv"
            wait_for(lambda: table.exists() and (tmp_path / "training").exists())
            family = [sweep, *sweep.children(recursive=True)]
            sockets = [socket for process in family for socket in process.net_connections()]
            if ending == "Ctrl-C":  # which a terminal sends to the whole group
                os.killpg(sweep.pid, signal.SIGINT)
                assert sweep.wait() == 130
                assert (tmp_path / "checkpoint").exists()
        finally:
            with suppress(psutil.NoSuchProcess):
                sweep.kill()
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
    wait_for(lambda: all(map(has_ended, family)))
    assert values(tmp_path) == serial(0)
    assert [run["seed"] for run in sweep_here(plan)] == [1, 2]
    assert values(tmp_path) == serial(0, 1, 2)


def scheduler(workers):
    """One that is already running. Its workers are threads, which start at once."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": NO_DASHBOARD}
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, processes=False, protocol="tcp", **options
    )


def test_a_separate_scheduler_gives_the_numbers_of_a_serial_run(tmp_path):
    data = {"source": "simulated", "activity": "Walking"}
    fixed = {"profile": "smoke", "samples": 50, "verdict": False}
    plan = {"grid": {"data": [data], "model": ["rcgan"], "seed": [7]}, "parameters": fixed}
    (tmp_path / "plan.yml").write_text(json.dumps(plan))
    with scheduler(workers=1) as running:
        arguments = [str(tmp_path / "plan.yml"), "--scheduler", running.scheduler_address]
        assert main(["sweep", *arguments]) == 0

    threads = torch.get_num_threads()
    with ExitStack() as stack, threadpool_limits(1):
        stack.callback(torch.set_num_threads, threads)
        torch.set_num_threads(1)
        gg.runs.model_run(data, "rcgan", 7, results=tmp_path / "serial", **fixed)
    swept, alone = (
        gg.runs.read_results(tmp_path / name).drop(columns=["seconds", "verdict"])
        for name in ("plan", "serial")
    )
    assert len(swept) == 3
    pd.testing.assert_frame_equal(swept, alone, check_exact=True)


def test_a_scheduler_without_workers_says_so_and_ends(toy_plan, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "QUIET_SECONDS", 0)
    with scheduler(workers=0) as running:
        assert main(["sweep", str(toy_plan(patience=1, scheduler=running.scheduler_address))]) == 2
    printed = capsys.readouterr()
    assert "Waiting up to 1 s" in printed.out and "no worker for 1 s" in printed.err


def test_a_scheduler_that_goes_ends_the_sweep(toy_plan, capsys, monkeypatch):
    with scheduler(workers=0) as running:
        monkeypatch.setattr(cluster.Watch, "_wait", lambda _: running.close())
        assert main(["sweep", str(toy_plan(scheduler=running.scheduler_address))]) == 2
    assert "The dask scheduler" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("device", "usable", "visible", "expected"),
    [
        (None, [], "4,7", []),
        (None, [1], "4,7", ["7"]),
        (None, [0, 1], None, ["0", "1"]),
        ("cpu", [0, 1], None, []),
        ("cuda:1", [0, 1], "4,7", ["7"]),
    ],
)
def test_only_gpus_that_torch_can_use_are_counted(device, usable, visible, expected, monkeypatch):
    monkeypatch.setattr("gaussgan_lib.nn.device.usable_gpus", lambda: usable)
    monkeypatch.setattr("gaussgan_lib.nn.device.choose_device", lambda n: torch.device(n or "cpu"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible or "")
    assert cluster.visible_gpus(device) == expected
