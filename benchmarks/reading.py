"""Time `gg.read` and `gg.write` against pandas and pyarrow on simulated tables.

    python benchmarks/reading.py [ROWS]

Both are told the separator, decimal mark and date format, and check nothing. Times are CPU seconds,
summed over threads: the least of five turns each.
"""

import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

import gaussgan_lib as gg

PLAIN = {"sep": ",", "decimal": ".", "date_format": "%Y-%m-%d %H:%M:%S"}
GERMAN = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"}
OFFSETS = PLAIN | {"date_format": "%Y-%m-%d %H:%M:%S%z"}
TURNS = 5


def cpu_seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def compare(task, *jobs):
    seconds = np.min([list(map(cpu_seconds, jobs)) for _ in range(TURNS)], axis=0)
    cells = [task, *(f"{it:.3f}" for it in seconds), f"{seconds[0] / seconds[1]:.2f}"]
    print("|", " | ".join(cells), "|", flush=True)


def simulated(rows, channels):
    values = np.random.default_rng(0).normal(100, 20, (rows, channels)).round(3)
    stamps = pd.date_range("2000-01-01", periods=rows, freq="15min", name="time")
    return pd.DataFrame(values, stamps).add_prefix("meter_")


def read_with_pyarrow(path, sep, decimal, date_format):
    parsers = [csv.ISO8601, date_format]
    converting = csv.ConvertOptions(decimal_point=decimal, timestamp_parsers=parsers)
    table = csv.read_csv(
        path, parse_options=csv.ParseOptions(delimiter=sep), convert_options=converting
    )
    return table.to_pandas()


def main(rows, folder):
    table = simulated(rows, 7)
    sequences = table.set_axis(pd.Index(np.arange(rows) // 100, name="id"))
    print(f"{rows:,} rows of 7 channels\n")
    print("| Task | gaussgan | pandas | pyarrow | Ratio to pandas |\n|---|---|---|---|---|")
    path = folder / "table.csv"
    for task, frame, dialect in [
        ("CSV", table, PLAIN),
        ("CSV with semicolons, decimal commas and day-first dates", table, GERMAN),
        ("CSV with offsets", table.tz_localize("UTC").tz_convert("Etc/GMT-1"), OFFSETS),
        ("CSV without a time", table.reset_index(drop=True).set_index("meter_0"), PLAIN),
        ("CSV of sequences with an id", sequences, PLAIN),
        ("CSV of as many values in 900 channels", simulated(rows * 7 // 900, 900), PLAIN),
    ]:
        frame.to_csv(path, **dialect)
        is_dated = frame.index.name == "time"
        compare(
            f"Read {task}",
            partial(gg.read, path),
            partial(pd.read_csv, path, index_col=0, parse_dates=is_dated, **dialect),
            partial(read_with_pyarrow, path, **dialect),
        )
    compare(
        "Write CSV",
        partial(gg.write, gg.read(table), path),
        partial(table.to_csv, path),
        lambda: csv.write_csv(pa.table(table), path),
    )
    path = folder / "table.parquet"
    table.to_parquet(path)
    compare(
        "Read Parquet",
        partial(gg.read, path),
        partial(pd.read_parquet, path),
        lambda: parquet.read_table(path).to_pandas(),
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 500_000, Path(scratch))
