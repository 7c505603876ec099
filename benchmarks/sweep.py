"""What a sweep adds to each run, and what a second worker gains.

    python benchmarks/sweep.py [--runs 30] [--location plymouth] [--profile laptop]

The same StatD2GAN runs are timed three ways: as calls in this process, with its imports done and
its data loaded; and as the whole `gaussgan sweep` command, with one worker and with two.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import torch
from threadpoolctl import threadpool_limits

import gaussgan_lib as gg

NOTEBOOK = Path(__file__).resolve().parents[1] / "notebooks" / "sweep" / "weather.ipynb"


def clocks() -> np.ndarray:
    """Wall time, and the CPU time of this process and its children, which a busy machine spares."""
    return np.array([perf_counter(), sum(os.times()[:4])])


def time_calls(args: argparse.Namespace, folder: Path) -> np.ndarray:
    data = gg.weather(args.location)
    options = {"results": folder / "calls", "verdict": False, "progress": False}
    torch.set_num_threads(1)
    with threadpool_limits(1):
        gg.runs.weather_run(data, args.runs, profile="smoke", **options)  # pays for the imports
        started = clocks()
        for seed in range(args.runs):
            gg.runs.weather_run(data, seed, profile=args.profile, **options)
    return clocks() - started


def time_sweep(args: argparse.Namespace, folder: Path, workers: int) -> np.ndarray:
    plan = {
        "notebook": str(NOTEBOOK),
        "grid": {"location": [args.location], "seed": list(range(args.runs))},
        "parameters": {"profile": args.profile, "verdict": False},
        "workers": workers,
    }
    path = folder / f"workers_{workers}.yml"
    path.write_text(json.dumps(plan))  # which is YAML too
    command = [sys.executable, "-m", "gaussgan_lib.cli", "sweep", str(path)]
    started = clocks()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return clocks() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--location", default="simulated")
    parser.add_argument("--profile", default="smoke")
    args = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        calls = time_calls(args, folder)
        one, two = (time_sweep(args, folder, workers) for workers in (1, 2))
        ks = [gg.runs.read_results(folder / f"workers_{workers}")["ks"] for workers in (1, 2)]
    print(f"{args.runs} runs at {args.location}, {args.profile} profile")
    print(f"calls {calls[0]:.1f} s, one worker {one[0]:.1f} s, two workers {two[0]:.1f} s")
    wall, cpu = (one - calls) / args.runs
    print(f"overhead a notebook, start-up included: {wall:.1f} s, {cpu:.1f} s of CPU")
    print(f"two workers against one: {one[0] / two[0]:.2f} times as fast")
    print(f"same numbers: {ks[0].equals(ks[1])}")


if __name__ == "__main__":
    main()
