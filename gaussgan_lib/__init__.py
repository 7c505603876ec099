"""Train generators of multivariate time series, and judge whether their samples are right.

Names load on first use, so the command line starts at once and evaluation never imports torch.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_HOMES = {
    "InputError": "errors",
    "Split": "data.split",
    "split": "data.split",
    "read": "data.read",
    "write": "data.write",
    "weather": "data.weather",
    "motion": "data.motion",
    "benchmark": "data.benchmark",
    "diagnose": "stats.normality",
    "paired_tests": "stats.paired",
    "score": "metrics.scores",
    "score_stages": "metrics.scores",
    "Calibration": "postprocess.calibration",
    "Constraints": "postprocess.projection",
    "fit": "models.registry",
    "load": "models.registry",
    "spoil": "evaluation.defects",
    "standard_scores": "standard",
    "leaderboard": "tables.board",
    "generate": "generation",
    "evaluate": "report",
    "compare": "evaluation.ranking",
    "monitor": "evaluation.ranking",
    "usefulness": "evaluation.usefulness",
    "Lesson": "lesson",
}
_MODULES = ("plots", "runs", "tables", "widgets")
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
