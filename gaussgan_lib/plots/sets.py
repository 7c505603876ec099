"""What the plots of several `sets` of sequences share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from ..errors import InputError, require_choice
from ..physics import DAY, HOUR
from ..series import Schema, as_sequences, channels_of, columns_of, step_of

Sets = Mapping[str, Any]
TIME_UNITS = {"days": DAY, "h": HOUR, "min": 60, "s": 1}


def matched(sets: Sets) -> tuple[xr.DataArray, dict[str, xr.DataArray]]:
    """The reference, and every set with the reference's channels."""
    if not isinstance(sets, Mapping) or not sets:
        raise InputError('Give the data with labels, as in {"real": data.train, "synthetic": x}.')
    (first, reference), *others = sets.items()
    reference = as_sequences(reference, f"{first} data")
    schema = Schema.of(reference)
    rest = {str(label): schema.match(data, f"{label} data") for label, data in others}
    return reference, {str(first): reference} | rest


def one_channel(sets: Sets, channel: str | None) -> tuple[xr.DataArray, str, dict[str, np.ndarray]]:
    """The reference, the channel's name (the first by default), and (sequence, time) values."""
    reference, every = matched(sets)
    (channel,) = chosen_channels(reference, channel, 1)
    return reference, channel, values_of(every, channel)


def chosen_channels(
    reference: xr.DataArray, channels: str | Sequence[str] | None, most: int
) -> list[str]:
    """The named channels, checked; by default the first `most` that are no sine or cosine."""
    names = channels_of(reference)
    if channels is None:
        return [names[index] for index in columns_of(reference).scalars[:most]]
    chosen = [str(name) for name in np.atleast_1d(channels)]
    for name in chosen:
        require_choice("channel", name, names)
    return chosen


def values_of(every: Mapping[str, xr.DataArray], channel: str) -> dict[str, np.ndarray]:
    """One channel of matched sets, as (sequence, time) values."""
    return {label: data.sel(channel=channel).values for label, data in every.items()}


def time_axis(sequences: xr.DataArray, steps: int) -> tuple[np.ndarray, str]:
    """The times of the first `steps` steps, in a unit that suits their span, and that unit."""
    step = step_of(sequences)
    if step is None:
        return np.arange(steps), "steps"
    unit = next((name for name, size in TIME_UNITS.items() if steps * step >= 4 * size), "s")
    return np.arange(steps) * step / TIME_UNITS[unit], unit
