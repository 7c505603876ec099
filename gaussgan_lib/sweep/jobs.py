"""From a plan's grid to jobs, each of which knows the key that its result must have."""

import inspect
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import cache
from hashlib import file_digest
from importlib import invalidate_caches
from pathlib import Path
from typing import Any

from ..data.store import data_folder
from ..errors import InputError, require_choice
from ..experiments.experiment import Experiment
from ..experiments.identity import Run, digest
from ..models.registry import resolve_profile
from ..source_code import code_hash, names_code
from .notebook import code_cells, notebook_imports
from .plan import SET_BY_THE_SWEEP, Plan, as_text


@dataclass(frozen=True)
class Job:
    title: str
    parameters: dict[str, Any]
    run: Run
    fewest_rows: int = 1


def jobs_of(
    plan: Plan, experiments: Sequence[Experiment], may_download: bool
) -> tuple[list[Job], list[str]]:
    """The jobs in the order in which to run them, and the titles of any that await a download."""
    titles = [" ".join(f"{k}={as_text(v)}" for k, v in point.items()) for point in plan.points]
    parameters = [_parameters(plan, point) for point in plan.points]
    runs: Sequence[Run | None]
    with _as_a_kernel_sees_it(plan.home):
        if "result_file" in plan.parameters:
            runs, rows = _own_runs(plan, parameters), 1
        else:
            experiment = _experiment_of(plan, experiments)
            runs, rows = _shipped_runs(experiment, parameters, may_download), experiment.rows
    first: list[Job] = []
    last: list[Job] = []
    waiting, places, fits = [], set(), set()
    for title, given, run in zip(titles, parameters, runs, strict=True):
        if (place := (run.place, run.settings["data_hash"]) if run else title) in places:
            raise InputError(f"The grid has the run {title} twice. Drop one, or give each a name.")
        places.add(place)
        if run is None:
            waiting.append(title)
            continue
        # Last in line, a run that loads another's model never holds a worker waiting for it.
        fit = digest([run.labels.get("seed"), run.settings.get("config", run.key), place[1]])
        (last if fit in fits else first).append(Job(title, given, run, rows))
        fits.add(fit)
    return first + last, waiting


def _parameters(plan: Plan, point: dict[str, Any]) -> dict[str, Any]:
    given = {k: v for k, v in (plan.parameters | point).items() if k not in SET_BY_THE_SWEEP}
    if "profile" in given:
        given["profile"] = resolve_profile(given["profile"])
    return given


@contextmanager
def _as_a_kernel_sees_it(home: Path) -> Iterator[None]:
    """Files and modules are looked for beside the plan, and its modules are then forgotten."""
    if os.environ.get("GAUSSGAN_DATA"):
        os.environ["GAUSSGAN_DATA"] = str(data_folder().absolute())
    path, loaded = sys.path.copy(), set(sys.modules)
    sys.path.insert(0, str(home))
    invalidate_caches()
    try:
        with chdir(home):
            yield
    finally:
        sys.path[:] = path
        for name in sys.modules.keys() - loaded:
            file, top = str(getattr(sys.modules[name], "__file__", "")), name.partition(".")[0]
            if top not in loaded and file.startswith(str(home / top)):
                del sys.modules[name]


def _experiment_of(plan: Plan, experiments: Sequence[Experiment]) -> Experiment:
    for experiment in experiments:
        needed = {*_arguments(experiment.data_set), *_arguments(experiment.recipe), "results"}
        if needed <= plan.parameters.keys():
            for name in plan.points[0]:
                require_choice("grid axis (others go under parameters)", name, experiment.axes)
            return experiment
    raise InputError(
        f"{plan.notebook.name} needs a parameter `result_file`, to which its last cell writes "
        "its results as JSON, or the parameters of a shipped notebook."
    )


def _shipped_runs(
    experiment: Experiment, parameters: list[dict[str, Any]], may_download: bool
) -> list[Run | None]:
    """Check every run's parameters, and only then fetch and read each data set, once."""
    recipes = {
        place: recipe
        for recipe, places in _each_once(experiment.recipe, parameters)
        for place in places
    }
    runs: list[Run | None] = [None] * len(parameters)
    for data_set, places in _each_once(experiment.data_set, parameters):
        if may_download or not data_set.needs_download:
            identity = experiment.identify(data_set.load())
            for place in places:
                runs[place] = recipes[place].on(*identity)
    return runs


def _each_once(
    function: Callable[..., Any], parameters: list[dict[str, Any]]
) -> list[tuple[Any, list[int]]]:
    """Its value for each distinct set of its arguments, and the places of the runs with those."""
    names, places = _arguments(function), defaultdict(list)
    arguments = [[given[name] for name in names] for given in parameters]
    for place, values in enumerate(arguments):
        places[repr(values)].append(place)
    return [(function(*arguments[shared[0]]), shared) for shared in places.values()]


def _arguments(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


def _own_runs(plan: Plan, parameters: list[dict[str, Any]]) -> list[Run]:
    """A user's notebook is known by its code and imports, its parameters, and what they name."""
    cells = digest([cell.source for cell in code_cells(plan.notebook)])
    imports = notebook_imports(plan.notebook)
    hash_file, hash_code = cache(_file_hash), cache(lambda named: code_hash(named, imports))
    runs = []
    for point, given in zip(plan.points, parameters, strict=True):
        files = {name: file for name, value in given.items() if (file := _file(value))}
        modules = frozenset(one.partition(":")[0] for one in given.values() if names_code(one))
        settings = {
            "code": cells + hash_code(modules),
            "parameters": {name: given[name] for name in given if name not in [*point, *files]},
            "data_hash": digest({name: hash_file(file) for name, file in files.items()}),
        }
        runs.append(Run("notebook", point, settings))
    return runs


def _file(value: Any) -> Path | None:
    # Unlike pathlib's, these take any text without raising.
    path = os.path.expanduser(str(value))  # noqa: PTH111
    return Path(path) if isinstance(value, str) and os.path.isfile(path) else None  # noqa: PTH113


def _file_hash(file: Path) -> str:
    with file.open("rb") as content:
        return file_digest(content, "sha256").hexdigest()
