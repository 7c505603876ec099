"""The weather formats that are not plain tables: Open-Meteo's replies, and EPW."""

import json
from datetime import timedelta, timezone
from pathlib import Path

import pandas as pd

from ...errors import InputError
from ..layout import Layout
from .options import Options, Table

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
}
TYPICAL_YEAR = 2001  # any year without 29 February
MOST_JSON_BYTES = 200 * 10**6  # parsing takes several times a file's size in memory


def read_open_meteo_json(path: Path, options: Options) -> Table:
    if path.stat().st_size > MOST_JSON_BYTES:
        raise InputError(f"JSON is read up to {MOST_JSON_BYTES // 10**6} MB. Ask for CSV instead.")
    reply = json.loads(path.read_text(options.encoding))
    if isinstance(reply, dict) and reply.get("error"):
        raise InputError(f"It is an error message from Open-Meteo: {reply.get('reason')}")
    steps = ("hourly", "minutely_15", "daily")
    parts = reply if isinstance(reply, dict) else {}
    section = next((step for step in steps if isinstance(parts.get(step), dict)), None)
    if section is None:
        raise InputError("The only JSON that is read is Open-Meteo's reply for one place.")
    units = dict(reply.get(f"{section}_units") or {})
    # Named as in Open-Meteo's CSV, so that the units stay with a file that is written from this.
    headers = {name: f"{name} ({unit})" for name, unit in units.items() if name != "time"}
    table = Table(pd.DataFrame(reply[section]).rename(columns=headers))
    return _with_offset(table, int(reply.get("utc_offset_seconds") or 0))


def open_meteo_preamble(table: Table, rows: list[list[str]]) -> Table:
    """Apply the offset from UTC that the lines above an Open-Meteo CSV state."""
    if not rows or "utc_offset_seconds" not in rows[0] or "time" not in table.frame:
        return table
    column = rows[0].index("utc_offset_seconds")
    offsets = {
        row[column] for row in rows[1:] if row[column:] and row[column].lstrip("-").isdigit()
    }
    if len(offsets) > 1:
        raise InputError("Its places are in different time zones. Ask Open-Meteo for GMT.")
    return _with_offset(table, int(offsets.pop()) if offsets else 0)


def _with_offset(table: Table, seconds: int) -> Table:
    """Open-Meteo shifts a whole series by one offset, with no daylight saving."""
    time = table.frame["time"]
    if seconds and time.dtype.kind == "O":
        suffix = str(timezone(timedelta(seconds=seconds))).removeprefix("UTC")
        table.frame["time"] = time.mask(time.str.contains(":", na=False), time + suffix)
    return table


def read_epw(path: Path, options: Options) -> Table:
    """Each hour is stamped with its start, as pvlib does. A typical year becomes one year."""
    from pvlib.iotools import read_epw as read_with_pvlib

    # Only the header's place names can be other than ASCII, and they are not used.
    with path.open(encoding="ascii", errors="replace") as file:
        data, _ = read_with_pvlib(file)
    if (
        not data.index.is_monotonic_increasing
        or data["year"].diff().gt(0).sum() > len(data) // 8760
    ):
        data.index = data.index.map(lambda stamp: stamp.replace(year=TYPICAL_YEAR))
    columns = {name: data[name].mask(data[name] >= code) for name, (_, code) in EPW_FIELDS.items()}
    frame = pd.DataFrame(columns).dropna(axis=1, how="all").rename_axis("time").reset_index()
    units = {name: unit for name, (unit, _) in EPW_FIELDS.items()}
    return Table(frame, units, Layout(time={"time": "%Y-%m-%d %H:%M:%S%z"}))
