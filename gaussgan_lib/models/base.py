"""What every model has in common. Nothing here needs torch."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import xarray as xr

from ..errors import InputError, require_choice, require_whole
from ..postprocess.calibration import Calibration, quantiles_of
from ..postprocess.projection import Constraints
from ..postprocess.stages import STAGES
from ..series import Schema
from ..settings import changed
from .storage import write_model

Arrays = dict[str, np.ndarray]
Seed = int | np.random.Generator  # a user's, or a model's own stream
CALIBRATION_DRAW, CALIBRATION_STEPS = 2000, 400_000  # sequences, or fewer of over 200 steps
MOST_SAMPLED_VALUES = 10**9  # 8 GB
CHUNK_VALUES = 500_000


@dataclass(frozen=True)
class Training:
    """How a fit is carried out and watched, as opposed to what is fitted."""

    device: str | None = None
    progress: bool = True
    checkpoint: str | Path | None = None
    monitor: Any = None
    given: Any = None
    whole: xr.DataArray | None = None  # the training part before it was cut, with its gaps


@dataclass(frozen=True)
class Drawn:
    """Raw (sequence, time, channel) `values` in the user's units, and what they were drawn for."""

    values: np.ndarray
    labels: dict[str, Any] = field(default_factory=dict)  # coordinates along `sequence`
    starts: np.ndarray | None = None  # in seconds, of the windows whose dates they follow


class Model(ABC):
    """A subclass names its `profiles`, frozen dataclasses of JSON values, and fills in the rest."""

    name: ClassVar[str]
    profiles: ClassVar[Mapping[str, Any]]
    fewest_sequences: ClassVar[int] = 8
    takes_monitor: ClassVar[bool] = False
    takes_given: ClassVar[bool] = False
    takes_whole: ClassVar[bool] = False
    can_be_saved: ClassVar[bool] = True

    def __init__(self, config: Any, schema: Schema, seed: int, profile: str) -> None:
        self.config, self.schema, self.seed, self.profile = config, schema, seed, profile

    @classmethod
    def configure(cls, profile: str, **settings: Any) -> Any:
        """A profile's config with some settings changed."""
        require_choice("profile", profile, cls.profiles)
        return changed(cls.profiles[profile], settings, f"{cls.name} setting")

    @classmethod
    def defaults(cls, profile: str) -> dict[str, Any]:
        return asdict(cls.profiles[profile])

    @classmethod
    def stored_class(cls, state: Arrays) -> type["Model"]:
        """The class that restores a model file's arrays."""
        return cls

    @classmethod
    def stored_config(cls, values: dict[str, Any]) -> Any:
        """The config in a model file's header."""
        return type(cls.profiles["laptop"])(**values)

    @abstractmethod
    def learn(self, train: xr.DataArray, training: Training) -> None:
        """Fit to checked training sequences."""

    @abstractmethod
    def state(self) -> Arrays:
        """All that `learn` found."""

    @abstractmethod
    def restore(self, state: Arrays) -> None:
        """The inverse of `state`."""

    def finish(self, train: xr.DataArray) -> None:  # noqa: B027
        """Fit whatever needs the trained model."""

    def to(self, device: str | None = None) -> Self:
        """Move what is a network to `device`."""
        return self

    @classmethod
    def require_given(cls, given: Any) -> None:
        if given is not None and not cls.takes_given:
            raise InputError(f"{cls.name} is not a conditional model, so it takes no `given`.")

    def describe(self) -> dict[str, Any]:
        """The header of the model's file."""
        return {
            "model": self.name,
            "profile": self.profile,
            "seed": self.seed,
            "config": asdict(self.config),
            "schema": asdict(self.schema),
        }

    def save(self, path: str | Path) -> None:
        """Write the model to one file, whole or not at all; `gg.load` reads it.

        The file is an npz archive of plain arrays, and holds no pickle.
        """
        write_model(path, self.describe(), self.state())

    def __repr__(self) -> str:
        return f"{self.name} ({self.profile}, seed {self.seed}) fitted on {self.schema.source}"


class Generator(Model):
    """A model that draws sequences. Subclasses extend `state` and `restore`."""

    constraints: Constraints
    real_quantiles: np.ndarray  # of the training data, as `calibration` needs them

    def generate(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Raw (sequence, time, channel) values in the user's units."""
        raise NotImplementedError(f"{self.name} needs a generate or a draw method.")

    def draw(self, count: int, seed: Seed, given: Any = None) -> Drawn:
        """A model that knows dates or labels, or `takes_given`, has this in place of `generate`."""
        return Drawn(self.generate(count, np.random.default_rng(seed)))

    @property
    def final_stage(self) -> str:
        """The stage that the model's recipe ends with, which `sample` gives by default."""
        return "raw"

    @cached_property
    def calibration(self) -> Calibration:
        """The `gg.Calibration` of this model's raw samples, fitted on a draw of its own."""
        # On first use, because the draw can take seconds and raw samples do not need it.
        count = min(CALIBRATION_DRAW, max(CALIBRATION_STEPS // self.schema.length, 100))
        return self._calibration_on(count)

    def _calibration_on(self, count: int) -> Calibration:
        draw = self.draw(count, self.own_random_numbers()).values
        return Calibration(self.schema, quantiles_of(draw, self.schema), self.real_quantiles)

    def fit_constraints(self, train: xr.DataArray) -> Constraints:
        return Constraints.fit(train)

    def own_random_numbers(self) -> np.random.Generator:
        """A stream for the model's own draws, which no seed of `sample` repeats."""
        return np.random.default_rng([self.seed, 1])

    def finish(self, train: xr.DataArray) -> None:
        self.real_quantiles = quantiles_of(train.values, self.schema)
        self.constraints = self.fit_constraints(train)

    def sample(
        self, count: int, seed: int = 0, stage: str | None = None, *, given: Any = None
    ) -> xr.DataArray:
        """Draw sequences like the training data's, in its channels and units.

        Args:
            count: How many, up to a billion values in all.
            seed: The same seed and count give the same samples.
            stage: "raw" as generated, "calibrated" to the training data's marginals, or also
                "projected" onto the constraints. By default `final_stage`. A GAN's raw values
                can be impossible ones, such as negative speeds.
            given: For "flow" and "autoregressive", what is fixed within a sequence, as in
                `{"activity": "Jogging"}`. For a user's class, whatever its `sample` takes.

        Returns:
            A (sequence, time, channel) `DataArray`.
        """
        return self.sample_with_starts(count, seed, stage, given)[0]

    def sample_with_starts(
        self, count: int, seed: int, stage: str | None = None, given: Any = None
    ) -> tuple[xr.DataArray, np.ndarray | None]:
        stage = stage or self.final_stage
        require_choice("stage", stage, STAGES)
        require_seed(seed)
        self.require_given(given)
        most = MOST_SAMPLED_VALUES // (self.schema.length * len(self.schema.channels))
        require_whole("The count", count, most=most)
        drawn = self.draw(int(count), int(seed), given)
        values = drawn.values
        if stage != "raw":
            for rows in chunks(values.shape):
                values[rows] = self.calibration(values[rows])
                if stage == "projected":
                    values[rows] = self.constraints.project(values[rows])
        samples = self._labelled(values).assign_coords(drawn.labels)
        return self.schema.match(samples, "generated data"), drawn.starts

    def _labelled(self, values: np.ndarray) -> xr.DataArray:
        return self.schema.label(values, f"{self.name} fitted on {self.schema.source}")

    def state(self) -> Arrays:
        return {
            "calibration/generated": self.calibration.generated,
            "calibration/real": self.calibration.real,
            "constraints/lower": self.constraints.lower,
            "constraints/upper": self.constraints.upper,
        }

    def restore(self, state: Arrays) -> None:
        self.calibration = Calibration(self.schema, **under("calibration", state))
        self.real_quantiles = self.calibration.real
        self.constraints = Constraints(self.schema, **under("constraints", state))


def chunks(shape: tuple[int, ...]) -> list[slice]:
    """Runs of sequences to work on in turn, so that temporary arrays stay small."""
    size = max(CHUNK_VALUES // math.prod(shape[1:]), 1)
    return [slice(first, first + size) for first in range(0, shape[0], size)]


def require_seed(seed: Any) -> None:
    require_whole("The seed", seed, least=0, most=2**32 - 1)


def under(prefix: str, state: Arrays) -> Arrays:
    """The entries named `prefix/NAME`, as `NAME`."""
    start = f"{prefix}/"
    return {key.removeprefix(start): array for key, array in state.items() if key.startswith(start)}


def prefixed(prefix: str, state: Arrays) -> Arrays:
    return {f"{prefix}/{key}": array for key, array in state.items()}
