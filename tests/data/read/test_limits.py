import gzip
import subprocess
import sys

import numpy as np
import pytest
from pyarrow import parquet

import gaussgan_lib as gg
from gaussgan_lib.data import limits
from gaussgan_lib.data.read import files, text

# Each input takes little room on disk, and 2.4 GB or more as float64.
CAPPED = """
import resource
import netCDF4, numpy as np, pandas as pd, pyarrow as pa, pyarrow.parquet as pq
import gaussgan_lib as gg

np.lib.format.open_memmap("big.npy", "w+", np.int8, (10**8, 3))
with netCDF4.Dataset("big.nc", "w") as data:
    data.createDimension("time", 10**9)
    data.createVariable("a", "f8", ("time",), zlib=True)
    data.createVariable("time", "i8", ("time",), zlib=True)
with open("big.csv", "wb") as file:
    file.truncate(3 * 10**9)
apart = pd.DataFrame({"id": [1, 1, 1, 2], "time": [0, 1, 10**9, 0], "a": 1.0})
cases = [*map(lambda it: lambda: gg.read(it), ["big.npy", "big.nc", "big.csv", apart])]
cases.append(lambda: gg.split(np.ones((10**6, 2)), length=5000, stride=1))
gg.split(np.arange(100))
cap = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize() + 5 * 10**8
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for case in cases:
    try:
        case()
    except gg.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and sparse files")
def test_inputs_over_the_limits_are_refused_within_half_a_gigabyte(tmp_path):
    run = subprocess.run(
        [sys.executable, "-c", CAPPED], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout.count("the limit") == 5, run.stdout + run.stderr


def test_unpacking_stops_at_the_limit(saved, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    with pytest.raises(gg.InputError, match="the limit"):
        gg.read(saved(gzip.compress(b"1\n" * 1000)))


def test_a_few_channels_can_be_taken_from_too_many(saved):
    path = saved(",".join(f"m{index}" for index in range(1001)) + "\n" + "1," * 1000 + "2\n")
    with pytest.raises(gg.InputError, match="1,001 channels"):
        gg.read(path)
    assert gg.read(path, columns="m1000").values.tolist() == [[2]]


def test_long_and_wide_tables_are_refused_before_they_are_parsed(saved, monkeypatch, tmp_path):
    gg.write(np.ones((600, 2)), tmp_path / "long.parquet")
    for module in (limits, text):
        monkeypatch.setattr(module, "MOST_VALUES", 1000)
    monkeypatch.delattr(text.pd, "read_csv")
    monkeypatch.delattr(parquet.ParquetFile, "read")
    for path in (saved("1,2\n" * 600), saved("1," * 2000, "wide.csv"), tmp_path / "long.parquet"):
        with pytest.raises(gg.InputError, match="the limit is 1,000"):
            gg.read(path)
