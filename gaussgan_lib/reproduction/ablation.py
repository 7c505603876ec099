"""Several of the StatD2GAN paper's arms side by side, at one place and with one seed."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import xarray as xr

from ..data.split import Split
from ..errors import InputError
from ..experiments.results import Result
from ..metrics.scores import DISTANCES
from .weather import ALL_ARMS, require_arm, weather_run

POOLED = [*DISTANCES, "violation_rate"]


class Ablation:
    """A `weather_run` for each arm. Every name is checked before the first is trained.

    Args:
        arms: What `weather_run` takes, as a list or as text such as `"full_model, rcgan"`.
        options: Those of `weather_run`.

    Attributes:
        runs: Each arm's `Result`.
        models: Each arm's fitted model.
        stages: Each arm's scores by stage, as `gg.plots.stages` takes them.
    """

    def __init__(self, data: Split, arms: str | Sequence[str], **options: Any) -> None:
        self.runs = {arm: weather_run(data, arm=arm, **options) for arm in arm_names(arms)}
        self.models = {arm: _model_of(run) for arm, run in self.runs.items()}
        self.stages = {arm: run.table.set_index("stage") for arm, run in self.runs.items()}

    def sample(self, count: int, stage: str | None = None) -> dict[str, xr.DataArray]:
        """Each arm's samples, by default at the stage that it ends with."""
        return {arm: samples_of(run, count, stage) for arm, run in self.runs.items()}

    @property
    def table(self) -> pd.DataFrame:
        """The pooled metrics by arm and stage, and their floors in the last row."""
        first = next(iter(self.stages.values())).iloc[0]
        floor = pd.DataFrame({name: first[f"{name}_floor"] for name in POOLED}, index=[""])
        rows = {arm: table[POOLED] for arm, table in self.stages.items()}
        return pd.concat(rows | {"floor": floor}, names=[first["source"], "stage"])


def arm_names(arms: str | Sequence[str]) -> list[str]:
    names = arms.replace(",", " ").split() if isinstance(arms, str) else list(arms)
    if not names:
        raise InputError(f"Name at least one arm, of {', '.join(ALL_ARMS)}.")
    for name in names:
        require_arm(name)
    return names


def samples_of(run: Result, count: int, stage: str | None = None) -> xr.DataArray:
    """What a run scored at a stage. `no_calibration` shares a model that it leaves raw."""
    stage = "raw" if run.run.settings.get("raw_only") else stage
    return _model_of(run).sample(count, seed=run.run.labels["seed"], stage=stage)


def _model_of(run: Result) -> Any:
    [model] = run.models.values()
    return model
