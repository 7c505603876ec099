"""Whole experiments: fit, score and keep the result, under a key of all that decides it."""

from .experiments.fitting import fit_or_load
from .experiments.folders import folder
from .experiments.leaderboard_files import leaderboard_plan
from .experiments.leaderboard_run import leaderboard_run
from .experiments.model_run import model_run, score_run
from .experiments.published import published_model
from .experiments.results import Result, read_result
from .reproduction.ablation import Ablation
from .reproduction.motion import motion_run
from .reproduction.results import read_results
from .reproduction.weather import ALL_ARMS, BASELINES, weather_run

__all__ = [
    "ALL_ARMS",
    "BASELINES",
    "Ablation",
    "Result",
    "fit_or_load",
    "folder",
    "leaderboard_plan",
    "leaderboard_run",
    "model_run",
    "motion_run",
    "published_model",
    "read_result",
    "read_results",
    "score_run",
    "weather_run",
]
