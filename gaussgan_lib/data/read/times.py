"""Which columns of a table hold its time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import cftime
import pandas as pd

from ...errors import InputError
from ...physics import DAY
from ..calendar_columns import ANY_NAME, calendar_kind, is_called
from ..model_calendars import MONTH_LENGTHS, from_cftime
from .dates import guess_format, has_zone, parse_dates
from .numbers import to_numbers
from .numeric_dates import numeric_dates
from .options import NoSuchDay, Options, plain
from .raw_table import RawTable
from .zones import to_utc, zone_of_offsets

TIME_NAME = re.compile(
    r"(valid_|local_|utc_|unix_)?(time|date)_?(time|stamp)?(_(utc|s|ms))?|ts|datum"
)
TIME_UNIT = re.compile(
    r"|[#nhdy]|[mµun]s|utc|unix|(\w*sec(ond)?|min(ute)?|h(ou)?r|day|year|epoch|step|frame|sample)?s?"
)
CLOCK = re.compile(r"\d+:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?")
# These are the time only where their values rise; "t" may as well be a temperature.
COUNTERS = {
    *("", "unnamed:_0", "index", "no", "no.", "nr", "#", "row", "sample", "frame"),
    *("t", "step", "time_step", "timestep", "seconds", "elapsed", "epoch", "year", "day"),
}
PARTS = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M"}
CLOCK_UNITS = {"hour": "h", "minute": "min"}


def find_time(
    table: RawTable, free: list[str], asked: str | None, labels: list[pd.Series], options: Options
) -> pd.Series | None:
    """Each row's time, as UTC dates or numbers. The layout notes the columns that it came from."""
    frame, layout = table.frame, table.layout
    kinds = {header: dtype.kind for header, dtype in frame.dtypes.items()}
    candidates = [asked] if asked else sorted(free, key=lambda it: not _is_named(table, it))
    date = next((it for it in candidates if kinds[it] in "OM" and _holds_dates(frame[it])), None)
    calendar = {it: name for it in free if ANY_NAME.fullmatch(name := plain(table.names[it]))}
    parts = {
        part: header
        for part in PARTS
        for header, name in calendar.items()
        if is_called(part, name) and kinds[header] in "iuf"
        if not (name == "hr" and frame[header].max() > 24)  # a heart rate
    }
    layout.calendar = options.calendar
    if date is not None:
        clock = next((it for it in free if kinds[it] == "O" and _holds_clock(frame[it])), None)
        time = _from_dates(table, date, clock, options)
    elif not asked and {"year", "month"} <= set(parts):
        time = _from_parts(table, parts)
    elif not asked and "year" in parts and (ordinal := _day_of_year(frame, calendar)):
        time = _from_parts(table, {"year": parts["year"]})
        time = time + pd.to_timedelta(table.complete(ordinal) - 1, "D")
        layout.time[ordinal] = "day of year"
    else:
        time = _from_numbers(table, candidates, kinds, bool(asked))
    if time is None or time.dtype.kind != "M":
        return time
    if "hour" in parts and _lacks_hours(time) and frame[parts["hour"]].max() <= 24:
        for part, unit in CLOCK_UNITS.items():
            if part in parts:
                time = time + pd.to_timedelta(table.complete(parts[part]), unit)
                layout.time[parts[part]] = PARTS[part]
    local = layout.local(time) if calendar else time
    for header, name in calendar.items():
        if kind := calendar_kind(name, frame[header], local):
            layout.time.setdefault(header, kind)
    is_unix = any(form.startswith("unix") for form in layout.time.values())
    is_local = options.timezone and layout.timezone is None and not is_unix
    return to_utc(time, str(options.timezone), table, labels) if is_local else time


def _day_of_year(frame: pd.DataFrame, names: dict[str, str]) -> str | None:
    """A plain "day" may as well count the days of a trial."""
    named = (it for it, name in names.items() if name != "day" and is_called("day of year", name))
    numbers = (header for header in named if frame[header].dtype.kind in "iuf")
    return next((header for header in numbers if frame[header].between(1, 366).all()), None)


def _lacks_hours(time: pd.Series) -> bool:
    """Whether these are dates alone, each on several rows."""
    return (time == time.dt.normalize()).all() and time.duplicated().any()


def is_counter(table: RawTable, header: str) -> bool:
    """Whether a column only numbers the rows, or the steps of each sequence."""
    name = plain(table.names[header])
    if name not in COUNTERS or not TIME_UNIT.fullmatch(table.units[header].lower()):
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
    change = column.diff()
    rises = change[change > 0]
    even = (rises / rises.median() - 1).abs().lt(0.05).sum()
    # A measurement falls about as often as it rises; a counter only where it starts again.
    return len(rises) >= 0.7 * (change.abs() > 0).sum() and even >= 0.7 * len(rises) > 0


def _is_named(table: RawTable, header: str) -> bool:
    name = plain(table.names[header])
    is_temperature = name == "ts" and not TIME_UNIT.fullmatch(table.units[header].lower())
    return bool(TIME_NAME.fullmatch(name)) and not is_temperature


def _first(column: pd.Series) -> str:
    row = column.first_valid_index() if column.dtype.kind == "O" else None
    return "" if row is None else str(column[row]).strip()


def _holds_dates(column: pd.Series) -> bool:
    is_native = column.dtype.kind == "M" or isinstance(column.iloc[0], cftime.datetime)
    return is_native or bool(guess_format(_first(column)))


def _holds_clock(column: pd.Series) -> bool:
    return bool(CLOCK.fullmatch(_first(column)))


def is_time_text(column: pd.Series) -> bool:
    return _holds_dates(column) or _holds_clock(column)


def _from_dates(table: RawTable, date: str, clock: str | None, options: Options) -> pd.Series:
    column, layout = table.complete(date), table.layout
    if column.dtype.kind == "M":
        layout.time.setdefault(date, "native")
        if column.dt.tz is not None:
            layout.timezone = str(column.dt.tz)
            return column.dt.tz_convert(None)
        if not (clock and (column == column.dt.normalize()).all()):
            return column
        column = column.dt.strftime("%Y-%m-%d")
    elif isinstance(column.iloc[0], cftime.datetime) or layout.calendar not in (None, "noleap"):
        return _from_model_dates(column, table)
    clock = None if ":" in _first(column) else clock
    if clock:
        column = (column.astype(str) + " " + table.complete(clock).astype(str)).rename(date)
    time, form = parse_dates(column, options.dayfirst)
    if has_zone(form):
        layout.timezone, form = zone_of_offsets(column, time, form)
    layout.time[date] = form
    if clock:
        layout.time[date], layout.time[clock] = re.split(r" (?=%[HI])", form, maxsplit=1)
    return time


def _from_parts(table: RawTable, parts: dict[str, str]) -> pd.Series:
    table.layout.time |= {header: PARTS[part] for part, header in parts.items()}
    given = {part: table.complete(header) for part, header in parts.items()}
    rows = pd.DataFrame({"month": 1, "day": 1} | given)
    if not (calendar := table.layout.calendar):
        if (year := rows["year"].min()) < 100:
            raise InputError(
                f"Column {parts['year']!r} has the year {year:g}, whose century is not known. "
                "Write years with four digits."
            )
        return pd.to_datetime(rows)
    records = rows.astype(int).to_dict("records")
    with _days_of(calendar):
        dates = [cftime.datetime(**it, calendar=calendar) for it in records]
    return pd.Series(from_cftime(dates), rows.index)


def _from_model_dates(column: pd.Series, table: RawTable) -> pd.Series:
    """Dates such as 30 February, which only cftime can hold."""
    dates, form = column.tolist(), "native"
    if isinstance(dates[0], str):
        form = guess_format(dates[0]) or form
        calendar = str(table.layout.calendar)
        with _days_of(calendar):
            dates = [cftime.datetime.strptime(it, form, calendar) for it in dates]
    table.layout.time[str(column.name)] = form
    table.layout.calendar = dates[0].calendar if dates[0].calendar in MONTH_LENGTHS else None
    return pd.Series(from_cftime(dates), column.index)


@contextmanager
def _days_of(calendar: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise NoSuchDay(f"It has a date that the calendar {calendar} lacks: {error}") from error


def _from_numbers(
    table: RawTable, candidates: list[str], kinds: dict[str, str], asked: bool
) -> pd.Series | None:
    for header in candidates:
        if kinds[header] == "m" or (kinds[header] == "O" and _holds_clock(table.frame[header])):
            table.layout.time[header] = "number"
            return _seconds(table.complete(header))
        if asked or _is_named(table, header) or is_counter(table, header):
            column = table.complete(header)
            numbers = to_numbers(column, table.decimal) if kinds[header] == "O" else column
            if numbers is None or numbers.hasnans:
                raise InputError(
                    f"Column {header!r} starts with {_first(column)[:40]!r}, which is not a date. "
                    "Write dates like 2024-01-31 13:00, or name another column with time= (--time)."
                )
            found = numeric_dates(numbers, "dat" in plain(table.names[header]))
            time, table.layout.time[header] = found or (numbers, "number")
            return time
    return None


def _seconds(clock: pd.Series) -> pd.Series:
    """A clock without a date runs on past midnight."""
    clock = clock.astype(str).str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
    if clock.str.contains("[AaPp][Mm]").any():
        clock = pd.to_datetime(clock, format="mixed").dt.strftime("%H:%M:%S.%f")
    seconds = pd.to_timedelta(clock).dt.total_seconds()
    return seconds + DAY * seconds.diff().between(-DAY, -DAY * 23 / 24).cumsum()
