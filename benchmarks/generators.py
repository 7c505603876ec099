"""How near `autoregressive` and its baselines come to real data, and how fast.

    python benchmarks/generators.py run [SOURCE ...]   score what generators.csv lacks
    python benchmarks/generators.py summary            the tables of docs/generator.md
    python benchmarks/generators.py timing             one fit, and 100 years of hours

It needs the five weather sites, MotionSense and other/ETTh1.csv under $GAUSSGAN_DATA. Fitted models
are kept in the results folder, so scoring them again after deleting the table is quick.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
from classifier import accuracy

import gaussgan_lib as gg
from gaussgan_lib.evaluation.judge import Judge
from gaussgan_lib.metrics.scores import Scorer
from gaussgan_lib.tables.generators import GENERATORS, campaign_runs
from gaussgan_lib.tables.results import final_rows

TABLE = Path(__file__).with_suffix(".csv")
SITES = ["plymouth", "campinas", "yorkton", "phoenix", "denver"]
SOURCES = [*SITES, "motionsense", "ETTh1"]
SEEDS = [42, 123, 456, 789, 2024]
# The baselines learn nothing, so one seed shows them; so it does for the training data itself.
RUNS = [("autoregressive", seed) for seed in SEEDS]
RUNS += [(name, SEEDS[0]) for name in ("seasonal_gaussian", "block_bootstrap", "training data")]
SAMPLES = 5000


def load(source: str) -> gg.Split:
    if source == "ETTh1":
        return gg.split(gg.read(Path(os.environ["GAUSSGAN_DATA"], "other", "ETTh1.csv")))
    return gg.motion(source, "Jogging") if source == "motionsense" else gg.weather(source)


def measure(data: gg.Split, scorer: Scorer, judge: Judge, name: str, seed: int) -> dict:
    if name == "training data":
        spread = np.linspace(0, len(data.train) - 1, len(data.test)).astype(int)
        return {"classifier": accuracy(data.test, data.train[spread], seed)}
    model = gg.runs.fit_or_load(name, data.train, seed=seed, profile="laptop", progress=False)
    samples = model.sample(SAMPLES, seed=seed, stage="raw")
    verdict = judge(samples)
    return scorer(samples) | {
        "verdict": verdict.verdict,
        "p_value": verdict.p_value,
        "classifier": accuracy(data.test, samples[:: SAMPLES // len(data.test)], seed),
        "worst_fault": next(iter(verdict.faults["description"]), ""),
    }


def run(sources: list[str]) -> None:
    rows = pd.read_csv(TABLE).to_dict("records") if TABLE.exists() else []
    done = {(row["location"], row["model"], row["seed"]) for row in rows}
    for source in sources:
        data = load(source)
        scorer, judge = Scorer(data), Judge(data)
        for name, seed in RUNS:
            if (source, name, seed) not in done:
                labels = {"location": source, "source": data.source, "model": name, "seed": seed}
                rows.append(labels | measure(data, scorer, judge, name, seed))
                pd.DataFrame(rows).to_csv(TABLE, index=False, float_format="%.4g")
                print(source, name, seed, rows[-1].get("verdict", ""), flush=True)


def summarise(runs: pd.DataFrame) -> pd.Series:
    mean = runs.mean(numeric_only=True)
    between = runs["between_sd"] / runs["between_sd_floor"].where(lambda sd: sd > 1e-9)
    verdicts = runs["verdict"].value_counts()
    return pd.Series(
        {
            "kendall": mean["kendall_mae"],
            "kendall / floor": mean["kendall_mae"] / mean["kendall_mae_floor"],
            "acf": mean["acf_mae"],
            "acf / floor": mean["acf_mae"] / mean["acf_mae_floor"],
            "between SD / real": between.mean(),
            "violations": runs["violation_rate"].max(),
            "classifier": mean["classifier"],
            "verdicts": ", ".join(f"{count} {name}" for name, count in verdicts.items()),
        }
    )


def summary() -> None:
    table, campaign = pd.read_csv(TABLE), campaign_runs()
    if len(campaign):  # the GANs are trained by papermill_runs/laptop.yml, not here
        gans = final_rows(campaign).assign(model=lambda rows: rows["arm"].map(GENERATORS))
        table = pd.concat([table, gans[~gans["model"].isin(table["model"])]], ignore_index=True)
    table = pd.concat([table, table[table["location"].isin(SITES)].assign(source="five sites")])
    result = table.groupby(["model", "source"], sort=False).apply(summarise)
    print(result.sort_index(level=0, sort_remaining=False).to_string(float_format="%.3f"))


def timing(source: str) -> None:
    data, started = load(source), time.perf_counter()
    model = gg.fit("autoregressive", data.train, seed=SEEDS[0], profile="laptop", progress=False)
    fitted = time.perf_counter()
    century = model.simulate("2030-01-01", "2129-12-31 23:00", seed=1)
    simulated = time.perf_counter()
    print(f"{data.source}: fit {fitted - started:.1f} s, 100 years {simulated - fitted:.1f} s")
    by_decade = century[:, 0].to_series().groupby(lambda stamp: stamp.year // 10 * 10)
    table = by_decade.agg(["mean", "std", "min", "max"])
    real = data.train.values[..., 0]
    table.loc["training"] = real.mean(), real.std(), real.min(), real.max()
    print(table.round(2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["run", "summary", "timing"])
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help=", ".join(SOURCES))
    arguments = parser.parse_args()
    if arguments.what == "run":
        run(arguments.sources or SOURCES)
    elif arguments.what == "timing":
        for name in arguments.sources or SITES[:1]:
            timing(name)
    else:
        summary()
