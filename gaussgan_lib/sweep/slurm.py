"""Workers as SLURM jobs. dask-jobqueue writes their script, but hides what SLURM answers."""

import re
import shutil
import subprocess
from collections import Counter
from contextlib import ExitStack
from getpass import getuser
from inspect import signature
from itertools import count
from time import monotonic
from typing import Any

from distributed import Client

from ..errors import InputError, require_choice
from .plan import Plan

NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
DEFAULTS = {"gpus": 0, "memory": "8GB", "walltime": "04:00:00"}
MOST_JOBS, MOST_FAILED_JOBS = 10, 3
QUEUE_SECONDS, COMMAND_SECONDS = 10, 120


class SlurmJobs(ExitStack):
    """Keeps as many jobs going as there are runs left, each with one worker."""

    def __init__(self, plan: Plan) -> None:
        if not shutil.which("sbatch"):
            raise InputError("--slurm needs sbatch. Run the sweep on the cluster's login node.")
        super().__init__()
        self.plan, self.numbers = plan, count()
        self.cluster = self.enter_context(slurm_cluster(plan))
        self.client = self.enter_context(Client(self.cluster, set_as_default=False))
        self.jobs: dict[str, str] = {}  # SLURM's id, by the name of the worker
        self.have_worked: set[str] = set()
        self.failed, self.next_look, self.last_said = 0, 0.0, ""
        self.callback(lambda: self._cancel(list(self.jobs)))

    def tend(self, runs_left: int) -> None:
        if monotonic() < self.next_look:
            return
        self.next_look = monotonic() + QUEUE_SECONDS
        workers = self.cluster.scheduler_info["workers"].copy()
        connected = {worker["name"]: address for address, worker in workers.items()}
        # Such a job has reached its wall time, or its worker was killed.
        self._cancel([name for name in self.have_worked - connected.keys() if name in self.jobs])
        if connected.keys() - self.have_worked:
            self.failed = 0
        self.have_worked |= connected.keys()

        wanted = min(self.plan.workers or MOST_JOBS, runs_left)
        refusal = self._submit_up_to(wanted)
        if refusal and not self.jobs:
            raise InputError(f"sbatch refused the job: {refusal}")
        runs = self.client.processing()
        idle = [name for name in reversed(self.jobs) if not runs.get(connected.get(name))]
        self._cancel(idle[: max(len(self.jobs) - wanted, 0)])
        states = self._states([name for name in self.jobs if name not in connected])
        self._say(len(connected), states + [f"refused ({refusal})"] * bool(refusal))

    def _submit_up_to(self, wanted: int) -> str | None:
        """Returns why SLURM took no more, as at a user's limit."""
        script = self.plan.out / "job.sh"
        while len(self.jobs) < wanted:
            name = f"gaussgan-{next(self.numbers)}"
            script.write_text(self.cluster.job_script().replace("dummy-name", name))
            answer = _command("sbatch", str(script))
            ids = re.findall(r"\d+", answer.stdout)
            if answer.returncode or not ids:
                return " ".join((answer.stderr or answer.stdout).split()) or "It gave no reason."
            self.jobs[name] = ids[-1]
        return None

    def _states(self, unconnected: list[str]) -> list[str]:
        """What SLURM says of these jobs. One that has left the queue could not start a worker."""
        if not unconnected:
            return []
        answer = _command("squeue", "--noheader", "--format=%i %T %r", f"--user={getuser()}")
        if answer.returncode:
            return ["queued"] * len(unconnected)
        queue = {row[0]: row[1:] for row in map(str.split, answer.stdout.splitlines()) if row}
        states = []
        for name in unconnected:
            match queue.get(self.jobs[name]):
                case None:
                    del self.jobs[name]
                    self.failed += 1
                case ["PENDING", *reason]:
                    states.append(f"queued ({' '.join(reason)})")
                case _:
                    states.append("starting")
        if self.failed >= MOST_FAILED_JOBS and not self.have_worked & self.jobs.keys():
            logs = self.plan.slurm.get("log_directory", self.plan.out / "slurm")
            raise InputError(
                f"{self.failed} SLURM jobs ended before their workers reached the sweep. "
                f"Their logs are in {logs}."
            )
        return states

    def _say(self, working: int, states: list[str]) -> None:
        counts = (f"{number} {state}" for state, number in Counter(states).items())
        line = ", ".join([f"SLURM jobs: {working} working", *counts])
        if line != self.last_said:
            print(line, flush=True)
        self.last_said = line

    def _cancel(self, names: list[str]) -> None:
        for name in names:
            _command("scancel", self.jobs.pop(name))


def _command(*words: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(words, capture_output=True, text=True, timeout=COMMAND_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(words, 1, "", str(error))


def slurm_cluster(plan: Plan) -> Any:
    """One worker a job, with one notebook at a time. The plan's `slurm` goes to dask-jobqueue."""
    from dask_jobqueue import JobQueueCluster, SLURMCluster
    from dask_jobqueue.core import Job
    from dask_jobqueue.slurm import SLURMJob

    options: dict[str, Any] = DEFAULTS | plan.slurm
    known = {name for cls in (JobQueueCluster, SLURMJob, Job) for name in signature(cls).parameters}
    for name in options:
        require_choice("slurm option", name, sorted(known - {"cores", "processes"} | {"gpus"}))
    if gpus := options.pop("gpus"):
        extra = options.get("job_extra_directives", [])
        options["job_extra_directives"] = [*extra, f"--gres=gpu:{gpus}"]
    options["scheduler_options"] = NO_DASHBOARD | options.get("scheduler_options", {})
    defaults: dict[str, Any] = {
        "job_cpu": plan.threads,
        "log_directory": str(plan.out / "slurm"),
        # The scheduler listens on a shared network, so it admits only its own workers.
        "security": True,
        "shared_temp_directory": str(plan.out),
    }
    return SLURMCluster(cores=1, processes=1, **defaults | options)
