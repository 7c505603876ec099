"""The tidy table of many runs."""

import csv
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError, require_choice
from ..files import escaped, unescaped
from .results import Result, folder, read_result

# The columns that tell one row of an experiment's table from the others.
ROW_LABELS = {
    "weather": ["location", "seed", "arm", "stage"],
    "motion": ["dataset", "activity", "seed", "network", "series"],
}
SWEEP_TABLE = "results.csv"


def read_results(results: str | Path | None = None, experiment: str = "weather") -> pd.DataFrame:
    """The tidy table of a results folder, a sweep's folder or a CSV file; empty if none has run.

    Where a folder holds the same run under several settings, the latest counts.

    Args:
        experiment: Which runs to read: "weather" or "motion".
    """
    require_choice("experiment", experiment, ROW_LABELS)
    path, labels = folder(results), ROW_LABELS[experiment]
    if results and not path.exists():
        raise InputError(f"There are no results at {path}: no such file or folder.")
    if path.is_file():
        table = read_table(path)
        if missing := [name for name in labels if name not in table]:
            raise InputError(f"{path} is not a table of {experiment} runs: it lacks {missing}.")
        return table
    if (path / SWEEP_TABLE).exists() and set(labels) <= set(
        table := read_table(path / SWEEP_TABLE)
    ):
        return table
    found = [read_result(file) for file in sorted(path.glob("runs/*.json"))]
    table = _latest(result for result in found if result.run.experiment == experiment)
    return table.sort_values(labels[:3], kind="stable", ignore_index=True) if len(table) else table


def _latest(results: Iterable[Result]) -> pd.DataFrame:
    tables = {
        result.run.place: result.table
        for result in sorted(results, key=lambda result: result.finished)
    }
    return stack(list(tables.values()))


def stack(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def read_table(path: str | Path) -> pd.DataFrame:
    """The inverse of `as_csv`, also after a spreadsheet has saved it in its own dialect."""
    text = dict.fromkeys(("location", "dataset", "activity", "source"), str)
    any_dialect = {"sep": None, "engine": "python", "decimal": ",", "skipinitialspace": True}
    table, cells = (
        read_csv(path, dtype=dtype, encoding="utf-8-sig", **any_dialect).dropna(how="all")
        for dtype in (text, str)
    )
    # Before 3.1, pandas' own parser loses a float's last digit.
    floats = table.select_dtypes("float").columns
    table[floats] = cells[floats].replace(",", ".", regex=True).astype(float)
    if "key" in table and table["key"].isna().any():
        raise InputError(f"{path} is damaged: row {table['key'].isna().argmax() + 1} is cut short.")
    return _text_mapped(table, unescaped)


def read_csv(source: Any, **options: Any) -> pd.DataFrame:
    try:
        return pd.read_csv(source, keep_default_na=False, na_values=[""], **options)
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{source} is not a readable table: {str(error).strip()}") from error


def as_csv(table: pd.DataFrame) -> str:
    """CSV in which a spreadsheet takes no text for a formula."""
    return _text_mapped(table, escaped).to_csv(index=False, lineterminator="\n")


def _text_mapped(table: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    text = table.select_dtypes(exclude=["number", "bool"])
    mapped = table.copy()
    mapped[text.columns] = text.map(change)
    return mapped.rename(columns=change)
