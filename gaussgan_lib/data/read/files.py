"""Finding files, unpacking them, and telling their formats apart by content."""

import bz2
import glob
import gzip
import lzma
import re
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any
from zipfile import ZipFile

import xarray as xr

from ...errors import InputError
from ..limits import MOST_BYTES
from .arrays import npz_member, read_npy
from .datasets import read_netcdf
from .frames import read_parquet
from .options import Options
from .providers import read_epw, read_ndbc, read_open_meteo_json
from .raw_table import RawTable
from .text import read_text

Reader = Callable[[Path, Options], RawTable | xr.DataArray]
COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# By how a file starts.
READERS: dict[bytes, Reader] = {
    rb"\x93NUMPY": read_npy,
    rb"PAR1": read_parquet,
    rb"\x89HDF|CDF[\x01\x02\x05]": read_netcdf,
    rb"\[?\{": read_open_meteo_json,
    rb"(?s)LOCATION,.*DESIGN CONDITIONS": read_epw,
    rb"#YY.*[\r\n]#yr": read_ndbc,
}
SPREADSHEET = "It is a spreadsheet. Save it as CSV."
REFUSED = {
    b"GRIB": "It is GRIB. Ask the provider for netCDF or CSV.",
    b"\xd0\xcf\x11\xe0": SPREADSHEET,
    b"\x80": "It is a pickle, which is never loaded. Save it as CSV, Parquet or npy.",
}
DATA_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".nc", ".parquet", ".epw", ".json", ".npy"),
    *(".gz", ".bz2", ".xz"),
)


def is_files(source: Any) -> bool:
    items = source if isinstance(source, list | tuple) and source else [source]
    return all(isinstance(item, str | PathLike) for item in items)


def find_files(source: Any) -> list[Path]:
    """The files meant by a path, a folder, a pattern such as era5_*.nc, or a list of those."""
    if isinstance(source, list | tuple):
        return [path for item in source for path in find_files(item)]
    path = Path(source).expanduser()
    if path.is_dir():
        found = sorted(child for child in path.iterdir() if is_data(child.name))
    else:
        found = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
    if not found:
        raise InputError(f"There is no data file at {source}.")
    return found


def is_data(name: str) -> bool:
    return name.lower().endswith(DATA_SUFFIXES) and not Path(name).name.startswith((".", "_"))


def unpack(path: Path, scratch: Path, options: Options) -> Iterator[tuple[str, Path]]:
    """The name of a file, or of each member if it is an archive, and where it lies unpacked."""
    if not path.is_file():
        raise InputError("It is not a plain file. Save piped data to a file first.")
    start = _start(path)
    opener = next((it for magic, it in COMPRESSIONS.items() if start.startswith(magic)), None)
    if opener:
        with opener(path) as packed:
            yield path.name, _copied(packed, scratch)
    elif start.startswith(b"PK\x03\x04"):
        with ZipFile(path) as archive:
            for name in _members(archive, options):
                with archive.open(name) as packed:
                    yield name, _copied(packed, scratch)
    else:
        yield path.name, path


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512).removeprefix(b"\xef\xbb\xbf")


def _members(archive: ZipFile, options: Options) -> list[str]:
    names = archive.namelist()
    if "[Content_Types].xml" in names or "content.xml" in names:
        raise InputError(SPREADSHEET)
    if all(name.endswith(".npy") for name in names):
        names = [npz_member(archive, options)]
    names = sorted(filter(is_data, names))
    if not names:
        raise InputError("It is an archive with no data file in it.")
    _require_bytes(sum(archive.getinfo(name).file_size for name in names))
    return names


def _copied(packed: IO[bytes], scratch: Path) -> Path:
    with NamedTemporaryFile(dir=scratch, delete=False) as file:
        while block := packed.read(2**22):
            _require_bytes(file.tell() + len(block))
            file.write(block)
    return Path(file.name)


def _require_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"It holds over {MOST_BYTES / 10**9:g} GB, the limit. Use a part of it.")


def read_file(path: Path, options: Options) -> RawTable | xr.DataArray:
    start = _start(path)
    for magic, message in REFUSED.items():
        if start.startswith(magic):
            raise InputError(message)
    reader = next((it for magic, it in READERS.items() if re.match(magic, start)), read_text)
    if reader is not read_netcdf:  # of a large grid, only the chosen cell is loaded
        _require_bytes(path.stat().st_size)
    return reader(path, options)
