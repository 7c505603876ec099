"""Between a file's own clock and UTC."""

import re
from contextlib import suppress
from datetime import timezone
from zoneinfo import available_timezones

import pandas as pd

from ...errors import InputError
from ..layout import INSTANT
from .raw_table import RawTable

OFFSET = re.compile(r"(?<=\d) ?(Z|UTC|GMT|[-+]\d\d:?\d\d|[-+]\d\d)$")
# Many zones share a set of offsets. These are tried first, as the likeliest to be meant.
USUAL_ZONES = [
    *("Europe/London", "Europe/Berlin", "Europe/Athens", "Australia/Sydney", "Australia/Adelaide"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("America/Halifax", "America/Sao_Paulo", "Pacific/Auckland"),
]


def zone_of_offsets(stamps: pd.Series, utc: pd.Series, form: str) -> tuple[str | None, str]:
    """The zone whose clocks showed these stamps, and the format that writes them so again."""
    if not (first := OFFSET.search(str(stamps.iloc[0]).strip())):
        return None, form
    some = slice(None, None, 1 + len(utc) // 2000)
    written = stamps.iloc[some].astype(str).str.strip().str.extract(OFFSET)[0]
    offsets = {
        it: pd.Timestamp(f"2001-01-01 00:00{it}").utcoffset() for it in set(written.dropna())
    }
    if len(set(offsets.values())) > 1:
        moments = pd.DatetimeIndex(utc.iloc[some], tz="UTC")
        clock = moments.tz_localize(None) + pd.TimedeltaIndex(written.map(offsets))
        for zone in [*USUAL_ZONES, *sorted(available_timezones())]:
            if (moments.tz_convert(zone).tz_localize(None) == clock).all():
                return zone, form.replace("%z", "%:z") if ":" in max(offsets, key=len) else form
    return str(timezone(offsets[first[1]])), re.sub("%[zZ]", first[1], form)


def to_utc(time: pd.Series, zone: str, table: RawTable, labels: list[pd.Series]) -> pd.Series:
    """UTC for local stamps, with NaT for any that could be two moments.

    Stamps may start or end their step. Where clocks change, only one of the two fits.
    """
    rows = pd.concat([time, *labels], axis=1, ignore_index=True)
    try:
        ends_step = _misfits(time - INSTANT, zone, rows) < _misfits(time, zone, rows)
    except (KeyError, ValueError) as error:
        raise InputError(f"Unknown time zone {zone!r}; use a name like Europe/Oslo.") from error
    table.layout.timezone, table.layout.ends_step = zone, ends_step
    early = INSTANT if ends_step else pd.Timedelta(0)
    if (skipped := _is_skipped(time - early, zone)).any():
        raise InputError(
            f"The time stamps do not fit the time zone {zone}, whose clocks skipped "
            f"{time[skipped].iloc[0]}. If they never change, leave out timezone= (--timezone)."
        )
    is_newest_first = time.diff().median() < pd.Timedelta(0)
    order = slice(None, None, -1 if is_newest_first else 1)
    local = _localised((time - early).iloc[order], zone, rows.iloc[order])
    if lost := local.isna().sum():
        table.notes.append(
            f"{lost:,} rows lie in an hour that the clocks showed twice, but come only once. "
            "They are left out, as a gap."
        )
    return local.iloc[order].dt.tz_convert(None) + early


def _is_skipped(time: pd.Series, zone: str) -> pd.Series:
    return time.dt.tz_localize(zone, ambiguous=True, nonexistent="NaT").isna()


def _is_shown_once(time: pd.Series, zone: str) -> pd.Series:
    return time.dt.tz_localize(zone, ambiguous="NaT", nonexistent="NaT").notna()


def _misfits(time: pd.Series, zone: str, rows: pd.DataFrame) -> int:
    return int((_is_skipped(time, zone) | (_is_shown_once(time, zone) & rows.duplicated())).sum())


def _localised(time: pd.Series, zone: str, rows: pd.DataFrame) -> pd.Series:
    """The hour that repeats in autumn is told apart by the order of the rows."""
    # pandas needs both hours, in the order of time. What it raises otherwise varies by version.
    with suppress(Exception):
        return time.dt.tz_localize(zone, ambiguous="infer")
    local = time.dt.tz_localize(zone, ambiguous=~rows.duplicated().to_numpy())
    return local.where(_is_shown_once(time, zone) | rows.duplicated(keep=False))
