"""Fetching a file, and saying what to do when that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
import urllib3

from ...errors import InputError, WriteError
from ...files import whole_file

TIMEOUT = (8, 20)  # seconds to connect, and between two bytes


class DownloadError(InputError):
    """A data set is absent and could not be fetched."""


def fetch(url: str, path: Path) -> None:
    import pooch

    pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT, chunk_size=2**16)(url, str(path), None)


@contextmanager
def downloading(path: Path, service: str, simulator: str = "simulated") -> Iterator[Path]:
    """Yield a draft of `path`, and turn network and disk errors into advice."""
    try:
        with whole_file(path) as draft, _reaching(service, path, simulator):
            yield draft
    except WriteError as error:
        raise DownloadError(
            f"{error} Set GAUSSGAN_DATA to a writable folder with free space."
        ) from error


@contextmanager
def _reaching(service: str, path: Path, simulator: str) -> Iterator[None]:
    by_hand = f"put a copy at {path}, or use the {simulator!r} source."
    try:
        yield
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", "an error")
        raise DownloadError(f"{service} answered {status}. Try again later, {by_hand}") from error
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise DownloadError(
            f"The connection to {service} failed ({type(error).__name__}). "
            f"Check the network and try again, {by_hand}"
        ) from error
