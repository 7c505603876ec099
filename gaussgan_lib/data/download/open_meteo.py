"""ERA5 for one point from Open-Meteo's archive, which needs no key."""

import logging
import os
import time
from pathlib import Path

import pandas as pd
import requests
import xarray as xr
from tqdm.auto import tqdm

from ...physics import derivation
from ...series import labelled
from ...variables import VARIABLES, Variable
from ..sites import Site
from .failures import DownloadError

NAME, LABEL = "Open-Meteo", "ERA5 via Open-Meteo"
URL = "https://archive-api.open-meteo.com/v1/archive"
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
RATE_LIMIT_PAUSE, MOST_PAUSES = 61, 3

log = logging.getLogger(__name__)


def fetch(
    site: Site, start: pd.Timestamp, end: pd.Timestamp, variables: list[Variable], scratch: Path
) -> xr.DataArray:
    """An hourly record in UTC, from which the `variables` follow."""
    offered = {variable.name: variable for variable in VARIABLES if variable.open_meteo}
    found = [derivation(variable.name, offered) for variable in variables]
    asked = [it for it in offered.values() if any(way and it.name in way.inputs for way in found)]
    names, parts = [variable.open_meteo for variable in asked], []
    for year in tqdm(range(start.year, end.year + 1, YEARS_A_REQUEST), NAME, leave=False):
        last = min(end, pd.Timestamp(year + YEARS_A_REQUEST - 1, 12, 31))
        parts.append(_request(site, f"{year}-01-01", f"{last:%Y-%m-%d}", names))
    log.warning("Weather data by Open-Meteo.com (CC BY 4.0), free for non-commercial use only.")
    hourly = pd.concat(parts)
    record = labelled(hourly.to_numpy(), names, [variable.unit for variable in asked])
    return record.assign_coords(time=hourly.index.to_numpy())


def _request(site: Site, start: str, end: str, names: list[str]) -> pd.DataFrame:
    query = PLAIN_ERA5 | {
        "latitude": str(site.latitude),
        "longitude": str(site.longitude),
        "start_date": start,
        "end_date": end,
        "hourly": ",".join(names),
    }
    reply = _get(query)
    try:
        if reply.status_code in (400, 429):
            raise DownloadError(
                f"Open-Meteo refused the request ({reply.json()['reason']}). "
                "Try again later, or set up a key and choose the provider 'cds'."
            )
        reply.raise_for_status()
        hourly = reply.json()["hourly"]
        return pd.DataFrame(hourly, pd.to_datetime(hourly["time"]))[names].astype(float)
    except (KeyError, TypeError, requests.JSONDecodeError) as error:
        raise DownloadError(
            "The reply is not Open-Meteo's data. Check for a login page or proxy on this network."
        ) from error


def _get(query: dict[str, str]) -> requests.Response:
    """Sits out the limit per minute, which earlier years, sites or programs may have used up."""
    url = os.environ.get("GAUSSGAN_OPEN_METEO_URL", URL)
    for _ in range(MOST_PAUSES):
        reply = requests.get(url, query, timeout=TIMEOUT)
        if reply.status_code != 429 or "minutely" not in reply.text.lower():
            return reply
        log.warning("Waiting a minute for Open-Meteo's rate limit.")
        time.sleep(RATE_LIMIT_PAUSE)
    return requests.get(url, query, timeout=TIMEOUT)
