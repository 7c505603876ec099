"""What the leaderboard does not measure of `flow`: motion, with subjects held out.

    python benchmarks/flow.py jogging [SEED ...]      the verdict, for seeds 0 to 4
    python benchmarks/flow.py classifier [SEED ...]   one model of two activities, seeds 0 to 2

It needs MotionSense under $GAUSSGAN_DATA, and adds a row for each run to flow.csv.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import gaussgan_lib as gg

TABLE = Path(__file__).with_suffix(".csv")
ACTIVITIES = ["Jogging", "Walking"]


def fit_and_judge(data: gg.Split, seed: int) -> tuple[xr.DataArray, dict]:
    """As many samples as there are training windows, and what the verdict says of them."""
    began = time.process_time()
    model = gg.fit("flow", data.train, seed=seed, profile="laptop", progress=False)
    seconds = time.process_time() - began
    samples = model.sample(len(data.train), seed=seed)
    report = gg.evaluate(data, samples)
    return samples, {
        "cpu_seconds": seconds,
        "verdict": report.verdict,
        "p_value": report.p_value,
        "distance": report.distance,
        "worst_fault": next(iter(report.faults["description"]), ""),
    }


def jogging(seed: int) -> dict:
    return fit_and_judge(gg.motion("motionsense", "Jogging"), seed)[1]


def classifier(seed: int) -> dict:
    splits = {name: gg.motion("motionsense", name) for name in ACTIVITIES}
    data = gg.Split(*(both_activities(splits, part) for part in ("train", "test")))
    samples, row = fit_and_judge(data, seed)
    accuracy = gg.usefulness(data, samples)["accuracy"]
    return row | accuracy.add_prefix("accuracy_").to_dict()


def both_activities(splits: dict[str, gg.Split], part: str) -> xr.DataArray:
    parts = []
    for number, (name, data) in enumerate(splits.items()):
        windows = getattr(data, part)
        activity = "sequence", np.full(len(windows), name)
        record = windows["record"] * len(splits) + number  # each activity counts its own from 0
        parts.append(windows.assign_coords(activity=activity, record=record))
    return xr.concat(parts, "sequence").assign_attrs(source="motionsense, two activities")


TASKS = {"jogging": (jogging, range(5)), "classifier": (classifier, range(3))}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("seeds", type=int, nargs="*")
    arguments = parser.parse_args()
    measure, seeds = TASKS[arguments.task]
    for seed in arguments.seeds or seeds:
        row = {"task": arguments.task, "seed": seed} | measure(seed)
        print(row, flush=True)
        rows = pd.read_csv(TABLE).to_dict("records") if TABLE.exists() else []
        table = pd.DataFrame([*rows, row]).drop_duplicates(["task", "seed"], keep="last")
        table.to_csv(TABLE, index=False, float_format="%.4g")
