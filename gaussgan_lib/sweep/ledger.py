"""A sweep's table: it grows as runs finish, and is enough by itself to resume from."""

from collections.abc import Sequence
from io import StringIO
from pathlib import Path

import pandas as pd
from filelock import FileLock

from ..errors import InputError
from ..experiments.identity import Run
from ..experiments.results import read_result, result_path
from ..experiments.table import SWEEP_TABLE, as_csv, read_csv, stack
from ..files import whole_file
from .jobs import Job
from .plan import Plan


class Ledger:
    """Rows are handled as text, so that adding a run changes no character of the others."""

    def __init__(self, plan: Plan) -> None:
        self.out = plan.out
        self.path = plan.table or plan.out / SWEEP_TABLE
        self.superseded = plan.out / "superseded.csv"

    def finished(self, jobs: Sequence[Job]) -> dict[str, pd.DataFrame]:
        """By key, the rows of the jobs that are done, from the table or else from result files."""
        tables = [table for table in map(_read, (self.superseded, self.path)) if len(table)]
        in_table = {key: rows for table in tables for key, rows in table.groupby("key")}
        found = {}
        for job in jobs:
            if job.run is None:
                continue
            if len(in_table.get(job.run.key, ())) >= job.fewest_rows:
                found[job.run.key] = in_table[job.run.key]
            elif result_path(self.out, job.run).exists():
                found[job.run.key] = self.rows_of(job.run)
        return found

    def rows_of(self, run: Run) -> pd.DataFrame:
        return _as_text(StringIO(as_csv(read_result(result_path(self.out, run)).table)))

    def put(self, runs: Sequence[Run], rows: Sequence[pd.DataFrame]) -> None:
        """Make `rows` all that the table says of these runs' places in the grid.

        Rows from other settings or data move to `superseded.csv`, so they neither pass for
        current ones nor get lost.
        """
        # Two sweeps of one plan, such as one for each site, share the table.
        with FileLock(self.out / "table.lock"):
            table = _read(self.path)
            if len(table):
                here = table["key"].str.split("-").str[0].isin({run.place for run in runs})
                stale = here & ~table["key"].isin({run.key for run in runs})
                if stale.any():
                    self._set_aside(table[stale])
                table = table[~here]
            table = stack([table, *rows])
            if len(table):
                labels = list(runs[0].labels)
                _write(table.sort_values(labels, key=_natural, kind="stable"), self.path)
            else:
                self.path.unlink(missing_ok=True)

    def _set_aside(self, rows: pd.DataFrame) -> None:
        older = _read(self.superseded)
        older = older[~older["key"].isin(rows["key"])] if len(older) else older
        _write(stack([older, rows]), self.superseded)


def _read(path: Path) -> pd.DataFrame:
    if not path.exists():
        return pd.DataFrame()
    table = _as_text(path)
    if "key" not in table or not table["key"].str.startswith("k").all():
        raise InputError(
            f"{path} is damaged or is not a sweep's table: every row needs its key. "
            "Mend it, or name another table."
        )
    return table


def _as_text(source: Path | StringIO) -> pd.DataFrame:
    return read_csv(source, dtype=str).fillna("")


def _write(table: pd.DataFrame, path: Path) -> None:
    with whole_file(path) as draft:
        table.to_csv(draft, index=False, lineterminator="\n")


def _natural(column: pd.Series) -> pd.Series:
    """Seed 42 comes before seed 123."""
    return column.fillna("").map(lambda text: text.zfill(20) if text.isdigit() else text)
