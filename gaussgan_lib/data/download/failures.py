"""Saying what to do when a download fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
import urllib3

from ...errors import InputError, WriteError
from ...files import whole_file


class DownloadError(InputError):
    """A data set is absent and could not be fetched."""


@contextmanager
def downloading(path: Path, service: str) -> Iterator[Path]:
    """Yield a draft of `path`, and turn network and disk errors into advice."""
    try:
        with whole_file(path) as draft, _reaching(service, path):
            yield draft
    except WriteError as error:
        raise DownloadError(
            f"{error} Set GAUSSGAN_DATA to a writable folder with free space."
        ) from error


@contextmanager
def _reaching(service: str, path: Path) -> Iterator[None]:
    by_hand = f"put a copy at {path}, or use the 'simulated' source."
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
