"""Time and memory of gg.evaluate, metrics included, and of mostlyai-qa where it is installed.

python benchmarks/verdict/timing.py

Each case runs in a process of its own. Imports and making the data are not timed. Peak memory is
that of the whole process, data included.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import gaussgan_lib as gg
from gaussgan_lib.evaluation.judge import Judge
from gaussgan_lib.series import columns_of


def two_arrays() -> list[np.ndarray]:
    """1,000 × 168 × 7 each, of simulated weather, sharing no step."""
    draws = (gg.weather("simulated", (1990, 2011), stride=168, seed=seed) for seed in (0, 1))
    return [draw.train.values[:1000][..., columns_of(draw.train).scalars].copy() for draw in draws]


def arrays():
    real, fake = two_arrays()
    return lambda: gg.evaluate(real, fake)


def arrays_without_metrics():
    real, fake = two_arrays()
    return lambda: Judge(gg.split(real))(fake)


def arrays_with_page():
    import gaussgan_lib.report.pictures  # noqa: F401

    evaluate = arrays()
    return lambda: evaluate().to_html()


def mostlyai_qa():
    from mostlyai import qa

    def table(values):
        frame = pd.DataFrame(values.reshape(-1, 7), columns=list("abcdefg"))
        return frame.assign(sequence=np.repeat(np.arange(1000), 168))

    real, fake = map(table, two_arrays())

    def report():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "report.html")
            qa.report(
                syn_tgt_data=fake, trn_tgt_data=real, tgt_context_key="sequence", report_path=path
            )

    return report


def site(times: int = 1):
    """15 simulated years and 5,000 samples, times `times`."""
    data = gg.weather("simulated", (1900, 1899 + 15 * times))
    weeks = gg.weather("simulated", (1900, 1998), stride=168, seed=1).train.values[:5000]
    samples = np.tile(weeks, (times, 1, 1))
    for seed, part in enumerate(np.split(samples, times)):  # so that no two are the same
        part += 1e-3 * np.random.default_rng(seed).standard_normal(part.shape)
    return lambda: gg.evaluate(data, samples)


def wide(channels: int):
    """100 real windows and 100 samples of 168 steps, of simulated noise in related channels."""
    shocks = np.random.default_rng(0).standard_normal((2, 100, 168, channels))
    real, fake = lfilter([1], [1, -0.9], shocks + np.roll(shocks, 1, axis=3), axis=2)
    return lambda: gg.evaluate(gg.Split(real[:80], real[80:]), fake)


CASES = {
    "two arrays": arrays,
    "two arrays, verdict only": arrays_without_metrics,
    "two arrays, with the HTML page": arrays_with_page,
    "two arrays, mostlyai-qa": mostlyai_qa,
    "15 years, 5,000 samples": site,
    "150 years, 50,000 samples": lambda: site(10),
    **{f"{count} channels": partial(wide, count) for count in (25, 100, 250, 400, 1000)},
}

if __name__ == "__main__" and len(sys.argv) > 1:
    import gaussgan_lib.report

    run = CASES[sys.argv[1]]()
    wall, cpu = time.perf_counter(), time.process_time()
    run()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{sys.argv[1]:32} {cpu:6.2f} CPU-s {wall:6.2f} s {peak:5.2f} GiB")
elif __name__ == "__main__":
    quiet = {"HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1"}
    for case in CASES:
        if "mostlyai" not in case or find_spec("mostlyai"):
            subprocess.run([sys.executable, __file__, case], env=os.environ | quiet, check=True)
