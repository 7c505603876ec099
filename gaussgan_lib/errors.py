"""The errors that users are meant to read."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and, where it can, the fix.

    It is a `ValueError`. The `gaussgan` command prints it and exits with status 2.
    """


class WriteError(InputError, OSError):
    """A file could not be written. Whatever was there before is untouched."""


class TrainingDiverged(RuntimeError):
    """A loss or a weight stopped being finite."""


def require_choice(what: str, value: object, choices: Collection[str]) -> None:
    """Refuse a name that is not one of `choices`, suggesting the nearest."""
    if isinstance(value, str) and value in choices:
        return
    nearest = get_close_matches(str(value), list(choices), n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise InputError(f"Unknown {what} {value!r}.{hint} Choose from: {', '.join(choices)}.")


def require_whole(what: str, value: object, least: int = 1, most: int | None = None) -> None:
    """Refuse anything but a whole number from `least` to `most`. `what` starts the sentence."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if least <= number and (most is None or number <= most):
            return
    span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    raise InputError(f"{what} must be a whole number {span}, not {value!r}.")
