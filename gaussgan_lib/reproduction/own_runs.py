"""A reader's own runs and the committed campaign, kept apart and set side by side."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..experiments.folders import folder
from ..experiments.table import SWEEP_TABLE
from .results import checked, committed_path, final_rows, read_results, sources_of
from .table import Table, number
from .tables import NAMES

COMPARED = ("ks", "kendall_mae", "acf_mae")


@dataclass(frozen=True)
class RunSet:
    """A table of runs, its name in a sentence, and the results folder for its exports."""

    name: str
    runs: pd.DataFrame
    folder: Path


def run_sets(results: str | Path | None = None) -> list[RunSet]:
    """The committed campaign and your own runs, if there are any; it needs a clone.

    Each has a `name`, a table `runs`, and a `folder` of its own to export to. The campaign comes
    first, unless `results` is a sweep.

    Args:
        results: A results folder, a sweep's folder or a CSV file; see `gg.runs.folder`.
    """
    path, committed = folder(results), committed_path("weather")
    home = folder() if path.is_file() else path
    campaign = RunSet("the committed campaign", checked(read_results(committed)), home / "campaign")
    own = read_results(results)
    if own.empty or path.resolve() == committed.resolve():
        return [campaign]
    if path.is_file():
        return [RunSet("your sweep", checked(own), home / "tables" / path.stem), campaign]
    if (path / SWEEP_TABLE).exists():
        return [RunSet("your sweep", checked(own), path), campaign]
    return [campaign, RunSet("your runs", checked(own), path)]


def side_by_side(*sets: RunSet) -> Table:
    """The arms of the smallest of `run_sets`, with a row for each set that has them.

    Another set's row is of the same locations if it has any, and else of all its own.
    """
    finals = {one.name: final_rows(one.runs) for one in sets}
    rows = []
    for arm, few in min(finals.values(), key=len).groupby("arm", sort=False):
        for name, runs in finals.items():
            runs = runs[runs["arm"] == arm]
            same_places = runs[runs["location"].isin(few["location"])]
            if len(runs):
                rows.append(_summary(arm, name, same_places if len(same_places) else runs))
    numbers = pd.DataFrame(rows)
    text = numbers[["arm", "whose", "data", "runs"]].astype(str).rename(columns=str.capitalize)
    for metric in COMPARED:
        text[NAMES[metric]] = [_mean_and_range(row, metric) for row in rows]
    caption = "Each arm at its final stage: the mean of its runs and, in brackets, their range."
    return Table("Side by side", caption, "as named in each row", numbers, text)


def _summary(arm: object, name: str, runs: pd.DataFrame) -> dict:
    spread = runs[list(COMPARED)].agg(["mean", "min", "max"]).unstack()
    row = {"arm": arm, "whose": name, "data": sources_of(runs), "runs": len(runs)}
    return row | {"_".join(key): value for key, value in spread.items()}


def _mean_and_range(row: dict, metric: str) -> str:
    mean, low, high = (number(row[f"{metric}_{part}"]) for part in ("mean", "min", "max"))
    return mean if row["runs"] == 1 else f"{mean} ({low} to {high})"
