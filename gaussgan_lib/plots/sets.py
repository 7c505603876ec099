"""What the plots of several sets of sequences share.

`sets` maps a label to (sequence, time, channel) data. The first is the reference: the others are
matched to its channels, and it names the source.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from ..errors import InputError, require_choice
from ..series import Schema, as_sequences, channels_of

Sets = Mapping[str, Any]
TIME_UNITS = {"days": 86400, "h": 3600, "min": 60, "s": 1}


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
    channels = channels_of(reference)
    channel = channels[0] if channel is None else channel
    require_choice("channel", channel, channels)
    index = channels.index(channel)
    return reference, channel, {label: data.values[..., index] for label, data in every.items()}


def thin(rows: Any, most: int) -> Any:
    """At most `most` rows, one from each of as many equal stretches, and always the same ones.

    Every year or subject gets its share. Evenly spaced rows could all fall in one season.
    """
    if len(rows) <= most:
        return rows
    edges = np.arange(most + 1) * len(rows) // most
    return rows[np.random.default_rng(0).integers(edges[:-1], edges[1:])]


def time_axis(sequences: xr.DataArray, steps: int) -> tuple[np.ndarray, str]:
    """The times of the first `steps` steps, in a unit that suits their span, and that unit."""
    step = sequences.attrs.get("step_seconds")
    if step is None:
        return np.arange(steps), "steps"
    unit = next((name for name, size in TIME_UNITS.items() if steps * step >= 4 * size), "s")
    return np.arange(steps) * step / TIME_UNITS[unit], unit
