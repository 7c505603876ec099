"""From a plan's grid to jobs, each of which knows the key that its result must have."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import file_digest
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..experiments.identity import Run, digest
from ..models.registry import resolve_profile
from .experiments import experiment_of, runs_of
from .notebook import code_cells
from .plan import SET_BY_THE_SWEEP, Plan, as_text


@dataclass(frozen=True)
class Job:
    """`run` is None only in a dry run, where its data has yet to be downloaded."""

    title: str
    parameters: dict[str, Any]
    run: Run | None
    fewest_rows: int


def jobs_of(plan: Plan, may_download: bool) -> list[Job]:
    """A job for each point of the grid, in the order in which to run them."""
    parameters = [_parameters(plan, point) for point in plan.points]
    runs: Sequence[Run | None]
    if "result_file" in plan.parameters:
        runs, rows = _own_runs(plan, parameters), 1
    else:
        experiment = experiment_of(plan)
        runs, rows = runs_of(experiment, parameters, may_download), experiment.rows
    jobs = [
        Job(_title(point), given, run, rows)
        for point, given, run in zip(plan.points, parameters, runs, strict=True)
    ]
    seen = set()
    for job in jobs:
        if (place := job.run.place if job.run else job.title) in seen:
            raise InputError(f"The grid has the run {job.title} twice.")
        seen.add(place)
    # no_calibration loads the full model: last in line, it never holds a worker waiting for it.
    return sorted(jobs, key=lambda job: job.parameters.get("arm") == "no_calibration")


def _own_runs(plan: Plan, parameters: list[dict[str, Any]]) -> list[Run]:
    """A user's notebook is known by its code, its parameters and the files that they name."""
    code, hash_once = digest([cell.source for cell in code_cells(plan.notebook)]), cache(_file_hash)
    runs = []
    for point, given in zip(plan.points, parameters, strict=True):
        files = {name: file for name, value in given.items() if (file := _file(plan, value))}
        settings = {
            "code": code,
            "parameters": {name: given[name] for name in given if name not in [*point, *files]},
            "data_hash": digest({name: hash_once(file) for name, file in files.items()}),
        }
        runs.append(Run("notebook", point, settings))
    return runs


def _file_hash(file: Path) -> str:
    with file.open("rb") as content:
        return file_digest(content, "sha256").hexdigest()


def _parameters(plan: Plan, point: dict[str, Any]) -> dict[str, Any]:
    given = {k: v for k, v in (plan.parameters | point).items() if k not in SET_BY_THE_SWEEP}
    for name in given.keys() & {"location", "source"}:
        if Path(str(given[name])).suffix and (file := _file(plan, given[name])):
            given[name] = str(file)
    if "profile" in given:
        given["profile"] = resolve_profile(given["profile"])
    return given


def _file(plan: Plan, value: Any) -> Path | None:
    # Unlike pathlib's, these take any text without raising.
    path = plan.home / os.path.expanduser(str(value))  # noqa: PTH111
    return path if isinstance(value, str) and os.path.isfile(path) else None  # noqa: PTH113


def _title(point: dict[str, Any]) -> str:
    return " ".join(f"{name}={as_text(value)}" for name, value in point.items())
