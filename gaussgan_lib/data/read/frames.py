"""pandas objects and Parquet files."""

import json
from pathlib import Path

import pandas as pd

from ...series import unnamed_channels
from ..layout import Layout
from ..limits import require_size
from .options import Options
from .raw_table import RawTable


def read_parquet(path: Path, options: Options) -> RawTable:
    from pyarrow import parquet

    pd.io.parquet.get_engine("pyarrow")  # which teaches Arrow pandas' own types, such as periods
    with parquet.ParquetFile(path) as file:
        require_size(file.metadata.num_rows * file.metadata.num_columns, 1)
        table = file.read(use_threads=False)
    # Left in Arrow's memory, the columns are copied only once, into the record.
    frame = table.to_pandas(split_blocks=True, use_threads=False)
    frame.attrs = json.loads((table.schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    return from_pandas(frame)


def from_pandas(data: pd.DataFrame | pd.Series) -> RawTable:
    frame, layout = pd.DataFrame(data).copy(deep=False), Layout()
    if list(frame.columns) == list(range(frame.shape[1])):
        frame = frame.set_axis(unnamed_channels(frame.shape[1]), axis=1)
    index = frame.index
    if isinstance(index, pd.PeriodIndex):
        frame = frame.to_timestamp()
    if index.nlevels == 2:
        time_first = index.levels[0].dtype.kind == "M"
        usual = ("time", "sequence") if time_first else ("sequence", "time")
        names = [name or default for name, default in zip(index.names, usual, strict=True)]
        layout.id = str(names[usual.index("sequence")])
        frame = frame.rename_axis(names).reset_index()
    elif index.names != [None] or index.dtype.kind not in "iu":
        header = None if any(index.names) else "time"
        frame = frame.reset_index(drop=index.name in frame, names=header)
    elif index.is_monotonic_increasing and index.is_unique and not isinstance(index, pd.RangeIndex):
        frame = frame.reset_index(names="")  # its holes are rows that were dropped: gaps
    units = data.attrs.get("units")
    return RawTable(frame, dict(units) if isinstance(units, dict) else {}, layout)
