"""Giving each column of a table its role: time, label, constant or channel."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import InputError
from ...files import unescaped
from ..layout import Layout
from .headers import Headers, without_clutter
from .labels import find_labels
from .numbers import to_numbers
from .options import Options, Table, plain
from .places import LATITUDES, LONGITUDES, rows_at_point
from .times import find_time, is_counter, is_time_text

CONSTANTS = {*LATITUDES, *LONGITUDES, "elevation", "number", "gaussgan_format"}

log = logging.getLogger(__name__)


@dataclass
class Tidy:
    """Rows of values, in the order of the layout's channels, each with its keys.

    The keys are whichever of time, id, group, part and expver the table has.
    """

    values: np.ndarray
    keys: pd.DataFrame
    layout: Layout


def tidy(table: Table, options: Options) -> Tidy:
    frame, empty_rows = without_clutter(table.frame, options)
    table.frame, layout = rows_at_point(frame, options.point), table.layout
    headers = Headers(table, options)
    chosen = [header for header in map(headers.find, options.columns or ()) if header is not None]
    asked = headers.find(options.time)
    free = [header for header in frame if header not in [*chosen, asked]]
    labels, free = find_labels(table, headers, free, options)
    keys = pd.DataFrame(labels, index=table.frame.index)
    names = {header: headers.names[header] for header in frame if header in [*free, asked]}
    if (time := find_time(table, names, options, asked)) is not None:
        keys["time"] = time
    names = {header: name for header, name in names.items() if header not in layout.time}
    values = _channel_values(table, chosen or _measured(table, names), bool(chosen), keys)
    if values.empty:
        raise InputError(f"It has no column of numbers to use, among {list(frame)[:10]}.")
    layout.channels = {headers.names[header]: header for header in values}
    layout.units = {headers.names[header]: headers.units[header] for header in values}
    dtypes = table.frame.dtypes[values.columns]
    layout.integers = [headers.names[it] for it, dtype in dtypes.items() if dtype.kind in "iu"]
    kept = {layout.id, layout.group, *layout.time, *layout.channels.values(), *layout.constants}
    layout.headers = [header for header in frame if header in kept]
    if len(empty_rows) and time is None and not options.consecutive:
        # With no time to tell, an empty row could be a missing step, so it stays as a gap.
        log.warning(f"{len(empty_rows):,} empty rows count as gaps; --consecutive skips them.")
        index = keys.index.union(empty_rows)
        values, keys = values.reindex(index), keys.reindex(index, method="ffill")
    return Tidy(values.to_numpy(np.float64, copy=True), keys, layout)


def _channel_values(
    table: Table, wanted: list[str], is_chosen: bool, keys: pd.DataFrame
) -> pd.DataFrame:
    """Those of the `wanted` columns that hold numbers, as numbers."""
    values = table.frame[list(dict.fromkeys(wanted))].copy(deep=False)
    for header, dtype in values.dtypes.items():
        if not isinstance(dtype, np.dtype) or dtype.kind not in "biuf":
            column = values[header]
            numbers = None if is_time_text(column) else to_numbers(column, table.decimal)
            values[header] = np.nan if numbers is None else numbers
    has_numbers = values.notna().any()
    for header in values.columns[~has_numbers]:
        if is_chosen:
            raise InputError(f"Column {header!r} holds no numbers.")
        if not _keep_if_constant(table, header):
            _leave_out(table.frame[header], has_keys=not keys.empty)
    return values.loc[:, has_numbers]


def _measured(table: Table, names: dict[str, str]) -> list[str]:
    """The headers that are neither row numbers nor facts about the place."""
    return [
        header
        for header, name in names.items()
        if not (plain(name) in CONSTANTS and _keep_if_constant(table, header))
        and not (plain(name) != "t" and is_counter(table, header, name))
    ]


def _keep_if_constant(table: Table, header: str) -> bool:
    column = table.frame[header]
    if is_constant := bool(column.notna().all() and (column == column.iloc[0]).all()):
        table.layout.constants[header] = unescaped(column.iloc[:1].item())
    return is_constant


def _leave_out(column: pd.Series, has_keys: bool) -> None:
    if not has_keys and column.notna().all() and (column == column.shift()).mean() > 0.75:
        raise InputError(
            f"Column {column.name!r} seems to mark separate sequences. Name it with id= (--id), "
            "or choose the channels with columns= (--columns) if the rows are one record."
        )
    log.warning(f"Column {column.name!r} holds no numbers, and is left out.")
