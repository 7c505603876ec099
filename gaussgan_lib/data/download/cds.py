"""ERA5 for one point from the Copernicus Climate Data Store, through `cdsapi`."""

import os
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import requests
import xarray as xr
from tqdm.auto import tqdm

from ...variables import Variable
from ..read import read
from ..sites import Site
from .failures import DownloadError

NAME, LABEL = "The Climate Data Store", "ERA5"
DATASET = "reanalysis-era5-single-levels-timeseries"
HOME = "https://cds.climate.copernicus.eu"
# Seconds. With no answer at all, the greeting and two tries of the first request take 27.
GREETING_TIMEOUT, TIMEOUT, PAUSE = 4, 11, 1.0
LONGEST_QUEUE = 3600
MOST_FAILURES = 20  # in a row, of a queued job: an outage of about five minutes
KEY_ADVICE = (
    f"Copy the two lines from {HOME}/how-to-api into ~/.cdsapirc, "
    "or choose the provider 'open-meteo', which needs no key."
)


class TooCostly(DownloadError):
    """The request is over the service's cost limit."""


def is_set_up() -> bool:
    settings = os.environ.get("CDSAPI_RC", "~/.cdsapirc")
    return "CDSAPI_KEY" in os.environ or Path(settings).expanduser().exists()


def fetch(
    site: Site, start: pd.Timestamp, end: pd.Timestamp, variables: list[Variable], scratch: Path
) -> xr.DataArray:
    """An hourly record of the `variables`, in UTC."""
    request = {
        "variable": [variable.cds for variable in variables],
        "location": {"latitude": site.latitude, "longitude": site.longitude},
        "data_format": "csv",
    }
    files = _retrieve_in_parts(_client(), request, start, end, scratch)
    # Naming the point makes the reader refuse a reply for some other place.
    return read(files, point=(site.latitude, site.longitude))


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
    client: Any, request: dict[str, Any], start: pd.Timestamp, end: pd.Timestamp, scratch: Path
) -> list[Path]:
    dated = request | {"date": [f"{start:%Y-%m-%d}/{end:%Y-%m-%d}"]}
    try:
        return [_retrieve(client, dated, scratch / f"{start.year}-{end.year}")]
    except TooCostly:
        if start.year == end.year:
            raise
    middle = (start.year + end.year) // 2
    halves = (start, pd.Timestamp(middle, 12, 31)), (pd.Timestamp(middle + 1, 1, 1), end)
    return [file for half in halves for file in _retrieve_in_parts(client, request, *half, scratch)]


def _retrieve(client: Any, request: dict[str, Any], target: Path) -> Path:
    from ecmwf.datastores import processing

    try:
        job = client.retrieve(DATASET, request)
        try:
            _collect(job, target)
        except BaseException:
            with suppress(requests.RequestException):
                job.delete()  # or it would keep one of the account's few places in the queue
            raise
    except requests.HTTPError as error:
        if getattr(error.response, "status_code", 500) >= 500:
            raise
        raise _refusal(error, client.key) from None
    except (processing.DownloadError, processing.ProcessingFailedError, AssertionError) as error:
        raise DownloadError(f"The CDS request did not complete ({error}). Try again.") from None
    return target


def _collect(job: Any, target: Path) -> None:
    """Wait for a job and fetch its file. The job outlives an outage, so the wait does too."""
    deadline, pause, failures = time.monotonic() + LONGEST_QUEUE, PAUSE, 0
    with tqdm(desc=f"CDS queue, {target.name}", bar_format="{desc}: {elapsed}", leave=False) as bar:
        while True:
            try:
                if job.results_ready:
                    job.download(str(target))
                    return
                failures = 0
            except requests.RequestException as error:
                failures += 1
                status = getattr(error.response, "status_code", 500)
                if failures > MOST_FAILURES or (status < 500 and status not in (408, 429)):
                    raise
            if time.monotonic() > deadline:
                raise DownloadError(
                    f"The CDS has kept request {job.request_id} waiting for too long. "
                    "Try again later, or choose the provider 'open-meteo'."
                )
            time.sleep(pause)
            pause = min(1.5 * pause, 15 * PAUSE)
            bar.update()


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
