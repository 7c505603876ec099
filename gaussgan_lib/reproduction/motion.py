"""One run of the Gaussian GAN paper: one activity, with one seed."""

from dataclasses import replace
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import xarray as xr

from ..data.motion import motion
from ..data.split import Split
from ..experiments.fitting import kept_model
from ..experiments.identity import Run, Settings, changes_for, data_hash, resolved_config
from ..experiments.results import Result, write_result
from ..experiments.verdict import verdict_columns
from ..models.base import require_seed
from ..models.registry import resolve_profile
from ..series import Schema
from ..stats.normality import CODES, SCORES, diagnose
from ..stats.plane import coverage

MODELS = ("gaussian_gan", "tts_gan")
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
    data = motion(source, activity)
    profile = resolve_profile(profile)
    recipe = motion_recipe(seed, profile, settings, verdict)
    run = describe_motion(data, recipe | {"data_hash": data_hash(data)}, seed)
    options: dict[str, Any] = {"results": results, "seed": seed, "profile": profile}
    options["progress"] = progress
    judge, judge_file, judge_cost = kept_model(
        "gaussian_gan", data.train, **options, **changes_for("gaussian_gan", settings)
    )
    generator, generator_file, generator_cost = kept_model(
        "tts_gan", data.train, monitor=judge, **options, **changes_for("tts_gan", settings)
    )

    started = process_time()
    synthetic = generator.sample(JUDGED_SAMPLES, seed=seed)
    scored = _scored_series(data, generator, synthetic, seed)
    rows = [
        {"network": network, "series": name, "source": data.source, "profile": profile}
        | _code_columns(encoder.transform(series))
        | {"pca_coverage": coverage(scored["training"].values, series.values)}
        for network, encoder in zip(NETWORKS, (judge, judge.at(0)), strict=True)
        for name, series in scored.items()
    ]
    shared = {"training_windows": len(data.train), "best_epoch": judge.best_epoch}
    shared |= verdict_columns(data, synthetic, verdict)
    shared["seconds"] = round(judge_cost + generator_cost + process_time() - started, 1)
    files = dict(zip(MODELS, (judge_file, generator_file), strict=True))
    result = write_result(results, run, [row | shared for row in rows], files)
    return replace(result, models=dict(zip(MODELS, (judge, generator), strict=True)))


def motion_recipe(
    seed: int, profile: str, settings: Settings | None, verdict: bool
) -> dict[str, Any]:
    """Check and resolve all that decides a run, apart from its data."""
    require_seed(seed)
    configs = {name: resolved_config(name, profile, changes_for(name, settings)) for name in MODELS}
    return {"profile": profile, "config": configs, "series": list(SERIES), "verdict": bool(verdict)}


def describe_motion(data: Split, settings: dict[str, Any], seed: int) -> Run:
    attrs = data.train.attrs
    labels = {"dataset": attrs["dataset"], "activity": attrs["activity"], "seed": seed}
    return Run("motion", labels, settings)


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
