"""Units: their spellings, how they convert, and whether two sets of channels agree on them."""

import re
from collections.abc import Mapping

from .errors import InputError

# For each unit: the value in the first unit of its kind = value × factor + offset.
TEMPERATURE = {"°C": (1, 0), "K": (1, -273.15), "°F": (5 / 9, -160 / 9)}
PRESSURE = {"hPa": (1, 0), "Pa": (0.01, 0), "kPa": (10, 0), "inHg": (33.8639, 0)}
SPEED = {"m/s": (1, 0), "km/h": (1 / 3.6, 0), "mph": (0.44704, 0), "kn": (1852 / 3600, 0)}
DEPTH = {"mm": (1, 0), "cm": (10, 0), "m": (1000, 0), "inch": (25.4, 0), "kg/m²": (1, 0)}
# The energies convert as those of one hour.
IRRADIANCE = {
    "W/m²": (1, 0),
    "Wh/m²": (1, 0),
    "J/m²": (1 / 3600, 0),
    "kJ/m²": (1 / 3.6, 0),
    "MJ/m²": (1000 / 3.6, 0),
}
ANGLE = {"°": (1, 0), "10s deg": (10, 0)}
SHARE, NONE = {"%": (1, 0)}, {"": (1, 0)}

SPELLINGS = {
    "°C": "°c c ℃ ºc degc celsius degreescelsius degreecelsius degreesc",
    "K": "k kelvin",
    "°F": "°f f degf fahrenheit",
    "hPa": "hpa mb mbar millibar",
    "Pa": "pa",
    "kPa": "kpa",
    "inHg": "inhg",
    "m/s": "m/s ms**-1 ms-1 ms^-1 mps",
    "km/h": "km/h kmh kph",
    "mph": "mph mp/h",
    "kn": "kn kt kts knots",
    "°": "° º deg degree degrees degreetrue degt",
    "10s deg": "10sdeg 10'sdeg",
    "%": "% percent",
    "mm": "mm",
    "inch": "in inch inches",
    "kg/m²": "kg/m² kg/m2 kgm-2 kgm**-2",
    "W/m²": "w/m² w/m2 w/m^2 wm-2 wm**-2",
    "Wh/m²": "wh/m² wh/m2 wh/m^2",
    "J/m²": "j/m² j/m2 jm-2 jm**-2",
    "kJ/m²": "kj/m² kj/m2",
    "MJ/m²": "mj/m² mj/m2",
}
OTHER_UNITS = "w kw mw wh kwh mwh kvar mv hz cm km kg ms m/s² m/s2 ppm bpm rpm bar"
_UNITS = {word: unit for unit, words in SPELLINGS.items() for word in words.split()}


def standard_unit(unit: str) -> str:
    """One spelling for each weather unit; other units are left as they are."""
    return _UNITS.get(re.sub(r"[\s_]", "", unit.lower()), unit)


def is_known_unit(text: str) -> bool:
    """Single letters and "in" are more often names than units, so of those only K counts."""
    known = standard_unit(text) in SPELLINGS or text.lower() in OTHER_UNITS.split()
    return known and (text == "K" or not re.fullmatch("[a-zA-Z]|in|In|IN", text))


def require_same_units(real: Mapping[str, str], other: Mapping[str, str], what: str) -> None:
    """Refuse a channel that both sides label, but with different units. Nothing is converted."""
    for name, unit in other.items():
        if unit and real.get(name) and standard_unit(unit) != standard_unit(real[name]):
            raise InputError(
                f"{name!r} is in {real[name]} in the real data, but in {unit} in the {what}."
            )
