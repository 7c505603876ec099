"""Fitting and loading models by name."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import InputError, require_choice
from ..series import Schema, as_sequences
from .base import Model, Training, require_seed
from .storage import damaged, read_model

# Each class lives in the module of its name, imported only when asked for.
MODELS = {
    "tts_gan": "TTSGAN",
    "gaussian_gan": "GaussianGAN",
    "statd2gan": "StatD2GAN",
    "rcgan": "RCGAN",
    "timegan": "TimeGAN",
    "autoregressive": "Autoregressive",
    "seasonal_gaussian": "SeasonalGaussian",
    "block_bootstrap": "BlockBootstrap",
}
PROFILE_NAMES = ("smoke", "laptop", "paper")
FEWEST_STEPS = 4


def model_class(name: str) -> type[Model]:
    require_choice("model", name, MODELS)
    return getattr(import_module(f"{__package__}.{name}"), MODELS[name])


def resolve_profile(profile: str | None) -> str:
    """`profile`, else `$GAUSSGAN_PROFILE`, else "laptop"."""
    profile = profile or os.environ.get("GAUSSGAN_PROFILE") or "laptop"
    require_choice("profile", profile, PROFILE_NAMES)
    return profile


def fit(
    name: str,
    train: Any,
    *,
    seed: int = 0,
    profile: str | None = None,
    device: str | None = None,
    progress: bool = True,
    checkpoint: str | Path | None = None,
    monitor: Any = None,
    **settings: Any,
) -> Any:
    """Fit a model to training sequences.

    Args:
        name: "tts_gan", "gaussian_gan", "statd2gan", "rcgan", "timegan", "autoregressive",
            "seasonal_gaussian" or "block_bootstrap".
        train: (sequence, time, channel) values, such as a split's `train`: at least 8 sequences
            (20 for the Gaussian GAN) of at least 4 steps.
        seed: With the same machine and thread count, it fixes the result.
        profile: "smoke" (seconds), "laptop" (a minute or two) or "paper" (the published recipe).
            By default `$GAUSSGAN_PROFILE`, else "laptop".
        device: Where a network trains: "cpu" or "cuda"; by default CUDA where there is one.
        progress: Whether to show a bar while a network trains.
        checkpoint: A file to save a network's progress in. The same call continues from it after
            a crash. "seasonal_gaussian" and "block_bootstrap" train none, and write no file.
        monitor: A fitted Gaussian GAN, whose S for the samples goes into `model.history`.
            Only "tts_gan", "statd2gan", "rcgan" and "timegan" take one.
        settings: Fields of the profile's config to change, such as `arm` or `epochs`.

    Returns:
        The model. All have `save` and `config`. The Gaussian GAN has `transform` and `score`,
        and the others `sample`; the last three also have `simulate`.
    """
    cls = model_class(name)
    profile = resolve_profile(profile)
    config = cls.configure(profile, **settings)
    require_seed(seed)
    train = as_sequences(train, "training data")
    if len(train) < cls.fewest_sequences or train.sizes["time"] < FEWEST_STEPS:
        raise InputError(
            f"{name} needs at least {cls.fewest_sequences} sequences of {FEWEST_STEPS} steps, "
            f"but the training data has {len(train)} of {train.sizes['time']}."
        )
    if monitor is not None:
        _require_monitor(monitor, cls)
    model = cls(config, Schema.of(train), int(seed), profile)
    model.learn(train, Training(device, progress, checkpoint, monitor))
    model.finish(train)
    return model


def _require_monitor(monitor: Any, cls: type[Model]) -> None:
    if not cls.takes_monitor:
        raise InputError(f"{cls.name} draws no samples while it trains, so it takes no monitor.")
    if not (isinstance(monitor, Model) and monitor.name == "gaussian_gan"):
        raise InputError(
            f"The monitor must be a fitted Gaussian GAN, not {type(monitor).__name__}."
        )


def load(path: str | Path) -> Any:
    """Open a file written by `model.save`. It runs no code from the file.

    Returns:
        The model as `gg.fit` returned it: the same seed gives the same samples.
    """
    header, state = read_model(path)
    if "checkpoint" in header:
        raise InputError(
            f"{path} is a checkpoint. Give it to the same gg.fit call to get the model."
        )
    cls = model_class(header.get("model", ""))
    try:
        config = type(cls.profiles["laptop"])(**header["config"])
        model = cls(config, Schema(**header["schema"]), header["seed"], header["profile"])
        model.restore(state)
    except (KeyError, RuntimeError, TypeError) as error:
        raise damaged(path) from error
    return model
