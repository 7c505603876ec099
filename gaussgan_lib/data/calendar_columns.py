"""Columns that only repeat the date, such as a weekday. They are no channels.

A model would draw them at random, so they are written from the time stamps instead.
"""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

WEEKDAY = r"(week_?day|day_?of_?(the_)?week|dow|wday|day)(_?name)?"
# Each kind of column: the names that it goes by, and its values from a column's `dt`.
CALENDAR: dict[str, tuple[str, Callable[[Any], pd.Series]]] = {
    "year": ("year|yyyy|yr", lambda time: time.year),
    "quarter": ("quarter", lambda time: time.quarter),
    "month": ("month|mo|mnth", lambda time: time.month),
    "week": ("week(_?of_?year|_?number)?", lambda time: time.isocalendar().week),
    "day": ("day(_?of_?month)?|dy", lambda time: time.day),
    "day of year": ("day(_?of_?year)?|doy", lambda time: time.day_of_year),
    "hour": ("hour(_?of_?day)?|hr", lambda time: time.hour),
    "minute": ("minute", lambda time: time.minute),
    "Monday is 0": (WEEKDAY, lambda time: time.day_of_week),
    "Monday is 1": (WEEKDAY, lambda time: time.day_of_week + 1),
    "Sunday is 0": (WEEKDAY, lambda time: (time.day_of_week + 1) % 7),
    "Sunday is 1": (WEEKDAY, lambda time: (time.day_of_week + 1) % 7 + 1),
    "day name": (WEEKDAY, lambda time: time.day_name()),
    "short day name": (WEEKDAY, lambda time: time.day_name().str[:3]),
    "is weekday": ("(is_?)?weekday", lambda time: (time.day_of_week < 5).astype(int)),
    "is weekend": ("(is_?)?weekend", lambda time: (time.day_of_week >= 5).astype(int)),
}
ANY_NAME = re.compile("|".join(names for names, _ in CALENDAR.values()))


def is_called(kind: str, name: str) -> bool:
    return bool(re.fullmatch(CALENDAR[kind][0], name))


def calendar_values(kind: str, time: pd.Series) -> pd.Series:
    return CALENDAR[kind][1](time.dt)


def calendar_kind(name: str, column: pd.Series, time: pd.Series) -> str | None:
    """The kind that has this name and agrees in every row; "hr" may as well be a heart rate."""
    for kind in CALENDAR:
        if is_called(kind, name) and (column == calendar_values(kind, time)).fillna(False).all():
            return kind
    return None
