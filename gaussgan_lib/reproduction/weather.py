"""One run of the StatD2GAN paper: one arm, at one location, with one seed."""

from dataclasses import replace
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np

from ..data.split import Split
from ..data.weather import weather
from ..errors import InputError, require_choice
from ..experiments.fitting import kept_model
from ..experiments.identity import Run, Settings, changes_for, data_hash, resolved_config
from ..experiments.results import Result, write_result
from ..experiments.verdict import verdict_columns
from ..metrics.scores import Scorer
from ..models.base import require_seed
from ..models.registry import resolve_profile
from ..papers.arms import ARMS
from ..postprocess.stages import STAGES, through_stages

BASELINES = ("rcgan", "timegan", "autoregressive", "seasonal_gaussian", "block_bootstrap")
ALL_ARMS = (*ARMS, *BASELINES)
SAMPLES, SMOKE_SAMPLES, FEWEST_SAMPLES = 5000, 300, 50


def weather_run(
    location: str | Split | None = None,
    seed: int = 0,
    arm: str = "full_model",
    *,
    profile: str | None = None,
    results: str | Path | None = None,
    years: tuple[int, int] | None = None,
    settings: Settings | None = None,
    samples: int | None = None,
    verdict: bool = True,
    progress: bool = True,
) -> Result:
    """Fit one arm, score its three stages, judge its final one, and keep model and result.

    Args:
        location: What `gg.weather` takes, or a split that is already loaded.
        arm: One of StatD2GAN's nine arms, or the name of a baseline. "no_calibration" is the
            full model with nothing done after training, so its three rows all hold the raw stage.
        results: The folder for the model and the result; see `folder`.
        years: The first and last year to use, as in `gg.weather`.
        settings: Changes to the profile by model name, such as `{"rcgan": {"width": 8}}`.
        samples: How many sequences to score: the paper's 5,000, or 300 at the smoke profile.
        verdict: Whether to run `gg.evaluate`.
    """
    data = location if isinstance(location, Split) else load_data(location, years)
    profile = resolve_profile(profile)
    recipe = weather_recipe(seed, arm, profile, settings, samples, verdict)
    run = describe_weather(data, recipe | {"data_hash": data_hash(data)}, seed, arm)
    name, changes = _model_of(arm, settings)
    model, file, fitting = kept_model(
        name, data.train, results=results, seed=seed, profile=profile, progress=progress, **changes
    )

    started = process_time()
    raw = model.sample(recipe["samples"], seed=seed, stage="raw")
    scorer = Scorer(data, model.constraints)
    if arm == "no_calibration":
        final_stage, final, scores = "raw", raw, dict.fromkeys(STAGES, scorer(raw))
    else:
        staged = dict(through_stages(raw, model.calibration, model.constraints))
        final_stage, final = model.final_stage, staged[model.final_stage]
        scores = {stage: scorer(sequences) for stage, sequences in staged.items()}
    shared = {"final_stage": final_stage, **verdict_columns(data, final, verdict)}
    shared["seconds"] = round(fitting + process_time() - started, 1)
    rows = [
        {"stage": stage, "source": data.source, "profile": profile, **metrics, **shared}
        for stage, metrics in scores.items()
    ]
    return replace(write_result(results, run, rows, {name: file}), models={name: model})


def load_data(location: Any, years: Any = None) -> Split:
    # A plan's YAML, and papermill, turn pairs into lists.
    location, years = (tuple(x) if isinstance(x, list) else x for x in (location, years))
    return weather(location, years)


def weather_recipe(
    seed: int, arm: str, profile: str, settings: Settings | None, samples: int | None, verdict: bool
) -> dict[str, Any]:
    """Check and resolve all that decides a run, apart from its data."""
    require_seed(seed)
    name, changes = _model_of(arm, settings)
    if samples is None:
        samples = SMOKE_SAMPLES if profile == "smoke" else SAMPLES
    if not isinstance(samples, int | np.integer) or samples < FEWEST_SAMPLES:
        raise InputError(f"samples must be a whole number from {FEWEST_SAMPLES}, not {samples!r}.")
    return {
        "profile": profile,
        "model": name,
        "config": resolved_config(name, profile, changes),
        "samples": samples,
        "verdict": bool(verdict),
    }


def describe_weather(data: Split, settings: dict[str, Any], seed: int, arm: str) -> Run:
    location = str(data.train.attrs.get("location", data.source))
    labels = {"location": location, "seed": seed, "arm": arm}
    return Run("weather", labels, settings)


def _model_of(arm: str, settings: Settings | None) -> tuple[str, dict[str, Any]]:
    require_choice("arm", arm, ALL_ARMS)
    if arm in BASELINES:
        return arm, changes_for(arm, settings)
    trained = "full_model" if arm == "no_calibration" else arm
    return "statd2gan", changes_for("statd2gan", settings) | {"arm": trained}
