"""The columns that say which sequence, subject or ERA5 version a row belongs to."""

import re

import pandas as pd

from .headers import Headers, complete, unescaped
from .options import Options, Table, plain

ID_NAME = re.compile(
    r"id|(sequence|seq|series|trial|session|episode|run|station)(_?id)?"
    r"|(unique|item|sample|example|record|location|meter|device|sensor)_?id"
)
GROUP_NAME = re.compile(r"(subject|participant|patient|person|user|group)(_?id)?")


def find_labels(
    table: Table, headers: Headers, free: list[str], options: Options
) -> tuple[dict[str, pd.Series], list[str]]:
    """The labels by role, and the headers among `free` that are still without a role."""
    frame, layout = table.frame, table.layout
    if options.id != "file" or "file" in frame:
        layout.id = headers.find(options.id) or layout.id
    layout.group = headers.find(options.group)
    free = [header for header in free if header not in (layout.id, layout.group)]
    named = [it for it in free if ID_NAME.fullmatch(plain(it)) or GROUP_NAME.fullmatch(plain(it))]
    row_numbers = [it for it in named if plain(it).endswith("id") and frame[it].is_unique]
    named = [it for it in named if it not in row_numbers and _could_be_labels(frame[it])]
    groups = [header for header in named if GROUP_NAME.fullmatch(plain(header))]
    ids = [header for header in named if header not in groups]
    # Of several, the finest: "group" beside "subject" is a cohort, and no unit to hold out.
    layout.group = layout.group or max(groups, key=lambda it: frame[it].nunique(), default=None)
    layout.id = layout.id or max(ids, key=lambda it: frame[it].nunique(), default=None)
    expver = next((header for header in free if plain(header) == "expver"), None)
    roles = {"id": layout.id, "group": layout.group, "expver": expver}
    labels = {role: _spelt_alike(frame[header], role) for role, header in roles.items() if header}
    if others := [header for header in ids if header != layout.id]:
        labels["part"] = frame.groupby(others, dropna=False).ngroup()  # a session's trials, say
    taken = {*roles.values(), *row_numbers, *named}
    return labels, [header for header in free if header not in taken]


def _could_be_labels(column: pd.Series) -> bool:
    """A column called "user" may as well be a share of CPU time."""
    if column.dtype.kind not in "iuf":
        return True
    is_whole = bool((column.dropna() % 1 == 0).all())
    comes_in_runs = (column == column.shift()).mean() >= 0.5
    is_plain_id = plain(column.name).endswith("id") or plain(column.name) == "subject"
    return is_whole and (is_plain_id or comes_in_runs or column.value_counts().min() >= 4)


def _spelt_alike(column: pd.Series, role: str) -> pd.Series:
    """Each label in its first spelling: "Anna" and "anna" must not be split as two subjects."""
    if complete(column).dtype.kind != "O":
        return column
    codes, labels = pd.factorize(column)
    spellings = pd.Series(labels.astype(str)).str.strip().map(unescaped)
    alike = spellings.str.normalize("NFKC")
    alike = alike.str.casefold().str.rstrip(".") if role == "group" else alike
    return pd.Series(spellings.groupby(alike).transform("first").to_numpy()[codes], column.index)
