"""Fitting and loading models: ours by name, and a user's by its class."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from ..data.windows import training_part
from ..errors import InputError, require_choice
from ..series import Schema, as_sequences
from ..source_code import import_named
from .base import Model, Training, require_seed
from .plain import model_of
from .storage import damaged, read_model

# Each class lives in the module of its name, imported only when asked for.
MODELS = {
    "tts_gan": "TTSGAN",
    "gaussian_gan": "GaussianGAN",
    "statd2gan": "StatD2GAN",
    "rcgan": "RCGAN",
    "timegan": "TimeGAN",
    "flow": "Flow",
    "autoregressive": "Autoregressive",
    "seasonal_gaussian": "SeasonalGaussian",
    "block_bootstrap": "BlockBootstrap",
}
PROFILE_NAMES = ("smoke", "laptop", "paper")
FEWEST_STEPS = 4


def model_class(name: Any) -> type[Model]:
    """For one of `MODELS`, a class, or `"module:Class"`."""
    if isinstance(name, str) and ":" not in name:
        require_choice("model", name, [*MODELS, "module:Class"])
        return getattr(import_module(f"{__package__}.{name}"), MODELS[name])
    cls = import_named(name) if isinstance(name, str) else name
    if not isinstance(cls, type):
        raise InputError(
            f"The model must be a name or a class, not a {type(cls).__name__} object. "
            "Pass the class itself, and its settings by name."
        )
    return cls if issubclass(cls, Model) else model_of(cls)


def resolve_profile(profile: str | None) -> str:
    """`profile`, else `$GAUSSGAN_PROFILE`, else "laptop"."""
    profile = profile or os.environ.get("GAUSSGAN_PROFILE") or "laptop"
    require_choice("profile", profile, PROFILE_NAMES)
    return profile


def fit(
    name: str | type,
    train: Any,
    *,
    seed: int = 0,
    profile: str | None = None,
    device: str | None = None,
    progress: bool = True,
    checkpoint: str | Path | None = None,
    monitor: Any = None,
    given: Any = None,
    whole: Any = None,
    **settings: Any,
) -> Any:
    """Fit a model to training sequences.

    Args:
        name: "tts_gan", "gaussian_gan", "statd2gan", "rcgan", "timegan", "flow",
            "autoregressive", "seasonal_gaussian" or "block_bootstrap"; or a class of your own with
            `fit(train, seed)` and `sample(count, seed)`, itself or as `"module:Class"`.
        train: (sequence, time, channel) values, such as a split's `train`: at least 8 sequences
            (20 for the Gaussian GAN) of at least 4 steps.
        seed: On a CPU, with the same machine and thread count, it fixes the result.
        profile: "smoke" (seconds), "laptop" (a minute or two) or "paper" (the published recipe).
            By default `$GAUSSGAN_PROFILE`, else "laptop".
        device: Where a network trains: "cpu", "cuda" or "cuda:1". By default
            `$GAUSSGAN_DEVICE`, else a GPU that torch can use, else the CPU.
        progress: Whether to show a bar while a network trains.
        checkpoint: A file to save a network's progress in. The same call continues from it after
            a crash. "seasonal_gaussian" and "block_bootstrap" train none, and write no file.
        monitor: A fitted Gaussian GAN, whose S for the samples goes into `model.history`.
            Only "tts_gan", "statd2gan", "rcgan", "timegan" and "flow" take one.
        given: For "autoregressive", the names of the channels that will be known in advance. For a
            class of your own, whatever its `fit` and `sample` take.
        whole: What `gg.read` gave, and `train` was cut from. "autoregressive" then learns from the
            training part's gaps and whole sequences too. The held-out part is never used.
        settings: Fields of the profile's config to change, such as `arm` or `epochs`, or the
            arguments of your class.

    Returns:
        The model. All have `save` and `config`. The Gaussian GAN has `transform` and `score`,
        and the others `sample`; the last three also have `simulate`.
    """
    cls = model_class(name)
    profile = resolve_profile(profile)
    config = cls.configure(profile, **settings)
    require_seed(seed)
    cls.require_given(given)
    train = as_sequences(train, "training data")
    if len(train) < cls.fewest_sequences or train.sizes["time"] < FEWEST_STEPS:
        raise InputError(
            f"{cls.name} needs at least {cls.fewest_sequences} sequences of {FEWEST_STEPS} steps, "
            f"but the training data has {len(train)} of {train.sizes['time']}."
        )
    if monitor is not None:
        _require_monitor(monitor, cls)
    model = cls(config, Schema.of(train), int(seed), profile)
    whole = training_part(whole, train) if whole is not None and cls.takes_whole else None
    model.learn(train, Training(device, progress, checkpoint, monitor, given, whole))
    model.finish(train)
    return model


def _require_monitor(monitor: Any, cls: type[Model]) -> None:
    if not cls.takes_monitor:
        raise InputError(f"{cls.name} draws no samples while it trains, so it takes no monitor.")
    if not (isinstance(monitor, Model) and monitor.name == "gaussian_gan"):
        raise InputError(
            f"The monitor must be a fitted Gaussian GAN, not {type(monitor).__name__}."
        )


def load(path: str | Path, device: str | None = None, *, model: str | type | None = None) -> Any:
    """Open a file written by `model.save`. It runs no code from the file, and imports none.

    Args:
        device: Where a network is put, as in `gg.fit`.
        model: The class, or `"module:Class"`, if it is one of your own.

    Returns:
        The model as `gg.fit` returned it: the same seed gives the same samples.
    """
    header, state = read_model(path)
    if "checkpoint" in header:
        raise InputError(
            f"{path} is a checkpoint. Give it to the same gg.fit call to get the model."
        )
    name = str(header.get("model"))
    if model is None and name not in MODELS:
        raise InputError(
            f"{path} holds the model {name!r}, which is not one of ours. A file never causes an "
            "import, so pass its class: gg.load(path, model=TheClass)."
        )
    cls = model_class(model or name)
    # A class may have moved to another module since.
    if cls.name.rpartition(":")[2] != name.rpartition(":")[2] or not cls.can_be_saved:
        raise InputError(f"{path} holds the model {name!r}, which {cls.name} cannot restore.")
    try:
        cls = cls.stored_class(state)
        config = cls.stored_config(header["config"])
        loaded = cls(config, Schema(**header["schema"]), header["seed"], header["profile"])
        loaded.restore(state)
    except (KeyError, RuntimeError, TypeError) as error:
        raise damaged(path) from error
    # Outside the block above: an error of the device is none of the file's.
    return loaded.to(device)
