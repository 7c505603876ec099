"""ERA5 for one point from Open-Meteo's archive, which needs no key."""

import logging
import os
import time
from pathlib import Path

import pandas as pd
import requests
from tqdm.auto import tqdm

from ...physics import ZERO_CELSIUS, wind_components
from ..sites import Site
from .failures import DownloadError

NAME, LABEL = "Open-Meteo", "ERA5 via Open-Meteo"
URL = "https://archive-api.open-meteo.com/v1/archive"
VARIABLES = [
    "temperature_2m",
    "dew_point_2m",
    "pressure_msl",
    "surface_pressure",
    "wind_speed_10m",
    "wind_direction_10m",
]
# Left to its defaults, the service mixes models, moves to a land cell and downscales.
PLAIN_ERA5 = {
    "models": "era5",
    "cell_selection": "nearest",
    "elevation": "nan",
    "timezone": "GMT",
    "wind_speed_unit": "ms",
}
YEARS_A_REQUEST = 5
TIMEOUT = (5, 24)  # seconds to connect, and to answer
RATE_LIMIT_PAUSE = 61

log = logging.getLogger(__name__)


def fetch(site: Site, start: pd.Timestamp, end: pd.Timestamp, scratch: Path) -> pd.DataFrame:
    """Hourly values under ERA5's short names and in its units, indexed by UTC time."""
    parts: list[pd.DataFrame] = []
    for year in tqdm(range(start.year, end.year + 1, YEARS_A_REQUEST), NAME, leave=False):
        last = min(end, pd.Timestamp(year + YEARS_A_REQUEST - 1, 12, 31))
        parts.append(_request(site, f"{year}-01-01", f"{last:%Y-%m-%d}", patient=bool(parts)))
    log.warning("Weather data by Open-Meteo.com (CC BY 4.0), free for non-commercial use only.")
    hourly = pd.concat(parts)
    u, v = wind_components(hourly["wind_speed_10m"], hourly["wind_direction_10m"])
    return pd.DataFrame(
        {
            "u10": u,
            "v10": v,
            "d2m": hourly["dew_point_2m"] + ZERO_CELSIUS,
            "t2m": hourly["temperature_2m"] + ZERO_CELSIUS,
            "msl": hourly["pressure_msl"] * 100,
            "sp": hourly["surface_pressure"] * 100,
        }
    )


def _request(site: Site, start: str, end: str, patient: bool) -> pd.DataFrame:
    """A `patient` request sits out the limit per minute, which a long record alone can reach."""
    query = PLAIN_ERA5 | {
        "latitude": str(site.latitude),
        "longitude": str(site.longitude),
        "start_date": start,
        "end_date": end,
        "hourly": ",".join(VARIABLES),
    }
    reply = requests.get(os.environ.get("GAUSSGAN_OPEN_METEO_URL", URL), query, timeout=TIMEOUT)
    if patient and reply.status_code == 429 and "minutely" in reply.text.lower():
        log.warning("Waiting a minute for Open-Meteo's rate limit.")
        time.sleep(RATE_LIMIT_PAUSE)
        return _request(site, start, end, patient=False)
    try:
        if reply.status_code in (400, 429):
            raise DownloadError(
                f"Open-Meteo refused the request ({reply.json()['reason']}). "
                "Try again later, or set up a key and choose the provider 'cds'."
            )
        reply.raise_for_status()
        hourly = reply.json()["hourly"]
        return pd.DataFrame(hourly, pd.to_datetime(hourly["time"]))[VARIABLES].astype(float)
    except (KeyError, TypeError, requests.JSONDecodeError) as error:
        raise DownloadError(
            "The reply is not Open-Meteo's data. Check for a login page or proxy on this network."
        ) from error
