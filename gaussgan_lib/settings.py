"""Checking what a user sets, in a model's config or a plan, against the fields' annotations.

A plain `int` is at least 1, and a plain `float` is finite and at least 0. Any other annotation
means what it means to pydantic.
"""

from dataclasses import replace
from types import NoneType
from typing import Annotated, Any, get_args, get_type_hints

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from .errors import InputError, require_choice

# Strict, because "3" or True in place of a number is a slip. A description ends "x must be ...".
Count = Annotated[int, Field(strict=True, ge=0, description="a whole number of at least 0")]
Size = Annotated[int, Field(strict=True, ge=1, description="a whole number of at least 1")]
Share = Annotated[float, Field(strict=True, ge=0, lt=1, description="a number from 0 to below 1")]
Amount = Annotated[
    float, Field(strict=True, ge=0, allow_inf_nan=False, description="a number of at least 0")
]
PLAIN: dict[Any, Any] = {
    int: Size,
    float: Amount,
    bool: Annotated[bool, Field(strict=True, description="True or False")],
    tuple[int, int]: Annotated[tuple[Size, Size], Field(description="two whole numbers from 1")],
    tuple[float, float]: Annotated[tuple[Amount, Amount], Field(description="two numbers")],
}


def changed(config: Any, settings: dict[str, Any], what: str) -> Any:
    """A copy of a frozen dataclass with `settings` in place. `what` names one of them in errors."""
    hints = get_type_hints(type(config), include_extras=True)
    for name in settings:
        require_choice(what, name, hints)
    return replace(config, **{n: checked(n, value, hints[n]) for n, value in settings.items()})


def checked(name: str, value: Any, annotation: Any) -> Any:
    """`value` as the type of `annotation`, or an error that says what `name` must be."""
    if NoneType in get_args(annotation):
        return None if value is None else checked(name, value, get_args(annotation)[0])
    adapter = TypeAdapter(PLAIN.get(annotation, annotation))
    value = value.item() if isinstance(value, np.generic) else value
    try:
        return adapter.validate_python(value)
    except ValidationError as error:
        pydantics = error.errors()[0]["msg"].removeprefix("Input should be ")
        wanted = adapter.json_schema().get("description", pydantics)
        raise InputError(f"{name} must be {wanted}, not {value!r}.") from None
