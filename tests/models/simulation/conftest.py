import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.series import labelled


@pytest.fixture(scope="session")
def fitted(weather):
    """Each model at the smoke profile on simulated weather, fitted once."""
    models = {}

    def fit(name):
        if name not in models:
            models[name] = gg.fit(name, weather.train, profile="smoke", progress=False)
        return models[name]

    return fit


@pytest.fixture(scope="session")
def windows_of():
    """Training windows of a dated table, given as columns."""

    def cut(columns, freq="h", start="2020-01-01", length=24, stride=24):
        table = pd.DataFrame(columns)
        time = pd.date_range(start, periods=len(table), freq=freq)
        record = labelled(table.to_numpy(np.float64), list(table)).assign_coords(time=time)
        return gg.split(record, length=length, stride=stride).train

    return cut
