"""What the campaign does not measure of `autoregressive` and its baselines.

    python benchmarks/generators.py run [SOURCE ...]       score what generators.csv lacks
    python benchmarks/generators.py summary                the tables of docs/generator.md
    python benchmarks/generators.py century [SOURCE ...]   whether 100 years of hours stay steady

It needs the five weather sites, MotionSense and other/ETTh1.csv under $GAUSSGAN_DATA. Fitted models
are kept in the results folder, so scoring them again after deleting the table is quick.
"""

import argparse
import os
from pathlib import Path

import numpy as np
import pandas as pd
from classifier import accuracy

import gaussgan_lib as gg

TABLE = Path(__file__).with_suffix(".csv")
SITES = ["plymouth", "campinas", "yorkton", "phoenix", "denver"]
SOURCES = [*SITES, "motionsense", "ETTh1"]
SEEDS = [42, 123, 456, 789, 2024]
# The baselines learn nothing, so one seed shows them; so it does for the training data itself.
RUNS = [("autoregressive", seed) for seed in SEEDS]
RUNS += [(name, SEEDS[0]) for name in ("seasonal_gaussian", "block_bootstrap", "training data")]
SAMPLES = 5000
METRICS = ["kendall_mae", "acf_mae", "between_sd"]


def load(source: str) -> gg.Split:
    if source == "ETTh1":
        return gg.split(gg.read(Path(os.environ["GAUSSGAN_DATA"], "other", "ETTh1.csv")))
    return gg.motion(source, "Jogging") if source == "motionsense" else gg.weather(source)


def fitted(name: str, data: gg.Split, seed: int):
    return gg.runs.fit_or_load(name, data.train, seed=seed, profile="laptop", progress=False)


def measure(source: str, data: gg.Split, name: str, seed: int) -> dict:
    if name == "training data":
        spread = np.linspace(0, len(data.train) - 1, len(data.test)).astype(int)
        return {"classifier": accuracy(data.test, data.train[spread], seed)}
    samples = fitted(name, data, seed).sample(SAMPLES, seed=seed)
    report = gg.evaluate(data, samples)
    row = {
        "classifier": accuracy(data.test, samples[:: SAMPLES // len(data.test)], seed),
        "worst_fault": next(iter(report.faults["description"]), ""),
    }
    if source not in SITES:  # whose metrics and verdicts are in the campaign's table
        row |= {key: report.metrics[key] for m in METRICS for key in (m, f"{m}_floor")}
        row |= {"verdict": report.verdict, "p_value": report.p_value}
    return row


def run(sources: list[str]) -> None:
    rows = pd.read_csv(TABLE).to_dict("records") if TABLE.exists() else []
    done = {(row["location"], row["model"], row["seed"]) for row in rows}
    for source in sources:
        data = load(source)
        for name, seed in RUNS:
            if (source, name, seed) not in done:
                labels = {"location": source, "source": data.source, "model": name, "seed": seed}
                rows.append(labels | measure(source, data, name, seed))
                pd.DataFrame(rows).to_csv(TABLE, index=False, float_format="%.4g")
                print(source, name, seed, flush=True)


def summarise(runs: pd.DataFrame) -> pd.Series:
    mean, verdicts = runs.mean(numeric_only=True), runs["verdict"].value_counts()
    mean = mean.where(mean > 1e-9)  # standardised windows have no spread between them
    line = {}
    for name in METRICS:
        line |= {name: mean[name], f"{name} / floor": mean[name] / mean[f"{name}_floor"]}
    return pd.Series(line | {"verdicts": ", ".join(f"{n} {kind}" for kind, n in verdicts.items())})


def summary() -> None:
    table = pd.read_csv(TABLE)
    at_sites = table[table["location"].isin(SITES)].assign(source="five sites")
    accuracies = pd.concat([table, at_sites]).pivot_table(
        "classifier", "source", "model", sort=False
    )
    others = table.dropna(subset="verdict").groupby(["source", "model"], sort=False)
    print(accuracies.to_string(float_format="%.2f"), end="\n\n")
    print(others.apply(summarise).to_string(float_format="%.3f"))


def century(source: str) -> None:
    data = load(source)
    series = fitted("autoregressive", data, SEEDS[0]).simulate("2030", "2129-12-31 23:00", seed=1)
    by_decade = series[:, 0].to_series().groupby(lambda stamp: stamp.year // 10 * 10)
    table = by_decade.agg(["mean", "std", "min", "max"])
    real = data.train.values[..., 0]
    table.loc["training"] = real.mean(), real.std(), real.min(), real.max()
    print(table.round(2).rename_axis(columns=data.source))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["run", "summary", "century"])
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help=", ".join(SOURCES))
    arguments = parser.parse_args()
    if arguments.what == "run":
        run(arguments.sources or SOURCES)
    elif arguments.what == "century":
        for name in arguments.sources or SITES[:1]:
            century(name)
    else:
        summary()
