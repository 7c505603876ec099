"""Simulated hourly weather with seasons, days and fronts: offline data with a known truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from ..physics import HOUR, sun_height
from ..series import labelled, to_seconds
from ..variables import VARIABLES


@dataclass(frozen=True)
class SimulatedClimate:
    mean: float  # °C
    annual_swing: float  # K either side of the mean
    daily_swing: float  # K either side of the day's mean
    dryness: float  # typical dew-point depression, K
    wetness: float  # scales the rain


CLIMATES = {
    "simulated": SimulatedClimate(mean=11, annual_swing=6, daily_swing=2.5, dryness=3, wetness=1),
    "simulated_continental": SimulatedClimate(
        mean=5, annual_swing=16, daily_swing=5.5, dryness=6, wetness=0.5
    ),
}
HOURS_BETWEEN_FRONTS = 120
LATITUDE, LONGITUDE = 50, 0
CLEAR_SKY = 1050  # W/m² with the sun overhead


def simulate_weather(
    name: str = "simulated", years: tuple[int, int] = (2010, 2019), seed: int = 0
) -> xr.DataArray:
    """A (time, channel) record of measured variables. Other seeds are fresh draws of a climate."""
    climate = CLIMATES[name]
    rng = np.random.default_rng([seed, list(CLIMATES).index(name)])
    time = pd.date_range(f"{years[0]}-01-01", f"{years[1]}-12-31 23:00", freq="h")
    summer = -np.cos(2 * np.pi * (time.day_of_year.to_numpy() - 20) / 365.25)
    afternoon = np.cos(2 * np.pi * (time.hour.to_numpy() - 15) / 24)

    def wander(hours: float, smoothing: float) -> np.ndarray:
        noise = rng.standard_normal(len(time) + 5000)  # the extra hours forget the start
        path = _decay(_decay(noise, hours), smoothing)
        impulse = _decay(_decay(np.eye(1, 5000)[0], hours), smoothing)
        return path[5000:] / np.linalg.norm(impulse)

    # A front arrives within hours and fades over days, so the weather has an arrow of time.
    arrivals = rng.random(len(time)) < 1 / HOURS_BETWEEN_FRONTS
    front = _decay(_decay(arrivals * rng.exponential(1, len(time)), 30), 3) / 3
    synoptic = wander(60, 8) * (1 - 0.25 * summer)
    clear = 1 / (1 + np.exp(-synoptic - wander(18, 2)))
    daily = afternoon * (0.4 + 1.2 * clear) * (1 + 0.3 * summer)
    temperature = (
        climate.mean
        + climate.annual_swing * summer
        + climate.daily_swing * daily
        + 2 * wander(50, 2)
        + 0.7 * wander(700, 24)
        - 3 * front
    )
    depression = climate.dryness * np.exp(0.45 * daily + 0.4 * wander(14, 1) + 0.15 * summer - 0.2)
    base = {
        "temperature": temperature,
        "dew_point": temperature - depression,
        "pressure": 1015 + 8 * synoptic - 5 * front + 0.1 * wander(2, 0.5),
        "u": 1.5 + 2.6 * wander(20, 1) - synoptic + 3 * front,
        "v": 2.6 * wander(20, 1) - 2 * front + 0.5 * afternoon,
    }
    # Rain needs cloud, and comes mostly with fronts. Both amounts are of the hour before the stamp.
    lift = 0.8 * wander(5, 0.5) + 0.6 * front - 2 * clear - 0.4
    base["precipitation"] = (1.2 * climate.wetness * lift.clip(0) ** 1.5).round(1)
    sun = sun_height(to_seconds(time.to_numpy()) - HOUR / 2, LATITUDE, LONGITUDE).clip(0)
    base["radiation"] = CLEAR_SKY * sun**1.2 * (0.25 + 0.75 * clear) / (1 + lift.clip(0))
    units = {variable.name: variable.unit for variable in VARIABLES}
    record = labelled(
        np.stack(list(base.values()), axis=-1),
        list(base),
        [units[name] for name in base],
        source=f"{name.replace('_', ' ')} weather",
    )
    return record.assign_coords(time=time.to_numpy())


def _decay(impulses: np.ndarray, hours: float) -> np.ndarray:
    from scipy.signal import lfilter  # half a second to import, which real data does not need

    return lfilter([1], [1, -np.exp(-1 / hours)], impulses)
