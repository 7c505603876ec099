"""What makes two runs the same run: its labels, data, settings and code. A fit is a run too."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

import numpy as np
import xarray as xr

from ..models.base import Model
from ..models.storage import to_json
from ..series import channels_of, step_of, units_of


@dataclass(frozen=True)
class Run:
    """`labels` place a run in its experiment's grid; `settings` hold all else that decides it.

    Of the settings, `data_hash` and `inputs` differ between the runs of one recipe. `changes` is
    what was asked for beyond the profile.
    """

    experiment: str
    labels: dict[str, Any]
    settings: dict[str, Any]

    def on(self, labels: Mapping[str, Any], data: Mapping[str, str]) -> Self:
        """A recipe as the run on some data, given its labels and its `fingerprint`."""
        return replace(self, labels={**labels, **self.labels}, settings={**self.settings, **data})

    @cached_property
    def place(self) -> str:
        """Shared by the runs that differ only in their settings, code or data."""
        return digest([self.experiment, self.labels])

    @cached_property
    def key(self) -> str:
        return f"{self.place}-{digest(self.settings)}"

    @property
    def columns(self) -> dict[str, str]:
        """What ends each of its rows. `settings_key` is shared by an arm's runs on all data."""
        recipe = {name: value for name, value in self.settings.items() if name != "inputs"}
        changes = recipe.get("changes")
        return ({"changes": to_json(changes, sort_keys=True)} if changes else {}) | {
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


def digest(value: Any) -> str:
    # The letter keeps a spreadsheet from reading a key such as 12e345 as a number.
    return "k" + sha256(to_json(value, sort_keys=True).encode()).hexdigest()[:11]


def differing(settings: Mapping[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in settings.items()
        if name not in usual or to_json(value) != to_json(usual[name])
    }


def fingerprint(*parts: xr.DataArray, models: tuple[Model, ...] = ()) -> dict[str, str]:
    """`data_hash`, of the values; and `inputs`, of what they mean and of any models given."""
    train = parts[0]
    meaning = [units_of(train), step_of(train), {str(k): str(v) for k, v in train.attrs.items()}]
    return {
        "data_hash": digest(list(map(sequences_hash, parts))),
        "inputs": digest([meaning, *map(_model_hash, models)]),
    }


def sequences_hash(sequences: xr.DataArray) -> str:
    """Single precision, because the last bits of derived channels differ between processors."""
    hashed = sha256(to_json([sequences.shape, channels_of(sequences)]).encode())
    hashed.update(np.ascontiguousarray(sequences.values, dtype="<f4").data)
    if "group" in sequences.coords:
        hashed.update(to_json(sequences["group"].values.astype(str)).encode())
    if "start" in sequences.coords:
        hashed.update(sequences["start"].values.astype("<M8[ms]").tobytes())
    return hashed.hexdigest()


def _model_hash(model: Model) -> str:
    hashed = sha256()
    for _, array in sorted(model.state().items() if model.can_be_saved else []):
        hashed.update(array.tobytes())
    return hashed.hexdigest()
