"""Fitting a model once: later calls with the same data, settings, seed and code load it."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from time import process_time
from typing import Any

from filelock import FileLock

from ..errors import InputError
from ..models.base import Model
from ..models.registry import fit, load, model_class, resolve_profile
from ..series import as_sequences
from ..source_code import code_hash
from .folders import folder
from .identity import Run, fingerprint
from .published import trained_already

# Changes to a profile, by model: {"statd2gan": {"epochs": 10}}.
Settings = Mapping[Any, Mapping[str, Any]]


@dataclass(frozen=True)
class Fitted:
    """A model, the CPU time that its fit took, now or earlier, and its file if it has one."""

    model: Any
    seconds: float = math.nan
    file: Path | None = None


def fit_or_load(
    name: str | type, train: Any, *, results: str | Path | None = None, **options: Any
) -> Any:
    """`gg.fit`, saved in the results folder and loaded from there if it was done before.

    A change of data, seed, profile, settings, monitor or the model's code fits anew. An
    interrupted fit continues from its checkpoint. A class of your own is fitted every time unless
    it has `state` and `restore`, and stands in a module. A `published_model` is just loaded.

    Args:
        results: The folder to keep it in; see `folder`.
        options: Those of `gg.fit`, apart from `checkpoint`.
    """
    profile = resolve_profile(options.pop("profile", None))
    train = as_sequences(train, "training data")
    published = trained_already(name, train, **options) if profile == "paper" else None
    return published or kept_model(name, train, results=results, profile=profile, **options).model


def kept_model(
    name: str | type,
    train: Any,
    *,
    results: str | Path | None,
    seed: int = 0,
    profile: str | None = None,
    monitor: Model | None = None,
    given: Any = None,
    device: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Fitted:
    cls, profile = model_class(name), resolve_profile(profile)
    train = as_sequences(train, "training data")
    options = {"seed": seed, "profile": profile, "monitor": monitor, "given": given, **settings}
    options |= {"device": device, "progress": progress}
    if not (cls.can_be_saved and _has_source(cls)):
        started = process_time()
        return Fitted(fit(name, train, **options), process_time() - started)

    config = asdict(cls.configure(profile, **settings))
    recipe = {"profile": profile, "config": config, "given": given, "code": code_of([cls])}
    monitors = (monitor,) if isinstance(monitor, Model) else ()
    run = Run(
        "fit", {"model": cls.name, "seed": seed}, recipe | fingerprint(train, models=monitors)
    )
    path = folder(results) / "models" / f"{run.name}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    checkpoint, cost = path.with_suffix(".checkpoint"), path.with_suffix(".seconds")
    # Whoever comes second waits for the model instead of training it again.
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            started = process_time()
            model = fit(name, train, checkpoint=checkpoint, **options)
            model.save(path)  # which fits the calibration, so it counts in the cost
            cost.write_text(f"{process_time() - started:.1f}")
            checkpoint.unlink(missing_ok=True)
    seconds = float(cost.read_text() or "nan") if cost.exists() else math.nan
    # Loading even a fresh model makes the first call and all later ones agree.
    return Fitted(load(path, device, model=name), seconds, path)


def code_of(classes: list[type[Model]], *modules: str) -> str:
    """The hash of the code that fits and loads these models, and of `modules`."""
    own = {_author(cls).__module__ for cls in classes}
    return code_hash({*own, load.__module__, *modules})


def changes_for(model: str | type, settings: Settings | None) -> dict[str, Any]:
    """The part of `settings` that is meant for `model`."""
    settings = settings or {}
    if not isinstance(settings, Mapping) or not all(
        isinstance(changes, Mapping) for changes in settings.values()
    ):
        raise InputError(
            f"Settings go under a model's name, as in {{'rcgan': {{'width': 8}}}}; got {settings}."
        )
    own = model_class(model).name
    by_name = {own if key == own else model_class(key).name: one for key, one in settings.items()}
    return dict(by_name.get(own, {}))


def _author(cls: type[Model]) -> type:
    return getattr(cls, "plain_class", cls)


def _has_source(cls: type[Model]) -> bool:
    """What a notebook or a function defines can change, and leave no trace in any file."""
    author = _author(cls)
    return author.__module__ != "__main__" and "<locals>" not in author.__qualname__
