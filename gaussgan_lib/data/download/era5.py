"""The stored weather file of a site: what it holds, and filling it from a provider."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import xarray as xr

from ...errors import InputError, require_choice
from ...variables import VARIABLES, Variable
from ..conversion import Conversion
from ..sites import STAND_INS, Site
from ..store import weather_path
from ..weather_columns import extra_units
from . import cds, open_meteo
from .failures import DownloadError, downloading

PROVIDERS = {"cds": cds, "open-meteo": open_meteo}
ALWAYS = ["u", "v", "dew_point", "temperature", "sea_level_pressure", "pressure"]
DECIMALS = 4  # of the first unit of a variable, at least
FORMAT_VERSION = 1
FIRST_YEAR = 1940
DELAY = pd.Timedelta(days=7)  # ERA5 ends about five days before today
STALE = pd.Timedelta(days=30)  # how far a copy of the running year may lag before it is renewed


@dataclass(frozen=True)
class Stored:
    """`provider` is None for a file that was put there by hand, which is never replaced."""

    provider: str | None
    label: str
    columns: list[str]


def inspect(name: str) -> Stored:
    """Where a stored file came from. Downloads say so in their last two columns."""
    path = weather_path(name)
    head = _read(path, nrows=1)
    if "gaussgan_format" not in head:
        is_copy = name in STAND_INS and STAND_INS[name].copy_checksum == _checksum(path)
        return Stored(None, STAND_INS[name].copy_source if is_copy else "local file", list(head))
    provider = head["provider"].iloc[0]
    if head["gaussgan_format"].iloc[0] != FORMAT_VERSION or provider not in PROVIDERS:
        raise InputError(f"{path} is from a newer gaussgan. Upgrade, or delete it to fetch anew.")
    return Stored(provider, PROVIDERS[provider].LABEL, list(head))


def download_weather(
    name: str,
    site: Site,
    years: tuple[int, int] | None,
    provider: str | None,
    extra: str | Sequence[str] = (),
) -> Path:
    """The site's file, fetched or widened so that it holds `years` and the `extra` variables."""
    if provider is not None:
        require_choice("provider", provider, PROVIDERS)
    path = weather_path(name)
    first, last = years or site.years
    stored = inspect(name) if path.exists() else None
    if stored and provider not in (None, stored.provider):
        raise InputError(
            f"{path} is from {stored.label}, not {provider}. Move it away to fetch anew."
        )
    if stored and stored.provider is None:
        return path
    variables = _variables(extra, stored.columns if stored else [])
    if stored:
        time = pd.to_datetime(_read(path, usecols=["valid_time"])["valid_time"].iloc[[0, -1]])
        start, end = _span(first, last)
        slack = STALE if end < pd.Timestamp(last, 12, 31) else pd.Timedelta(0)
        has_all = all(variable.era5[0] in stored.columns for variable in variables)
        if has_all and time.iloc[0].year <= start.year and time.iloc[1] >= end - slack:
            return path
        # One provider for the whole file, so that two sources are never spliced.
        provider = stored.provider
        first, last = min(first, time.iloc[0].year), max(last, time.iloc[1].year)
    provider = provider or ("cds" if cds.is_set_up() else "open-meteo")
    service, (start, end) = PROVIDERS[provider], _span(first, last)
    with downloading(path, service.NAME) as draft:
        table = _as_stored(service.fetch(site, start, end, variables, draft.parent), variables)
        if table.empty or table.index[0].normalize() > start or table.index[-1] < end - DELAY:
            raise DownloadError(
                f"{service.NAME} sent only part of {start:%Y-%m-%d} to {end:%Y-%m-%d}. "
                "Ask for other years, or try again later."
            )
        table = table.assign(provider=provider, gaussgan_format=FORMAT_VERSION)
        table.to_csv(draft, index_label="valid_time")
    return path


def _variables(extra: str | Sequence[str], columns: list[str]) -> list[Variable]:
    """Those that every download has, then those that are asked for or were once."""
    offered = {variable.name: variable for variable in VARIABLES if variable.cds}
    kept = [name for name, variable in offered.items() if variable.era5[0] in columns]
    names = dict.fromkeys([*ALWAYS, *kept, *extra_units(extra)])
    for name in names:
        require_choice("extra to download", name, offered)
    return [offered[name] for name in names]


def _as_stored(record: xr.DataArray, variables: list[Variable]) -> pd.DataFrame:
    """Under ERA5's short names and in its units, indexed by UTC time."""
    converted = Conversion(record, dict(variable.era5 for variable in variables)).result()
    table = pd.DataFrame(converted.to_pandas())
    for variable in variables:
        name, unit = variable.era5
        if name not in table or table[name].isna().all():
            raise DownloadError(f"The reply has no {variable.name}. Try the other provider.")
        finer = max(round(math.log10(variable.units[unit][0])), 0)  # as for rain in metres
        table[name] = table[name].round(DECIMALS + finer)
    return table.dropna(subset=table.columns[: len(ALWAYS)])


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(-8, os.SEEK_END)
        return file.read().hex()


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
