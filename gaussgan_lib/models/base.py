"""What every model has in common. Nothing here needs torch."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import xarray as xr

from ..errors import InputError, require_choice
from ..postprocess.calibration import Calibration
from ..postprocess.projection import Constraints
from ..postprocess.stages import STAGES, through_stages
from ..series import Schema
from .settings import changed
from .storage import write_model

Arrays = dict[str, np.ndarray]
CALIBRATION_DRAW, CALIBRATION_STEPS = 2000, 400_000  # sequences, or fewer of over 200 steps
MOST_SAMPLED_VALUES = 10**9  # 8 GB


@dataclass(frozen=True)
class Training:
    """How a fit is carried out and watched, as opposed to what is fitted."""

    device: str | None = None
    progress: bool = True
    checkpoint: str | Path | None = None
    monitor: Any = None


class Model(ABC):
    """A subclass names its `profiles`, frozen dataclasses of JSON values, and fills in the rest."""

    name: ClassVar[str]
    profiles: ClassVar[Mapping[str, Any]]
    fewest_sequences: ClassVar[int] = 8

    def __init__(self, config: Any, schema: Schema, seed: int, profile: str) -> None:
        self.config, self.schema, self.seed, self.profile = config, schema, seed, profile

    @classmethod
    def configure(cls, profile: str, **settings: Any) -> Any:
        """A profile's config with some settings changed."""
        require_choice("profile", profile, cls.profiles)
        return changed(cls.profiles[profile], settings, cls.name)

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

    def describe(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "profile": self.profile,
            "seed": self.seed,
            "config": asdict(self.config),
            "schema": asdict(self.schema),
        }

    def save(self, path: str | Path) -> None:
        """Write the model to one file that holds no pickle; `gg.load` reads it."""
        write_model(path, self.describe(), self.state())

    def __repr__(self) -> str:
        return f"{self.name} ({self.profile}, seed {self.seed}) fitted on {self.schema.source}"


class Generator(Model):
    """A model that draws sequences. Subclasses extend `state` and `restore`."""

    calibration: Calibration
    constraints: Constraints

    @abstractmethod
    def generate(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Raw (sequence, time, channel) values in the user's units."""

    @property
    def final_stage(self) -> str:
        """The stage that the model's recipe ends with."""
        return "raw"

    def fit_constraints(self, train: xr.DataArray) -> Constraints:
        return Constraints.fit(train)

    def own_random_numbers(self) -> np.random.Generator:
        """A stream for the model's own draws, which no seed of `sample` repeats."""
        return np.random.default_rng([self.seed, 1])

    def finish(self, train: xr.DataArray) -> None:
        count = min(CALIBRATION_DRAW, max(CALIBRATION_STEPS // self.schema.length, 100))
        draw = self.generate(count, self.own_random_numbers())
        self.calibration = Calibration.fit(train, draw)
        self.constraints = self.fit_constraints(train)

    def sample(self, count: int, seed: int = 0, stage: str | None = None) -> xr.DataArray:
        """`count` sequences in the training data's channels and units.

        `stage` is "raw", "calibrated" or "projected"; by default, the one that the model's
        recipe ends with.
        """
        stage = stage or self.final_stage
        require_choice("stage", stage, STAGES)
        require_seed(seed)
        most = MOST_SAMPLED_VALUES // (self.schema.length * len(self.schema.channels))
        if not isinstance(count, int | np.integer) or not 1 <= count <= most:
            raise InputError(f"The count must be a whole number from 1 to {most:,}, not {count!r}.")
        values = self.generate(int(count), np.random.default_rng(seed))
        raw = self.schema.label(values, f"{self.name} fitted on {self.schema.source}")
        stages = through_stages(raw, self.calibration, self.constraints)
        return next(samples for name, samples in stages if name == stage)

    def state(self) -> Arrays:
        return {
            "calibration/generated": self.calibration.generated,
            "calibration/real": self.calibration.real,
            "constraints/lower": self.constraints.lower,
            "constraints/upper": self.constraints.upper,
        }

    def restore(self, state: Arrays) -> None:
        self.calibration = Calibration(self.schema, **under("calibration", state))
        self.constraints = Constraints(self.schema, **under("constraints", state))


def require_seed(seed: Any) -> None:
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise InputError(f"The seed must be a whole number from 0 to 2³² - 1, not {seed!r}.")


def under(prefix: str, state: Arrays) -> Arrays:
    """The entries named `prefix/NAME`, as `NAME`."""
    start = f"{prefix}/"
    return {key.removeprefix(start): array for key, array in state.items() if key.startswith(start)}


def prefixed(prefix: str, state: Arrays) -> Arrays:
    return {f"{prefix}/{key}": array for key, array in state.items()}
