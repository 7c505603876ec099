"""ERA5 for one point from the Copernicus Climate Data Store, through `cdsapi`."""

import os
import time
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
import requests
from tqdm.auto import tqdm

from ..read import read
from ..sites import Site
from .failures import DownloadError

NAME, LABEL = "The Climate Data Store", "ERA5"
DATASET = "reanalysis-era5-single-levels-timeseries"
HOME = "https://cds.climate.copernicus.eu"
VARIABLES = [
    "10m_u_component_of_wind",
    "10m_v_component_of_wind",
    "2m_dewpoint_temperature",
    "2m_temperature",
    "mean_sea_level_pressure",
    "surface_pressure",
]
# Seconds. With no answer at all, the greeting and two tries of the first request take 27.
GREETING_TIMEOUT, TIMEOUT, PAUSE = 4, 11, 1.0
LONGEST_QUEUE = 3600
KEY_ADVICE = (
    f"Copy the two lines from {HOME}/how-to-api into ~/.cdsapirc, "
    "or choose the provider 'open-meteo', which needs no key."
)


class TooCostly(DownloadError):
    """The request is over the service's cost limit."""


def is_set_up() -> bool:
    settings = os.environ.get("CDSAPI_RC", "~/.cdsapirc")
    return "CDSAPI_KEY" in os.environ or Path(settings).expanduser().exists()


def fetch(site: Site, start: pd.Timestamp, end: pd.Timestamp, scratch: Path) -> pd.DataFrame:
    """Hourly values under ERA5's short names, indexed by UTC time."""
    files = _retrieve_in_parts(_client(), site, start, end, scratch)
    # Naming the point makes the reader refuse a reply for some other place.
    return read(files, point=(site.latitude, site.longitude)).to_pandas()


def _client() -> Any:
    import cdsapi

    try:
        url, key, _ = cdsapi.api.get_url_key_verify(None, None, None)
    except Exception:  # cdsapi raises nothing narrower
        raise DownloadError(f"No CDS address and key are set up. {KEY_ADVICE}") from None
    if ":" in key or url.rstrip("/").endswith("/v2"):
        raise DownloadError(f"The CDS settings are for the system retired in 2024. {KEY_ADVICE}")
    # A failed greeting only warns; the request that follows will say what is wrong.
    with warnings.catch_warnings(action="ignore"):
        client = cdsapi.Client(
            quiet=True,
            timeout=GREETING_TIMEOUT,
            retry_max=1,  # the default of 500 would sleep for hours when offline
            sleep_max=PAUSE,
            wait_until_complete=False,
        )
    client.client.timeout, client.client.maximum_tries = TIMEOUT, 2
    return client


def _retrieve_in_parts(
    client: Any, site: Site, start: pd.Timestamp, end: pd.Timestamp, scratch: Path
) -> list[Path]:
    try:
        return [_retrieve(client, site, start, end, scratch / f"from-{start.year}")]
    except TooCostly:
        if start.year == end.year:
            raise
    middle = (start.year + end.year) // 2
    halves = (start, pd.Timestamp(middle, 12, 31)), (pd.Timestamp(middle + 1, 1, 1), end)
    return [file for half in halves for file in _retrieve_in_parts(client, site, *half, scratch)]


def _retrieve(
    client: Any, site: Site, start: pd.Timestamp, end: pd.Timestamp, target: Path
) -> Path:
    from ecmwf.datastores import processing

    request = {
        "variable": VARIABLES,
        "location": {"latitude": site.latitude, "longitude": site.longitude},
        "date": [f"{start:%Y-%m-%d}/{end:%Y-%m-%d}"],
        "data_format": "csv",
    }
    try:
        job = client.retrieve(DATASET, request)
        _wait(job, f"CDS queue, {start.year}-{end.year}")
        job.download(str(target))
    except requests.HTTPError as error:
        if getattr(error.response, "status_code", 500) >= 500:
            raise
        raise _refusal(error, client.key) from None
    except (processing.DownloadError, processing.ProcessingFailedError, AssertionError) as error:
        raise DownloadError(f"The CDS request did not complete ({error}). Try again.") from None
    return target


def _wait(job: Any, title: str) -> None:
    deadline, pause = time.monotonic() + LONGEST_QUEUE, PAUSE
    with tqdm(desc=title, bar_format="{desc}: {elapsed}", leave=False) as clock:
        while not job.results_ready:
            if time.monotonic() > deadline:
                raise DownloadError(
                    f"The CDS has kept request {job.request_id} waiting for too long. "
                    "Try again later, or choose the provider 'open-meteo'."
                )
            time.sleep(pause)
            pause = min(1.5 * pause, 15 * PAUSE)
            clock.update()


def _refusal(error: Any, key: str) -> DownloadError:
    reason = " ".join(str(error).replace(key, "[key]").splitlines()[1:])
    if error.response.status_code == 401:
        return DownloadError(f"The CDS did not accept the key. {KEY_ADVICE}")
    if "licences not accepted" in reason:
        return DownloadError(
            "The ERA5 licence has not been accepted. Accept it once at "
            f"{HOME}/datasets/{DATASET}?tab=download#manage-licences and try again."
        )
    if "cost limits exceeded" in reason:
        return TooCostly(
            "Even one year is over the CDS cost limit. Choose the provider 'open-meteo'."
        )
    return DownloadError(
        f"The CDS refused the request ({error.response.status_code} {reason}). "
        "Try again later, or choose the provider 'open-meteo'."
    )
