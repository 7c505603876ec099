"""Dataclasses and named tuples of arrays as the flat mappings that a model file holds."""

from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from ..base import Arrays, prefixed, under


def flatten(name: str, part: Any) -> Arrays:
    if is_dataclass(part):
        members = {field.name: getattr(part, field.name) for field in fields(part)}
    elif isinstance(part, tuple):
        members = part._asdict()  # type: ignore[attr-defined]
    elif isinstance(part, list):
        members = {str(index): member for index, member in enumerate(part)}
    else:
        return {name: np.asarray(part)}
    state: Arrays = {}
    for key, member in members.items():
        state |= flatten(key, member)
    return prefixed(name, state)


def rebuild(name: str, kind: Any, state: Arrays) -> Any:
    """The inverse of `flatten`, led by the type annotations."""
    if kind is np.ndarray:
        return state[name]
    if kind in (bool, int, float, str):
        return state[name].item()
    members = under(name, state)
    if get_origin(kind) is list:
        count = len({key.partition("/")[0] for key in members})
        return [rebuild(str(index), get_args(kind)[0], members) for index in range(count)]
    return kind(**{name: rebuild(name, it, members) for name, it in get_type_hints(kind).items()})
