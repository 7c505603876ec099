"""The columns that say which sequence, subject or ERA5 version a row belongs to."""

import re

import pandas as pd

from ...errors import InputError
from ...files import unescaped
from .headers import header_named
from .options import NoSuchId, Options, plain
from .raw_table import RawTable
from .times import is_time_text

ID_NAME = re.compile(
    r"id|(sequence|seq|series|trial|session|episode|run|station)(_?id)?"
    r"|(unique|item|sample|example|record|location|meter|device|sensor)_?id"
)
GROUP_NAME = re.compile(r"(subject|participant|patient|person|user|group)(_?id)?")


def find_labels(
    table: RawTable, free: list[str], options: Options
) -> tuple[dict[str, pd.Series], list[str]]:
    """The labels by role, and the headers among `free` that are still without a role."""
    frame, layout = table.frame, table.layout
    if options.id != "file" or "file" in frame:
        try:
            layout.id = header_named(table, options.id, options) or layout.id
        except InputError as error:
            raise NoSuchId(str(error)) from None
    layout.group = header_named(table, options.group, options)
    free = [header for header in free if header not in (layout.id, layout.group)]
    named = [it for it in free if ID_NAME.fullmatch(plain(it)) or GROUP_NAME.fullmatch(plain(it))]
    row_numbers = [it for it in named if plain(it).endswith("id") and _is_unique(frame[it])]
    named = [it for it in named if it not in row_numbers and _could_be_labels(frame[it])]
    if len(named) == 1 and not (layout.id or layout.group) and _may_be_measured(frame, named[0]):
        if not options.columns:
            raise InputError(
                f"Column {named[0]!r} could be a measurement or a label. Choose the channels "
                "with columns= (--columns), or name it with id= or group= (--id, --group)."
            )
        named = []
    groups = [header for header in named if GROUP_NAME.fullmatch(plain(header))]
    ids = [header for header in named if header not in groups]
    layout.group = layout.group or _finest(frame, groups)
    layout.id = layout.id or _finest(frame, ids)
    expver = next((header for header in free if plain(header) == "expver"), None)
    roles = {"id": layout.id, "group": layout.group, "expver": expver}
    labels = {role: _spelt_alike(table.complete(it), role) for role, it in roles.items() if it}
    if others := [header for header in ids if header != layout.id]:
        labels["part"] = frame.groupby(others, dropna=False).ngroup()  # a session's trials, say
    for header in row_numbers:
        table.leave_out(header, "only numbers the rows")
    for header in (it for it in named if it not in (layout.id, layout.group)):
        table.leave_out(header, "only labels the rows")
    taken = {*roles.values(), *row_numbers, *named}
    return labels, [header for header in free if header not in taken]


def _is_unique(column: pd.Series) -> bool:
    return column.head(1000).is_unique and column.is_unique  # the first rows mostly settle it


def _finest(frame: pd.DataFrame, headers: list[str]) -> str | None:
    """A "group" beside a "subject" is a cohort, and no unit to hold out."""
    return frame[headers].nunique().idxmax() if headers[1:] else next(iter(headers), None)


def _could_be_labels(column: pd.Series) -> bool:
    """A column called "user" may as well be a share of CPU time."""
    if column.dtype.kind not in "iuf":
        return True
    is_whole = column.dtype.kind != "f" or bool((column.dropna() % 1 == 0).all())
    if not is_whole or _is_plain_id(column):
        return is_whole
    comes_in_runs = (column == column.shift()).mean() >= 0.5
    return comes_in_runs or column.value_counts().min() >= 4


def _is_plain_id(column: pd.Series) -> bool:
    return plain(column.name).endswith("id") or plain(column.name) == "subject"


def _may_be_measured(frame: pd.DataFrame, header: str) -> bool:
    """Numbers that keep coming back along one clock may be a count of persons, or a switch."""
    column = frame[header]
    if column.dtype.kind not in "iuf" or _is_plain_id(column):
        return False
    comes_back = (column != column.shift()).sum() > 3 * column.nunique()
    return comes_back and any(is_time_text(frame[it]) and frame[it].is_unique for it in frame)


def _spelt_alike(column: pd.Series, role: str) -> pd.Series:
    """Each label in its first spelling: "Anna" and "anna" must not be split as two subjects."""
    if column.dtype.kind != "O":
        return column
    codes, labels = pd.factorize(column)
    spellings = pd.Series(labels.astype(str)).str.strip().map(unescaped)
    alike = spellings.str.normalize("NFKC")
    alike = alike.str.casefold().str.rstrip(".") if role == "group" else alike
    return pd.Series(spellings.groupby(alike).transform("first").to_numpy()[codes], column.index)
