"""Rain, load and speed: what `autoregressive` is held to beyond the verdict.

    python benchmarks/generator_targets.py porto_alegre|trentino|victoria_load [--seeds N ...]
    python benchmarks/generator_targets.py speed

It needs these files in other/ under $GAUSSGAN_DATA. Each simulation is held against the years that
it was trained on.
"""

import argparse
import os
import resource
import time
from contextlib import contextmanager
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
CENTURY = ("2030-01-01", "2129-12-31 23:00")
SEEDS = [42, 123, 456, 789, 2024]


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
    if len((sun := values_of(series, "radiation")).columns):
        night = sun_height(seconds_of(series) - 1800, *PORTO_ALEGRE) < -0.2
        table["lit hours at night"] = ((sun.iloc[:, 0] > 0) & night).groupby(sun.index.year).sum()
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


def century(source: str, seed: int) -> dict[str, pd.DataFrame]:
    """A row for each year, by model."""
    tables = {}
    for name in ("autoregressive", "block_bootstrap"):
        model, real = fitted(name, source, seed)
        series = model.simulate(*CENTURY, seed=seed)
        tables |= {"real": by_year(real), name: by_year(series)}
    days = daily_rain(values_of(real, "precipitation"))
    return tables | {"Richardson": rain_by_year(richardson(days, pd.date_range(*CENTURY), seed))}


def rain(source: str, seeds: list[int]) -> None:
    """The standard errors are those of one century; the range is of the seeds' means."""
    runs = []
    for seed in seeds:
        runs.append(century(source, seed))
        print(seed, runs[-1]["autoregressive"].mean().round(1).tolist(), flush=True)
    shown = {}
    for name in runs[0]:
        means = pd.DataFrame([run[name].mean() for run in runs])
        error = pd.DataFrame([run[name].sem() for run in runs]).mean()
        shown[name] = means.mean().map("{:.1f}".format) + error.map(" ± {:.1f}".format)
        if name == "autoregressive":
            shown["range"] = means.min().map("{:.1f}".format) + means.max().map(" to {:.1f}".format)
    print(pd.DataFrame(shown).assign(real_sd=runs[0]["real"].std().round(1)).to_string())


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
    """On simulated weather, since no real record is ten times as long."""
    for years in (15, 150):
        train = gg.weather("simulated", years=(1900, 1901 + years)).train
        gg.fit("autoregressive", train[:20], profile="smoke", progress=False)  # compiles
        with measured(f"fit {years} years"):
            model = gg.fit("autoregressive", train, seed=seed, progress=False)
    for years in (100, 1000):
        with measured(f"draw {years} years"):
            model.simulate("2030", f"{2029 + years}-12-31 23:00", seed=seed)


@contextmanager
def measured(what: str):
    began = time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{what}: {time.process_time() - began:.0f} CPU s, peak so far {peak:.1f} GiB", flush=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["porto_alegre", "trentino", "victoria_load", "speed"])
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    arguments = parser.parse_args()
    if arguments.what == "victoria_load":
        for seed in arguments.seeds:
            load(seed)
    elif arguments.what == "speed":
        speed(arguments.seeds[0])
    else:
        rain(arguments.what, arguments.seeds)
