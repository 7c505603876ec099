"""Checking the settings that a user changes in a profile."""

import math
from dataclasses import replace
from types import NoneType, UnionType
from typing import Any, get_args, get_type_hints

import numpy as np

from ..errors import InputError, require_choice

MAY_BE_ZERO = ("epochs", "burn_in")  # endings of the counts that need not be positive
SHARES = ("dropout", "momentum", "average_decay")


def changed(config: Any, settings: dict[str, Any], model: str) -> Any:
    """A copy of a frozen config with `settings` in place."""
    hints, plain = get_type_hints(type(config)), {}
    for name, value in settings.items():
        require_choice(f"{model} setting", name, hints)
        plain[name] = value = value.item() if isinstance(value, np.generic) else value
        kinds = get_args(hints[name]) if isinstance(hints[name], UnionType) else [hints[name]]
        if value is None and NoneType in kinds:
            continue
        is_valid, wanted = _check(name, kinds[0], value)
        if not is_valid:
            raise InputError(f"{name} must be {wanted}, not {value!r}.")
    return replace(config, **plain)


def _check(name: str, kind: Any, value: Any) -> tuple[bool, str]:
    """Whether `value` suits the setting, and what would."""
    if kind is int:
        least = 0 if name.endswith(MAY_BE_ZERO) else 1
        return type(value) is int and value >= least, f"a whole number of at least {least}"
    if kind is float:
        limit, wanted = (1, "from 0 to below 1") if name in SHARES else (math.inf, "of at least 0")
        return type(value) in (int, float) and 0 <= value < limit, f"a number {wanted}"
    if kind in (bool, str):
        return isinstance(value, kind), "True or False" if kind is bool else "a name"
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    is_valid = is_pair and all(_check(name, get_args(kind)[0], part)[0] for part in value)
    return is_valid, "two whole numbers of at least 1" if int in get_args(kind) else "two numbers"
