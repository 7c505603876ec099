"""Users' own data, from files and from memory, as one labelled array."""

import csv
import logging
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile

import pandas as pd
import xarray as xr

from ...errors import InputError
from ...series import channels_of, source_of
from ..layout import Layout
from ..limits import require_size
from .arrays import from_array, oriented
from .assemble import assemble
from .columns import Tidy, tidy
from .datasets import from_xarray
from .files import find_files, is_files, read_file, unpack
from .frames import from_pandas
from .joining import join
from .missing import mask_missing
from .options import NoData, Options
from .raw_table import RawTable

Part = Tidy | xr.DataArray
Pandas = pd.DataFrame | pd.Series
# What the libraries raise for a damaged or malformed file.
UNREADABLE = (
    *(OSError, EOFError, ValueError, LookupError, OverflowError, RuntimeError),
    *(csv.Error, zlib.error, lzma.LZMAError, BadZipFile, pd.errors.ParserWarning),
)

log = logging.getLogger(__name__)


def read(source: Any, *, like: xr.DataArray | None = None, **options: Any) -> xr.DataArray:
    """Read one record as (time, channel), or many sequences as (sequence, time, channel).

    Separators, headers, units, dates and the roles of columns are recognised. Input that is
    ambiguous raises an `InputError` that names the option which settles it.

    Args:
        source: CSV (also compressed), Parquet, netCDF, npy, npz, EPW or Open-Meteo JSON, as a
            path, a folder, a pattern or a list; or a DataFrame, DataArray, Dataset, array or
            tensor, or a list of arrays or of frames.
        like: The real data that this is a synthetic copy of. Its form settles what is ambiguous
            here, and columns named by the options may be absent.
        **options: Any of these:

            - `time`, `id`, `group`: The columns with the time, the sequence and the subject,
              where their names do not tell. `id="file"` makes each file a sequence.
            - `columns`: The channels to keep; by default every column of numbers.
            - `dayfirst`: Whether 01/02/2024 is in February.
            - `decimal`: The decimal mark, `"."` or `","`.
            - `timezone`: The zone of stamps without an offset, such as `"Europe/Oslo"`.
            - `calendar`: Of a climate model's table: `"noleap"`, `"360_day"` or `"all_leap"`.
            - `consecutive`: Take the sorted rows as equal steps, and drop their stamps.
            - `missing`: The codes and words that mean "missing"; by default obvious ones, such
              as -9999.
            - `axes`: The order of an array's axes, such as `"sequence,channel,time"`.
            - `variable`: The array to take from an npz or netCDF file.
            - `point`: `(latitude, longitude)` of the grid cell to take.
            - `encoding`: Of a text file that is not UTF-8.

    Returns:
        A float64 DataArray in the input's units, with the coordinates `channel` and `units`. A
        record is sorted by time, which is UTC where the input gives offsets. Missing values are
        NaN, and so is the padding of sequences of unequal length.
    """
    chosen = Options.of(options)
    chosen = chosen if like is None else _following(like, chosen, is_files(source))
    if is_files(source):
        return _read_files(find_files(source), chosen)
    return _read_memory(source, chosen)


def _read_memory(source: Any, options: Options) -> xr.DataArray:
    is_frames = isinstance(source, list | tuple) and source and isinstance(source[0], Pandas)
    items = source if is_frames else [source]
    parts = [_tidied(_from_memory(item, options), options) for item in items]
    series = _combine(parts, [f"frame {index}" for index in range(len(parts))], options)
    return series.assign_attrs(source=source_of(series))


def _read_files(paths: list[Path], options: Options) -> xr.DataArray:
    names, parts, size, empty = [], [], 0, {}
    for path in paths:
        with _naming(path.name), TemporaryDirectory() as scratch:
            for name, unpacked in unpack(path, Path(scratch), options):
                try:
                    parts.append(_tidied(read_file(unpacked, options), options))
                except NoData as error:
                    empty[name] = error
                    continue
                names.append(name)
                size += parts[-1].values.size
                require_size(size, 1)
    title = paths[0].name + (f" and {len(paths) - 1} more" if paths[1:] else "")
    with _naming(title):
        if not parts:
            raise next(iter(empty.values()))
        if empty:
            log.warning(f"These files hold no data, and are left out: {', '.join(empty)}.")
        return _combine(parts, names, options).assign_attrs(source=title)


def _following(like: xr.DataArray, options: Options, is_file: bool) -> Options:
    """Codes are not looked for unless declared: in synthetic data they are faults to be judged."""
    layout = Layout.of(like)
    formats = " ".join(layout.time.values())
    dayfirst = {"%d": True, "%m": False}.get(formats[:2])
    # Beside text stamps, a named zone is one that the caller gave: `write` keeps to that clock.
    is_text = is_file and "%" in formats and "z" not in formats
    is_local = is_text and not (layout.timezone or "UTC").startswith("UTC")
    return replace(
        options,
        id=options.id or layout.id,
        group=options.group or layout.group,
        timezone=options.timezone or (layout.timezone if is_local else None),
        dayfirst=dayfirst if options.dayfirst is None else options.dayfirst,
        missing=options.missing or [],
        real_channels=like.sizes["channel"],
    )


def _from_memory(data: Any, options: Options) -> RawTable | xr.DataArray:
    if isinstance(data, Pandas | dict):
        return from_pandas(pd.DataFrame(data) if isinstance(data, dict) else data)
    if isinstance(data, xr.DataArray) and data.dims[:1] == ("dim_0",):
        return from_array(data.values, options)
    if isinstance(data, xr.Dataset | xr.DataArray):
        return from_xarray(data, options)
    return from_array(data, options)


def _tidied(content: RawTable | xr.DataArray, options: Options) -> Part:
    if isinstance(content, RawTable):
        return tidy(content, options)
    values = mask_missing(content.values, channels_of(content), options)
    return content.copy(deep=False, data=values)


def _combine(parts: list[Part], names: list[str], options: Options) -> xr.DataArray:
    tables = [part for part in parts if isinstance(part, Tidy)]
    if len(tables) == len(parts):
        return oriented(assemble(join(tables, names, options), options), options)
    arrays = [part for part in parts if isinstance(part, xr.DataArray)]
    if len(parts) == 1:
        return arrays[0]
    if tables or any(array.ndim == 3 or "time" in array.coords for array in arrays):
        raise InputError("Only tables, or arrays of one sequence each, can be read together.")
    return from_array([array.values for array in arrays], Options())


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one line that starts with its name."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error.__cause__
    except UnicodeError as error:
        raise InputError(
            f"{name}: It is not UTF-8 text. Save it as CSV UTF-8, or give its encoding, such as "
            "cp1252 or utf-16, with encoding= (--encoding)."
        ) from error
    except UNREADABLE as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"{name}: It is damaged or cannot be read: {reason}") from error
