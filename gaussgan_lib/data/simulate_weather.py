"""Simulated hourly weather with seasons, days and fronts: offline data with a known truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from ..physics import weather_record


@dataclass(frozen=True)
class Climate:
    mean: float  # °C
    annual_swing: float  # K either side of the mean
    daily_swing: float  # K either side of the day's mean
    dryness: float  # typical dew-point depression, K


CLIMATES = {
    "simulated": Climate(mean=11, annual_swing=6, daily_swing=2.5, dryness=3),
    "simulated_continental": Climate(mean=5, annual_swing=16, daily_swing=5.5, dryness=6),
}
HOURS_BETWEEN_FRONTS = 120


def simulate_weather(
    name: str = "simulated", years: tuple[int, int] = (2010, 2019), seed: int = 0
) -> xr.DataArray:
    """A (time, channel) record. Other seeds are fresh draws from the same climate."""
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
    source = f"{name.replace('_', ' ')} weather"
    return weather_record(pd.DataFrame(base, index=time), source=source)


def _decay(impulses: np.ndarray, hours: float) -> np.ndarray:
    from scipy.signal import lfilter  # half a second to import, which real data does not need

    return lfilter([1], [1, -np.exp(-1 / hours)], impulses)
