"""The dask cluster: local processes, a scheduler that is already running, or SLURM jobs."""

import logging
import os
from collections.abc import Callable, Generator
from contextlib import ExitStack, suppress
from queue import Empty, Queue
from time import monotonic
from typing import Any
from uuid import uuid4

import dask
from dask.system import CPU_COUNT
from distributed import Client, Future, LocalCluster

from ..errors import InputError
from . import worker
from .plan import Plan
from .slurm import NO_DASHBOARD, SlurmJobs

POLL_SECONDS, CONNECT_SECONDS, QUIET_SECONDS = 1, 30, 5
LOCAL_PATIENCE, SCHEDULER_PATIENCE = 600, 60
PRELOAD = [worker.__name__]
OWN_CLUSTER = {
    # Dask closes the nanny of a lost worker after 15 s. A busy machine takes longer than that to
    # start the replacement, and the cluster would be left without one for ever.
    "distributed.deploy.lost-worker-timeout": "1000 days",
    "distributed.comm.timeouts.connect": "300s",
}
# Given the number of runs left, it looks after the workers, and raises once none can be had.
Tend = Callable[[int], None]


def run_on_cluster(
    plan: Plan, calls: list[dict[str, Any]], slurm: bool
) -> Generator[tuple[int, str | None], None, None]:
    """Execute each notebook. As each ends, yield its place in `calls` and what went wrong."""
    with ExitStack() as stack:
        client, gpus, tend = _connect(stack, plan, len(calls), slurm)
        sweep, ended = uuid4().hex, Queue[Future]()
        places = {}
        try:
            for place, call in enumerate(calls):
                key = f"run-{uuid4().hex}"
                future = client.submit(worker.run, sweep, gpus, call, key=key, priority=-place)
                places[future] = place
                future.add_done_callback(ended.put)
            while places:
                tend(len(places))
                with suppress(Empty):
                    future = ended.get(timeout=POLL_SECONDS)
                    if future.cancelled():  # as all are when the scheduler goes
                        raise InputError(_ended_early("The dask scheduler dropped the runs"))
                    try:
                        problem = _problem(future)
                    except TimeoutError:  # its worker died just then, and dask runs it again
                        ended.put(future)
                        continue
                    place = places.pop(future)
                    future.release()  # or dask would run it again when its worker is lost
                    yield place, problem
        except (KeyboardInterrupt, GeneratorExit):
            client.run(worker.interrupt, sweep, on_error="ignore")
            raise


def _problem(future: Future) -> str | None:
    if future.status != "error":
        return future.result(timeout=POLL_SECONDS)
    error = future.exception()  # a kernel that never started, or a run that kept killing workers
    return " ".join(f"{type(error).__name__}: {error}".split())


def _connect(
    stack: ExitStack, plan: Plan, runs: int, slurm: bool
) -> tuple[Client, list[str], Tend]:
    """A client, and the GPUs to share out; elsewhere than here, each worker brings its own."""
    if plan.scheduler and not slurm:
        try:
            client = Client(plan.scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No dask scheduler answers at {plan.scheduler}: {error}") from error
        return stack.enter_context(client), [], Watch(client, plan.patience or SCHEDULER_PATIENCE)
    stack.enter_context(dask.config.set(OWN_CLUSTER))
    if slurm:
        jobs = stack.enter_context(SlurmJobs(plan))
        return jobs.client, [], jobs.tend
    gpus = visible_gpus(plan.device)
    workers = plan.workers or len(gpus) or max(1, CPU_COUNT // plan.threads)
    try:
        cluster = _local_cluster(min(workers, runs))
    except RuntimeError as error:
        raise InputError(f"No worker could be started: {error.__cause__ or error}") from error
    stack.callback(_close, cluster)
    client = stack.enter_context(Client(cluster, set_as_default=False))
    return client, gpus, Watch(client, plan.patience or LOCAL_PATIENCE)


def _local_cluster(workers: int) -> LocalCluster:
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        memory_limit=0,  # the memory is the kernels', which dask does not see
        dashboard_address=None,
        scheduler_kwargs=NO_DASHBOARD,
        silence_logs=logging.CRITICAL,
        preload=PRELOAD,
    )


def _close(cluster: LocalCluster) -> None:
    with suppress(TimeoutError):  # its workers are killed by then, but may be slow to go
        cluster.close()


class Watch:
    """Ends a sweep that has had no worker for `patience` seconds, or can get none."""

    def __init__(self, client: Client, patience: float) -> None:
        self.client, self.patience = client, patience
        self.last_seen, self.has_said = monotonic(), False

    def __call__(self, runs_left: int) -> None:
        try:
            if self.client.nthreads():
                self.last_seen, self.has_said = monotonic(), False
                return
        except (AttributeError, OSError, RuntimeError) as error:  # as a closed client raises
            raise InputError(_ended_early("The dask scheduler no longer answers")) from error
        self._wait()

    def _wait(self) -> None:
        nannies = getattr(self.client.cluster, "workers", {}).values()
        if nannies and all(nanny.status.name in ("closed", "failed") for nanny in nannies):
            raise InputError(_ended_early("Every worker was lost, and no new one would start"))
        waited = monotonic() - self.last_seen
        if waited > QUIET_SECONDS and not self.has_said:
            print(f"Waiting up to {self.patience} s (`patience`) for a worker.", flush=True)
            self.has_said = True
        if waited > self.patience:
            raise InputError(_ended_early(f"The sweep has had no worker for {self.patience} s"))


def _ended_early(reason: str) -> str:
    return f"{reason}. Finished runs are kept, and the same command carries on."


def visible_gpus(device: str | None) -> list[str]:
    """Those that torch can use and `device` allows, as `CUDA_VISIBLE_DEVICES` would name them."""
    if device == "cpu":
        return []
    from ..nn.device import choose_device, usable_gpus

    chosen = choose_device(device)  # refuses one that is not there, and says why a GPU is unused
    indices = [chosen.index] if ":" in str(device) else usable_gpus()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return [visible.split(",")[index].strip() if visible else str(index) for index in indices]
