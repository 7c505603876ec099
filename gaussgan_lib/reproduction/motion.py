"""One run of the Gaussian GAN paper: one activity, with one seed."""

import math
from dataclasses import asdict, replace
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import xarray as xr

from ..data.motion import motion
from ..data.named import DataSet
from ..data.split import Split
from ..experiments.experiment import Experiment
from ..experiments.fitting import Fitted, Settings, changes_for, code_of, kept_model
from ..experiments.identity import Run, differing
from ..experiments.results import Result, write_result
from ..experiments.verdict import verdict_columns
from ..models.base import require_seed
from ..models.registry import model_class, resolve_profile
from ..series import Schema
from ..stats.normality import CODES, SCORES, diagnose
from ..stats.plane import coverage

GANS = ("gaussian_gan", "tts_gan")
JUDGED_SAMPLES = 1000
NETWORKS = ("trained", "untrained")
SERIES = (
    "training",
    "held-out",
    "synthetic, untrained",
    "synthetic, early",
    "synthetic",
    "white noise",
)
ROWS = len(NETWORKS) * len(SERIES)


def motion_run(
    source: str | None = None,
    activity: str = "Jogging",
    seed: int = 0,
    *,
    profile: str | None = None,
    results: str | Path | None = None,
    settings: Settings | None = None,
    verdict: bool = True,
    device: str | None = None,
    progress: bool = True,
) -> Result:
    """Fit a Gaussian GAN, then a TTS-GAN that it monitors, and keep the models and the result.

    The table has a row for each `network`, the encoder trained or untrained, and each `series`:
    training and held-out windows, TTS-GAN's samples at three stages of its training, and white
    noise. S falls as codes are added, so all rows score the same number of them. The verdict is
    that of the finished TTS-GAN's samples.

    Args:
        source: With `activity`, what `gg.motion` takes.
        results: The folder for the models and the result; see `folder`.
        settings: Changes to the profile by model name, such as `{"tts_gan": {"epochs": 10}}`.
        verdict: Whether to run `gg.evaluate`.
    """
    recipe = motion_recipe(seed, profile, settings, verdict)
    data = motion(source, activity)
    options: dict[str, Any] = {"results": results, "seed": seed, "profile": profile}
    options |= {"device": device, "progress": progress}
    encoder = kept_model(
        "gaussian_gan", data.train, **options, **changes_for("gaussian_gan", settings)
    )
    generator = kept_model(
        "tts_gan", data.train, monitor=encoder.model, **options, **changes_for("tts_gan", settings)
    )
    return _scored(recipe.on(*MOTION.identify(data)), data, encoder, generator, results)


def score_motion(
    data: Split,
    encoder: Any,
    generator: Any,
    *,
    results: str | Path | None = None,
    seconds: float = math.nan,
    verdict: bool = True,
) -> Result:
    """`motion_run` for two models that are fitted already, which took `seconds` of CPU time."""
    recipe = _recipe(generator.seed, generator.profile, [encoder.config, generator.config], verdict)
    run = recipe.on(*MOTION.identify(data, encoder, generator))
    return _scored(run, data, Fitted(encoder, seconds), Fitted(generator, 0), results)


def motion_recipe(seed: int, profile: str | None, settings: Settings | None, verdict: bool) -> Run:
    require_seed(seed)
    profile = resolve_profile(profile)
    configs = [model_class(name).configure(profile, **changes_for(name, settings)) for name in GANS]
    return _recipe(seed, profile, configs, verdict)


def _recipe(seed: int, profile: str, configs: list[Any], verdict: bool) -> Run:
    classes = list(map(model_class, GANS))
    config = dict(zip(GANS, map(asdict, configs), strict=True))
    changes: dict[str, Any] = {} if verdict else {"verdict": False}
    for cls in classes:
        if changed := differing(config[cls.name], cls.defaults(profile)):
            changes[cls.name] = changed
    settings = {"profile": profile, "config": config, "verdict": bool(verdict), "changes": changes}
    return Run("motion", {"seed": seed}, settings | {"code": code_of(classes, __name__)})


def _scored(
    run: Run, data: Split, encoder: Fitted, generator: Fitted, results: str | Path | None
) -> Result:
    started, seed, trained = process_time(), run.labels["seed"], encoder.model
    synthetic = generator.model.sample(JUDGED_SAMPLES, seed=seed)
    scored = _scored_series(data, generator.model, synthetic, seed)
    rows = [
        {
            "network": network,
            "series": name,
            "source": data.source,
            "profile": run.settings["profile"],
        }
        | _code_columns(encoding.transform(series))
        | {"pca_coverage": coverage(scored["training"].values, series.values)}
        for network, encoding in zip(NETWORKS, (trained, trained.at(0)), strict=True)
        for name, series in scored.items()
    ]
    shared = {"training_windows": len(data.train), "best_epoch": trained.best_epoch}
    shared |= verdict_columns(data, synthetic, run.settings["verdict"])
    shared["seconds"] = round(encoder.seconds + generator.seconds + process_time() - started, 1)
    fitted = dict(zip(GANS, (encoder, generator), strict=True))
    files = {name: one.file for name, one in fitted.items()}
    result = write_result(results, run, [row | shared for row in rows], files)
    return replace(result, models={name: one.model for name, one in fitted.items()})


def _scored_series(
    data: Split, generator: Any, synthetic: xr.DataArray, seed: int
) -> dict[str, xr.DataArray]:
    rng = np.random.default_rng(seed)
    count = min(CODES, len(data.train), len(data.test))
    real = data.train.values
    noise = rng.normal(real.mean(axis=(0, 1)), real.std(axis=(0, 1)), (count, *real.shape[1:]))
    sets = (
        *(part[rng.choice(len(part), count, replace=False)] for part in (data.train, data.test)),
        *(generator.at(epoch).sample(count, seed=seed) for epoch in generator.saved_epochs[:2]),
        synthetic[:count],
        Schema.of(data.train).label(noise, "white noise"),
    )
    return dict(zip(SERIES, sets, strict=True))


def _code_columns(codes: xr.DataArray) -> dict[str, float]:
    """The heatmap, the normality tests and the QQ plot, as numbers."""
    found = diagnose(codes)
    return {
        "codes": len(codes),
        **{name: float(found[name]) for name in SCORES},
        "code_sd": float(found["sd"].mean()),
        "qq_correlation": float(xr.corr(found["squared_norm"], found["chi2_quantile"])),
    }


MOTION = Experiment(
    axes=("source", "activity", "seed"),
    data_set=lambda source, activity: DataSet(motion, source, {"activity": activity}),
    recipe=motion_recipe,
    labels=lambda data, _: {name: data.train.attrs[name] for name in ("dataset", "activity")},
    row_labels=["dataset", "activity", "seed", "network", "series"],
    rows=ROWS,
)
