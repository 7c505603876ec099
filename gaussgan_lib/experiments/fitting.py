"""Fitting a model once: later calls with the same data, settings and seed load it."""

import math
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from time import process_time
from typing import Any

from filelock import FileLock

from ..models.base import Model
from ..models.registry import fit, load, model_class, resolve_profile
from ..series import Schema, as_sequences
from .identity import digest, resolved_config, sequences_hash
from .results import folder


def fit_or_load(name: str, train: Any, *, results: str | Path | None = None, **options: Any) -> Any:
    """`gg.fit`, saved in the results folder and loaded from there if it was done before.

    A change of data, seed, profile, settings, monitor or the model's code fits anew. An
    interrupted fit continues from its checkpoint.

    Args:
        results: The folder to keep it in; see `folder`.
        options: Those of `gg.fit`, apart from `checkpoint`.
    """
    return kept_model(name, train, results=results, **options)[0]


def kept_model(
    name: str,
    train: Any,
    *,
    results: str | Path | None,
    seed: int = 0,
    profile: str | None = None,
    monitor: Model | None = None,
    device: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> tuple[Any, Path, float]:
    """The model of `fit_or_load`, its file, and the CPU time that its fit took, now or earlier."""
    profile, train = resolve_profile(profile), as_sequences(train, "training data")
    key = digest(
        {
            "config": resolved_config(name, profile, settings),
            "profile": profile,
            "seed": seed,
            "data": [sequences_hash(train), asdict(Schema.of(train))],
            "monitor": None if monitor is None else _weights_hash(monitor),
            "code": _code_hash(name),
        }
    )
    path = folder(results) / "models" / f"{name}-{key}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    checkpoint, cost = path.with_suffix(".checkpoint"), path.with_suffix(".seconds")
    # Whoever comes second waits for the model instead of training it again.
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            started = process_time()
            model = fit(
                name,
                train,
                seed=seed,
                profile=profile,
                monitor=monitor,
                device=device,
                progress=progress,
                checkpoint=checkpoint,
                **settings,
            )
            model.save(path)  # which fits the calibration, so it counts in the cost
            cost.write_text(f"{process_time() - started:.1f}")
            checkpoint.unlink(missing_ok=True)
    # Loading even a fresh model makes the first call and all later ones agree.
    return load(path), path, float(cost.read_text()) if cost.exists() else math.nan


def _weights_hash(model: Model) -> str:
    hashed = sha256()
    for _, array in sorted(model.state().items()):
        hashed.update(array.tobytes())
    return hashed.hexdigest()


def _code_hash(name: str) -> str:
    """Of the modules or packages of the model and its base classes, and of what they all use."""
    package = Path(__file__).parents[1]
    modules = [cls.__module__.split(".") for cls in model_class(name).__mro__]
    homes = ["/".join(parts[1:3]) for parts in modules if parts[0] == package.name]
    patterns = [
        home + ending for home in [*homes, "nn", "postprocess"] for ending in (".py", "/*.py")
    ]
    files = sorted({file for pattern in patterns for file in package.glob(pattern)})
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
