"""The API reference, as Markdown, from the library's signatures and docstrings."""

import inspect
import re
from collections import defaultdict
from functools import cached_property
from math import isfinite
from pkgutil import resolve_name
from types import FunctionType
from typing import Any

import gaussgan_lib as gg
from gaussgan_lib.models.registry import MODELS, model_class
from gaussgan_lib.report import Report
from gaussgan_lib.report.glossary import WORDS
from gaussgan_lib.variables import VARIABLES

MODULES = ("plots", "widgets", "runs", "tables")
# Models also have public hooks, which only their subclasses need.
MODEL_CALLS = (
    *("save", "sample", "sample_whole", "final_stage", "calibration", "simulate"),
    *("transform", "score", "history", "saved_epochs", "at", "best_epoch"),
)
# What the lessons and the manual import from deeper in the package.
OTHERS = (
    "data.weather.load_weather",
    "evaluation.judge.Judge",
    "metrics.climate.climate_table",
    "plots.findings.finding_figures",
    "stats.plane.coverage",
)


def reference() -> str:
    parts = ["## gg"]
    parts += [entry(f"gg.{name}", getattr(gg, name)) for name in gg.__all__ if name not in MODULES]
    parts += ["## Models", *models(), "## The report", markdown(Report), *members("report", Report)]
    for name in MODULES:
        module = getattr(gg, name)
        parts += [f"## gg.{name}", markdown(module)]
        parts += [entry(f"gg.{name}.{one}", getattr(module, one)) for one in module.__all__]
    paths = [f"{gg.__name__}.{path}" for path in OTHERS]
    parts += ["## Other imports", *(entry(path, resolve_name(path)) for path in paths)]
    return "\n\n".join(parts)


def variables() -> str:
    """The table of known variables."""
    rows = ["| Variable | Other names | Units | Rules |", "|---|---|---|---|"]
    for it in VARIABLES:
        low, high = it.bounds
        rules = {
            f"at least {low:g}": isfinite(low),
            f"at most {high:g}": isfinite(high),
            f"at most `{it.at_most}`": it.at_most,
            f"the training range, widened by {it.margin:.0%} each way": isfinite(it.margin),
            "an angle": it.angle,
            "an amount": it.amount,
        }
        names = [name for name in it.names if name != it.name]
        cells = [names, it.units, [rule for rule, holds in rules.items() if holds]]
        rows.append(f"| `{it.name}` | {' | '.join(map(', '.join, cells))} |")
    return "\n".join(rows)


def glossary() -> str:
    """The words that a report explains."""
    rows = [f"| {word} | {meaning} |" for word, meaning in sorted(WORDS.items())]
    return "\n".join(["| Term | Meaning |", "|---|---|", *rows])


def entry(name: str, thing: Any) -> str:
    if not callable(thing):
        return f"### {name}\n\n{', '.join(f'`{value}`' for value in thing)}"
    methods = members(name, thing, level=4) if inspect.isclass(thing) else []
    return "\n\n".join([described(name, thing, level=3), *methods])


def models() -> list[str]:
    """Each model, then each call with the models that have it."""
    classes = {name: model_class(name) for name in MODELS}
    parts = [f"### {name}\n\n{markdown(cls)}" for name, cls in classes.items()]
    for call in MODEL_CALLS:
        owners = defaultdict(list)
        for name, cls in classes.items():
            if hasattr(cls, call):
                owners[described(f"model.{call}", getattr(cls, call), 3)].append(f"`{name}`")
        parts += [f"{text}\n\nModels: {', '.join(names)}." for text, names in owners.items()]
    return parts


def members(owner: str, cls: type, level: int = 3) -> list[str]:
    """The public methods and properties."""
    kinds = (property, cached_property, classmethod, FunctionType)
    return [
        described(f"{owner}.{name}", getattr(cls, name), level)
        for name, member in inspect.getmembers_static(cls)
        if not name.startswith("_") and isinstance(member, kinds)
    ]


def described(name: str, thing: Any, level: int) -> str:
    is_error = inspect.isclass(thing) and issubclass(thing, Exception)
    call = [f"`{name}{signature(thing)}`"] if callable(thing) and not is_error else []
    return "\n\n".join([f"{'#' * level} {name}", *call, markdown(thing)])


def signature(function: Any) -> str:
    """Without annotations: most say `Any`, since any kind of array will do."""
    parameters = inspect.signature(function).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    return str(inspect.Signature(bare))


def markdown(thing: Any) -> str:
    """A docstring, with its indented arguments and attributes as lists."""
    text = inspect.getdoc(thing)
    if not text:
        raise ValueError(f"{thing} is public, and needs a docstring.")
    text = re.sub(r"^(Args|Attributes):\n((?: {4}.*\n?)+)", _listed, text, flags=re.M)
    text = re.sub(r"^(Returns|Raises):\n +", r"\1: ", text, flags=re.M)
    return re.sub(r"^ {4}", "", text, flags=re.M)


def _listed(section: re.Match[str]) -> str:
    heading = "Attributes:\n\n" if section[1] == "Attributes" else ""
    unwrapped = re.sub(r"\n {8}", " ", section[2])
    return heading + re.sub(r"^ {4}(\S[^:]*):", r"- `\1`:", unwrapped, flags=re.M)
