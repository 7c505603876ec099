"""Giving each column of a table its role: time, id, group, constant or channel."""

import logging
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import InputError
from ..layout import FORMULA_STARTS, Layout
from ..limits import require_size
from ..quantities import implied_unit, is_known_unit
from .numbers import to_numbers
from .options import Options, Table, plain
from .places import LATITUDES, LONGITUDES, rows_at_point
from .times import complete, find_time, is_counter

ID_NAME = re.compile(
    r"id|(sequence|seq|series|trial|session|episode|run|station)(_?id)?"
    r"|(unique|item|sample|example|record|location|meter|device|sensor)_?id"
)
GROUP_NAME = re.compile(r"(subject|participant|patient|person|user|group)(_?id)?")
CONSTANTS = {*LATITUDES, *LONGITUDES, "elevation", "number", "gaussgan_format"}
NAME_AND_UNIT = re.compile(r"(.{1,200}?)(\s?)\s*(?:[(（](.{1,40})[)）]|\[(.{1,40})\])")
SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)

log = logging.getLogger(__name__)


@dataclass
class Tidy:
    """Rows of `values`, each with its `keys`: whichever of time, id, group and expver it has."""

    values: pd.DataFrame
    keys: pd.DataFrame
    layout: Layout


def tidy(table: Table, options: Options) -> Tidy:
    table.frame = rows_at_point(_without_clutter(table.frame, options), options.point)
    frame, layout = table.frame, table.layout
    names, units = _names_and_units(table)

    def header_of(name: str | None) -> str | None:
        by_name = {short: header for header, short in names.items()}
        found = options.find(name, [*by_name, *(it for it in names if it not in by_name)])
        return by_name.get(found, found) if found else None

    chosen = [header_of(name) for name in options.columns or ()]
    asked_time = header_of(options.time)
    free = [header for header in names if header not in [*chosen, asked_time]]
    by_file = options.id == "file" and "file" not in names
    layout.id = layout.id or (None if by_file else header_of(options.id))
    layout.group = header_of(options.group) or _named(GROUP_NAME, free, but=layout.id)
    if not layout.id and (found := _named(ID_NAME, free, but=layout.group)):
        layout.id = None if frame[found].is_unique else found  # else it only numbers the rows
        free.remove(found)
    roles = {"id": layout.id, "group": layout.group, "expver": _named(re.compile("expver"), free)}
    keys = {role: _labels(frame[header], role) for role, header in roles.items() if header}
    rest = {it: names[it] for it in names if it in [*free, asked_time] and it not in roles.values()}
    if (time := find_time(table, rest, options, asked_time)) is not None:
        keys["time"] = time
    rest = {header: name for header, name in rest.items() if header not in layout.time}

    values = {}
    for header in [header for header in chosen if header] or _measured(table, rest):
        numbers = to_numbers(frame[header], table.decimal)
        if numbers is not None and numbers.notna().any():
            values[names[header]] = numbers
            layout.channels[names[header]] = header
            layout.units[names[header]] = units[header] or implied_unit(names[header])
        elif options.columns:
            raise InputError(f"Column {header!r} holds no numbers.")
        elif not _keep_if_constant(table, header):
            _leave_out(frame[header], has_keys=bool(keys))
    if not values:
        raise InputError(f"It has no column of numbers to use, among {list(names)[:10]}.")
    kept = {layout.id, layout.group, *layout.time, *layout.channels.values(), *layout.constants}
    layout.headers = [header for header in frame if header in kept]
    return Tidy(pd.DataFrame(values), pd.DataFrame(keys, index=frame.index), layout)


def _without_clutter(frame: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Clean headers; no empty nameless columns, empty rows at the ends, or closing total."""
    require_size(len(frame), len(options.columns or frame.columns))
    headers = [_unescaped(str(header).strip()) for header in frame.columns]
    frame = frame.set_axis(headers, axis=1).reset_index(drop=True)
    frame = frame.loc[
        :, [bool(it) or frame.iloc[:, i].notna().any() for i, it in enumerate(headers)]
    ]
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {twice!r}. Give each a name of its own.")
    words = [code for code in options.missing or () if isinstance(code, str)]
    frame = frame.mask(frame.isin(words)) if words else frame
    filled = np.flatnonzero(frame.notna().any(axis=1))
    if not len(filled):
        raise InputError("It has no rows of data.")
    if any(SUMMARY.fullmatch(str(cell).strip()) for cell in frame.iloc[filled[-1]]):
        log.warning("The last row is a total, and is left out.")
        filled = filled[:-1]
    # Without labels to tell, an empty row could be a missing step, so it stays as a gap.
    labelled = any(_could_label(frame[header]) for header in frame)
    if labelled and len(filled) < len(frame):
        return frame.iloc[filled]
    return frame.iloc[filled[0] : filled[-1] + 1] if len(filled) else frame


def _could_label(column: pd.Series) -> bool:
    name = plain(column.name)
    return column.dtype.kind in "OMm" or bool(re.search("time|date|step|year|^$|^t$|id$", name))


def _unescaped(text: str) -> str:
    return text[1:] if text[:1] == "'" and text[1:].startswith(FORMULA_STARTS) else text


def _names_and_units(table: Table) -> tuple[dict[str, str], dict[str, str]]:
    """By header. "Load (kW)" is the channel Load in kW, unless another column is Load too."""
    names = {header: header for header in table.frame}
    units = {header: table.units.get(header, "") for header in table.frame}
    for header in table.frame:
        if found := NAME_AND_UNIT.fullmatch(header):
            unit = found[3] or found[4]
            if found[2] or is_known_unit(unit):
                names[header], units[header] = found[1], unit
    clash = pd.Series(names).duplicated(keep=False)
    return {header: header if clash[header] else name for header, name in names.items()}, units


def _named(pattern: re.Pattern[str], headers: list[str], but: str | None = None) -> str | None:
    return next((it for it in headers if it != but and pattern.fullmatch(plain(it))), None)


def _labels(column: pd.Series, role: str) -> pd.Series:
    """Each label in its first spelling. "Anna" and "anna" must not be split as two subjects."""
    if complete(column).dtype.kind != "O":
        return column
    codes, labels = pd.factorize(column)
    spellings = pd.Series(labels.astype(str)).str.strip().map(_unescaped)
    alike = spellings.str.normalize("NFKC")
    alike = alike.str.casefold().str.rstrip(".") if role == "group" else alike
    return pd.Series(spellings.groupby(alike).transform("first").to_numpy()[codes], column.index)


def _measured(table: Table, names: dict[str, str]) -> list[str]:
    """The headers that are neither row numbers nor facts about the place."""
    return [
        header
        for header, name in names.items()
        if not (plain(name) in CONSTANTS and _keep_if_constant(table, header))
        and not (plain(name) != "t" and is_counter(table.frame[header], name))
    ]


def _keep_if_constant(table: Table, header: str) -> bool:
    column = table.frame[header]
    if is_constant := bool((column == column.iloc[0]).all()):
        value = column.iloc[:1].tolist()[0]
        table.layout.constants[header] = _unescaped(value) if isinstance(value, str) else value
    return is_constant


def _leave_out(column: pd.Series, has_keys: bool) -> None:
    if not has_keys and column.notna().all() and (column == column.shift()).mean() > 0.75:
        raise InputError(
            f"Column {column.name!r} seems to mark separate sequences. Name it with id= (--id), "
            "or choose the channels with columns= (--columns) if the rows are one record."
        )
    log.warning(f"Column {column.name!r} holds no numbers, and is left out.")
