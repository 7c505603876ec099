"""Fetching weather, motion and benchmark data into the data folder, once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...errors import require_choice
from ..simulate_weather import CLIMATES
from ..sites import SITES, as_point, as_years, find_site
from .archives import ARCHIVES, download_archive
from .benchmarks import BENCHMARK_FILES, download_benchmark
from .era5 import download_weather

SIMULATORS = [*CLIMATES, "sines"]
NAMES = [*SITES, *ARCHIVES, *BENCHMARK_FILES, *SIMULATORS]


def download(
    name: Any,
    years: tuple[int, int] | None = None,
    provider: str | None = None,
    extra: Sequence[str] = (),
) -> Path | None:
    """Fetch a site, (latitude, longitude), motion archive or benchmark, unless it is there.

    Returns its file, or None for a simulator, which needs none. `provider` is "cds" or
    "open-meteo"; by default the CDS if a key is set up, else Open-Meteo. `extra` is as in
    `gg.weather`.
    """
    if not as_point(name):
        name = str(name).strip().lower()
        require_choice("data set", name, NAMES)
        if name in SIMULATORS:
            return None
        if name in ARCHIVES:
            return download_archive(name)
        if name in BENCHMARK_FILES:
            return download_benchmark(name)
    return download_weather(*find_site(name), as_years(years), provider, extra)
