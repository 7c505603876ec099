"""How the cost of `gg.score` grows with the channels: `python benchmarks/metrics.py`."""

import time

import numpy as np

import gaussgan_lib as gg


def cpu_seconds(channels: int) -> float:
    """For 100 training, 100 held-out and 100 synthetic windows of 120 steps."""
    train, test, samples = np.random.default_rng(0).normal(size=(3, 100, 120, channels))
    data = gg.Split(train, test)
    start = time.process_time()
    gg.score(data, samples)
    return time.process_time() - start


if __name__ == "__main__":
    cpu_seconds(2)  # imports
    for channels in (4, 16, 25, 100, 250):
        few, many = cpu_seconds(channels), cpu_seconds(4 * channels)
        print(f"{channels}: {few:.2f} s; {4 * channels}: {many:.2f} s; {many / few:.1f} times")
