import numpy as np
import pytest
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
