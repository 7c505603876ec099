"""The two motion archives."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import is_zipfile

from ..store import motion_path
from .failures import DownloadError, downloading, fetch


@dataclass(frozen=True)
class Archive:
    title: str
    url: str
    sha256: str | None = None


ARCHIVES = {
    "unimib": Archive(
        "UniMiB SHAR",
        "https://www.dropbox.com/s/x2fpfqj0bpf8ep6/UniMiB-SHAR.zip?dl=1",
        "365a396729c0755b4ba8ef8ee0ba52a0621aa535282470546d8a663ff2567160",
    ),
    # The commit in the address fixes the content.
    "motionsense": Archive(
        "MotionSense",
        "https://github.com/mmalekzadeh/motion-sense/raw/"
        "261cb0d60611a049ab38127738e42cc510ed50f4/data/A_DeviceMotion_data.zip",
    ),
}


def download_archive(name: str) -> Path:
    path, archive = motion_path(name), ARCHIVES[name]
    if path.exists():
        return path
    import pooch

    with downloading(path, f"the host of {archive.title}") as draft:
        fetch(archive.url, draft)
        if not is_zipfile(draft) or archive.sha256 not in (None, pooch.file_hash(str(draft))):
            raise DownloadError(
                f"What {archive.url} sent is not the {archive.title} archive. "
                f"Get it from its authors and put it at {path}."
            )
    return path
