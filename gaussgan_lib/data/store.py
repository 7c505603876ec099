"""Where data sets are kept."""

import os
from pathlib import Path

import platformdirs

from ..files import checkout


def data_folder() -> Path:
    """`$GAUSSGAN_DATA`, else `data/` in a checkout, else the user's cache folder."""
    if chosen := os.environ.get("GAUSSGAN_DATA"):
        return Path(chosen).expanduser()
    root = checkout()
    return root / "data" if root else platformdirs.user_cache_path("gaussgan")


def weather_path(name: str) -> Path:
    return data_folder() / "weather" / f"{name}.csv.gz"


def motion_path(name: str) -> Path:
    return data_folder() / "motion" / f"{name}.zip"


def benchmark_path(name: str) -> Path:
    return data_folder() / "benchmark" / f"{name}.csv"
