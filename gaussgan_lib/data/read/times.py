"""Which columns of a table hold its time."""

import re

import pandas as pd

from ...errors import InputError
from ..calendar_columns import ANY_NAME, calendar_kind, is_called
from ..layout import Layout
from ..steps import DAY
from .dates import CLOCK, guess_format, parse_dates, to_utc
from .headers import complete
from .numbers import to_numbers
from .numeric_dates import numeric_dates
from .options import Options, Table, plain

TIME_NAME = re.compile(
    r"(valid_|local_|utc_|unix_)?(time|date)_?(time|stamp)?(_(utc|s|ms))?|ts|datum"
)
# These are the time only where their values rise; "t" may as well be a temperature.
COUNTERS = {
    *("", "unnamed:_0", "index", "no", "no.", "nr", "#", "row", "sample", "frame"),
    *("t", "step", "time_step", "timestep", "seconds", "elapsed", "epoch", "year", "day"),
}
PARTS = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M"}


def find_time(
    table: Table, names: dict[str, str], options: Options, asked: str | None
) -> pd.Series | None:
    """Each row's time, as UTC dates or numbers. `names` has each free header's name, less unit.

    The columns that it came from are noted in the table's layout.
    """
    frame, layout = table.frame, table.layout
    kinds = {header: dtype.kind for header, dtype in frame.dtypes.items()}
    candidates = [asked] if asked else sorted(names, key=lambda it: not _is_named(names[it]))
    date = next((it for it in candidates if kinds[it] in "OM" and _holds_dates(frame[it])), None)
    calendar = {it: plain(name) for it, name in names.items() if ANY_NAME.fullmatch(plain(name))}
    parts = {
        part: header
        for part in PARTS
        for header, name in calendar.items()
        if is_called(part, name) and kinds[header] in "iuf"
        if not (name == "hr" and frame[header].max() > 24)  # a heart rate
    }
    if date is not None:
        clock = next((it for it in names if kinds[it] == "O" and _holds_clock(frame[it])), None)
        time = _from_dates(table, date, clock, options)
    elif not asked and {"year", "month"} <= set(parts):
        time = _from_parts(table, parts)
    else:
        time = _from_numbers(table, names, candidates, bool(asked))
    if time is None or time.dtype.kind != "M":
        return time
    if "hour" in parts and _lacks_hours(time) and frame[parts["hour"]].max() <= 24:
        time = time + pd.to_timedelta(complete(frame[parts["hour"]]), "h")
        layout.time[parts["hour"]] = PARTS["hour"]
    time = _in_utc(time, layout, options)
    for header, name in calendar.items():
        if kind := calendar_kind(name, frame[header], layout.local(time)):
            layout.time.setdefault(header, kind)
    return time


def _lacks_hours(time: pd.Series) -> bool:
    """Whether these are dates alone, each on several rows."""
    return (time == time.dt.normalize()).all() and time.duplicated().any()


def is_counter(table: Table, header: str, name: str) -> bool:
    """Whether a column only numbers the rows, or the steps of each sequence."""
    if (name := plain(name)) not in COUNTERS:
        return False
    column = table.frame[header]
    if column.dtype.kind == "O" and name not in PARTS and not is_time_text(column):
        numbers = to_numbers(column, table.decimal)
        column = column if numbers is None else numbers
    if column.dtype.kind not in "iuf":
        return False
    if name in ("year", "day"):
        return column.is_unique and column.is_monotonic_increasing
    if name in ("", "unnamed:_0") and column.dtype.kind != "f":
        return True  # a frame's index, in whatever order
    change = column.diff().dropna()
    rises = change[change > 0]
    even = (rises / rises.median() - 1).abs().lt(0.05).sum()
    return (change >= 0).mean() >= 0.7 and even >= 0.7 * len(rises) > 0


def _is_named(name: str) -> bool:
    return bool(TIME_NAME.fullmatch(plain(name)))


def _first(column: pd.Series) -> str:
    if column.dtype.kind != "O":
        return ""
    row = column.first_valid_index()
    return "" if row is None else str(column[row]).strip()


def _holds_dates(column: pd.Series) -> bool:
    return column.dtype.kind == "M" or bool(guess_format(_first(column).replace(" 24:", " 00:")))


def _holds_clock(column: pd.Series) -> bool:
    return bool(CLOCK.fullmatch(_first(column)))


def is_time_text(column: pd.Series) -> bool:
    return _holds_dates(column) or _holds_clock(column)


def _from_dates(table: Table, date: str, clock: str | None, options: Options) -> pd.Series:
    column, layout = complete(table.frame[date]), table.layout
    if column.dtype.kind == "M":
        layout.time.setdefault(date, "native")
        if column.dt.tz is not None:
            layout.timezone = str(column.dt.tz)
            return column.dt.tz_convert(None)
        if not (clock and (column == column.dt.normalize()).all()):
            return column
        column = column.dt.strftime("%Y-%m-%d")
    if clock and ":" not in _first(column):
        column = (column.astype(str) + " " + complete(table.frame[clock]).astype(str)).rename(date)
        time, form, layout.timezone = parse_dates(column, options.dayfirst)
        layout.time[date], layout.time[clock] = re.split(r" (?=%[HI])", form, maxsplit=1)
    else:
        time, layout.time[date], layout.timezone = parse_dates(column, options.dayfirst)
    return time


def _from_parts(table: Table, parts: dict[str, str]) -> pd.Series:
    table.layout.time |= {header: PARTS[part] for part, header in parts.items()}
    columns = {part: complete(table.frame[header]) for part, header in parts.items()}
    return pd.to_datetime(pd.DataFrame({"day": 1, **columns}))


def _from_numbers(
    table: Table, names: dict[str, str], candidates: list[str], asked: bool
) -> pd.Series | None:
    for header in candidates:
        column, name = table.frame[header], names[header]
        if column.dtype.kind == "m" or _holds_clock(column):
            clock = complete(column).astype(str).str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
            table.layout.time[header] = "number"
            seconds = pd.to_timedelta(clock).dt.total_seconds()
            past_midnight = seconds.diff().between(-DAY, -DAY * 23 / 24)
            return seconds + DAY * past_midnight.cumsum()
        if not (asked or _is_named(name) or is_counter(table, header, name)):
            continue
        is_text = column.dtype.kind == "O"
        numbers = to_numbers(complete(column), table.decimal) if is_text else column
        if numbers is None:
            raise InputError(
                f"Column {header!r} starts with {_first(column)[:40]!r}, which is not a date. "
                "Write dates like 2024-01-31 13:00, or name another column with time= (--time)."
            )
        found = numeric_dates(complete(numbers), "dat" in plain(name))
        time, table.layout.time[header] = found or (numbers, "number")
        return time
    return None


def _in_utc(time: pd.Series, layout: Layout, options: Options) -> pd.Series:
    is_unix = any(form.startswith("unix") for form in layout.time.values())
    if options.timezone and layout.timezone is None and not is_unix:
        layout.timezone = options.timezone
        return to_utc(time, options.timezone)
    return time
