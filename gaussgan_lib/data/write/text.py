"""Writing CSV. Arrow does it in a quarter of the time of `DataFrame.to_csv`."""

import bz2
import csv
import gzip
import lzma
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import xarray as xr

from ...files import FORMULA, escaped
from ...units import standard_unit
from ...variables import implied_unit, variable_named
from ..layout import Layout
from .rows import to_frame

OPENERS: dict[str, Any] = {
    ".gz": partial(gzip.open, compresslevel=6),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def write_csv(series: xr.DataArray, path: Path, layout: Layout) -> None:
    frame = to_frame(series, layout, as_text=True)
    separator = "\t" if path.suffix.lower() == ".tsv" else layout.separator
    # An empty cell would be lost between spaces, or as a blank line.
    missing = "NaN" if separator == " " or frame.shape[1] == 1 else ""
    cells = frame.apply(_cells, decimal=layout.decimal, missing=missing)
    # Arrow quotes all text or none.
    text = (column for _, column in cells.select_dtypes(exclude="number").items())
    has_marks = any(column.str.contains(f'["\r\n{separator}]').any() for column in text)
    quoting = "needed" if has_marks else "none"
    form = pa.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=quoting)
    with OPENERS.get(path.suffix.lower(), open)(path, "wt", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(_header_rows(layout))
        file.flush()
        pa.csv.write_csv(pa.Table.from_pandas(cells, nthreads=1), file.buffer, form)


def _header_rows(layout: Layout) -> list[list[str]]:
    unit_of = {header: layout.units[name] for name, header in layout.channels.items()}
    units = {header: unit_of.get(header, "") for header in layout.headers}
    if layout.units_row:
        return [list(map(escaped, units)), [escaped(unit) or "-" for unit in units.values()]]
    return [[escaped(_with_unit(header, unit)) for header, unit in units.items()]]


def _with_unit(header: str, unit: str) -> str:
    """A known variable that loses its unit could not be read back, so it gets it in brackets."""
    is_lost = unit and variable_named(header) and standard_unit(unit) != implied_unit(header)
    return f"{header} ({unit})" if is_lost else header


def _cells(column: pd.Series, decimal: str, missing: str) -> pd.Series:
    """Text that no spreadsheet runs, and numbers, which Arrow writes only with a point."""
    if column.dtype.kind not in "iuf":
        text = column.astype(str)
        return text.mask(text.str.contains(FORMULA.pattern), "'" + text)
    if decimal == "." and not missing:
        return column
    digits = pa.array(column).cast(pa.string()).to_pandas()
    return digits.str.replace(".", decimal).fillna(missing)
