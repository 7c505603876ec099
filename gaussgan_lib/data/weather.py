"""Hourly weather, split and windowed as in the StatD2GAN paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import xarray as xr

from ..errors import InputError, require_choice
from ..series import UNNAMED
from .download.era5 import download_weather, inspect
from .read import read
from .read.files import find_files, is_files
from .simulate_weather import CLIMATES, simulate_weather
from .sites import PAPER_CITIES, SITES, as_point, as_years, find_site
from .split import Split, split
from .store import weather_path
from .weather_columns import eleven_channels, extra_units


def load_weather(
    source: Any = None,
    years: tuple[int, int] | None = None,
    seed: int = 0,
    *,
    pressure: str | None = None,
    provider: str | None = None,
    extra: str | Sequence[str] = (),
    **options: Any,
) -> xr.DataArray:
    """The whole (time, channel) record that `weather` splits."""
    years = as_years(years)
    if source is None:
        source = "plymouth" if weather_path("plymouth").exists() else "simulated"
    if isinstance(source, str) and (name := source.strip().lower()) in [*SITES, *CLIMATES]:
        source = name
    elif isinstance(source, str) and source.isidentifier() and not Path(source).exists():
        require_choice("site", source, [*SITES, *CLIMATES])
    elif not (isinstance(source, str | tuple | list) and as_point(source)):
        record = read(source, **options)
        stem = find_files(source)[0].name.split(".csv")[0] if is_files(source) else UNNAMED
        location = stem.rpartition(".")[0] or stem
        record = eleven_channels(record, pressure, extra_units(extra, record))
        return _within(record, years).assign_attrs(location=location)
    if options:
        raise InputError(f"{', '.join(options)} applies to a file, not to {source!r}.")
    if isinstance(source, str) and source in CLIMATES:
        record = simulate_weather(source, years or (2010, 2019), seed)
        record = eleven_channels(record, extra=extra_units(extra), checked=False, quiet=True)
        return record.assign_attrs(location=source)
    return _site_record(source, years, pressure, provider, extra)


def _site_record(
    place: Any,
    years: tuple[int, int] | None,
    pressure: str | None,
    provider: str | None,
    extra: str | Sequence[str],
) -> xr.DataArray:
    name, site = find_site(place)
    record = read(download_weather(name, site, years, provider, extra))
    stored = inspect(name)
    record.attrs = {"source": f"{name} ({stored.label})", "location": name}
    # A download may have been widened since, which must not change what the bare name gives.
    if years is None and (stored.provider or name in PAPER_CITIES):
        record = _within(record, site.years, whole=False)
    # A download holds both pressures, and whatever was once asked for: no choice of the user's.
    quiet = stored.provider is not None
    return eleven_channels(
        _within(record, years), pressure, extra_units(extra, record), quiet=quiet
    )


def _within(
    record: xr.DataArray, years: tuple[int, int] | None, whole: bool = True
) -> xr.DataArray:
    if years is None:
        return record
    year = record["time"].dt.year.values
    if whole and not year[0] <= years[0] <= years[1] <= year[-1]:
        raise InputError(
            f"{record.attrs['source']} holds {year[0]} to {year[-1]}, not {years[0]} to "
            f"{years[1]}. Ask for years that it has, or for ERA5 by (latitude, longitude)."
        )
    rows = (years[0] <= year) & (year <= years[1])
    if not rows.any():
        raise InputError(f"{record.attrs['source']} has no data in {years[0]} to {years[1]}.")
    return record.isel(time=rows)


def weather(
    source: Any = None,
    years: tuple[int, int] | None = None,
    *,
    length: int | None = None,
    stride: int | None = None,
    seed: int = 0,
    extra: str | Sequence[str] = (),
    **options: Any,
) -> Split:
    """Weeks of the eleven weather channels, with the last two calendar years held out.

    Args:
        source: A site's name, `(latitude, longitude)`, files, a frame, `"simulated"` or
            `"simulated_continental"`. By default Plymouth if it is in the data folder, else the
            simulator. A site is downloaded once, and never falls back to another source.
        years: `(first, last)`, both included. A record of under five years holds out its last
            fifth.
        length: Hours in a window: 168, or fewer for a record of under 40 weeks.
        stride: Hours between two windows, by default 24.
        seed: Of the simulator.
        extra: Channels to add after the eleven: `"precipitation"` (mm), `"radiation"` (W/m²), or
            any column of a file. A note names the columns of a file that are left out.
        **options: `pressure`, `"sea"` or `"surface"` (by default the first that is there);
            `provider`, `"cds"` or `"open-meteo"`; and for files, the options of `read`.

    Returns:
        A `Split` of (sequence, time, channel) windows in physical units.
    """
    return split(load_weather(source, years, seed, extra=extra, **options), length, stride)
