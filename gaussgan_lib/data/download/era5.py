"""The stored weather file of a site: what it holds, and filling it from a provider."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...errors import InputError, require_choice
from ..sites import STAND_INS, Site
from ..store import weather_path
from . import cds, open_meteo
from .failures import DownloadError, downloading

PROVIDERS = {"cds": cds, "open-meteo": open_meteo}
COLUMNS = ["u10", "v10", "d2m", "t2m", "msl", "sp"]
FORMAT_VERSION = 1
FIRST_YEAR = 1940
DELAY = pd.Timedelta(days=7)  # ERA5 ends about five days before today
STALE = pd.Timedelta(days=30)  # how far a copy of the running year may lag before it is renewed


@dataclass(frozen=True)
class Stored:
    """`provider` is None for a file that was put there by hand, which is never replaced."""

    provider: str | None
    label: str


def inspect(name: str) -> Stored:
    """Where a stored file came from. Downloads say so in their last two columns."""
    path = weather_path(name)
    head = _read(path, nrows=1)
    if "gaussgan_format" not in head:
        is_stand_in = name in STAND_INS and "msl" not in head
        return Stored(None, STAND_INS[name].provider if is_stand_in else "local file")
    provider = head["provider"].iloc[0]
    if head["gaussgan_format"].iloc[0] != FORMAT_VERSION or provider not in PROVIDERS:
        raise InputError(f"{path} is from a newer gaussgan. Upgrade, or delete it to fetch anew.")
    return Stored(provider, PROVIDERS[provider].LABEL)


def download_weather(
    name: str, site: Site, years: tuple[int, int] | None, provider: str | None
) -> Path:
    """The site's file, fetched or widened so that it holds `years`."""
    if provider is not None:
        require_choice("provider", provider, PROVIDERS)
    path = weather_path(name)
    first, last = years or site.years
    if path.exists():
        stored = inspect(name)
        if provider not in (None, stored.provider):
            raise InputError(
                f"{path} is from {stored.label}, not {provider}. Move it away to fetch anew."
            )
        if stored.provider is None:
            return path
        time = pd.to_datetime(_read(path, usecols=["valid_time"])["valid_time"].iloc[[0, -1]])
        start, end = _span(first, last)
        slack = STALE if end < pd.Timestamp(last, 12, 31) else pd.Timedelta(0)
        if time.iloc[0].year <= start.year and time.iloc[1] >= end - slack:
            return path
        # One provider for the whole file, so that two sources are never spliced.
        provider = stored.provider
        first, last = min(first, time.iloc[0].year), max(last, time.iloc[1].year)
    provider = provider or ("cds" if cds.is_set_up() else "open-meteo")
    service, (start, end) = PROVIDERS[provider], _span(first, last)
    with downloading(path, service.NAME) as draft:
        table = service.fetch(site, start, end, draft.parent)[COLUMNS].dropna()
        if table.empty or table.index[0].normalize() > start or table.index[-1] < end - DELAY:
            raise DownloadError(
                f"{service.NAME} sent only part of {start:%Y-%m-%d} to {end:%Y-%m-%d}. "
                "Ask for other years, or try again later."
            )
        table = table.round(4).assign(provider=provider, gaussgan_format=FORMAT_VERSION)
        table.to_csv(draft, index_label="valid_time")
    return path


def _span(first: int, last: int) -> tuple[pd.Timestamp, pd.Timestamp]:
    newest = pd.Timestamp.now().normalize() - DELAY
    if first < FIRST_YEAR or last > newest.year:
        raise InputError(f"ERA5 covers {FIRST_YEAR} to {newest.year}, not {first} to {last}.")
    return pd.Timestamp(first, 1, 1), min(pd.Timestamp(last, 12, 31), newest)


def _read(path: Path, **options: object) -> pd.DataFrame:
    try:
        return pd.read_csv(path, **options)
    except (OSError, EOFError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}). Delete it to fetch anew.") from error
