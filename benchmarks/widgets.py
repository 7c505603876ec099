"""How long each widget takes to redraw at laptop sizes, and whether moving it leaks figures.

    python benchmarks/widgets.py [--moves 200]

A redraw is all that the kernel does between a control's new value and the finished PNG. The
networks have their laptop sizes but are barely trained, since their weights do not change the time.
Real data is used where it is on disk.
"""

import argparse
import gc
import time
from itertools import cycle, islice

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import gaussgan_lib as gg

LIMIT_MS = 300


def builders(results):
    motion, weather = gg.motion(None), gg.weather(None)
    print(motion, weather, sep="\n")
    brief = {"profile": "laptop", "epochs": 12, "steps_per_epoch": 1, "progress": False}
    encoder, tts_gan = (gg.fit(name, motion.train, **brief) for name in ("gaussian_gan", "tts_gan"))
    weather_encoder = gg.fit("gaussian_gan", weather.train, **brief)
    generators = {"statd2gan": gg.fit("statd2gan", weather.train, **brief)}
    runs = gg.tables.find_results(results)
    print(f"{len(runs)} rows of results to explore")
    return {
        "break the data, motion": lambda: gg.widgets.break_the_data(motion, encoder),
        "break the data, weather": lambda: gg.widgets.break_the_data(weather, weather_encoder),
        "training replay": lambda: gg.widgets.training_replay(motion, encoder, tts_gan),
        "calibration": lambda: gg.widgets.calibration_hides_everything(weather, generators),
        "seasons vanish": lambda: gg.widgets.seasons_vanish(weather),
        "how many seeds": gg.widgets.how_many_seeds,
        "sweep explorer": lambda: gg.widgets.sweep_explorer(runs),
    }


def positions(control):
    return len(control.options) if hasattr(control, "options") else control.max + 1


def clocks():
    return np.array([time.perf_counter(), time.process_time()])


def redraw_times(panel, moves):
    """Wall and CPU milliseconds of each move. The controls take turns to step forward."""
    movable = [control for control in panel.controls.values() if positions(control) > 1]
    for control in islice(cycle(movable), moves):
        trait = "index" if hasattr(control, "options") else "value"
        start = clocks()
        setattr(control, trait, (getattr(control, trait) + 1) % positions(control))
        yield 1000 * (clocks() - start)


def live_figures():
    gc.collect()
    return sum(issubclass(type(thing), Figure) for thing in gc.get_objects())


def measure(build, moves):
    start = time.perf_counter()
    panel = build()
    built, before = time.perf_counter() - start, live_figures()
    times, cpu = np.transpose(list(redraw_times(panel, moves)))
    return {
        "build (s)": round(built, 1),
        "median (ms)": round(np.median(times)),
        "slowest (ms)": round(times.max()),
        "median CPU (ms)": round(np.median(cpu)),
        "slowest CPU (ms)": round(cpu.max()),
        f"over {LIMIT_MS} ms": (times > LIMIT_MS).sum(),
        "leaked figures": live_figures() - before,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--moves", type=int, default=27, help="for each widget")
    parser.add_argument("--results", default="papermill_runs/results/campaign.csv")
    options = parser.parse_args()
    rows = {name: measure(make, options.moves) for name, make in builders(options.results).items()}
    print(pd.DataFrame.from_dict(rows, orient="index").to_string())


if __name__ == "__main__":
    main()
