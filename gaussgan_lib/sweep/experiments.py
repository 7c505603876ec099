"""The two shipped notebooks, whose runs are known by their data and their models' configs."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data.download import NAMES, download
from ..data.download.archives import ARCHIVES
from ..data.motion import motion
from ..data.sites import SITES, as_point, find_site
from ..data.store import motion_path, weather_path
from ..errors import InputError, require_choice
from ..experiments.identity import Run, data_hash
from ..postprocess.stages import STAGES
from ..reproduction.motion import ROWS, describe_motion, motion_recipe
from ..reproduction.weather import describe_weather, load_data, weather_recipe
from .plan import Plan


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


def experiment_of(plan: Plan) -> Experiment:
    for experiment in (WEATHER, MOTION):
        if {*experiment.data_names, *experiment.recipe_names, "results"} <= plan.parameters.keys():
            for name in plan.points[0]:
                require_choice("grid axis (others go under parameters)", name, experiment.axes)
            return experiment
    raise InputError(
        f"{plan.notebook.name} needs a parameter `result_file`, to which its last cell writes "
        "its results as JSON, or the parameters of a notebook in notebooks/sweep/."
    )


def runs_of(
    experiment: Experiment, parameters: list[dict[str, Any]], may_download: bool
) -> list[Run | None]:
    """Check every run's parameters, and only then fetch and read each data set, once.

    A run is None if its data has yet to be downloaded, and may not be.
    """
    recipes, places_by_data = [], defaultdict(list)
    for place, given in enumerate(parameters):
        recipes.append(experiment.recipe(*(given[name] for name in experiment.recipe_names)))
        places_by_data[repr([given[name] for name in experiment.data_names])].append(place)
        _require_known(given[experiment.data_names[0]])
    runs: list[Run | None] = [None] * len(parameters)
    for places in places_by_data.values():
        name, detail = (parameters[places[0]][key] for key in experiment.data_names)
        if _needs_download(name):
            if not may_download:
                continue
            download(name, detail if experiment is WEATHER else None)
        data = experiment.load(name, detail)
        hashed = {"data_hash": data_hash(data)}
        for place in places:
            given = parameters[place]
            labels = {axis: given[axis] for axis in experiment.axes if axis in ("seed", "arm")}
            runs[place] = experiment.describe(data, recipes[place] | hashed, **labels)
    return runs


def _require_known(name: Any) -> None:
    if name is not None and not as_point(name) and not Path(str(name)).is_file():
        require_choice("data set or file", str(name).strip().lower(), NAMES)


def _needs_download(name: Any) -> bool:
    text = str(name).strip().lower()
    if text in ARCHIVES:
        return not motion_path(text).exists()
    if text in SITES or as_point(name):
        return not weather_path(find_site(name)[0]).exists()
    return False
