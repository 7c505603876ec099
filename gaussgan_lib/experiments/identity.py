"""What makes two runs the same run."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
import xarray as xr

from ..data.split import Split
from ..errors import InputError, require_choice
from ..models.registry import MODELS, model_class
from ..series import channels_of

# Changes to a profile, by model name: {"statd2gan": {"epochs": 10}}.
Settings = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Run:
    """`labels` place a run in its experiment's grid; `settings` hold all else that decides it."""

    experiment: str
    labels: dict[str, Any]
    settings: dict[str, Any]

    @cached_property
    def place(self) -> str:
        """Shared by the runs that differ only in their settings or data."""
        return digest([self.experiment, self.labels])

    @cached_property
    def key(self) -> str:
        return f"{self.place}-{digest(self.settings)}"

    @property
    def columns(self) -> dict[str, str]:
        """What ends each of its rows. `settings_key` is shared by an arm's runs at every site."""
        recipe = dict(self.settings)
        return {
            "data_hash": recipe.pop("data_hash"),
            "settings_key": digest(recipe),
            "key": self.key,
        }

    @property
    def name(self) -> str:
        """A file name that people can read and that no other run has."""
        words = (
            re.sub(r"\W+", "_", str(label), flags=re.A)[-30:] for label in self.labels.values()
        )
        return f"{'-'.join(words)[:120]}-{self.key}"


def to_json(value: Any, **options: Any) -> str:
    return json.dumps(value, default=lambda array: array.tolist(), **options)  # NumPy values


def digest(value: Any) -> str:
    # The letter keeps a spreadsheet from reading a key such as 12e345 as a number.
    return "k" + sha256(to_json(value, sort_keys=True).encode()).hexdigest()[:11]


def sequences_hash(sequences: xr.DataArray) -> str:
    """Single precision, because the last bits of derived channels differ between processors."""
    hashed = sha256(to_json([sequences.shape, channels_of(sequences)]).encode())
    hashed.update(np.ascontiguousarray(sequences.values, dtype="<f4").data)
    if "group" in sequences.coords:
        hashed.update(to_json(sequences["group"].values.astype(str)).encode())
    if "start" in sequences.coords:
        hashed.update(sequences["start"].values.astype("<M8[ms]").tobytes())
    return hashed.hexdigest()


def data_hash(data: Split) -> str:
    return digest([sequences_hash(data.train), sequences_hash(data.test)])


def changes_for(model: str, settings: Settings | None) -> dict[str, Any]:
    """The part of `settings` that is meant for `model`."""
    settings = settings or {}
    if not isinstance(settings, Mapping) or not all(
        isinstance(changes, Mapping) for changes in settings.values()
    ):
        raise InputError(
            f"Settings go under a model's name, as in {{'rcgan': {{'width': 8}}}}; got {settings}."
        )
    for name in settings:
        require_choice("model in the settings", name, MODELS)
    return dict(settings.get(model, {}))


def resolved_config(model: str, profile: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    return asdict(model_class(model).configure(profile, **changes))
