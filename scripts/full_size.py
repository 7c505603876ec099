"""Our runs at the papers' full size: the committed models, and the tables that they give.

    python scripts/full_size.py score    # rewrites the tables from the committed models
    python scripts/full_size.py train    # first trains those that are missing, and can be resumed

Both need MotionSense and Yorkton in the data folder. To train a model anew, delete its file.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import gaussgan_lib as gg
from gaussgan_lib.experiments.fitting import kept_model
from gaussgan_lib.experiments.folders import published_folder
from gaussgan_lib.experiments.published import path_for
from gaussgan_lib.experiments.table import as_csv
from gaussgan_lib.files import whole_file
from gaussgan_lib.reproduction.motion import score_motion
from gaussgan_lib.reproduction.results import FULL_SIZE

WEATHER_RUNS = [("rcgan", 42), ("rcgan", 123), ("timegan", 42)]  # the paper's first seeds


def weather_path(name: str, seed: int) -> Path:
    return published_folder() / "models" / f"{name}-yorkton-{seed}.npz"


def publish(model, seconds: float, path: Path) -> None:
    """Keep every other saved epoch, so that the file stays small, and all that the tables use."""
    epochs = model.saved_epochs
    kept = {*epochs[::2], *epochs[:2], *epochs[-1:], getattr(model, "best_epoch", 0)}
    model.snapshots = {epoch: model.snapshots[epoch] for epoch in epochs if epoch in kept}
    model.save(path)
    path.with_suffix(".seconds").write_text(f"{seconds:.0f}\n")


def train(name: str, data: gg.Split, path: Path, **options) -> None:
    if not path.exists():
        fitted = kept_model(name, data.train, results=None, profile="paper", **options)
        publish(fitted.model, fitted.seconds, path)


def seconds(path: Path) -> float:
    """The CPU time of the model's training."""
    return float(path.with_suffix(".seconds").read_text())


def write(experiment: str, results: list) -> None:
    with whole_file(published_folder() / FULL_SIZE[experiment]) as draft:
        draft.write_bytes(as_csv(pd.concat(result.table for result in results)).encode())
    print("Wrote", FULL_SIZE[experiment])


def motion(trains: bool, scratch: str) -> None:
    data = gg.motion("motionsense", "Jogging")
    paths = [path_for(name, data.train) for name in ("gaussian_gan", "tts_gan")]
    if trains:
        train("gaussian_gan", data, paths[0])
        train("tts_gan", data, paths[1], monitor=gg.load(paths[0]))
    cost = sum(map(seconds, paths))
    write("motion", [score_motion(data, *map(gg.load, paths), results=scratch, seconds=cost)])


def weather(trains: bool, scratch: str) -> None:
    data, results = gg.weather("yorkton"), []
    for name, seed in WEATHER_RUNS:
        path = weather_path(name, seed)
        if trains:
            train(name, data, path, seed=seed)
        results.append(
            gg.runs.score_run(data, gg.load(path), results=scratch, seconds=seconds(path))
        )
    write("weather", results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["score", "train"])
    parser.add_argument("--only", choices=["motion", "weather"])
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for experiment in (motion, weather):
            if args.only in (None, experiment.__name__):
                experiment(args.task == "train", scratch)
