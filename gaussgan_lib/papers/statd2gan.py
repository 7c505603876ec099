"""The StatD2GAN paper's channels, and its choices among them."""

from collections.abc import Iterable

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
KENDALL_PAIRS = [
    ("temperature", "dew_point"),
    ("temperature", "humidity"),
    ("pressure", "vpd"),
    ("humidity", "vpd"),
    ("temperature", "pressure"),
    ("dew_point", "humidity"),
]
WITHOUT_ACF = {"vpd", "pressure_tendency"}
WITHOUT_BOUNDS = {"wind_speed", "vpd"}  # its violation rate lets them be negative


def applies_to(channels: Iterable[str]) -> bool:
    """Whether the paper's choices can be made: its Kendall pairs are all there."""
    return {name for pair in KENDALL_PAIRS for name in pair} <= set(channels)
