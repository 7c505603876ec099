"""The eleven weather channels, and how they follow from five base variables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .series import labelled

UNITS = {
    "temperature": "°C",
    "dew_point": "°C",
    "pressure": "hPa",
    "wind_speed": "m/s",
    "wind_dir_sin": "",
    "wind_dir_cos": "",
    "humidity": "%",
    "hour_sin": "",
    "hour_cos": "",
    "vpd": "kPa",
    "pressure_tendency": "hPa/3h",
}
CHANNELS = list(UNITS)
CIRCULAR_PAIRS = (("wind_dir_sin", "wind_dir_cos"), ("hour_sin", "hour_cos"))
BASE_VARIABLES = ["temperature", "dew_point", "pressure", "u", "v"]
DEW_POINT_TOLERANCE = 0.1  # K by which the dew point may exceed the temperature
ZERO_CELSIUS = 273.15
MAGNUS_SLOPE, MAGNUS_OFFSET = 17.625, 243.04


def is_weather(channels: Sequence[str]) -> bool:
    return list(channels) == CHANNELS


def circular_pairs(channels: Sequence[str]) -> list[tuple[int, int]]:
    """Positions of the (sine, cosine) pairs, which lie on the unit circle."""
    pairs = CIRCULAR_PAIRS if is_weather(channels) else ()
    return [(CHANNELS.index(sine), CHANNELS.index(cosine)) for sine, cosine in pairs]


def scalar_channels(channels: Sequence[str]) -> list[int]:
    """Positions of the channels that are scaled, calibrated and scored by KS."""
    circular = {index for pair in circular_pairs(channels) for index in pair}
    return [index for index in range(len(channels)) if index not in circular]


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


def wind_components(speed: Any, degrees_from: Any) -> tuple[Any, Any]:
    """(u, v) from a speed and the direction that the wind blows from, clockwise from north."""
    angle = np.radians(degrees_from)
    return -speed * np.sin(angle), -speed * np.cos(angle)


def wind_from_degrees(u: Any, v: Any) -> Any:
    """The direction that the wind blows from: 0 for north, 90 for east."""
    return (180 + np.degrees(np.arctan2(u, v))) % 360


def weather_channels(
    air: Sequence[np.ndarray],
    wind: Sequence[np.ndarray],
    share_of_day: np.ndarray,
    tendency: np.ndarray,
) -> np.ndarray:
    """`CHANNELS`, along a new last axis.

    Args:
        air: Temperature, dew point and pressure.
        wind: The speed, and the direction blown towards in radians; a calm counts as north.
    """
    (temperature, dew_point, _), (speed, towards) = air, wind
    humidity = relative_humidity(temperature, dew_point)
    towards, hour = np.where(speed == 0, 0.0, towards), 2 * np.pi * share_of_day
    channels = [
        *(*air, speed, np.sin(towards), np.cos(towards), humidity, np.sin(hour), np.cos(hour)),
        *(vapour_pressure_deficit(temperature, humidity), tendency),
    ]
    return np.stack(channels, axis=-1)


def weather_record(base: pd.DataFrame, **attrs: Any) -> xr.DataArray:
    """The eleven channels from `BASE_VARIABLES` (°C, °C, hPa, m/s, m/s) indexed by UTC time.

    The tendency is 0 where the pressure three hours earlier is unknown.
    """
    time = pd.DatetimeIndex(base.index)
    temperature, dew_point, pressure, u, v = base[BASE_VARIABLES].to_numpy(np.float64).T
    earlier = base["pressure"].reindex(time - pd.Timedelta(hours=3)).to_numpy(np.float64)
    values = weather_channels(
        (temperature, dew_point, pressure),
        wind=(np.hypot(u, v), np.arctan2(u, v)),
        share_of_day=((time - time.normalize()) / pd.Timedelta(days=1)).to_numpy(),
        tendency=np.where(np.isnan(earlier), 0.0, pressure - earlier),
    )
    record = labelled(values, CHANNELS, list(UNITS.values()), **attrs)
    return record.assign_coords(time=time.to_numpy())
