"""The dask cluster: local processes, a scheduler that is already running, or SLURM jobs."""

import logging
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from inspect import signature
from typing import Any

from dask.system import CPU_COUNT
from distributed import Client, LocalCluster, get_worker

from ..errors import InputError, require_choice
from .kernel import execute
from .plan import Plan

NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
CONNECT_SECONDS = 10
SLURM_JOBS = 10
SLURM_DEFAULTS = {"gpus": 0, "memory": "8GB", "walltime": "04:00:00"}


@contextmanager
def connect(plan: Plan, runs: int, slurm: bool) -> Iterator[tuple[Client, list[str]]]:
    """A client, and the GPUs to share out; elsewhere than here, each worker brings its own."""
    with ExitStack() as stack:
        gpus: list[str] = []
        if slurm:
            if not shutil.which("sbatch"):
                raise InputError("--slurm needs sbatch. Run the sweep on the cluster's login node.")
            cluster = stack.enter_context(slurm_cluster(plan))
            # Adapting replaces jobs that reach their wall time, and frees idle ones.
            most = min(plan.workers or SLURM_JOBS, runs)
            cluster.adapt(minimum_jobs=1, maximum_jobs=most, target_duration="100ms")
        elif plan.scheduler:
            cluster = plan.scheduler
        else:
            gpus = visible_gpus()
            workers = plan.workers or len(gpus) or max(1, CPU_COUNT // plan.threads)
            cluster = stack.enter_context(_local_cluster(min(workers, runs)))
        try:
            client = Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No dask scheduler answers at {cluster}: {error}") from error
        yield stack.enter_context(client), gpus


def _local_cluster(workers: int) -> LocalCluster:
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        memory_limit=0,  # the memory is the kernels', which dask does not see
        dashboard_address=None,
        scheduler_kwargs=NO_DASHBOARD,
        silence_logs=logging.CRITICAL,
    )


def slurm_cluster(plan: Plan) -> Any:
    """One worker a job, with one notebook at a time. The plan's `slurm` goes to dask-jobqueue."""
    from dask_jobqueue import JobQueueCluster, SLURMCluster
    from dask_jobqueue.core import Job
    from dask_jobqueue.slurm import SLURMJob

    options: dict[str, Any] = SLURM_DEFAULTS | plan.slurm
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


def visible_gpus() -> list[str]:
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu.strip() for gpu in chosen.split(",") if gpu.strip() not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    listed = subprocess.run(query, capture_output=True, text=True, check=False)
    return listed.stdout.split() if listed.returncode == 0 else []


def execute_on_worker(gpus: list[str], arguments: dict[str, Any]) -> str | None:
    """`execute`, on the GPU that belongs to this worker. Local workers are named 0, 1, 2..."""
    own = {"CUDA_VISIBLE_DEVICES": gpus[int(str(get_worker().name)) % len(gpus)]} if gpus else {}
    return execute(**arguments | {"environment": arguments["environment"] | own})
