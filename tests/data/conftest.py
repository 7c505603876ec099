import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes as a file."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def era5():
    """Makes a table as the point service sends it."""

    def make(start="2020-01-01", end="2020-01-31 23:00", seed=0):
        time = pd.date_range(start, end, freq="h", name="valid_time")
        noise = np.random.default_rng(seed).normal(size=(5, len(time))).round(3)
        return pd.DataFrame(
            {
                "u10": 3 * noise[0],
                "v10": 3 * noise[1],
                "d2m": 275 + noise[2],
                "t2m": 285 + noise[3],
                "sp": 99_000 + 500 * noise[4],
            },
            index=time,
        )

    return make
