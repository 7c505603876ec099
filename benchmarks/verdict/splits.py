"""Three-way splits of real data: training, held-out, and as much again to play the generator."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import gaussgan_lib as gg
from gaussgan_lib.data.store import weather_path
from gaussgan_lib.data.weather import load_weather
from gaussgan_lib.data.windows import cut, on_grid
from gaussgan_lib.files import whole_file

MOST_YEARS = 15
SITES = ("plymouth", "campinas", "yorkton", "phoenix", "denver")
ACTIVITIES = {"jogging": "Jogging", "walking": "Walking"}


@cache
def pool(name: str) -> xr.DataArray:
    """Every window that lies within one year, subject or block."""
    if name.split()[0] in ACTIVITIES:
        activity = ACTIVITIES[name.split()[0]]
        data = gg.motion("motionsense", activity, standardise="raw" not in name)
        return xr.concat([data.train, data.test], "sequence")
    if name == "etth1":
        record = on_grid(gg.read(weather_path("any").parents[1] / "other" / "ETTh1.csv"))
        groups = np.arange(len(record)) * 10 // len(record)
    else:
        record = on_grid(load_weather(name))
        groups = record["time"].dt.year.values
    parts = [(cut(record[groups == group], 168, 24), group) for group in np.unique(groups)]
    labelled = [part.assign_coords(group=("sequence", [g] * len(part))) for part, g in parts]
    return xr.concat(labelled, "sequence")


def draw(name: str, seed: int) -> tuple[gg.Split, xr.DataArray]:
    """A random split; for a simulator, its usual split and a fresh draw of the held-out size."""
    if name == "simulated weather":
        data = gg.weather("simulated", (2010, 2016), seed=2 * seed)
        return data, _bare(gg.weather("simulated", (2010, 2014), seed=2 * seed + 1).test)
    if name == "simulated motion":
        data = gg.motion("simulated", seed=2 * seed)
        return data, _bare(gg.motion("simulated", seed=2 * seed + 1).test)
    groups = np.random.default_rng(seed).permutation(np.unique(pool(name)["group"]))
    return _parts(name, groups[: MOST_YEARS if name in SITES else None])


def in_time_order(name: str) -> list[tuple[gg.Split, xr.DataArray]]:
    """Each split in which held-out data follows training, and the generator's data follows it."""
    groups = np.unique(pool(name)["group"])
    ends = range(min(7, len(groups)), len(groups) + 1)
    return [_parts(name, groups[:end][-MOST_YEARS:]) for end in ends]


def _parts(name: str, groups: np.ndarray) -> tuple[gg.Split, xr.DataArray]:
    windows, held = pool(name), 6 if name.split()[0] in ACTIVITIES else 2
    train, test, fresh = (
        windows[np.isin(windows["group"], part)] for part in np.split(groups, [-2 * held, -held])
    )
    return gg.Split(train, test), _bare(fresh)


def _bare(windows: xr.DataArray) -> xr.DataArray:
    """A generator's samples say nothing of their group or date."""
    return windows.drop_vars(["group", "record", "position", "start"], errors="ignore")


def save(table: pd.DataFrame, name: str) -> None:
    """Write results/NAME.csv, keeping the rows of data sets that were not run this time."""
    path = Path(__file__).parent / "results" / f"{name}.csv"
    if path.exists():
        earlier = pd.read_csv(path)
        table = pd.concat([earlier[~earlier["data"].isin(table["data"])], table])
    with whole_file(path) as draft:
        table.to_csv(draft, index=False, float_format="%.4g")
