"""The spellings of units, and the check that two sets of channels agree on theirs."""

import re
from collections.abc import Mapping

from .errors import InputError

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
    "°": "° º deg degree degrees degreetrue",
    "%": "% percent",
}
OTHER_UNITS = "w kw mw wh kwh mwh kvar mv hz mm cm km kg ms m/s² m/s2 w/m² w/m2 ppm bpm rpm bar"
_UNITS = {word: unit for unit, words in SPELLINGS.items() for word in words.split()}


def standard_unit(unit: str) -> str:
    """One spelling for each weather unit; other units are left as they are."""
    return _UNITS.get(re.sub(r"[\s_]", "", unit.lower()), unit)


def is_known_unit(text: str) -> bool:
    """Single letters are more often names than units, so only K counts."""
    known = standard_unit(text) in SPELLINGS or text.lower() in OTHER_UNITS.split()
    return known and (text == "K" or not re.fullmatch("[a-zA-Z]", text))


def require_same_units(real: Mapping[str, str], other: Mapping[str, str], what: str) -> None:
    """Refuse a channel that both sides label, but with different units. Nothing is converted."""
    for name, unit in other.items():
        if unit and real.get(name) and standard_unit(unit) != standard_unit(real[name]):
            raise InputError(
                f"{name!r} is in {real[name]} in the real data, but in {unit} in the {what}."
            )
