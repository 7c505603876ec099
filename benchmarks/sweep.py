"""What a sweep adds to each run, and what a second worker gains.

    python benchmarks/sweep.py [--runs 12] [--location plymouth] [--profile laptop]

The same StatD2GAN runs are timed three ways: as calls in this process, with its imports done and
its data loaded; and as the whole `gaussgan sweep` command, with one worker and with two.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import torch
import yaml
from threadpoolctl import threadpool_limits

import gaussgan_lib as gg

NOTEBOOK = Path(__file__).resolve().parents[1] / "notebooks" / "sweep" / "weather.ipynb"


def time_calls(args: argparse.Namespace, folder: Path) -> float:
    data = gg.weather(args.location)
    options = {"results": folder / "calls", "verdict": False, "progress": False}
    torch.set_num_threads(1)
    with threadpool_limits(1):
        gg.runs.weather_run(data, args.runs, profile="smoke", **options)  # pays for the imports
        started = perf_counter()
        for seed in range(args.runs):
            gg.runs.weather_run(data, seed, profile=args.profile, **options)
    return perf_counter() - started


def time_sweep(args: argparse.Namespace, folder: Path, workers: int) -> float:
    plan = {
        "notebook": str(NOTEBOOK),
        "grid": {"location": [args.location], "seed": list(range(args.runs))},
        "parameters": {"profile": args.profile, "verdict": False},
        "workers": workers,
    }
    path = folder / f"workers_{workers}.yml"
    path.write_text(yaml.safe_dump(plan))
    command = [sys.executable, "-m", "gaussgan_lib.cli", "sweep", str(path)]
    started = perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=12)
    parser.add_argument("--location", default="simulated")
    parser.add_argument("--profile", default="smoke")
    args = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        calls = time_calls(args, folder)
        one, two = (time_sweep(args, folder, workers) for workers in (1, 2))
        ks = [gg.runs.read_results(folder / f"workers_{workers}")["ks"] for workers in (1, 2)]
    print(f"{args.runs} runs at {args.location}, {args.profile} profile")
    print(f"calls {calls:.1f} s, one worker {one:.1f} s, two workers {two:.1f} s")
    print(
        f"overhead a notebook, start-up included: {(one - calls) / args.runs:.1f} s (target: < 6)"
    )
    print(f"two workers against one: {one / two:.2f} times as fast (target: 1.7)")
    print(f"same numbers: {ks[0].equals(ks[1])}")


if __name__ == "__main__":
    main()
