"""A sweep's plan: which notebook to run, over which grid, and where."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Self

import yaml

from ..errors import InputError, require_choice
from .notebook import notebook_parameters
from .yaml12 import Loader

MOST_RUNS = 100_000
SET_BY_THE_SWEEP = ("results", "result_file")
KEYS: dict[str, tuple[Any, str]] = {
    "notebook": (str, "a path"),
    "grid": (dict | list, "names with lists of values"),
    "parameters": (dict, "names with values"),
    "table": (str, "a path"),
    "workers": (int, "a whole number"),
    "threads": (int, "a whole number"),
    "timeout": (int, "a whole number of seconds"),
    "scheduler": (str, "an address"),
    "slurm": (dict, "names with values"),
}


@dataclass(frozen=True)
class Plan:
    """`points` are the grid's, and `parameters` the notebook's own with the plan's on top."""

    home: Path
    notebook: Path
    points: list[dict[str, Any]]
    parameters: dict[str, Any]
    out: Path
    table: Path | None = None
    workers: int | None = None
    threads: int = 1
    timeout: int | None = None
    scheduler: str | None = None
    slurm: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("workers", "threads", "timeout"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError(f"{name} must be at least 1, not {value}.")

    def changed(self, **options: Any) -> Self:
        """The plan with those of the command's options that were given."""
        given = {name: value for name, value in options.items() if value is not None}
        for name in given.keys() & {"out", "table"}:
            given[name] = Path(given[name]).expanduser().absolute()
        return replace(self, **given)

    def only(self, filters: Sequence[str]) -> Self:
        """The part of the grid that meets every `NAME=VALUE[,VALUE]`."""
        wanted: dict[str, list[str]] = {}
        for text in filters:
            name, _, values = text.partition("=")
            require_choice("grid axis", name, self.points[0])
            known = dict.fromkeys(as_text(point[name]) for point in self.points)
            for value in [values] if values in known else values.split(","):
                require_choice(name, value.strip(), known)
                wanted.setdefault(name, []).append(value.strip())
        points = [
            point
            for point in self.points
            if all(as_text(point[name]) in values for name, values in wanted.items())
        ]
        if not points:
            raise InputError(f"The plan has no run with {' and '.join(filters)}.")
        return replace(self, points=points)


def as_text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def read_plan(path: str | Path) -> Plan:
    """Read and check a plan. The paths in it are relative to its own folder."""
    path = Path(path).expanduser().absolute()
    entries = _read_entries(path)
    notebook = (path.parent / Path(entries.pop("notebook")).expanduser()).resolve()
    defaults = notebook_parameters(notebook)
    points, fixed = _expand(entries.pop("grid")), entries.pop("parameters", {})
    settable = [name for name in defaults if name not in SET_BY_THE_SWEEP]
    for name in [*points[0], *fixed]:
        require_choice(f"parameter of {notebook.name}", name, settable)
    if both := sorted(points[0].keys() & fixed.keys()):
        raise InputError(f"{path.name} has {both[0]} both in its grid and in its parameters.")
    if "table" in entries:
        entries["table"] = path.parent / Path(entries["table"]).expanduser()
    return Plan(path.parent, notebook, points, defaults | fixed, path.with_suffix(""), **entries)


def _read_entries(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            entries = yaml.load(file, Loader)
    except OSError as error:
        raise InputError(f"Cannot read the plan {path}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        raise InputError(f"The plan is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(entries, dict):
        raise InputError(f"{path.name} is not a plan, which names a notebook and a grid.")
    for key in entries:
        require_choice("plan key", key, KEYS)
    entries = {key: value for key, value in entries.items() if value is not None}
    for key, (kind, meaning) in KEYS.items():
        needed = key in entries or key in ("notebook", "grid")
        if needed and not isinstance(entries.get(key), kind):
            raise InputError(f"In {path.name}, {key} must be {meaning}, not {entries.get(key)!r}.")
    return entries


def _expand(grids: Any) -> list[dict[str, Any]]:
    """Every combination of a grid's values. A list of grids gives the points of them all."""
    grids = grids if isinstance(grids, list) else [grids]
    if not grids or not all(isinstance(grid, dict) and grid for grid in grids):
        raise InputError("A grid needs names with lists of values, such as `seed: [1, 2]`.")
    points: list[dict[str, Any]] = []
    for grid in grids:
        if grid.keys() != grids[0].keys():
            raise InputError(f"The grids differ in their names: {list(grids[0])} and {list(grid)}.")
        axes = {name: grid[name] for name in grids[0]}
        axes = {name: axis if isinstance(axis, list) else [axis] for name, axis in axes.items()}
        if empty := [name for name, axis in axes.items() if not axis]:
            raise InputError(f"The grid has no value for {empty[0]}.")
        if len(points) + prod(map(len, axes.values())) > MOST_RUNS:
            raise InputError(f"The grid has more than {MOST_RUNS:,} runs. Split the plan.")
        points += [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    return points
