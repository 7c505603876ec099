"""The tidy table of many runs, and its CSV file."""

from collections.abc import Callable, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..files import escaped, unescaped
from ..models.registry import PROFILE_NAMES
from ..stats.paired import told_apart
from .folders import folder
from .results import Result, read_result

SWEEP_TABLE = "results.csv"
NAMES = ("location", "arm", "dataset", "activity", "source", "channel")  # text, even if 007
NUMBER = r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?|"


def read_runs(results: str | Path | None, labels: list[str]) -> pd.DataFrame:
    """The rows that `labels` tell apart, from a CSV file, a sweep's folder or result files."""
    path = folder(results)
    if results and not path.exists():
        raise InputError(f"There are no results at {path}: no such file or folder.")
    if (file := path if path.is_file() else path / SWEEP_TABLE).exists():
        table = read_table(file)
        if not (missing := [name for name in labels if name not in table]):
            return told_apart(table)
        if file == path:
            raise InputError(f"{path} is not a table of such runs: it lacks {missing}.")
    found = sorted(map(read_result, path.glob("runs/*.json")), key=_precedence)
    latest = {
        (repr(sorted(result.run.labels.items())), result.run.settings["data_hash"]): result.table
        for result in found
        if set(labels) <= set(result.table)
    }
    table = told_apart(stack(list(latest.values())))
    return table.sort_values(labels[:3], kind="stable", ignore_index=True) if len(table) else table


def _precedence(result: Result) -> tuple[int, str]:
    """A quick trial must not displace a trained run, so size comes before time."""
    profile = result.run.settings.get("profile")
    return PROFILE_NAMES.index(profile) if profile in PROFILE_NAMES else 0, result.finished


def stack(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def read_table(path: str | Path) -> pd.DataFrame:
    """The inverse of `as_csv`, also after a spreadsheet has saved it in its own dialect."""
    cells = read_cells(path)
    options = {"dtype": dict.fromkeys(NAMES, str), "keep_default_na": False, "na_values": [""]}
    table = pd.read_csv(StringIO(cells.to_csv(index=False)), **options)
    # Before 3.1, pandas' own parser loses a float's last digit.
    floats = table.select_dtypes("float").columns
    table[floats] = cells[floats].replace("", "nan").astype(float)
    if "key" in table and table["key"].isna().any():
        raise InputError(f"{path} is damaged: row {table['key'].isna().argmax() + 1} is cut short.")
    return _text_mapped(table, unescaped)


def read_cells(path: str | Path) -> pd.DataFrame:
    """A table's cells as text, with decimal points, whichever way a spreadsheet saved it."""
    try:
        cells = cells_of(Path(path).read_text("utf-8-sig"))
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a readable table: {str(error).strip()}") from error
    filled = cells != ""
    cells = cells.loc[filled.any(axis=1), filled.any() | ~cells.columns.str.startswith("Unnamed:")]
    numbers = [
        name for name in cells if name not in NAMES and cells[name].str.fullmatch(NUMBER).all()
    ]
    return cells.replace(dict.fromkeys(numbers, ","), ".", regex=True).reset_index(drop=True)


def cells_of(text: str) -> pd.DataFrame:
    separator = max(",;\t", key=text.partition("\n")[0].count)
    options = {"dtype": str, "keep_default_na": False, "skipinitialspace": True}
    return pd.read_csv(StringIO(text), sep=separator, **options).fillna("")


def as_csv(table: pd.DataFrame) -> str:
    """CSV in which a spreadsheet takes no text for a formula."""
    return _text_mapped(table, escaped).to_csv(index=False, lineterminator="\n")


def _text_mapped(table: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    text = table.select_dtypes(exclude=["number", "bool"])
    mapped = table.copy()
    mapped[text.columns] = text.map(change)
    return mapped.rename(columns=change)
