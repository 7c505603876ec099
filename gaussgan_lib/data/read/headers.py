"""A table's headers, and the rows and columns around it that hold no data."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from ...errors import InputError
from ...files import unescaped
from ...units import is_known_unit
from ...variables import implied_unit
from ..limits import require_size
from .options import NoData, Options, Table

NAME_AND_UNIT = re.compile(r"(.{1,200}?)(\s{0,9})(?:[(（](.{1,40})[)）]|\[(.{1,40})\])")
SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


def name_columns(table: Table) -> None:
    """The header "Load (kW)" is the channel Load in kW, unless another column is Load too."""
    names = {header: header for header in table.frame.columns.tolist()}
    for header in names:
        found = NAME_AND_UNIT.fullmatch(header)
        if found and (found[2] or is_known_unit(found[3] or found[4])):
            names[header], table.units[header] = found[1], found[3] or found[4]
    uses = Counter(names.values())
    table.names = {header: header if uses[name] > 1 else name for header, name in names.items()}
    table.units = {it: table.units.get(it) or implied_unit(table.names[it]) for it in names}


def header_named(table: Table, name: str | None, options: Options) -> str | None:
    """The header that the caller means, with or without its unit."""
    spellings = {short: header for header, short in table.names.items()}
    spellings |= {header: header for header in table.names}
    found = options.find(name, spellings)
    return None if found is None else spellings[found]


def remove_clutter(table: Table, options: Options) -> pd.Index:
    """Keep the rows with data, numbered as they came. Returns the empty rows among them."""
    require_size(len(table.frame), len(options.columns or table.frame.columns))
    frame = table.frame
    headers = [unescaped(str(header).strip()) for header in frame.columns.tolist()]
    frame.columns, frame.index = pd.Index(headers, object), pd.RangeIndex(len(frame))
    if words := [code for code in options.missing or () if isinstance(code, str)]:
        frame = frame.mask(frame.isin(words))
    if "" in headers:
        frame = frame.loc[:, (frame.columns != "") | frame.notna().any().to_numpy()]
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {twice!r}. Give each a name of its own.")
    is_filled = frame.iloc[:, :1].notna().to_numpy().any(axis=1)
    if not is_filled.all():
        is_filled = frame.notna().to_numpy().any(axis=1)
    rows = np.flatnonzero(is_filled)
    if len(rows) and any(SUMMARY.fullmatch(str(cell).strip()) for cell in frame.iloc[rows[-1]]):
        table.notes.append("The last row is a total, and is left out.")
        rows = rows[:-1]
    if not len(rows):
        raise NoData("It has no rows of data.")
    table.frame = frame if len(rows) == len(frame) else frame.iloc[rows]
    return pd.Index(rows[0] + np.flatnonzero(~is_filled[rows[0] : rows[-1]]))
