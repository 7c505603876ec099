"""A table's headers, and the rows and columns around it that hold no data."""

import logging
import re

import numpy as np
import pandas as pd

from ...errors import InputError
from ...files import unescaped
from ...units import is_known_unit
from ..limits import require_size
from ..quantities import implied_unit
from .options import Options, Table

NAME_AND_UNIT = re.compile(r"(.{1,200}?)(\s{0,9})(?:[(（](.{1,40})[)）]|\[(.{1,40})\])")
SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)

log = logging.getLogger(__name__)


class Headers:
    """The header "Load (kW)" is the channel Load in kW, unless another column is Load too."""

    def __init__(self, table: Table, options: Options) -> None:
        self.options = options
        names = {header: header for header in table.frame}
        self.units = {header: table.units.get(header, "") for header in names}
        for header in names:
            found = NAME_AND_UNIT.fullmatch(header)
            if found and (found[2] or is_known_unit(found[3] or found[4])):
                names[header], self.units[header] = found[1], found[3] or found[4]
        clash = pd.Series(names).duplicated(keep=False)
        self.names = {header: header if clash[header] else it for header, it in names.items()}
        self.units = {it: self.units[it] or implied_unit(name) for it, name in self.names.items()}

    def find(self, name: str | None) -> str | None:
        """The header that the caller means, with or without its unit."""
        spellings = {short: header for header, short in self.names.items()}
        spellings |= {header: header for header in self.names}
        found = self.options.find(name, spellings)
        return None if found is None else spellings[found]


def without_clutter(frame: pd.DataFrame, options: Options) -> tuple[pd.DataFrame, pd.Index]:
    """The rows with data, numbered as they came, and the numbers of empty rows among them."""
    require_size(len(frame), len(options.columns or frame.columns))
    headers = [unescaped(str(header).strip()) for header in frame.columns]
    # A copy has one block for each dtype, which makes every later step quick on a wide table.
    frame = frame.copy().set_axis(headers, axis=1).reset_index(drop=True)
    words = [code for code in options.missing or () if isinstance(code, str)]
    frame = frame.mask(frame.isin(words)) if words else frame
    present = frame.notna()
    frame = frame.loc[:, (frame.columns != "") | present.any().to_numpy()]
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {twice!r}. Give each a name of its own.")
    is_filled = present.any(axis=1).to_numpy()
    rows = np.flatnonzero(is_filled)
    if len(rows) and any(SUMMARY.fullmatch(str(cell).strip()) for cell in frame.iloc[rows[-1]]):
        log.warning("The last row is a total, and is left out.")
        rows = rows[:-1]
    if not len(rows):
        raise InputError("It has no rows of data.")
    empty = pd.Index(rows[0] + np.flatnonzero(~is_filled[rows[0] : rows[-1]]))
    return frame if len(rows) == len(frame) else frame.iloc[rows], empty


def complete(column: pd.Series) -> pd.Series:
    """A column that must have a value in every row."""
    if (absent := ~np.isfinite(column) if column.dtype.kind == "f" else column.isna()).any():
        row = column.index[absent][0]
        raise InputError(f"Data row {row + 1} has values but no {column.name!r}. Fill or drop it.")
    return column
