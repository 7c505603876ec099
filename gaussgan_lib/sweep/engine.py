"""Running a plan: skip what is finished, run the rest on dask, and keep the table up to date."""

import json
from collections import Counter
from pathlib import Path
from time import monotonic
from typing import Any, cast
from uuid import uuid4

from distributed import Future, as_completed
from tqdm import tqdm

from ..data.store import data_folder
from ..errors import InputError
from ..experiments.identity import Run
from ..experiments.results import result_path, write_result
from .cluster import connect, execute_on_worker
from .jobs import Job, jobs_of
from .ledger import Ledger
from .plan import SET_BY_THE_SWEEP, Plan


def list_runs(plan: Plan) -> None:
    """Print each run and its state. Nothing is downloaded or written."""
    jobs = jobs_of(plan, may_download=False)
    finished = Ledger(plan).finished(jobs)
    states = [
        "to download" if job.run is None else "finished" if job.run.key in finished else "to run"
        for job in jobs
    ]
    for job, state in zip(jobs, states, strict=True):
        print(f"{state:<12} {job.title}")
    print(f"{len(jobs)} runs:", ", ".join(f"{n} {state}" for state, n in Counter(states).items()))


def sweep(plan: Plan, slurm: bool = False) -> dict[str, str]:
    """Run all that is unfinished. Returns why each failed run failed, by its title."""
    jobs, ledger = jobs_of(plan, may_download=True), Ledger(plan)
    finished = ledger.finished(jobs)
    pending = [job for job in jobs if _run(job).key not in finished]
    try:
        for folder in (plan.out, ledger.path.parent):
            folder.mkdir(parents=True, exist_ok=True)
        ledger.put([_run(job) for job in jobs], list(finished.values()))
    except OSError as error:
        raise InputError(f"Cannot write the results ({error}). Use --out or --table.") from error
    print(f"{len(jobs)} runs: {len(finished)} finished, {len(pending)} to run", flush=True)
    failures = _run_all(plan, pending, ledger, slurm) if pending else {}
    for job in pending:
        if job.title in failures:
            print(f"Failed: {job.title}: {failures[job.title]} See {_beside(plan, job, '.ipynb')}")
    print(f"{len(jobs) - len(failures)} of {len(jobs)} runs finished. Table: {ledger.path}")
    print(f"Notebooks, models and result files: {plan.out}")
    return failures


def _run_all(plan: Plan, jobs: list[Job], ledger: Ledger, slurm: bool) -> dict[str, str]:
    failures = {}
    with connect(plan, len(jobs), slurm) as (client, gpus):
        started = monotonic()
        futures = {
            client.submit(
                execute_on_worker,
                gpus,
                _arguments(plan, job),
                key=f"run-{uuid4().hex}",
                priority=-place,
            ): job
            for place, job in enumerate(jobs)
        }
        for count, future in enumerate(as_completed(futures, loop=client.loop), start=1):
            job = futures.pop(future)
            if problem := _problem(future) or _collect(plan, job):
                failures[job.title] = problem
            else:
                ledger.put([_run(job)], [ledger.rows_of(_run(job))])
            future.release()  # or dask would run it again when its worker is lost
            spent = monotonic() - started
            spent_text, left = map(tqdm.format_interval, (spent, spent * (len(jobs) / count - 1)))
            outcome = f"FAILED: {problem}" if problem else "done"
            progress = f"[{count}/{len(jobs)}, {spent_text} spent, about {left} left]"
            print(progress, job.title, outcome, flush=True)
    return failures


def _arguments(plan: Plan, job: Job) -> dict[str, Any]:
    draft = _beside(plan, job, ".rows")
    draft.unlink(missing_ok=True)
    ours = dict(zip(SET_BY_THE_SWEEP, (str(plan.out), str(draft)), strict=True))
    return {
        "notebook": plan.notebook,
        "output": _beside(plan, job, ".ipynb"),
        "parameters": job.parameters | {k: v for k, v in ours.items() if k in plan.parameters},
        "cwd": plan.home,
        "threads": plan.threads,
        "environment": {"GAUSSGAN_DATA": str(data_folder().absolute())},
        "execution_timeout": plan.timeout,
    }


def _problem(future: Future) -> str | None:
    try:
        return future.result()
    except Exception as error:  # a kernel that never started, or a run that kept killing workers
        return " ".join(f"{type(error).__name__}: {error}".split())


def _collect(plan: Plan, job: Job) -> str | None:
    """Only a result proves that a run finished. A user's notebook leaves bare rows to wrap."""
    draft = _beside(plan, job, ".rows")
    if draft.exists():
        try:
            rows = json.loads(draft.read_bytes())
            rows = [dict(row) for row in (rows if isinstance(rows, list) else [rows])]
        except (TypeError, ValueError):
            rows = []
        if not rows:
            return "result_file must hold a JSON object, or a list of them."
        write_result(plan.out, _run(job), rows)
        draft.unlink()
    if not result_path(plan.out, _run(job)).exists():
        return "The notebook ended without writing the result of this run."
    return None


def _run(job: Job) -> Run:
    return cast(Run, job.run)


def _beside(plan: Plan, job: Job, suffix: str) -> Path:
    return result_path(plan.out, _run(job)).with_suffix(suffix)
