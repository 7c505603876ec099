"""SLURM, as stand-ins for its three commands."""

import os

import pandas as pd
import pytest

from gaussgan_lib.cli import main
from gaussgan_lib.sweep import cluster, slurm

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-ins are shell scripts")
# It runs the real job script here, with the worker on loopback and no nanny to restart it.
RUN_HERE = r"""cp "$1" job.sh
sed 's/ --name / --host 127.0.0.1 --dashboard-address 127.0.0.1:0 --name /
s/ --nanny/ --no-nanny/; s/^\//exec \//' "$1" > run-$$.sh
bash run-$$.sh > job.log 2>&1 &
echo $! | tee -a submitted"""
QUEUE = "echo 1$(cat submitted | wc -l) | tee -a submitted"


@pytest.fixture
def sweep(toy_plan, tmp_path, monkeypatch):
    def run(seeds, sbatch, squeue, scancel='echo "$1" >> cancelled', **entries):
        (tmp_path / "submitted").touch()
        for name, body in {"sbatch": sbatch, "squeue": squeue, "scancel": scancel}.items():
            (tmp_path / name).write_text(f'#!/bin/sh\ncd "{tmp_path}"\n{body}\n')
            (tmp_path / name).chmod(0o755)
        options = {"scheduler_options": {"host": "127.0.0.1"}} | entries.pop("slurm", {})
        return main(["sweep", str(toy_plan(seeds, slurm=options, **entries)), "--slurm"])

    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(slurm, "QUEUE_SECONDS", 0)
    monkeypatch.setattr(cluster, "POLL_SECONDS", 0.3)
    return run


def test_jobs_run_over_tls_and_one_that_ends_is_replaced(sweep, starts, tmp_path):
    (tmp_path / "trap-0").write_text("time.sleep(1); os.kill(os.getppid(), 9); time.sleep(600)")
    squeue = 'for job in $(cat submitted); do kill -0 $job && echo "$job RUNNING None"; done; true'
    options = {"gpus": 1, "queue": "short", "death_timeout": 600}
    assert sweep([0], RUN_HERE, squeue, 'kill "$1"', slurm=options, threads=2, device="cuda") == 0
    assert list(pd.read_csv(tmp_path / "plan" / "results.csv")["seed"]) == [0]
    assert [start["device"] for start in starts()] == ["cuda", "cuda"]
    job = (tmp_path / "job.sh").read_text()
    for part in ("gres=gpu:1", "-p short", "--cpus-per-task=2", "--nthreads 1", "tls://127.0.0.1"):
        assert part in job


def test_a_refused_job_ends_the_sweep_with_slurms_reason(sweep, capsys):
    assert sweep([0, 1], "echo 'sbatch: error: Invalid account' >&2; exit 1", "true") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "Invalid account" in line


def test_queued_jobs_say_so_and_jobs_that_never_connect_end_the_sweep(sweep, capsys):
    squeue = "[ -e seen ] || sed 's/$/ PENDING Priority/' submitted; touch seen"
    assert sweep([0, 1], QUEUE, squeue) == 2
    printed = capsys.readouterr()
    assert "SLURM jobs: 0 working, 2 queued (Priority)" in printed.out
    assert "4 SLURM jobs ended before their workers reached the sweep" in printed.err


def test_a_limit_on_jobs_is_no_error_and_ctrl_c_cancels_them(sweep, tmp_path, capsys, monkeypatch):
    def say_and_stop(*arguments, say=slurm.SlurmJobs._say):
        say(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(slurm.SlurmJobs, "_say", say_and_stop)
    sbatch = f"[ -s submitted ] && echo 'job submit limit' >&2 && exit 1; {QUEUE}"
    assert sweep([0, 1], sbatch, "echo '10 PENDING Resources'") == 130
    assert "1 queued (Resources), 1 refused (job submit limit)" in capsys.readouterr().out
    assert (tmp_path / "cancelled").read_text() == "10\n"


def test_a_misspelt_option_is_refused(sweep, capsys):
    assert sweep([0], QUEUE, "true", slurm={"waltime": "1:00:00"}) == 2
    assert "mean 'walltime'" in capsys.readouterr().err
