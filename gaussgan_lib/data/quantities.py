"""The names under which weather arrives, and how its units convert."""

import re
from typing import Any

from ..physics import ZERO_CELSIUS

# For each unit: value in the first unit of its kind = value × factor + offset.
TEMPERATURE = {"°C": (1, 0), "K": (1, -ZERO_CELSIUS), "°F": (5 / 9, -160 / 9)}
PRESSURE = {"hPa": (1, 0), "Pa": (0.01, 0), "kPa": (10, 0), "inHg": (33.8639, 0)}
SPEED = {"m/s": (1, 0), "km/h": (1 / 3.6, 0), "mph": (0.44704, 0), "kn": (1852 / 3600, 0)}
ANGLE, SHARE = {"°": (1, 0)}, {"%": (1, 0)}

# Each quantity's units, and its names. "name:unit" is a name whose source fixes the unit.
QUANTITIES: dict[str, tuple[dict[str, Any], str]] = {
    "temperature": (
        TEMPERATURE,
        "t2m:K 2m_temperature:K temp_air:°C temperature_2m temperature air_temperature temp tas",
    ),
    "dew_point": (
        TEMPERATURE,
        "d2m:K 2m_dewpoint_temperature:K temp_dew:°C dew_point_2m dewpoint_2m dew_point dewpoint "
        "dew_point_temperature t2mdew",
    ),
    "humidity": (SHARE, "relative_humidity_2m:% relative_humidity:% humidity:% rh:% rh2m:%"),
    "sea": (PRESSURE, "msl:Pa mean_sea_level_pressure:Pa pressure_msl sea_level_pressure slp psl"),
    "surface": (
        PRESSURE,
        "sp:Pa atmospheric_pressure:Pa surface_pressure station_pressure pressure ps",
    ),
    "u": (SPEED, "u10:m/s 10m_u_component_of_wind:m/s u uas"),
    "v": (SPEED, "v10:m/s 10m_v_component_of_wind:m/s v vas"),
    "speed": (SPEED, "wind_speed_10m windspeed_10m wind_speed windspeed ws10m"),
    "direction": (
        ANGLE,
        "wind_direction_10m:° winddirection_10m:° wind_direction:° wind_dir:° wd10m:°",
    ),
}
_NAMES = {
    entry.partition(":")[0]: (quantity, entry.partition(":")[2])
    for quantity, (_, entries) in QUANTITIES.items()
    for entry in entries.split()
}


def quantity_of(name: str) -> str | None:
    return _lookup(name)[0]


def implied_unit(name: str) -> str:
    """The unit that a name such as t2m always has; else nothing."""
    return _lookup(name)[1]


def _lookup(name: str) -> tuple[str | None, str]:
    return _NAMES.get(re.sub(r"[\s-]+", "_", name.strip().lower()), (None, ""))
