"""The three tables of the field's benchmark."""

from dataclasses import dataclass
from pathlib import Path
from zlib import error as BadGzip

import numpy as np
import pandas as pd

from ..store import benchmark_path, data_folder
from .failures import DownloadError, downloading, fetch

TIMEGAN = (
    "https://raw.githubusercontent.com/jsyoon0823/TimeGAN/"
    "8f6181cb9b9d2fa0c930cd902411d9ac8a308e07/data"
)


@dataclass(frozen=True)
class BenchmarkFile:
    title: str
    url: str
    rows: int
    channels: tuple[str, ...]

    def read(self, path: Path) -> pd.DataFrame | None:
        """Its channels; None if the file holds something else.

        Copies differ in their digits, so there is no hash to check. One that was rebuilt from the
        field's windows lacks the last row.
        """
        try:
            table = pd.read_csv(path).drop(columns="date", errors="ignore").astype(float)
        except (OSError, EOFError, ValueError, BadGzip):
            return None
        fits = tuple(table) == self.channels and len(table) in (self.rows - 1, self.rows)
        return table if fits and np.isfinite(table.values).all() else None

    def __str__(self) -> str:
        first, *_, last = self.channels
        return f"the {self.title} table, of {self.rows:,} rows from column {first} to {last}"


BENCHMARK_FILES = {
    "stocks": BenchmarkFile(
        "Stocks",
        f"{TIMEGAN}/stock_data.csv",
        3685,
        ("Open", "High", "Low", "Close", "Adj_Close", "Volume"),
    ),
    "etth1": BenchmarkFile(
        "ETTh1",
        "https://raw.githubusercontent.com/zhouhaoyi/ETDataset/main/ETT-small/ETTh1.csv",
        17_420,
        ("HUFL", "HULL", "MUFL", "MULL", "LUFL", "LULL", "OT"),
    ),
    "energy": BenchmarkFile(
        "Energy",
        f"{TIMEGAN}/energy_data.csv",
        19_735,
        (
            *("Appliances", "lights"),
            *(name for room in range(1, 10) for name in (f"T{room}", f"RH_{room}")),
            *("T_out", "Press_mm_hg", "RH_out", "Windspeed", "Visibility", "Tdewpoint"),
            *("rv1", "rv2"),
        ),
    ),
}


def find_benchmark(name: str) -> Path | None:
    """A copy in any folder of the data folder, under our name for it or its authors'."""
    wanted = BENCHMARK_FILES[name]
    names = {f"{name}.csv", Path(wanted.url).name.lower()}
    own = benchmark_path(name).parent
    files = [*sorted(own.glob("*")), *data_folder().glob("*"), *sorted(data_folder().glob("*/*"))]
    for path in files:
        if path.name.lower().removesuffix(".gz") not in names:
            continue
        if wanted.read(path) is not None:
            return path
        if path.parent == own:  # elsewhere, an energy.csv may well be the user's own
            raise DownloadError(f"{path} is not {wanted}. Move or delete it to fetch that anew.")
    return None


def download_benchmark(name: str) -> Path:
    if found := find_benchmark(name):
        return found
    path, wanted = benchmark_path(name), BENCHMARK_FILES[name]
    with downloading(path, f"the host of {wanted.title}", simulator="sines") as draft:
        fetch(wanted.url, draft)
        if wanted.read(draft) is None:
            raise DownloadError(
                f"What {wanted.url} sent is not {wanted}. "
                f"Get it from its authors and put it at {path}."
            )
    return path
