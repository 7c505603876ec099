"""Writing CSV. Arrow turns numbers into text several times as fast as `DataFrame.to_csv`."""

import bz2
import gzip
import lzma
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import xarray as xr

from ...files import FORMULA
from ...units import standard_unit
from ..layout import Layout
from ..quantities import implied_unit, quantity_of
from .rows import to_frame

OPENERS: dict[str, Any] = {
    ".gz": partial(gzip.open, compresslevel=6),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
CELLS_AT_ONCE = 10**6


def write_csv(series: xr.DataArray, path: Path, layout: Layout) -> None:
    frame = to_frame(series, layout, as_text=True)
    separator = "\t" if path.suffix.lower() == ".tsv" else layout.separator
    # An empty cell would be lost between spaces, or as a blank line.
    missing = "NaN" if separator == " " or frame.shape[1] == 1 else ""
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    opener = OPENERS.get(path.suffix.lower(), open)
    with opener(path, "wt", encoding="utf-8") as file:
        for row in _header_rows(list(frame), layout, separator):
            print(separator.join(row), file=file)
        for batch in table.to_batches(CELLS_AT_ONCE // frame.shape[1]):
            cells = [_cells(it, separator, layout.decimal) for it in batch.columns]
            lines = pc.binary_join_element_wise(
                *cells, separator, null_handling="replace", null_replacement=missing
            )
            print("\n".join(lines.to_numpy(zero_copy_only=False)), file=file)


def _header_rows(headers: list[str], layout: Layout, separator: str) -> list[list[str]]:
    def as_cells(row: list[str]) -> list[str]:
        return _cells(pa.array(row), separator, layout.decimal).to_pylist()

    unit_of = {header: layout.units[name] for name, header in layout.channels.items()}
    units = [unit_of.get(header, "") for header in headers]
    if layout.units_row:
        return [as_cells(headers), [cell or "-" for cell in as_cells(units)]]
    return [as_cells(list(map(_with_unit, headers, units)))]


def _with_unit(header: str, unit: str) -> str:
    """Weather that loses its unit could not be read back, so a bare name gets it in brackets."""
    is_lost = unit and quantity_of(header) and standard_unit(unit) != implied_unit(header)
    return f"{header} ({unit})" if is_lost else header


def _cells(column: pa.Array, separator: str, decimal: str) -> pa.Array:
    """Arrow's own writer knows no decimal comma, and quotes either all text or none."""
    cells = column.cast(pa.string())
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        cells = cells if decimal == "." else pc.replace_substring(cells, ".", decimal)
        if separator != decimal:
            return cells
    else:
        cells = pc.replace_substring_regex(cells, FORMULA.pattern, r"'\0")  # as `files.escaped`
    needs_quotes = pc.match_substring_regex(cells, f'["\r\n{separator}]')
    if not pc.any(needs_quotes).as_py():
        return cells
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, quoted, cells)
