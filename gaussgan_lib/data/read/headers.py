"""A table's headers, and the rows and columns around it that hold no data."""

import re
from collections import Counter

import pandas as pd

from ...errors import InputError
from ...files import unescaped
from ...units import is_known_unit
from ...variables import implied_unit
from ..limits import require_size
from .options import NoData, Options
from .raw_table import RawTable

NAME_AND_UNIT = re.compile(r"(.{1,200}?)(\s{0,9})(?:[(（](.{1,40})[)）]|\[(.{1,40})\])")
SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


def name_columns(table: RawTable) -> None:
    """The header "Load (kW)" is the channel Load in kW, unless another column is Load too."""
    names = {header: header for header in table.frame.columns.tolist()}
    for header in names:
        found = NAME_AND_UNIT.fullmatch(header)
        if found and (found[2] or is_known_unit(found[3] or found[4])):
            names[header], table.units[header] = found[1], found[3] or found[4]
    uses = Counter(names.values())
    table.names = {header: header if uses[name] > 1 else name for header, name in names.items()}
    table.units = {it: table.units.get(it) or implied_unit(table.names[it]) for it in names}


def header_named(table: RawTable, name: str | None, options: Options) -> str | None:
    """The header that the caller means, with or without its unit."""
    spellings = {short: header for header, short in table.names.items()}
    spellings |= {header: header for header in table.names}
    found = options.find(name, spellings)
    return None if found is None else spellings[found]


def remove_clutter(table: RawTable, options: Options) -> pd.Index:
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
    empty = frame.index[:0]
    if frame.empty or frame.iloc[:, 0].hasnans:
        is_empty = frame.isna().all(axis=1)
        frame, empty = frame[~is_empty], frame.index[is_empty]
    text = [header for header, dtype in frame.dtypes.items() if dtype.kind == "O"]
    labels = [
        it for it in text if len(frame) and SUMMARY.fullmatch(str(frame[it].iloc[-1]).strip())
    ]
    if labels:
        table.notes.append("The last row is a total, and is left out.")
        frame = frame.iloc[:-1]
        # The word turned its column, such as the year, into text.
        whole = [it for it in labels if frame[it].astype(str).str.fullmatch(r"[1-9]\d{0,9}").all()]
        frame = frame.astype(dict.fromkeys(whole, "int64"))
    if frame.empty:
        raise NoData("It has no rows of data.")
    table.frame = frame
    return empty[(frame.index[0] < empty) & (empty < frame.index[-1])]
