"""One run of the StatD2GAN paper: one arm, at one location, with one seed."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..data.named import DataSet
from ..data.split import Split
from ..data.weather import weather
from ..errors import require_choice
from ..experiments.fitting import Settings
from ..experiments.identity import Run
from ..experiments.model_run import MODELS, carry_out, model_recipe
from ..experiments.results import Result
from ..models.registry import MODELS as OUR_MODELS
from ..papers.arms import ARMS
from ..source_code import names_code

BASELINES = ("rcgan", "timegan", "autoregressive", "seasonal_gaussian", "block_bootstrap")
ALL_ARMS = (*ARMS, *BASELINES)


def weather_run(
    location: str | Split | None = None,
    seed: int = 0,
    arm: str | type = "full_model",
    *,
    profile: str | None = None,
    results: str | Path | None = None,
    years: tuple[int, int] | None = None,
    settings: Settings | None = None,
    samples: int | None = None,
    verdict: bool = True,
    device: str | None = None,
    progress: bool = True,
) -> Result:
    """`model_run` with the StatD2GAN paper's arms, on its eleven channels.

    Args:
        location: What `gg.weather` takes, or a split that is already loaded.
        arm: One of StatD2GAN's nine arms, or any other generator that `gg.fit` takes.
            "no_calibration" is the full model with nothing done after training, so its three rows
            all hold the raw stage.
        years: The first and last year to use, as in `gg.weather`.
    """
    recipe = weather_recipe(seed, arm, profile, settings, samples, verdict)
    data = location if isinstance(location, Split) else _data_set(location, years).load()
    options = {"results": results, "device": device, "progress": progress}
    return carry_out(recipe, _model_of(arm), settings, data, **options)


def weather_recipe(
    seed: int,
    arm: Any,
    profile: str | None,
    settings: Settings | None,
    samples: int | None,
    verdict: bool,
) -> Run:
    recipe = model_recipe(_model_of(arm), seed, profile, settings, samples, verdict)
    if arm not in ARMS:
        return replace(recipe, experiment="weather")
    # The label says which arm it is, so that is no change to the paper's recipe.
    changes = {name: value for name, value in recipe.settings["changes"].items() if name != "arm"}
    own = {"changes": changes, "raw_only": not ARMS[arm].calibrated}
    return Run("weather", recipe.labels | {"arm": arm}, recipe.settings | own)


def require_arm(arm: Any) -> None:
    if not (isinstance(arm, type) or names_code(arm)):
        require_choice("arm", arm, [*ARMS, *OUR_MODELS])


def _model_of(arm: Any) -> Any:
    require_arm(arm)
    if arm not in ARMS:
        return arm
    return {"model": "statd2gan", "arm": arm if ARMS[arm].calibrated else "full_model"}


def _data_set(location: Any, years: Any) -> DataSet:
    return DataSet(weather, location, {"years": years})


WEATHER = replace(
    MODELS, axes=("location", "seed", "arm"), data_set=_data_set, recipe=weather_recipe
)
