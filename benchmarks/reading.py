"""Time `gg.read` and `gg.write` against plain pandas on simulated tables.

    python benchmarks/reading.py [ROWS]

pandas is told the separator, decimal mark and date format, and checks nothing.
"""

import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import gaussgan_lib as gg

GERMAN = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"}


def cpu_seconds(job, repeats=2):
    spent = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        spent.append(time.process_time() - start)
    return min(spent)


def compare(task, ours, theirs):
    ours, theirs = cpu_seconds(ours), cpu_seconds(theirs)
    print(f"| {task} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.1f} |", flush=True)


def main(rows, folder):
    values = np.random.default_rng(0).normal(100, 20, (rows, 7)).round(3)
    stamps = pd.date_range("2000-01-01", periods=rows, freq="15min", name="time")
    table = pd.DataFrame(values, stamps, list("abcdefg"))
    sequences = table.set_axis(pd.Index(np.arange(rows) // 100, name="id"))
    print(f"{rows:,} rows of 7 channels, CPU time\n\n| Task | gaussgan | pandas | Ratio |")
    print("|---|---|---|---|")
    for task, frame, dialect in [
        ("CSV", table, {}),
        ("CSV with semicolons, decimal commas and day-first dates", table, GERMAN),
        ("CSV of sequences with an id", sequences, {}),
    ]:
        path = folder / "table.csv"
        frame.to_csv(path, **dialect)
        plain = partial(pd.read_csv, path, index_col=0, parse_dates=frame is table, **dialect)
        compare(f"Read {task}", partial(gg.read, path), plain)
    path = folder / "table.parquet"
    table.to_parquet(path)
    compare("Read Parquet", partial(gg.read, path), partial(pd.read_parquet, path))
    path = folder / "out.csv"
    compare("Write CSV", partial(gg.write, gg.read(table), path), partial(table.to_csv, path))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 500_000, Path(scratch))
