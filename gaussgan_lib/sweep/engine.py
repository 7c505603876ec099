"""Running a plan: skip what is finished, run the rest on dask, and keep the table up to date."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from time import monotonic
from typing import Any

from tqdm import tqdm

from ..data.store import data_folder
from ..errors import InputError
from ..experiments.experiment import Experiment
from ..experiments.folders import shipped_runs
from ..experiments.results import result_path, write_result
from ..experiments.table import SWEEP_TABLE
from ..files import checkout
from .cluster import run_on_cluster
from .jobs import Job, jobs_of
from .ledger import Ledger, Rows
from .plan import SET_BY_THE_SWEEP, Plan


class Sweep:
    """A plan's jobs, and which of them are finished. Making one writes no result.

    Args:
        experiments: Those of the shipped notebooks.
        publish: Whether the runs are to replace the published ones, and not to be taken from them.
    """

    def __init__(
        self, plan: Plan, experiments: Sequence[Experiment], may_download: bool, publish: bool
    ) -> None:
        if publish and not plan.published:
            raise InputError("--publish needs a plan that names its `published` table.")
        if publish and not checkout() and shipped_runs() in Path(plan.published or "").parents:
            raise InputError("--publish would change the installed package's own table.")
        self.plan, self.publish = plan, publish
        self.jobs, self.awaiting_download = jobs_of(plan, experiments, may_download)
        self.ledger = Ledger(plan.table or plan.out / SWEEP_TABLE, plan.out)
        self.finished = self.ledger.finished(self.jobs)
        self.taken: Rows = {}
        if plan.published and not publish:
            self.taken = Ledger(plan.published, plan.out).published(self._pending())
        self.finished |= self.taken

    def _pending(self) -> list[Job]:
        return [job for job in self.jobs if job.run.key not in self.finished]

    def list_runs(self) -> None:
        states = [
            *(
                ("finished" if job.run.key in self.finished else "to run", job.title)
                for job in self.jobs
            ),
            *(("to download", title) for title in self.awaiting_download),
        ]
        for state, title in states:
            print(f"{state:<12} {title}")
        self._say_what_is_taken()
        counts = Counter(state for state, _ in states)
        print(f"{_runs(len(states))}:", ", ".join(f"{n} {state}" for state, n in counts.items()))

    def run(self, slurm: bool = False) -> dict[str, str]:
        """Run all that is unfinished. Returns why each failed run failed, by its title."""
        plan, jobs, pending = self.plan, self.jobs, self._pending()
        runs = [job.run for job in jobs]
        try:
            plan.out.mkdir(parents=True, exist_ok=True)
            self.ledger.put(runs, self.finished, whole_places=True)
        except OSError as error:
            raise InputError(
                f"Cannot write the results ({error}). Use --out or --table."
            ) from error
        print(
            f"{_runs(len(jobs))}: {len(self.finished)} finished, {len(pending)} to run", flush=True
        )
        self._say_what_is_taken()
        failures = list(self._run_all(pending, slurm)) if pending else []
        for job, problem in failures:
            print(f"Failed: {job.title}: {problem} See {self._beside(job, '.ipynb')}")
        print(
            f"{len(jobs) - len(failures)} of {_runs(len(jobs))} finished. Table: {self.ledger.path}"
        )
        print(f"Notebooks, models and result files: {plan.out}")
        if self.publish and plan.published and not failures:
            Ledger(plan.published, plan.out).put(runs, self.finished, whole_places=True)
            print(f"Published in {plan.published}")
        return {job.title: problem for job, problem in failures}

    def _say_what_is_taken(self) -> None:
        if self.taken:
            print(
                f"{len(self.taken)} runs are taken from {self.plan.published}, whatever code made "
                "them. To do them yourself, name a table: --table mine.csv"
            )

    def _run_all(self, jobs: list[Job], slurm: bool) -> Iterator[tuple[Job, str]]:
        """Yields those that fail, and why."""
        started, calls = monotonic(), list(map(self._call, jobs))
        with closing(run_on_cluster(self.plan, calls, slurm)) as outcomes:
            for count, (place, problem) in enumerate(outcomes, start=1):
                job = jobs[place]
                if problem := problem or self._collect(job):
                    yield job, problem
                spent = monotonic() - started
                left = tqdm.format_interval(spent * (len(jobs) / count - 1))
                times = f"{tqdm.format_interval(spent)} spent, about {left} left"
                progress = f"[{count}/{len(jobs)}, {times}]"
                print(progress, job.title, f"FAILED: {problem}" if problem else "done", flush=True)

    def _call(self, job: Job) -> dict[str, Any]:
        """The arguments of `kernel.execute`."""
        plan, draft = self.plan, self._beside(job, ".rows")
        draft.unlink(missing_ok=True)
        ours = dict(zip(SET_BY_THE_SWEEP, (str(plan.out), str(draft)), strict=True))
        device = {"GAUSSGAN_DEVICE": plan.device} if plan.device else {}
        return {
            "notebook": plan.notebook,
            "output": self._beside(job, ".ipynb"),
            "parameters": job.parameters | {k: v for k, v in ours.items() if k in plan.parameters},
            "cwd": plan.home,
            "threads": plan.threads,
            "environment": {"GAUSSGAN_DATA": str(data_folder().absolute())} | device,
            "execution_timeout": plan.timeout,
        }

    def _collect(self, job: Job) -> str | None:
        """Only a result proves that a run finished. A user's notebook leaves bare rows to wrap."""
        draft, run = self._beside(job, ".rows"), job.run
        if draft.exists():
            try:
                rows = json.loads(draft.read_bytes())
                rows = [dict(row) for row in (rows if isinstance(rows, list) else [rows])]
            except (TypeError, ValueError):
                rows = []
            if not rows:
                return "result_file must hold a JSON object, or a list of them."
            write_result(self.plan.out, run, rows)
            draft.unlink()
        if not result_path(self.plan.out, run).exists():
            return (
                "The notebook ended without writing the result of this run, or its code or data "
                "differed from what the sweep had read."
            )
        self.finished[run.key] = self.ledger.rows_of(run)
        self.ledger.put([run], {run.key: self.finished[run.key]}, whole_places=False)
        return None

    def _beside(self, job: Job, suffix: str) -> Path:
        return result_path(self.plan.out, job.run).with_suffix(suffix)


def _runs(count: int) -> str:
    return "1 run" if count == 1 else f"{count} runs"
