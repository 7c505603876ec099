"""Giving each column of a table its role: time, label, constant or channel."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import InputError
from ...files import unescaped
from ...series import PLACING
from ..layout import Layout
from .headers import header_named, name_columns, remove_clutter
from .labels import find_labels
from .numbers import to_numbers
from .options import Options, plain
from .places import LATITUDES, LONGITUDES, point_among, rows_at_point
from .raw_table import RawTable
from .times import find_time, is_counter, is_time_text

# Facts about the place or the file, where they are the same in every row.
FACTS = {*LATITUDES, *LONGITUDES, "elevation", "number", "climate_id", "gaussgan_format"}
# Names of our own keys and coordinates.
TAKEN = {*PLACING, "time", "channel", "units", "elapsed", "file", "part", "expver"}


@dataclass
class Tidy:
    """Rows of values, in the order of the layout's channels, each with its keys.

    The keys are whichever of time, id, group, part and expver the table has, and the layout's
    `fixed` columns.
    """

    values: np.ndarray
    keys: pd.DataFrame
    layout: Layout
    notes: list[str]


def tidy(table: RawTable, options: Options) -> Tidy:
    empty_rows = remove_clutter(table, options)
    table.frame, layout = rows_at_point(table.frame, options.point), table.layout
    name_columns(table)
    wanted = [header_named(table, name, options) for name in options.columns or ()]
    chosen = [header for header in dict.fromkeys(wanted) if header is not None]
    asked = header_named(table, options.time, options)
    free = [header for header in table.names if header not in chosen and header != asked]
    labels, free = find_labels(table, free, options)
    keys = pd.DataFrame(labels, table.frame.index, copy=False)
    if (time := find_time(table, free, asked, list(labels.values()), options)) is not None:
        keys["time"] = time
    measured = chosen or [it for it in free if it not in layout.time and _is_measured(table, it)]
    layout.fixed = [it for it in measured if not chosen and _is_fixed_text(table, it, labels)]
    for header in layout.fixed:
        keys[header] = table.frame[header].astype(str).map(unescaped)
        measured.remove(header)
    kinds = {header: dtype.kind for header, dtype in table.frame.dtypes.items()}
    channels = [
        header
        for header in measured
        if kinds[header] in "biuf" or _holds_numbers(table, header, bool(chosen), not keys.empty)
    ]
    _describe(table, channels)
    layout.integers = [table.names[header] for header in channels if kinds[header] in "iu"]
    values = table.frame[channels]
    if time is not None and time.hasnans:
        values, keys = values[time.notna()], keys[time.notna()]
    if len(empty_rows) and time is None and not options.consecutive:
        # With no time to tell, an empty row could be a missing step, so it stays as a gap.
        table.notes.append(
            f"{len(empty_rows):,} empty rows count as gaps; --consecutive skips them."
        )
        index = keys.index.union(empty_rows)
        values, keys = values.reindex(index), keys.reindex(index, method="ffill")
    return Tidy(values.to_numpy(np.float64, copy=True), keys, layout, table.notes)


def _is_measured(table: RawTable, header: str) -> bool:
    name = plain(table.names[header])
    if name != "t" and is_counter(table, header):
        table.leave_out(header, "only numbers the rows")
        return False
    return not (name in FACTS and _keep_if_constant(table, header))


def _is_fixed_text(table: RawTable, header: str, labels: dict[str, pd.Series]) -> bool:
    """Such as a class: the same all through each sequence, and shared by some of them."""
    column, keys = table.frame[header], [it for role, it in labels.items() if role != "expver"]
    if not keys or column.dtype.kind != "O" or column.hasnans or header in TAKEN:
        return False
    by_sequence = column.groupby(keys)
    if not (1 < column.nunique() < by_sequence.ngroups and (by_sequence.nunique() == 1).all()):
        return False
    return not is_time_text(column) and to_numbers(column, table.decimal) is None


def _holds_numbers(table: RawTable, header: str, is_chosen: bool, has_keys: bool) -> bool:
    """Turn a column of text into numbers. Else it is carried as a constant, or left out."""
    column = table.frame[header]
    if not is_time_text(column) and (numbers := to_numbers(column, table.decimal)) is not None:
        table.frame[header] = numbers
        return True
    if is_chosen:
        raise InputError(f"Column {header!r} holds no numbers.")
    if _keep_if_constant(table, header):
        return False
    if not has_keys and column.notna().all() and (column == column.shift()).mean() > 0.75:
        raise InputError(
            f"Column {header!r} seems to mark separate sequences. Name it with id= (--id), "
            "or choose the channels with columns= (--columns) if the rows are one record."
        )
    table.leave_out(header, "holds no numbers")
    return False


def _keep_if_constant(table: RawTable, header: str) -> bool:
    column = table.frame[header]
    if is_constant := bool(column.notna().all() and (column == column.iloc[0]).all()):
        table.layout.constants[header] = unescaped(column.iloc[:1].item())
    return is_constant


def _describe(table: RawTable, channels: list[str]) -> None:
    """Complete the layout, given the headers of the channels."""
    layout, names = table.layout, table.names
    if not channels:
        raise InputError(f"It has no column of numbers to use, among {list(names)[:10]}.")
    layout.channels = {names[header]: header for header in channels}
    layout.units = {names[header]: table.units[header] for header in channels}
    kept = {layout.id, layout.group, *layout.time, *channels, *layout.constants, *layout.fixed}
    layout.headers = [header for header in names if header in kept]
    facts = {names[header]: value for header, value in layout.constants.items()}
    layout.point = layout.point or point_among(facts)
