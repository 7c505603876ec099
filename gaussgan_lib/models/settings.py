"""Checking the settings that a user changes in a profile."""

from dataclasses import fields, replace
from typing import Any, get_args, get_type_hints

import numpy as np

from ..errors import InputError, require_choice

MAY_BE_ZERO = ("epochs", "burn_in")  # endings of the counts that need not be positive


def changed(config: Any, settings: dict[str, Any], model: str) -> Any:
    """A copy of a frozen config with `settings` in place."""
    hints = get_type_hints(type(config))
    settings = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in settings.items()
    }
    for name, value in settings.items():
        require_choice(f"{model} setting", name, [field.name for field in fields(config)])
        kinds = (
            get_args(hints[name]) if hints[name] in (int | None, float | None) else [hints[name]]
        )
        if value is None and type(None) in kinds:
            continue
        least = 0 if name.endswith(MAY_BE_ZERO) else 1
        if int in kinds and not (type(value) is int and value >= least):
            raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
        if float in kinds and not (type(value) in (int, float) and value >= 0):
            raise InputError(f"{name} must be a number of at least 0, not {value!r}.")
        if hints[name] == tuple[int, int] and not _is_pair_of_counts(value):
            raise InputError(f"{name} must be two whole numbers of at least 1, not {value!r}.")
    return replace(config, **settings)


def _is_pair_of_counts(value: Any) -> bool:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    return is_pair and all(type(count) is int and count >= 1 for count in value)
