"""Fetching weather and motion data into the data folder, once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...errors import require_choice
from ..simulate_weather import CLIMATES
from ..sites import SITES, as_point, as_years, find_site
from .archives import ARCHIVES, download_archive
from .era5 import download_weather

NAMES = [*SITES, *ARCHIVES, *CLIMATES]


def download(
    name: Any,
    years: tuple[int, int] | None = None,
    provider: str | None = None,
    extra: Sequence[str] = (),
) -> Path | None:
    """Fetch a site, a (latitude, longitude) or a motion archive, unless it is already there.

    Returns its file, or None for a simulator, which needs none. `provider` is "cds" or
    "open-meteo"; by default the CDS if a key is set up, else Open-Meteo. `extra` is as in
    `gg.weather`.
    """
    if not as_point(name):
        name = str(name).strip().lower()
        require_choice("data set", name, NAMES)
        if name in CLIMATES:
            return None
        if name in ARCHIVES:
            return download_archive(name)
    return download_weather(*find_site(name), as_years(years), provider, extra)
