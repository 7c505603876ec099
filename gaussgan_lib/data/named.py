"""A data set as a plan names it: a file, site, archive, benchmark, simulator or function."""

import copy
import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from ..errors import InputError, require_choice
from ..source_code import import_named, names_code
from .benchmark import BENCHMARKS, benchmark
from .download import NAMES
from .download.archives import ARCHIVES
from .download.benchmarks import BENCHMARK_FILES, find_benchmark
from .motion import motion
from .read.files import find_files
from .sites import SITES, as_point, find_site
from .split import Split, split
from .store import motion_path, weather_path
from .weather import weather


@dataclass(frozen=True)
class DataSet:
    """`loader(source, **options)` gives its split. Making one checks it, and reads nothing."""

    loader: Callable[..., Split]
    source: Any
    options: dict[str, Any] = field(default_factory=dict)
    name: str | None = None

    def __post_init__(self) -> None:
        is_text = isinstance(self.source, str) and not as_point(self.source)
        if is_text and not names_code(self.source) and _word(self.source) not in NAMES:
            if self.source.isidentifier() and not os.path.exists(self.source):  # noqa: PTH110
                require_choice("data set or file", _word(self.source), NAMES)
            find_files(self.source)

    @classmethod
    def of(cls, given: Any) -> Self:
        """From a source, or a mapping of `source`, perhaps a `name`, and its loader's options."""
        options = dict(given) if isinstance(given, Mapping) else {"source": given}
        if "source" not in options:
            raise InputError(f"The data set {given} needs a source, such as a file.")
        source, name = options.pop("source"), options.pop("name", None)
        if names_code(source):
            return cls(_from_function, source, options, name or source)
        if _word(source) in BENCHMARKS:
            return cls(benchmark, source, options, name)
        if _word(source) in ARCHIVES or "activity" in options:
            return cls(motion, source, options, name)
        if source is None or _word(source) in NAMES or _point(source):
            return cls(weather, source, options, name)
        return cls(_as_split, source, options, name)

    @property
    def needs_download(self) -> bool:
        if _word(self.source) in ARCHIVES:
            return not motion_path(_word(self.source)).exists()
        if _word(self.source) in BENCHMARK_FILES:
            return not find_benchmark(_word(self.source))
        is_site = _word(self.source) in SITES or _point(self.source)
        return bool(is_site) and not weather_path(find_site(self.source)[0]).exists()

    def load(self) -> Split:
        """The split, which is downloaded first if need be."""
        if self.loader in (motion, benchmark):
            known = list(inspect.signature(self.loader).parameters)[1:]
            for option in self.options:
                require_choice("option", option, known)
        data = self.loader(self.source, **self.options)
        if self.name is None:
            return data
        named = copy.copy(data)
        named.train = data.train.assign_attrs(location=str(self.name))
        return named


def _word(source: Any) -> str:
    return source.strip().lower() if isinstance(source, str) else ""


def _point(source: Any) -> tuple[float, float] | None:
    return as_point(source) if isinstance(source, str | list | tuple) else None


def _as_split(source: Any, **options: Any) -> Split:
    if isinstance(source, Split) and options:
        raise InputError(f"The data is split already, so it takes no {', '.join(options)}.")
    return source if isinstance(source, Split) else split(source, **options)


def _from_function(name: str, **options: Any) -> Split:
    function = import_named(name)
    try:
        inspect.signature(function).bind(**options)
    except TypeError as error:
        raise InputError(f"Cannot call {name}: {error}.") from error
    return _as_split(function(**options))
