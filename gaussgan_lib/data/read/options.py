"""What the caller says about the input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, Self

import numpy as np

from ...errors import InputError, require_choice
from ..model_calendars import MONTH_LENGTHS


class NoData(InputError):
    """A file holds nothing. Among others, it is a gap."""


class NoSuchId(InputError):
    """A table lacks the column that `id` names. It may be the synthetic table's."""


class NoSuchDay(InputError):
    """A table has a date that its `calendar` lacks. A synthetic one is then on the real one."""


@dataclass(frozen=True)
class Options:
    """See `read`. In synthetic data, a named column may be absent."""

    time: str | None = None
    id: str | None = None
    group: str | None = None
    columns: Sequence[str] | None = None
    dayfirst: bool | None = None
    timezone: str | None = None
    calendar: str | None = None
    consecutive: bool = False
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    missing: Sequence[float | str] | None = None
    axes: list[str] | None = None
    variable: str | None = None
    point: Any = None
    real_channels: int | None = None  # of the data that this is a synthetic copy of

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        """The caller's options, checked. None stands for the default."""
        known = [it.name for it in fields(cls) if it.name != "real_channels"]
        for name in given:
            require_choice("option", name, known)
        options = {name: value for name, value in given.items() if value is not None}
        if isinstance(options.get("axes"), str):
            options["axes"] = options["axes"].replace(",", " ").split()
        for name in {"axes", "columns", "missing"} & set(options):
            options[name] = [options[name]] if np.isscalar(options[name]) else list(options[name])
        require_choice("decimal mark", options.get("decimal", "."), [".", ","])
        require_choice("calendar", options.get("calendar", "noleap"), MONTH_LENGTHS)
        return cls(**options)

    @property
    def is_synthetic(self) -> bool:
        return self.real_channels is not None

    def find(self, name: str | None, headers: Iterable[str], what: str = "column") -> str | None:
        """The header that the caller means by `name`, in whatever letter case."""
        if name is None:
            return None
        name, headers = str(name), list(headers)
        if name in headers:
            return name
        found = next((header for header in headers if plain(header) == plain(name)), None)
        if found is None and not self.is_synthetic:
            require_choice(what, name, headers)
        return found


@lru_cache(maxsize=4096)
def plain(name: object) -> str:
    """A name without its letter case or spacing."""
    return "_".join(str(name).lower().replace("-", " ").replace("_", " ").split())
