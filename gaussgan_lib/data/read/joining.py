"""Several tables as one, and what is said about them."""

import logging
from itertools import compress

import numpy as np
import pandas as pd

from ...errors import InputError
from ..layout import Layout
from .columns import Tidy
from .options import Options, plain
from .places import LATITUDES, LONGITUDES

SAME_PLACE = 0.01  # degrees

log = logging.getLogger(__name__)


def join(parts: list[Tidy], names: list[str], options: Options) -> Tidy:
    """Dated files make one record. Undated ones, or any with id="file", are a sequence each."""
    rows = parts[0] if len(parts) == 1 else _stacked(parts, names, options)
    _drop_empty_channels(rows, options)
    for note in dict.fromkeys(rows.notes):
        log.warning(note)
    return rows


def _stacked(parts: list[Tidy], names: list[str], options: Options) -> Tidy:
    layout, frames = parts[0].layout, []
    _keep_shared_labels(parts)
    for part, name in zip(parts, names, strict=True):
        _require_alike(parts[0], part, f"{name} and {names[0]}", options)
        frames.append(pd.DataFrame(part.values, columns=_adopt(layout, part.layout), copy=False))
    keys = pd.concat([part.keys for part in parts], ignore_index=True)
    if options.id == "file" or not _is_dated(parts[0]):
        keys["file"] = np.repeat(np.arange(len(parts)), [len(part.keys) for part in parts])
        keys["id"] = keys.get("id", pd.Series(np.array(names)[keys["file"]]))
    values = pd.concat(frames)[list(layout.channels)].to_numpy(copy=True)
    notes = [note for part in parts for note in part.notes]
    for header, value in list(layout.constants.items()):
        if any(part.layout.constants.get(header, value) != value for part in parts):
            notes.append(f"Column {header!r} differs from file to file, and is left out.")
            layout.headers.remove(header)
            del layout.constants[header]
    if any(part.layout.point != layout.point for part in parts) and options.id == "file":
        layout.point = None
    return Tidy(values, keys, layout, notes)


def _keep_shared_labels(parts: list[Tidy]) -> None:
    """Text counts as fixed in its sequences only if it is so in every file."""
    shared = set.intersection(*(set(part.layout.fixed) for part in parts))
    for part in parts:
        others = [header for header in part.layout.fixed if header not in shared]
        part.notes += [f"Column {header!r} holds no numbers, and is left out." for header in others]
        part.keys = part.keys.drop(columns=others)
        part.layout.fixed = [header for header in part.layout.fixed if header in shared]


def _adopt(layout: Layout, other: Layout) -> list[str]:
    """Add the channels that only `other` has, and return all of its own in `layout`'s spelling."""
    spelling = {plain(channel): channel for channel in layout.channels}
    for channel, header in other.channels.items():
        if plain(channel) not in spelling:
            layout.channels[channel], layout.units[channel] = header, other.units[channel]
            layout.headers.append(header)
    layout.ends_step |= other.ends_step  # only the months in which clocks change can show it
    return [it if it in layout.channels else spelling[plain(it)] for it in other.channels]


def _is_dated(part: Tidy) -> bool:
    return "time" in part.keys and part.keys["time"].dtype.kind == "M"


def _require_alike(first: Tidy, other: Tidy, both: str, options: Options) -> None:
    if (set(first.keys) ^ set(other.keys)) - {"expver"} or _is_dated(first) != _is_dated(other):
        raise InputError(f"{both} do not have the same time, id and group columns.")
    if first.layout.calendar != other.layout.calendar:
        raise InputError(f"{both} have different calendars. Read them apart.")
    for channel, unit in other.layout.units.items():
        if first.layout.units.get(channel, unit) != unit:
            raise InputError(f"{both} give {channel!r} in different units.")
    pairs = zip(_place(first.layout), _place(other.layout), strict=False)
    if options.id != "file" and any(abs(here - there) > SAME_PLACE for here, there in pairs):
        raise InputError(f"{both} are for different places. Read them apart, or with id='file'.")


def _place(layout: Layout) -> list[float]:
    facts = layout.constants.items()
    return layout.point or [it for header, it in facts if plain(header) in LATITUDES + LONGITUDES]


def _drop_empty_channels(rows: Tidy, options: Options) -> None:
    """Judged over all files: a column that is empty in one month only has a gap."""
    layout, is_kept = rows.layout, ~np.isnan(rows.values[0])
    is_kept[~is_kept] = ~np.isnan(rows.values[:, ~is_kept]).all(axis=0)
    if not is_kept.any():
        raise InputError(f"It has no column of numbers to use, among {layout.headers[:10]}.")
    for channel in list(compress(layout.channels, ~is_kept)):
        header = layout.channels.pop(channel)
        if options.columns:
            raise InputError(f"Column {header!r} holds no numbers.")
        rows.notes.append(f"Column {header!r} holds no numbers, and is left out.")
        layout.headers.remove(header)
        del layout.units[channel]
    rows.values = rows.values if is_kept.all() else rows.values[:, is_kept]
