"""From a plan's grid to jobs, each of which knows the key that its result must have."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import file_digest
from pathlib import Path
from typing import Any

from ..data.download import NAMES, download
from ..data.download.archives import ARCHIVES
from ..data.motion import motion
from ..data.sites import SITES, as_point, find_site
from ..data.store import motion_path, weather_path
from ..errors import InputError, require_choice
from ..models.registry import resolve_profile
from ..postprocess.stages import STAGES
from ..runs.identity import Run, data_hash, digest
from ..runs.motion import ROWS, describe_motion, motion_recipe
from ..runs.weather import describe_weather, load_data, weather_recipe
from .kernel import code_cells
from .plan import SET_BY_THE_SWEEP, Plan, as_text


@dataclass(frozen=True)
class Job:
    """`run` is None only in a dry run, where its data has yet to be downloaded."""

    title: str
    parameters: dict[str, Any]
    run: Run | None
    fewest_rows: int = 1


@dataclass(frozen=True)
class Experiment:
    """How one of the shipped notebooks turns its parameters into a run."""

    axes: tuple[str, ...]
    data_names: tuple[str, str]
    recipe_names: tuple[str, ...]
    load: Callable[..., Any]
    recipe: Callable[..., dict[str, Any]]
    describe: Callable[..., Run]
    rows: int


WEATHER = Experiment(
    axes=("location", "seed", "arm"),
    data_names=("location", "years"),
    recipe_names=("seed", "arm", "profile", "settings", "samples", "verdict"),
    load=load_data,
    recipe=weather_recipe,
    describe=describe_weather,
    rows=len(STAGES),
)
MOTION = Experiment(
    axes=("source", "activity", "seed"),
    data_names=("source", "activity"),
    recipe_names=("seed", "profile", "settings", "verdict"),
    load=motion,
    recipe=motion_recipe,
    describe=describe_motion,
    rows=ROWS,
)


def jobs_of(plan: Plan, may_download: bool) -> list[Job]:
    """Check every run's parameters, and only then fetch and read each data set, once."""
    if "result_file" in plan.parameters:
        jobs = _own_jobs(plan)
    else:
        jobs = _experiment_jobs(plan, _experiment_of(plan), may_download)
    seen = set()
    for job in jobs:
        if (place := job.run.place if job.run else job.title) in seen:
            raise InputError(f"The grid has the run {job.title} twice.")
        seen.add(place)
    # no_calibration loads the full model: last in line, it never holds a worker waiting for it.
    return sorted(jobs, key=lambda job: job.parameters.get("arm") == "no_calibration")


def _experiment_of(plan: Plan) -> Experiment:
    for experiment in (WEATHER, MOTION):
        if {*experiment.data_names, *experiment.recipe_names, "results"} <= plan.parameters.keys():
            for name in plan.points[0]:
                require_choice("grid axis (others go under parameters)", name, experiment.axes)
            return experiment
    raise InputError(
        f"{plan.notebook.name} needs a parameter `result_file`, to which its last cell writes "
        "its results as JSON, or the parameters of a notebook in notebooks/sweep/."
    )


def _experiment_jobs(plan: Plan, experiment: Experiment, may_download: bool) -> list[Job]:
    by_data: dict[str, list[tuple[str, dict[str, Any], dict[str, Any]]]] = {}
    for point in plan.points:
        given = _parameters(plan, point)
        recipe = experiment.recipe(*(given[name] for name in experiment.recipe_names))
        data_key = repr([given[name] for name in experiment.data_names])
        by_data.setdefault(data_key, []).append((_title(point), given, recipe))
        _require_known(given[experiment.data_names[0]])
    jobs = []
    for group in by_data.values():
        name, detail = (group[0][1][key] for key in experiment.data_names)
        if needs_download(name):
            if not may_download:
                jobs += [Job(title, given, None) for title, given, _ in group]
                continue
            download(name, detail if experiment is WEATHER else None)
        data = experiment.load(name, detail)
        hashed = data_hash(data)
        for title, given, recipe in group:
            labels = {axis: given[axis] for axis in experiment.axes if axis in ("seed", "arm")}
            run = experiment.describe(data, recipe | {"data_hash": hashed}, **labels)
            jobs.append(Job(title, given, run, experiment.rows))
    return jobs


def _require_known(name: Any) -> None:
    if name is not None and not as_point(name) and not Path(str(name)).is_file():
        require_choice("data set or file", str(name).strip().lower(), NAMES)


def needs_download(name: Any) -> bool:
    text = str(name).strip().lower()
    if text in ARCHIVES:
        return not motion_path(text).exists()
    if text in SITES or as_point(name):
        return not weather_path(find_site(name)[0]).exists()
    return False


def _own_jobs(plan: Plan) -> list[Job]:
    """A user's notebook is known by its code, its parameters and the files that they name."""
    code = digest([cell.source for cell in code_cells(plan.notebook)])
    hashes: dict[Path, str] = {}
    jobs = []
    for point in plan.points:
        given = _parameters(plan, point)
        files = {name: file for name, value in given.items() if (file := _file(plan, value))}
        for file in set(files.values()) - hashes.keys():
            with file.open("rb") as content:
                hashes[file] = file_digest(content, "sha256").hexdigest()
        settings = {
            "code": code,
            "parameters": {name: given[name] for name in given if name not in [*point, *files]},
            "data_hash": digest({name: hashes[file] for name, file in files.items()}),
        }
        jobs.append(Job(_title(point), given, Run("notebook", point, settings)))
    return jobs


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
