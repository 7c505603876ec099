"""One run of any generator on any data: fit it, score its three stages, and judge its last."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from time import process_time
from typing import Any

from ..data.named import DataSet
from ..data.split import Split, require_split
from ..errors import InputError, require_whole
from ..metrics.scores import Scorer
from ..models.base import Generator, Model, require_seed
from ..models.registry import model_class, resolve_profile
from ..postprocess.stages import STAGES, through_stages
from ..series import UNNAMED
from ..stats.paired import with_hash
from .experiment import Experiment
from .fitting import Fitted, Settings, changes_for, code_of, kept_model
from .identity import Run, differing
from .results import Result, write_result
from .verdict import verdict_columns

SAMPLES, SMOKE_SAMPLES, FEWEST_SAMPLES = 5000, 300, 50


def model_run(
    data: Any,
    model: Any,
    seed: int = 0,
    *,
    profile: str | None = None,
    results: str | Path | None = None,
    settings: Settings | None = None,
    samples: int | None = None,
    verdict: bool = True,
    device: str | None = None,
    progress: bool = True,
) -> Result:
    """Fit any generator to any data, score and judge it, and keep the model and the result.

    The table has a row for each stage. Its `location` names the data, and its `arm` the model.

    Args:
        data: A split; a file or whatever else `gg.split` takes; a name that `gg.weather` or
            `gg.motion` takes; or `"module:function"`, which returns any of the first two. A
            mapping gives such a `source`, perhaps a `name` for it, and its options.
        model: What `gg.fit` takes. A mapping gives such a `model`, a `name`, and its settings.
        results: The folder for the model and the result; see `folder`.
        settings: Changes to the profile by model, such as `{"rcgan": {"width": 8}}`.
        samples: How many sequences to score: 5,000, or 300 at the smoke profile.
        verdict: Whether to run `gg.evaluate`.
    """
    recipe = model_recipe(model, seed, profile, settings, samples, verdict)
    options = {"results": results, "device": device, "progress": progress}
    return carry_out(recipe, model, settings, DataSet.of(data).load(), **options)


def score_run(
    data: Split,
    model: Any,
    *,
    arm: str | None = None,
    results: str | Path | None = None,
    seconds: float = math.nan,
    samples: int | None = None,
    verdict: bool = True,
) -> Result:
    """`model_run` for a model that is fitted already, with its own seed, profile and settings.

    Args:
        model: What `gg.fit` or `gg.load` returned for `data.train`.
        arm: Its name in the table, by default the model's.
        seconds: The CPU time that its fit took.
    """
    if not isinstance(model, Model):
        raise InputError(f"The model must come from gg.fit or gg.load, and not be {model!r}.")
    scoring = _scoring(model.profile, samples, verdict)
    recipe = _recipe(type(model), model.config, model.profile, model.seed, scoring)
    run = _renamed(recipe, arm).on(*MODELS.identify(require_split(data), model))
    return _scored(run, data, Fitted(model, seconds), results)


def model_recipe(
    model: Any,
    seed: int,
    profile: str | None,
    settings: Settings | None,
    samples: int | None,
    verdict: bool,
) -> Run:
    profile = resolve_profile(profile)
    return recipe_for(model, seed, profile, settings, _scoring(profile, samples, verdict))


@dataclass(frozen=True)
class Scoring:
    """What an experiment does with a fitted model: its options, their defaults, and its module."""

    experiment: str
    options: dict[str, Any]
    usual: dict[str, Any]
    module: str


def usual_samples(profile: str) -> int:
    return SMOKE_SAMPLES if profile == "smoke" else SAMPLES


def _scoring(profile: str, samples: int | None, verdict: bool) -> Scoring:
    usual = {"samples": usual_samples(profile), "verdict": True}
    samples = usual["samples"] if samples is None else samples
    require_whole("samples", samples, FEWEST_SAMPLES)
    return Scoring("models", {"samples": samples, "verdict": bool(verdict)}, usual, __name__)


def recipe_for(
    model: Any, seed: int, profile: str, settings: Settings | None, scoring: Scoring
) -> Run:
    """Of a model as a plan names it."""
    model, name, changes = parts_of(model, settings)
    cls = model_class(model)
    return _renamed(_recipe(cls, cls.configure(profile, **changes), profile, seed, scoring), name)


def _recipe(cls: type[Model], config: Any, profile: str, seed: int, scoring: Scoring) -> Run:
    require_seed(seed)
    if not issubclass(cls, Generator):
        raise InputError(f"{cls.name} draws no samples, so there is nothing to score.")
    changes = differing(asdict(config) | scoring.options, cls.defaults(profile) | scoring.usual)
    settings = {"profile": profile, "model": cls.name, "config": asdict(config), **scoring.options}
    settings |= {"changes": changes, "code": code_of([cls], scoring.module)}
    return Run(scoring.experiment, {"seed": seed, "arm": cls.name}, settings)


def _renamed(recipe: Run, arm: Any) -> Run:
    model, changes = recipe.settings["model"], recipe.settings["changes"]
    if arm in (None, model):
        return recipe
    settings = recipe.settings | {"changes": changes | {"model": model}}
    return replace(recipe, labels=recipe.labels | {"arm": str(arm)}, settings=settings)


def carry_out(
    recipe: Run, model: Any, settings: Settings | None, data: Split, **options: Any
) -> Result:
    """Fit or load the `model` that the recipe was made of, and score it."""
    model, _, changes = parts_of(model, settings)
    run = recipe.on(*MODELS.identify(data))
    options |= {"seed": run.labels["seed"], "profile": run.settings["profile"]}
    fitted = kept_model(model, data.train, **changes, **options)
    return _scored(run, data, fitted, options["results"])


def _scored(run: Run, data: Split, fitted: Fitted, results: str | Path | None) -> Result:
    started, model, settings = process_time(), fitted.model, run.settings
    raw = model.sample(settings["samples"], seed=run.labels["seed"], stage="raw")
    scorer = Scorer(data, model.constraints)
    if settings.get("raw_only"):
        final_stage, final, scores = "raw", raw, dict.fromkeys(STAGES, scorer(raw))
    else:
        staged = dict(through_stages(raw, model.calibration, model.constraints))
        final_stage, final = model.final_stage, staged[model.final_stage]
        scores = {stage: scorer(sequences) for stage, sequences in staged.items()}
    shared = {"channel": model.schema.channels[0], "final_stage": final_stage}
    shared |= verdict_columns(data, final, settings["verdict"])
    shared["seconds"] = round(fitted.seconds + process_time() - started, 1)
    source = run.labels["location"] if data.source == UNNAMED else data.source
    rows = [
        {"stage": stage, "source": source, "profile": settings["profile"], **metrics, **shared}
        for stage, metrics in scores.items()
    ]
    result = write_result(results, run, rows, {model.name: fitted.file})
    return replace(result, models={model.name: model})


def parts_of(model: Any, settings: Settings | None) -> tuple[Any, Any, dict[str, Any]]:
    """What `gg.fit` takes, the name in the table if it is another, and the settings."""
    own = dict(model) if isinstance(model, Mapping) else {"model": model}
    if "model" not in own:
        raise InputError(f"{model} needs a model, such as rcgan or module:Class.")
    model, name = own.pop("model"), own.pop("name", None)
    return model, name, changes_for(model, settings) | own


def _location(data: Split, data_hash: str) -> dict[str, str]:
    name = str(data.train.attrs.get("location", data.source))
    return {"location": with_hash(name, data_hash) if name == UNNAMED else name}


MODELS = Experiment(
    axes=("data", "model", "seed"),
    data_set=lambda data: DataSet.of(data),
    recipe=model_recipe,
    labels=_location,
    row_labels=["location", "seed", "arm", "stage"],
    rows=len(STAGES),
)
