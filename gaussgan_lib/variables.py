"""The known quantities, one row each. Every rule about weather is read from this table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf

from . import units
from .units import standard_unit

NON_NEGATIVE = (0, inf)
LONGEST_NAME = 6  # words
SHORTEST_PART = 3  # letters: u, v or sp within a longer name are mostly something else


@dataclass(frozen=True)
class Variable:
    """A known quantity. All its numbers are in the first of its `units`.

    Attributes:
        name: What it is called here, and in `gg.weather(extra=...)`.
        units: For each unit the factor and offset that convert it to the first.
        aliases: Its other names, apart by spaces. `name:unit` is a name that implies its unit.
        bounds: What it cannot leave, by its definition.
        seen: What has ever been measured at the surface, with room to spare.
        margin: Bounds it to the training range, widened by this share on each side.
        angle: 360 is next to 0.
        amount: A total over the step that ends at the stamp, and often exactly zero.
        at_most: The variable that it never exceeds by more than `tolerance`.
        era5: ERA5's short name and unit, under which downloads are stored.
        cds: Its name at the Climate Data Store, which sends it as `era5`.
        open_meteo: Its name at Open-Meteo, which sends it in the first of its `units`.
    """

    name: str
    units: Mapping[str, tuple[float, float]]
    aliases: str = ""
    bounds: tuple[float, float] = (-inf, inf)
    seen: tuple[float, float] = (-inf, inf)
    margin: float = inf
    angle: bool = False
    amount: bool = False
    at_most: str = ""
    tolerance: float = 0
    era5: tuple[str, str] = ("", "")
    cds: str = ""
    open_meteo: str = ""

    @property
    def unit(self) -> str:
        return next(iter(self.units))

    @cached_property
    def names(self) -> dict[str, str]:
        """Every name, with the unit that it implies, if any."""
        short, unit = self.era5
        aliases = dict(alias.partition(":")[::2] for alias in self.aliases.split())
        names = {short: unit, self.cds: unit, self.name: "", self.open_meteo: ""} | aliases
        return {name: implied for name, implied in names.items() if name}


VARIABLES = [
    Variable(
        "temperature",
        units.TEMPERATURE,
        "temp_air:°C air_temperature temp tas mean_temp tmean tavg",
        seen=(-95, 65),
        era5=("t2m", "K"),
        cds="2m_temperature",
        open_meteo="temperature_2m",
    ),
    Variable(
        "dew_point",
        units.TEMPERATURE,
        "temp_dew:°C dewpoint dewpoint_2m dew_point_temp dew_point_temperature t2mdew",
        seen=(-105, 45),
        at_most="temperature",
        tolerance=0.1,
        era5=("d2m", "K"),
        cds="2m_dewpoint_temperature",
        open_meteo="dew_point_2m",
    ),
    Variable(
        "min_temperature",
        units.TEMPERATURE,
        "tmin tasmin min_temp temp_min temperature_min temperature_2m_min",
        at_most="max_temperature",
    ),
    Variable(
        "max_temperature",
        units.TEMPERATURE,
        "tmax tasmax max_temp temp_max temperature_max temperature_2m_max",
    ),
    Variable(
        "humidity",
        units.SHARE,
        "humidity:% relative_humidity:% relative_humidity_2m:% rel_hum:% rh:% rh2m:%",
        bounds=(0, 100),
        seen=(0.01, 110),
    ),
    Variable("vpd", {"kPa": (1, 0), "hPa": (0.1, 0)}, "vapour_pressure_deficit", NON_NEGATIVE),
    Variable(
        "pressure",
        units.PRESSURE,
        "atmospheric_pressure:Pa station_pressure stn_press ps",
        seen=(300, 1100),
        margin=0.25,
        era5=("sp", "Pa"),
        cds="surface_pressure",
        open_meteo="surface_pressure",
    ),
    Variable(
        "sea_level_pressure",
        units.PRESSURE,
        "slp psl",
        seen=(850, 1100),
        margin=0.25,
        era5=("msl", "Pa"),
        cds="mean_sea_level_pressure",
        open_meteo="pressure_msl",
    ),
    Variable("pressure_tendency", {"hPa/3h": (1, 0)}),
    Variable(
        "u", units.SPEED, "uas", seen=(-75, 75), era5=("u10", "m/s"), cds="10m_u_component_of_wind"
    ),
    Variable(
        "v", units.SPEED, "vas", seen=(-75, 75), era5=("v10", "m/s"), cds="10m_v_component_of_wind"
    ),
    Variable(
        "wind_speed",
        units.SPEED,
        "windspeed windspeed_10m wind_spd ws10m",
        bounds=NON_NEGATIVE,
        seen=(0, 100),
        open_meteo="wind_speed_10m",
    ),
    Variable(
        "wind_direction",  # that it blows from, clockwise from north
        units.ANGLE,
        "wind_direction:° wind_direction_10m:° winddirection_10m:° wind_dir:° wd10m:° "
        "winddir winddirection wd wdir",
        seen=(0, 360),
        angle=True,
        open_meteo="wind_direction_10m",
    ),
    Variable("direction", units.ANGLE, "dir heading bearing", angle=True),
    # NAME_sin and NAME_cos are a point on the unit circle.
    Variable("sin", units.NONE),
    Variable("cos", units.NONE),
    Variable(
        "precipitation",
        units.DEPTH,
        "precip precip_amount total_precip prcp rain rainfall total_rain "
        "liquid_precipitation_depth:mm",
        bounds=NON_NEGATIVE,
        seen=(-0.01, 2000),
        amount=True,
        era5=("tp", "m"),
        cds="total_precipitation",
        open_meteo="precipitation",
    ),
    Variable(
        "radiation",  # global shortwave, on the horizontal
        units.IRRADIANCE,
        "ghi solar_radiation global_radiation irradiance rsds allsky_sfc_sw_dwn",
        bounds=NON_NEGATIVE,
        seen=(-20, 1600),
        amount=True,
        era5=("ssrd", "J/m²"),
        cds="surface_solar_radiation_downwards",
        open_meteo="shortwave_radiation",
    ),
    Variable("direct_radiation", units.IRRADIANCE, "dni", NON_NEGATIVE, amount=True),
    Variable("diffuse_radiation", units.IRRADIANCE, "dhi", NON_NEGATIVE, amount=True),
    Variable(
        "longwave_radiation", units.IRRADIANCE, "ghi_infrared thermal_radiation", NON_NEGATIVE
    ),
]


def variable_named(name: str) -> Variable | None:
    """The variable that has exactly this name or alias, in any letter case and spacing."""
    key = "_".join(_words(name))
    return next((variable for variable in VARIABLES if key in variable.names), None)


def implied_unit(name: str) -> str:
    """The unit that a name such as t2m always has; else nothing."""
    variable = variable_named(name)
    return variable.names["_".join(_words(name))] if variable else ""


def variable_in(name: str, unit: str = "") -> tuple[Variable, str] | None:
    """The variable within a channel's name, and the rest of the name, which tells its place.

    `Trento_tmax` is a highest temperature at "trento". Words may follow the variable's name only
    if the unit bears it out, as in `wind_speed_100m (m/s)`. Another unit rules it out.
    """
    words, unit = _words(name), standard_unit(unit)
    for count in range(min(len(words), LONGEST_NAME), 0, -1):
        for first in range(len(words) - count, -1, -1):
            key, after = "_".join(words[first : first + count]), words[first + count :]
            place = "_".join(words[:first] + after)
            if (after and not unit) or (place and len(key) < SHORTEST_PART):
                continue
            for variable in VARIABLES:
                if key in variable.names and (not unit or unit in variable.units):
                    return variable, place
    return None


def _words(name: str) -> list[str]:
    """Of `Precip. Amount`, `precip_amount` and `PrecipAmount` alike."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower())
