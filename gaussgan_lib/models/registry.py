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
FEWEST_STEPS = 4


def model_class(name: str) -> type[Model]:
    require_choice("model", name, MODELS)
    return getattr(import_module(f"{__package__}.{name}"), MODELS[name])


def resolve_profile(profile: str | None) -> str:
    """`profile`, else `$GAUSSGAN_PROFILE`, else "laptop"."""
    return profile or os.environ.get("GAUSSGAN_PROFILE") or "laptop"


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
    """Fit the model called `name` to (sequence, time, channel) training data.

    Args:
        seed: With the same machine and thread count, it fixes the result.
        profile: "smoke" (seconds), "laptop" (a minute or two) or "paper" (the published recipe).
            By default `$GAUSSGAN_PROFILE`, else "laptop".
        device: "cpu" or "cuda"; by default CUDA where there is one.
        checkpoint: A file to save progress in. The same call continues from it after a crash.
        monitor: A fitted Gaussian GAN, whose S for the samples goes into `model.history`.
        settings: Fields of the profile's config to change, such as `arm` or `epochs`.
    """
    cls = model_class(name)
    profile = resolve_profile(profile)
    config = cls.configure(profile, **settings)
    require_seed(seed)
    if monitor is not None and getattr(monitor, "name", None) != "gaussian_gan":
        raise InputError(f"The monitor must be a fitted Gaussian GAN, not {monitor!r}.")
    train = as_sequences(train, "training data")
    if len(train) < cls.fewest_sequences or train.sizes["time"] < FEWEST_STEPS:
        raise InputError(
            f"{name} needs at least {cls.fewest_sequences} sequences of {FEWEST_STEPS} steps, "
            f"but the training data has {len(train)} of {train.sizes['time']}."
        )
    model = cls(config, Schema.of(train), int(seed), profile)
    model.learn(train, Training(device, progress, checkpoint, monitor))
    model.finish(train)
    return model


def load(path: str | Path) -> Any:
    """Open a file written by `model.save`. It runs no code from the file."""
    header, state = read_model(path)
    cls = model_class(header.get("model", ""))
    try:
        config = type(cls.profiles["laptop"])(**header["config"])
        model = cls(config, Schema(**header["schema"]), header["seed"], header["profile"])
        model.restore(state)
    except (KeyError, RuntimeError, TypeError) as error:
        raise damaged(path) from error
    return model
