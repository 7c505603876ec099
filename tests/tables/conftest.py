from itertools import product

import pandas as pd
import pytest

from gaussgan_lib.metrics.scores import METRICS
from gaussgan_lib.runs import BASELINES
from gaussgan_lib.tables import published_runs

STAGE_FACTORS = {"raw": 3, "calibrated": 1, "projected": 0.5}


@pytest.fixture(scope="session")
def results():
    """A whole campaign of known values: multiples of the authors' Kendall errors."""
    published = published_runs()
    full = published[published["arm"] == "full_model"]
    runs = pd.concat([published, *(full.assign(arm=arm) for arm in BASELINES)])
    table = runs.merge(pd.Series(list(STAGE_FACTORS), name="stage"), how="cross")
    values = table["kendall_mae"] * table["stage"].map(STAGE_FACTORS)
    for (place, metric), floor in product(enumerate(METRICS), (False, True)):
        times = 1 if metric == "kendall_mae" else place + 1
        table[f"{metric}_floor" if floor else metric] = 0.01 * times if floor else values * times
    return table.assign(
        source=table["location"] + " (made up)",
        profile="laptop",
        final_stage=table["arm"].map({"autoregressive": "raw"}).fillna("projected"),
        verdict=table["arm"].map({"block_bootstrap": "copied"}).fillna("different"),
    )
