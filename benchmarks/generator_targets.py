"""Rain, load and speed: what `autoregressive` is held to beyond the verdict.

    python benchmarks/generator_targets.py porto_alegre|trentino [--seed N] [--years N]
    python benchmarks/generator_targets.py victoria_load|speed [--seed N]

It needs these files in other/ under $GAUSSGAN_DATA, and Plymouth for the speed. Each simulation is
held against the years that it was trained on.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import gaussgan_lib as gg
from gaussgan_lib.data.layout import local_time
from gaussgan_lib.data.windows import training_part
from gaussgan_lib.metrics.rain import daily_rain, rain_by_year
from gaussgan_lib.physics import sun_height
from gaussgan_lib.series import columns_of, seconds_of

PORTO_ALEGRE = (-30.05, -51.17)


def fitted(name: str, source: str, seed: int, **options):
    record = gg.read(Path(os.environ["GAUSSGAN_DATA"], "other", f"{source}.csv.gz"))
    train = gg.split(record).train
    model = gg.fit(name, train, seed=seed, whole=record, progress=False, **options)
    return model, training_part(record, train)


def values_of(series, *variables: str) -> pd.DataFrame:
    chosen = [it.index for it in columns_of(series) if it.variable.name in variables]
    return series[:, chosen].to_pandas()


def by_year(series) -> pd.DataFrame:
    table = rain_by_year(values_of(series, "precipitation"))
    for label, variable, extreme in (
        ("hottest (°C)", "max_temperature", "max"),
        ("coldest (°C)", "min_temperature", "min"),
    ):
        values = values_of(series, "temperature", variable)
        table[label] = values.groupby(values.index.year).agg(extreme).mean(axis=1)
    return table


def richardson(rain: pd.DataFrame, days: pd.DatetimeIndex, seed: int) -> pd.DataFrame:
    """For each gauge alone, a chain of wet and dry days by month, with gamma amounts."""
    rng, drawn = np.random.default_rng(seed), {}
    for gauge, real in rain.items():
        pairs = pd.DataFrame({"before": real.shift(), "now": real}).dropna() > 0
        chance = pairs["now"].groupby([pairs.index.month, pairs["before"]]).mean().to_dict()
        wet = [False]
        for month in days.month:
            wet.append(rng.random() < chance[month, wet[-1]])
        amounts = np.empty(len(days))
        for month, seen in real[real > 0].groupby(lambda day: day.month):
            shape, _, scale = stats.gamma.fit(seen, floc=0)
            amounts[days.month == month] = rng.gamma(shape, scale, (days.month == month).sum())
        drawn[gauge] = amounts * wet[1:]
    return pd.DataFrame(drawn, days)


def rain(source: str, seed: int, years: int) -> None:
    span, tables = ("2030-01-01", f"{2029 + years}-12-31 23:00"), {}
    for name in ("autoregressive", "block_bootstrap"):
        model, real = fitted(name, source, seed)
        series = model.simulate(*span, seed=seed)
        tables |= {"real": by_year(real), name: by_year(series)}
        if len(sun := values_of(series, "radiation").columns):
            night = sun_height(seconds_of(series) - 1800, *PORTO_ALEGRE) < -0.2
            print(name, "night hours with sun:", int((series.sel(channel=sun)[night] > 0).sum()))
    days = daily_rain(values_of(real, "precipitation"))
    tables["Richardson"] = rain_by_year(richardson(days, pd.date_range(*span), seed))
    shown = {
        name: table.mean().map("{:.1f}".format) + table.sem().map(" ± {:.1f}".format)
        for name, table in tables.items()
    }
    print(pd.DataFrame(shown).assign(real_sd=tables["real"].std().round(1)).to_string())


def load(seed: int) -> None:
    known = ["Holiday", "Temperature"]
    model, real = fitted("autoregressive", "victoria_load", seed, given=known)
    first, last = real["time"].values[[0, -1]]
    members = model.simulate(first, last, seed=seed, members=10, given=real.sel(channel=known))
    table = real.to_pandas().set_axis(pd.DatetimeIndex(local_time(real, real["time"].values)))
    table["simulated"] = members.sel(channel="Demand").mean("sequence").values
    hot = table["Temperature"].groupby(table.index.date).transform("max") > 35
    loads = table[["Demand", "simulated"]]
    for label, rows in {"holidays": table["Holiday"] == 1, "over 35 °C": hot}.items():
        print(label, loads[rows].mean().round().to_dict())
    summer = (table.index - real.indexes["time"]) == pd.Timedelta(hours=11)
    working = (table.index.day_of_week < 5) & (table["Holiday"] == 0) & (table.index.hour < 12)
    for label, rows in {"summer time": summer, "winter time": ~summer}.items():
        rises = loads.diff()[rows & working]
        print("steepest rise in", label, rises.groupby(rises.index.time).mean().idxmax().to_dict())


def speed(seed: int) -> None:
    train = gg.weather("plymouth").train
    train = train[train["group"] < train["group"].min() + 15]
    gg.fit("autoregressive", train[:20], profile="smoke", progress=False)  # compiles
    began = time.process_time()
    model = gg.fit("autoregressive", train, seed=seed, progress=False)
    print(f"fit 15 years: {time.process_time() - began:.0f} CPU seconds")
    for years in (10, 100):
        began = time.process_time()
        series = model.simulate("2030", f"{2029 + years}-12-31 23:00", seed=seed)
        print(f"draw {years} years: {time.process_time() - began:.1f} CPU seconds")
    decades = series[:, 0].to_series().groupby(lambda stamp: stamp.year // 10 * 10)
    table, real = decades.agg(["mean", "std", "min", "max"]), train.values[..., 0]
    table.loc["training"] = real.mean(), real.std(), real.min(), real.max()
    print(table.round(2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["porto_alegre", "trentino", "victoria_load", "speed"])
    parser.add_argument("--seed", type=int, default=42)
    parser.add_argument("--years", type=int, default=100)
    arguments = parser.parse_args()
    if arguments.what == "victoria_load":
        load(arguments.seed)
    elif arguments.what == "speed":
        speed(arguments.seed)
    else:
        rain(arguments.what, arguments.seed, arguments.years)
