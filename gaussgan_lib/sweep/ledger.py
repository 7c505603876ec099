"""A sweep's table. Result files are the record; rows stand in for those that are elsewhere."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import pandas as pd
from filelock import FileLock

from ..errors import InputError
from ..experiments.identity import Run, digest
from ..experiments.results import read_result, result_path
from ..experiments.table import as_csv, cells_of, read_cells, stack
from ..files import escaped, whole_file
from .jobs import Job

Rows = dict[str, pd.DataFrame]  # by the key of their run


class Ledger:
    """Rows are handled as text, so that adding a run changes no character of the others."""

    def __init__(self, path: Path, out: Path) -> None:
        self.path, self.out, self.superseded = path, out, out / "superseded.csv"

    def finished(self, jobs: Sequence[Job]) -> Rows:
        """The rows of the jobs that are done."""
        in_table, found = _by_key(self.superseded) | _by_key(self.path), {}
        for job in jobs:
            if len(rows := in_table.get(job.run.key, ())) >= job.fewest_rows:
                # A spreadsheet may have made 7 of the label 007.
                labels = {k: escaped(v) for k, v in job.run.labels.items() if isinstance(v, str)}
                found[job.run.key] = pd.DataFrame(rows).assign(**labels)
            elif result_path(self.out, job.run).exists():
                found[job.run.key] = self.rows_of(job.run)
        return found

    def published(self, jobs: Sequence[Job]) -> Rows:
        """The rows of the same runs on the same data and settings, by whichever code."""
        by_key, found = _by_key(self.path), {}
        by_request = {_request(rows.iloc[0]): rows for rows in by_key.values()}
        for job in jobs:
            run = job.run
            rows = by_key.get(run.key, by_request.get(_request(run.settings | run.columns), ()))
            if len(rows) >= job.fewest_rows:
                found[run.key] = rows
        return found

    def rows_of(self, run: Run) -> pd.DataFrame:
        return cells_of(as_csv(read_result(result_path(self.out, run)).table))

    def put(self, runs: Sequence[Run], rows: Rows, whole_places: bool) -> None:
        """Enter `rows`. With `whole_places`, they become all that is said of these runs' places.

        Rows from other settings, code or data then move to `superseded.csv`, so they neither
        pass for current ones nor get lost.
        """
        # Sweeps of one plan share the table, perhaps from several machines; so may two plans.
        shared = Path(gettempdir(), f"gaussgan-{digest(str(self.path.resolve()))}.lock")
        with FileLock(self.out / "table.lock"), FileLock(shared):
            table, new = _read(self.path), stack(list(rows.values()))
            replaced = table["key"].isin(new.get("key", []))
            places = {run.place for run in runs if whole_places}
            stale = table["key"].str.split("-").str[0].isin(places) & ~replaced
            if stale.any():
                older = _read(self.superseded)
                older = older[~older["key"].isin(table["key"][stale])]
                _write(stack([older, table[stale]]), self.superseded)
            table = stack([table[~stale & ~replaced], new])
            if len(table):
                labels = list(runs[0].labels)
                _write(table.sort_values(labels, key=_natural, kind="stable"), self.path)
            else:
                self.path.unlink(missing_ok=True)


def _request(row: Any) -> tuple[str, ...]:
    """What was asked of a run. The rows of a user's notebook tell that by their whole key alone."""
    place = row["key"].partition("-")[0] if "profile" in row else row["key"]
    return place, *(row.get(name) or "" for name in ("data_hash", "profile", "changes"))


def _by_key(path: Path) -> Rows:
    return {str(key): rows for key, rows in _read(path).groupby("key")}


def _read(path: Path) -> pd.DataFrame:
    table = read_cells(path) if path.exists() else pd.DataFrame({"key": []}, dtype=str)
    if "key" not in table or not table["key"].str.startswith("k").all():
        raise InputError(
            f"{path} is damaged or is not a sweep's table: every row needs its key. "
            "Mend it, or name another table."
        )
    return table


def _write(table: pd.DataFrame, path: Path) -> None:
    with whole_file(path) as draft:
        table.to_csv(draft, index=False, lineterminator="\n")


def _natural(column: pd.Series) -> pd.Series:
    """Seed 42 comes before seed 123."""
    return column.fillna("").map(lambda text: text.zfill(20) if text.isdigit() else text)
