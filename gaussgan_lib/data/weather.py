"""Hourly weather, split and windowed as in the StatD2GAN paper."""

import pandas as pd
import xarray as xr

from ..errors import require_choice
from ..physics import ZERO_CELSIUS, weather_record
from .simulate_weather import CLIMATES, simulate_weather
from .sites import SITES
from .split import Split, split
from .store import weather_path


def load_weather(
    source: str | None = None, years: tuple[int, int] | None = None, seed: int = 0
) -> xr.DataArray:
    """The whole (time, channel) record behind `weather`."""
    if source is None:
        source = "plymouth" if weather_path("plymouth").exists() else "simulated"
    require_choice("site", source, [*SITES, *CLIMATES])
    if source in CLIMATES:
        return simulate_weather(source, years or (2010, 2019), seed).assign_attrs(location=source)
    table = pd.read_csv(weather_path(source), index_col="valid_time", parse_dates=True)
    if years:
        table = table.loc[str(years[0]) : str(years[1])]
    base = {
        "temperature": table["t2m"] - ZERO_CELSIUS,
        "dew_point": table["d2m"] - ZERO_CELSIUS,
        "pressure": table["msl" if "msl" in table else "sp"] / 100,
        "u": table["u10"],
        "v": table["v10"],
    }
    return weather_record(
        pd.DataFrame(base),
        source=f"{source} ({SITES[source].provider})",
        location=source,
        pressure_level="sea" if "msl" in table else "surface",
    )


def weather(
    source: str | None = None,
    years: tuple[int, int] | None = None,
    *,
    length: int = 168,
    stride: int = 24,
    seed: int = 0,
) -> Split:
    """Weeks of the eleven weather channels, with the last two calendar years held out."""
    return split(load_weather(source, years, seed), length, stride)
