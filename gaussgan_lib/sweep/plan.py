"""A sweep's plan: which notebook to run, over which grid, and where."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import SafeConstructor

from ..errors import InputError, require_choice
from ..experiments.folders import published_folder, shipped_table
from ..settings import changed
from .notebook import find_notebook, notebook_parameters

MOST_RUNS = 100_000
SET_BY_THE_SWEEP = ("results", "result_file")
File = Annotated[Path, Field(description="a path")]
Values = Annotated[dict[str, Any], Field(description="names with values")]
Device = Annotated[str, Field(pattern=r"^(cpu|cuda(:\d+)?)$", description="cpu, cuda or cuda:1")]
Grid = Annotated[dict | list, Field(description="names with lists of values")]


@dataclass(frozen=True)
class Entries:
    """The keys of a plan's file; docs/sweeps.md explains them."""

    notebook: File = Path("models")
    grid: Grid = field(default_factory=dict)
    parameters: Values = field(default_factory=dict)
    table: File | None = None
    published: File | None = None
    device: Device | None = None
    workers: int | None = None
    threads: int = 1
    timeout: int | None = None
    patience: int | None = None
    scheduler: str | None = None
    slurm: Values = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Plan(Entries):
    """Its paths are absolute, and `parameters` are the notebook's own with the plan's on top."""

    home: Path
    out: File
    points: list[dict[str, Any]]

    def changed(self, **options: Any) -> Self:
        """The plan with those of the command's options that were given."""
        given = {name: value for name, value in options.items() if value is not None}
        for name in given.keys() & {"out", "table"}:
            given[name] = Path(given[name]).expanduser().absolute()
        return changed(self, given, "option")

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
    if isinstance(value, Mapping):
        return str(value.get("name") or as_text(list(value.values())))
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def read_plan(path: str | Path) -> Plan:
    """Read and check a plan. The paths in it are relative to its own folder."""
    path = Path(path).expanduser().absolute()
    entries = _read_entries(path)
    notebook = find_notebook(entries.notebook, path.parent)
    defaults = notebook_parameters(notebook)
    points, fixed = _expand(entries.grid), entries.parameters
    settable = [name for name in defaults if name not in SET_BY_THE_SWEEP]
    for name in [*points[0], *fixed]:
        require_choice(f"parameter of {notebook.name}", name, settable)
    if both := sorted(points[0].keys() & fixed.keys()):
        raise InputError(f"{path.name} has {both[0]} both in its grid and in its parameters.")
    table, published = (
        file and (path.parent / file.expanduser()).resolve()
        for file in (entries.table, entries.published)
    )
    if published and not published.suffix and not published.is_file():
        published = shipped_table(str(entries.published))
    if table and (table == published or table.parent == published_folder()):
        table, published = None, table
    entries = replace(entries, notebook=notebook, table=table, published=published)
    if "result_file" not in defaults:  # a shipped notebook, whose device is the sweep's
        entries = replace(entries, device=fixed.pop("device", None) or entries.device)
    known: dict[str, Any] = vars(entries) | {"parameters": defaults | fixed}
    return Plan(**known, home=path.parent, out=path.with_suffix(""), points=points)


class _AsTyped(SafeConstructor):
    """A date, 007 and 2020_01 are names in a grid, so they stay text."""

    def whole_number(self, node: Any) -> int | str:
        return int(node.value) if re.fullmatch(r"[-+]?(0|[1-9]\d*)", node.value) else node.value


_AsTyped.add_constructor("tag:yaml.org,2002:int", _AsTyped.whole_number)
_AsTyped.add_constructor("tag:yaml.org,2002:timestamp", _AsTyped.construct_yaml_str)


def _read_entries(path: Path) -> Entries:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _AsTyped
    try:
        entries = yaml.load(path)
    except OSError as error:
        raise InputError(f"Cannot read the plan {path}: {error.strerror}.") from error
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = f"{error.problem}, in line {mark.line + 1}" if mark else error  # type: ignore[attr-defined]
        raise InputError(f"The plan is not valid YAML: {' '.join(str(problem).split())}") from error
    if not isinstance(entries, dict):
        raise InputError(f"{path.name} is not a plan, which names a notebook and a grid.")
    given = {key: value for key, value in entries.items() if value is not None}
    return changed(Entries(), given, "plan key")


def _expand(grids: Any) -> list[dict[str, Any]]:
    """Every combination of a grid's values. A list of grids gives the points of them all."""
    grids = grids if isinstance(grids, list) else [grids]
    if not grids or not all(isinstance(grid, dict) and grid for grid in grids):
        raise InputError("The grid must be names with lists of values, such as `seed: [1, 2]`.")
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
