"""What the readers of each format hand on."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...errors import InputError
from ..layout import Layout


@dataclass
class RawTable:
    """Columns as a file has them, with what is known of their units, names and form."""

    frame: pd.DataFrame
    units: dict[str, str] = field(default_factory=dict)  # by header
    layout: Layout = field(default_factory=Layout)
    decimal: str | None = None  # where the file has shown which mark it uses
    names: dict[str, str] = field(default_factory=dict)  # each header without its unit
    notes: list[str] = field(default_factory=list)  # told once, however many files share them

    def leave_out(self, header: str, reason: str) -> None:
        column = f"Column {header!r}" if header else "An unnamed column"
        self.notes.append(f"{column} {reason}, and is left out.")

    def complete(self, header: str) -> pd.Series:
        """A column that must have a value in every row."""
        column = self.frame[header]
        if (absent := ~np.isfinite(column) if column.dtype.kind == "f" else column.isna()).any():
            row = absent.idxmax() + 1
            raise InputError(f"Data row {row} has values but no {header!r}. Fill or drop it.")
        return column
