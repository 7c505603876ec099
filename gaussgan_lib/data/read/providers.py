"""Providers' layouts that are not plain tables: Open-Meteo's replies, EPW, and NDBC's buoys."""

import json
from datetime import timedelta, timezone
from pathlib import Path

import pandas as pd

from ...errors import InputError
from ..layout import Layout
from .options import Options
from .places import point_among
from .raw_table import RawTable

# The fields that are kept, with the unit and the missing-value code that the format fixes.
EPW_FIELDS = {
    "temp_air": ("°C", 99.9),
    "temp_dew": ("°C", 99.9),
    "relative_humidity": ("%", 999),
    "atmospheric_pressure": ("Pa", 999999),
    "ghi_infrared": ("Wh/m²", 9999),
    "ghi": ("Wh/m²", 9999),
    "dni": ("Wh/m²", 9999),
    "dhi": ("Wh/m²", 9999),
    "wind_direction": ("°", 999),
    "wind_speed": ("m/s", 999),
    "liquid_precipitation_depth": ("mm", 999),
}
EPW_KEYS = ["year", "month", "day", "hour", "minute", "data_source_unct"]
COMMON_YEAR, LEAP_YEAR = 2001, 2004  # that a typical year is moved to
# Each field of a buoy has its own code for "missing", and 999 hPa is a pressure.
NDBC_MISSING = {
    **dict.fromkeys(("WSPD", "GST", "WVHT", "DPD", "APD", "VIS", "TIDE"), 99),
    **dict.fromkeys(("WDIR", "MWD", "GDR", "ATMP", "WTMP", "DEWP"), 999),
    **dict.fromkeys(("PRES", "GTIME"), 9999),
}
NDBC_TIME = {"#YY": "year", "MM": "month", "DD": "day", "hh": "hour", "mm": "minute"}
MOST_JSON_BYTES = 200 * 10**6  # parsing takes several times a file's size in memory


def read_open_meteo_json(path: Path, options: Options) -> RawTable:
    if path.stat().st_size > MOST_JSON_BYTES:
        raise InputError(f"JSON is read up to {MOST_JSON_BYTES // 10**6} MB. Ask for CSV instead.")
    reply = json.loads(path.read_text(options.encoding))
    if isinstance(reply, dict) and reply.get("error"):
        raise InputError(f"It is an error message from Open-Meteo: {reply.get('reason')}")
    steps = ("hourly", "minutely_15", "daily")
    parts = reply if isinstance(reply, dict) else {}
    sections = [step for step in steps if isinstance(parts.get(step), dict)]
    if not sections:
        raise InputError("The only JSON that is read is Open-Meteo's reply for one place.")
    units = dict(reply.get(f"{sections[0]}_units") or {})
    # Named as in Open-Meteo's CSV, so that the units stay with a file that is written from this.
    headers = {name: f"{name} ({unit})" for name, unit in units.items() if name != "time"}
    table = RawTable(pd.DataFrame(reply[sections[0]]).rename(columns=headers))
    table.notes += [f"Only the {sections[0]} data is read, not the {it}." for it in sections[1:]]
    table.layout.point = point_among(reply)
    return _with_offset(table, int(reply.get("utc_offset_seconds") or 0))


def open_meteo_preamble(table: RawTable, rows: list[list[str]]) -> RawTable:
    """Apply the offset from UTC that the lines above an Open-Meteo CSV state."""
    if not rows or "utc_offset_seconds" not in rows[0] or "time" not in table.frame:
        return table
    places = [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
    cells = {place.get("utc_offset_seconds", "").strip() for place in places}
    offsets = {cell for cell in cells if cell.lstrip("-").isdigit()}
    if len(offsets) > 1:
        raise InputError("Its places are in different time zones. Ask Open-Meteo for GMT.")
    if places and "location_id" not in rows[0]:
        table.layout.point = point_among(places[0])
    return _with_offset(table, int(offsets.pop()) if offsets else 0)


def _with_offset(table: RawTable, seconds: int) -> RawTable:
    """Open-Meteo shifts a whole series by one offset, with no daylight saving."""
    time = table.frame["time"]
    if seconds and time.dtype.kind == "O":
        suffix = str(timezone(timedelta(seconds=seconds))).removeprefix("UTC")
        table.frame["time"] = time.mask(time.str.contains(":", na=False), time + suffix)
    return table


def read_ndbc(path: Path, options: Options) -> RawTable:
    """The National Data Buoy Center's text: a row of names, one of units, and stamps in UTC."""
    with path.open(encoding=options.encoding) as file:
        separator = file.read(4)[-1]  # after "#YY"; a spreadsheet may have changed it
    frame = pd.read_csv(
        path, sep=r"\s+" if separator.isspace() else separator, header=[0, 1], na_values="MM"
    )
    units = {name: unit for name, unit in frame.columns if name not in NDBC_TIME}
    frame = frame.droplevel(1, axis=1).rename(columns=NDBC_TIME)
    frame = frame.replace(NDBC_MISSING, float("nan"))
    return RawTable(frame, units, Layout(timezone="UTC", units_row=True))


def read_epw(path: Path, options: Options) -> RawTable:
    """Each hour is stamped with its end, which is when its temperature was taken."""
    from pvlib.iotools import read_epw as read_with_pvlib

    # Only the header's place names can be other than ASCII, and they are not used.
    with path.open(encoding="ascii", errors="replace") as file:
        data, site = read_with_pvlib(file)
    days = pd.to_datetime(data[["month", "day"]].assign(year=_epw_years(data)))
    time = (days + pd.to_timedelta(data["hour"], "h")).dt.tz_localize(data.index.tz)
    columns = {name: data[name].mask(data[name] >= code) for name, (_, code) in EPW_FIELDS.items()}
    # Rain that was gathered over several hours cannot be given to one of them.
    is_gathered = data["liquid_precipitation_quantity"].between(2, 98)
    columns["liquid_precipitation_depth"][is_gathered] = None
    frame = pd.DataFrame({"time": time, **columns}).dropna(axis=1, how="all")
    units = {name: unit for name, (unit, _) in EPW_FIELDS.items()}
    layout = Layout(time={"time": "%Y-%m-%d %H:%M:%S%z"}, point=point_among(site))
    others = [it for it in data if it not in [*EPW_KEYS, *frame] and data[it].nunique() > 1]
    notes = [f"These EPW fields are left out: {', '.join(others)}."] if others else []
    return RawTable(frame, units, layout, notes=notes)


def _epw_years(data: pd.DataFrame) -> pd.Series:
    """A real record keeps its years. A typical one, with a year for each month, gets new ones."""
    new_years = data["month"].diff().lt(0).cumsum()
    if (data["year"] - new_years).nunique() == 1:
        return data["year"]
    leap_day = new_years[(data["month"] == 2) & (data["day"] == 29)]
    return new_years + (LEAP_YEAR - leap_day.iloc[0] if len(leap_day) else COMMON_YEAR)
