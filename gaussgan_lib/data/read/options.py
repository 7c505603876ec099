"""What the caller says about the input, and what the readers hand on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pandas as pd

from ...errors import require_choice
from ..layout import Layout


@dataclass(frozen=True)
class Options:
    """See `read`. Synthetic data is not read `strict`ly: a named column may be absent."""

    time: str | None = None
    id: str | None = None
    group: str | None = None
    columns: Sequence[str] | None = None
    dayfirst: bool | None = None
    timezone: str | None = None
    consecutive: bool = False
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    missing: Sequence[float | str] | None = None
    axes: str | Sequence[str] | None = None
    variable: str | None = None
    point: Any = None
    strict: bool = True

    def find(self, name: str | None, headers: Iterable[str], what: str = "column") -> str | None:
        """The header that the caller means by `name`, in whatever letter case."""
        if name is None:
            return None
        name, headers = str(name), list(headers)
        if name in headers:
            return name
        found = next((header for header in headers if plain(header) == plain(name)), None)
        if found is None and self.strict:
            require_choice(what, name, headers)
        return found


@dataclass
class Table:
    """Columns as a file has them, with what is known of their units (by header) and form."""

    frame: pd.DataFrame
    units: dict[str, str] = field(default_factory=dict)
    layout: Layout = field(default_factory=Layout)
    decimal: str | None = None  # where the file has shown which mark it uses


@lru_cache(maxsize=4096)
def plain(name: object) -> str:
    """A name without its letter case or spacing."""
    return "_".join(str(name).lower().replace("-", " ").replace("_", " ").split())
