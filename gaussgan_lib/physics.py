"""The formulas by which one variable follows from others."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

HOUR, DAY = 3600.0, 86400.0
WEEK, YEAR = 7 * DAY, 365.2425 * DAY
TENDENCY_SPAN = 3 * HOUR
MAGNUS_SLOPE, MAGNUS_OFFSET = 17.625, 243.04


def relative_humidity(temperature: np.ndarray, dew_point: np.ndarray) -> np.ndarray:
    """Per cent, from degrees Celsius, by the Magnus formula."""
    exponent = dew_point / (MAGNUS_OFFSET + dew_point) - temperature / (MAGNUS_OFFSET + temperature)
    return np.clip(100 * np.exp(MAGNUS_SLOPE * exponent), 0, 100)


def dew_point_at(temperature: np.ndarray, humidity: np.ndarray) -> np.ndarray:
    """The inverse of `relative_humidity`."""
    gamma = np.log(humidity.clip(0.01) / 100)
    gamma += MAGNUS_SLOPE * temperature / (MAGNUS_OFFSET + temperature)
    return MAGNUS_OFFSET * gamma / (MAGNUS_SLOPE - gamma)


def vapour_pressure_deficit(temperature: np.ndarray, humidity: np.ndarray) -> np.ndarray:
    """In kPa, from degrees Celsius and per cent, by the Tetens formula."""
    return 0.611 * np.exp(17.27 * temperature / (temperature + 237.3)) * (1 - humidity / 100)


def pressure_tendency(pressure: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The change of (..., time) pressures over three hours; 0 where the earlier one is unknown."""
    times = seconds.reshape(-1, seconds.shape[-1])[0]  # all rows are spaced alike
    earlier = np.searchsorted(times, times - TENDENCY_SPAN)
    is_known = (times[earlier] == times - TENDENCY_SPAN) & ~np.isnan(pressure[..., earlier])
    return np.where(is_known, pressure - pressure[..., earlier], 0.0)


def wind_components(speed: Any, degrees_from: Any) -> tuple[Any, Any]:
    """(u, v) from a speed and the direction that the wind blows from, clockwise from north.

    A calm needs no direction, and stations often give it none.
    """
    angle = np.radians(np.where(speed == 0, 0, degrees_from))
    return -speed * np.sin(angle), -speed * np.cos(angle)


def wind_from_degrees(u: Any, v: Any) -> Any:
    """The direction that the wind blows from: 0 for north or a calm, 90 for east."""
    # Rounded first, so that north is 0 and never 359.99999.
    degrees = np.round(180 + np.degrees(np.arctan2(u, v)), 6) % 360
    return np.where((u == 0) & (v == 0), 0.0, degrees)


def sun_height(seconds: np.ndarray, latitude: float, longitude: float) -> np.ndarray:
    """The sine of the sun's elevation, within about a degree, at seconds since 1970 in UTC."""
    season = 2 * np.pi * (seconds / YEAR - 80 / 365.2425)  # since the March equinox
    from_perihelion = season + np.radians(77)
    ecliptic = season + 0.0334 * (np.sin(from_perihelion) - np.sin(np.radians(77))) + 0.024
    declination = np.arcsin(np.sin(np.radians(23.44)) * np.sin(ecliptic))
    equation_of_time = 0.0431 * np.sin(2 * ecliptic) - 0.0334 * np.sin(from_perihelion)
    hour_angle = _hour_angle(seconds) + np.radians(longitude - 180) + equation_of_time
    north = np.radians(latitude)
    level = np.cos(north) * np.cos(declination) * np.cos(hour_angle)
    return np.sin(north) * np.sin(declination) + level


def _towards(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """In radians; a calm counts as north."""
    return np.where((u == 0) & (v == 0), 0.0, np.arctan2(u, v))


def _hour_angle(seconds: np.ndarray) -> np.ndarray:
    return 2 * np.pi * (seconds % DAY / DAY)


# A variable, what it follows from, and how. All are in their first units, and "seconds" is the
# time since 1970 in UTC. Of variables that follow from each other, the more basic comes later.
POLAR, ON_CIRCLE = "wind_speed wind_direction", "wind_speed wind_dir_sin wind_dir_cos"
FORMULAS: list[tuple[str, str, Callable[..., np.ndarray]]] = [
    ("hour_sin", "seconds", lambda seconds: np.sin(_hour_angle(seconds))),
    ("hour_cos", "seconds", lambda seconds: np.cos(_hour_angle(seconds))),
    ("pressure_tendency", "pressure seconds", pressure_tendency),
    ("pressure_tendency", "sea_level_pressure seconds", pressure_tendency),
    ("vpd", "temperature humidity", vapour_pressure_deficit),
    ("humidity", "temperature dew_point", relative_humidity),
    ("dew_point", "temperature humidity", dew_point_at),
    ("wind_dir_sin", "u v", lambda u, v: np.sin(_towards(u, v))),
    ("wind_dir_cos", "u v", lambda u, v: np.cos(_towards(u, v))),
    ("wind_direction", "u v", wind_from_degrees),
    ("wind_speed", "u v", np.hypot),
    ("u", POLAR, lambda speed, degrees: wind_components(speed, degrees)[0]),
    ("v", POLAR, lambda speed, degrees: wind_components(speed, degrees)[1]),
    ("u", ON_CIRCLE, lambda speed, sine, cosine: speed * np.sin(np.arctan2(sine, cosine))),
    ("v", ON_CIRCLE, lambda speed, sine, cosine: speed * np.cos(np.arctan2(sine, cosine))),
]


@dataclass(frozen=True)
class Derivation:
    """How a variable is worked out from those in `inputs`. Call it with their values."""

    inputs: set[str]
    formula: Callable[[Mapping[str, np.ndarray]], np.ndarray]

    def __call__(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        with np.errstate(all="ignore"):  # synthetic values may be absurd
            return self.formula(values)


def derivation(name: str, known: Collection[str], *sought: str) -> Derivation | None:
    """The first chain of `FORMULAS` that leads from the `known` variables to `name`."""
    if name in known:
        return Derivation({name}, lambda values: values[name])
    for result, inputs, formula in FORMULAS:
        if result == name and name not in sought:
            found = [derivation(it, known, name, *sought) for it in inputs.split()]
            if None not in found:
                return _chained(formula, [it for it in found if it])
    return None


def _chained(formula: Callable[..., np.ndarray], parts: list[Derivation]) -> Derivation:
    inputs = {name for part in parts for name in part.inputs}
    return Derivation(inputs, lambda values: formula(*(part(values) for part in parts)))
