"""One run of the leaderboard: a model fitted twice, for the field's protocol and for ours."""

from dataclasses import replace
from pathlib import Path
from time import process_time
from typing import Any

from ..data.benchmark import BENCHMARKS, LENGTH, Benchmark, benchmark
from ..data.named import DataSet
from ..data.split import Split
from ..errors import InputError, require_whole
from ..models.registry import resolve_profile
from ..standard import standard_scores
from .experiment import Experiment
from .fitting import Settings, kept_model
from .folders import folder
from .identity import Run, digest
from .model_run import Scoring, parts_of, recipe_for, usual_samples
from .results import Result, write_result
from .verdict import verdict_columns

REPEATS, SMOKE_REPEATS = 5, 1


def leaderboard_run(
    data: Any,
    model: Any,
    seed: int = 0,
    *,
    profile: str | None = None,
    results: str | Path | None = None,
    settings: Settings | None = None,
    repeats: int | None = None,
    device: str | None = None,
    progress: bool = True,
) -> Result:
    """Put a model on the leaderboard: one row, which `gg.leaderboard(results)` shows.

    The model is fitted to `everything` for the four standard scores, and again to the training
    part alone for the distance and the verdict.

    Args:
        data: A name that `gg.benchmark` takes, what it returned, or a mapping of a `source` and
            a `length`.
        model: As in `model_run`, and so are `results` and `settings`.
        repeats: Of each standard score: 5, or 1 at the smoke profile.
    """
    recipe = leaderboard_recipe(model, seed, profile, settings, repeats)
    data = data if isinstance(data, Benchmark) else benchmark_named(data).load()
    run = recipe.on(*LEADERBOARD.identify(data))
    profile, repeats = run.settings["profile"], run.settings["repeats"]
    model, _, changes = parts_of(model, settings)
    options = {"seed": seed, "profile": profile, "results": results, **changes}
    on_everything, on_train = (
        kept_model(model, windows, device=device, progress=progress, **options)
        for windows in (data.everything, data.train)
    )
    started = process_time()
    samples = on_everything.model.sample(len(data.everything), seed)
    seconds = round(on_everything.seconds + process_time() - started, 1)
    # Every run has the same scoring seed, so that all share the encoders and the floors.
    scores = standard_scores(data, samples, repeats, cache=folder(results) / "scores")
    row = {"source": data.source, "profile": profile} | {
        f"{name}_{part}".removesuffix("_score"): value
        for name, parts in scores.iterrows()
        for part, value in parts.items()
    }
    judged = on_train.model.sample(usual_samples(profile), seed)
    row |= verdict_columns(data, judged, wanted=True) | {"seconds": seconds}
    fits = {"everything": on_everything, "train": on_train}
    result = write_result(results, run, [row], {name: fit.file for name, fit in fits.items()})
    return replace(result, models={name: fit.model for name, fit in fits.items()})


def leaderboard_recipe(
    model: Any, seed: int, profile: str | None, settings: Settings | None, repeats: int | None
) -> Run:
    profile = resolve_profile(profile)
    usual = SMOKE_REPEATS if profile == "smoke" else REPEATS
    repeats = usual if repeats is None else repeats
    require_whole("repeats", repeats)
    scoring = Scoring("leaderboard", {"repeats": repeats}, {"repeats": usual}, __name__)
    return recipe_for(model, seed, profile, settings, scoring)


def benchmark_named(data: Any) -> DataSet:
    data_set = DataSet.of(data)
    if data_set.loader is not benchmark:
        raise InputError(
            f"The leaderboard's data is one of {', '.join(BENCHMARKS)}, not {data_set.source!r}. "
            "For other data, use the notebook `models`, or gg.standard_scores."
        )
    return data_set


class OnBenchmarks(Experiment):
    def identify(self, data: Split, *models: Any) -> tuple[dict[str, Any], dict[str, str]]:
        """Copies of a benchmark differ in their digits, yet the published rows hold for all."""
        labels, hashes = super().identify(data, *models)
        return labels, {
            "data_hash": digest([data.source, data.train.shape[1:]]),
            "inputs": digest(hashes),
        }


def _location(data: Split, data_hash: str) -> dict[str, str]:
    name, length = data.train.attrs["location"], data.train.sizes["time"]
    return {"location": name if length == LENGTH else f"{name}, {length} steps"}


LEADERBOARD = OnBenchmarks(
    axes=("data", "model", "seed"),
    data_set=benchmark_named,
    recipe=leaderboard_recipe,
    labels=_location,
    row_labels=["location", "seed", "arm"],
    rows=1,
)
