"""Splits of whole records: fresh dated years, and alternate blocks of records that drift."""

from functools import cache

import numpy as np
import pandas as pd
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view

import gaussgan_lib as gg
from gaussgan_lib.data.steps import on_grid
from gaussgan_lib.data.store import weather_path

FILES = {
    "plymouth": "weather/plymouth.csv.gz",
    "yorkton": "weather/yorkton.csv.gz",
    "porto alegre": "other/porto_alegre.csv.gz",
    "trentino": "other/trentino.csv.gz",
    "dominion": "other/dominion_load.csv.gz",
    "victoria": "other/victoria_load.csv.gz",
    "etth1": "other/ETTh1.csv",
    "stocks": "benchmark/stocks.csv",
    "energy": "benchmark/energy.csv.gz",
}
DRIFTING_LENGTH = 24
SHORTEST_BLOCK, LONGEST_BLOCK = 2, 7  # windows


@cache
def record(name: str) -> xr.DataArray:
    options = {"timezone": "America/New_York"} if name == "dominion" else {}
    return gg.read(weather_path("any").parents[1] / FILES[name], **options)


def fresh_years(name: str, seed: int, in_a_row: bool = True) -> tuple[gg.Split, xr.DataArray]:
    """Two to four years play the generator, with their dates; the others are real.

    The generator's record starts and ends at a random hour, within a few months of a year's end.
    """
    series, rng = record(name), np.random.default_rng(seed)
    year = series["time"].dt.year.values
    years = np.unique(year)[np.bincount(year - year.min()) > np.bincount(year).max() / 2]
    count = rng.integers(2, 5)
    first = years[rng.integers(len(years) - count + 1)]
    chosen = first + np.arange(count) if in_a_row else rng.choice(years, count, replace=False)
    is_fresh = np.isin(year, chosen)
    fresh = series[is_fresh]
    start, end = rng.integers(len(fresh) // count // 4, size=2)
    return gg.split(series[~is_fresh]), on_grid(fresh[start : len(fresh) - end])


def alternate_blocks(name: str, seed: int) -> tuple[gg.Split, np.ndarray]:
    """Every other block is withheld from the real side, and its windows play the generator.

    Blocks have a random length and offset. The windows are shuffled, and start at every step or
    side by side, by turns.
    """
    series, rng = record(name), np.random.default_rng(seed)
    block = DRIFTING_LENGTH * rng.integers(SHORTEST_BLOCK, LONGEST_BLOCK + 1)
    offset = DRIFTING_LENGTH * rng.integers(2 * block // DRIFTING_LENGTH)
    is_fresh = (np.arange(len(series)) + offset) // block % 2 == 1
    real = series.where(xr.DataArray(~is_fresh, dims="time"))
    starts = np.flatnonzero(sliding_window_view(is_fresh, DRIFTING_LENGTH).all(axis=1))
    starts = starts[starts % DRIFTING_LENGTH == 0] if seed % 2 else starts
    windows = sliding_window_view(series.values, DRIFTING_LENGTH, axis=0).transpose(0, 2, 1)
    return gg.split(real, DRIFTING_LENGTH), windows[rng.permutation(starts)]


def random_walks(seed: int) -> tuple[gg.Split, pd.DataFrame]:
    """Two independent, simulated years of one to three walks; on odd seeds, of their exponents."""
    rng, time = np.random.default_rng(seed), pd.date_range("2020", periods=8760, freq="h")
    walks = rng.standard_normal((2, len(time), seed % 3 + 1)).cumsum(axis=1)
    walks = 100 * np.exp(0.003 * walks) if seed % 2 else walks
    real, fresh = (pd.DataFrame(walk, time).add_prefix("walk ") for walk in walks)
    return gg.split(real), fresh
