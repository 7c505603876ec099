import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter

import gaussgan_lib as gg
from gaussgan_lib.evaluation.judge import Judge


@pytest.fixture(scope="session")
def noise():
    """Draws independent sequences of a Gaussian autoregression."""

    def draw(seed, count, length=48, channels=2):
        shocks = np.random.default_rng(seed).standard_normal((count, length + 40, channels))
        return lfilter([1], [1, -0.8], shocks, axis=1)[:, 40:]

    return draw


@pytest.fixture(scope="session")
def weather_judge(weather):
    return Judge(weather)


@pytest.fixture(scope="session")
def fresh_weather():
    """Two other years of the same climate, in weeks that do not overlap."""
    return gg.weather("simulated", years=(2010, 2014), seed=1).test[::7]


@pytest.fixture(scope="session")
def motion_judge(motion):
    return Judge(motion)


@pytest.fixture(scope="session")
def fresh_motion():
    return gg.motion("simulated", seed=1).test[::2]


class Records:
    """Simulated hourly records, each drawn afresh."""

    def __init__(self):
        self.rng = np.random.default_rng(0)

    def noise(self, steps, memory):
        shocks = self.rng.standard_normal(steps + 2000)
        return lfilter([(1 - memory**2) ** 0.5], [1, -memory], shocks)[2000:]

    def hours(self, years, start="2001-01-01", **options):
        return pd.date_range(start, periods=round(8766 * years), freq="h", name="time", **options)

    def air(self, years=6, start="2001-01-01"):
        time = self.hours(years, start)
        season = 9 * np.cos(2 * np.pi * time.day_of_year.to_numpy() / 365.25)
        day = 3 * np.cos(2 * np.pi * (time.hour.to_numpy() - 2) / 24)
        return pd.DataFrame({"air (°C)": 11 - season - day + 3 * self.noise(len(time), 0.98)}, time)

    def load(self, years, start="2001-01-01", **options):
        time = self.hours(years, start, **options)
        at_work = (time.hour >= 7) & (time.hour < 17) & (time.day_of_week < 5)
        return pd.DataFrame({"load": 200 + 50 * at_work + 6 * self.noise(len(time), 0.85)}, time)

    def rain(self, years, persistence=0.9):
        time = self.hours(years)
        fronts, showers = self.noise(len(time), 0.96), self.rng.standard_normal(len(time))
        wetness = persistence * fronts + (1 - persistence**2) ** 0.5 * showers
        return pd.DataFrame({"gauge": (2 * (wetness - 1.3).clip(0) ** 1.5).round(1)}, time)

    def windows(self, record, length=168, stride=None, first=0):
        view = sliding_window_view(np.asarray(record)[first:], length, axis=0)
        return view[:: stride or length].transpose(0, 2, 1).copy()


@pytest.fixture
def make():
    return Records()


@pytest.fixture(scope="session")
def air():
    """Six simulated years of one temperature."""
    records = Records()
    records.rng = np.random.default_rng(1)
    return gg.split(records.air())


@pytest.fixture(scope="session")
def air_judge(air):
    return Judge(air)
