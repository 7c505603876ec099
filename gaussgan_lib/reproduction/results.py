"""Finding the results to report, and saying what they lack."""

from pathlib import Path

import pandas as pd

from ..errors import InputError, require_choice
from ..experiments.folders import folder, published_folder
from ..experiments.table import read_runs
from ..metrics.scores import METRICS
from ..papers.arms import ARMS
from ..postprocess.stages import STAGES
from ..stats.paired import PAIR, told_apart
from .motion import MOTION
from .weather import ALL_ARMS, WEATHER

PAPER_ARMS = (*ARMS, "rcgan", "timegan")
NUMBERS = [*METRICS, *(f"{metric}_floor" for metric in METRICS)]
FEWEST_PAIRS = 6  # with five, the smallest two-sided p-value is 2 / 2**5 = 0.0625
MOST_NAMED = 3
COMMITTED = {"weather": "campaign.csv", "motion": "motion.csv"}
FULL_SIZE = {"weather": "weather_full_size.csv", "motion": "motion_full_size.csv"}
ROW_LABELS = {"weather": WEATHER.row_labels, "motion": MOTION.row_labels}


def read_results(results: str | Path | None = None, experiment: str = "weather") -> pd.DataFrame:
    """The tidy table of a results folder, a sweep's folder or a CSV file; empty if none has run.

    Where a folder holds the same run on the same data under several settings, the latest at the
    largest profile counts. Data sets that share a name get the start of their hash after it.

    Args:
        experiment: Which runs to read: "motion", or "weather", which covers all of `model_run`'s.
    """
    require_choice("experiment", experiment, ROW_LABELS)
    return read_runs(results, ROW_LABELS[experiment])


def committed_results(experiment: str = "weather", full_size: bool = False) -> pd.DataFrame:
    """The project's own sweep of "weather" or "motion" runs; it needs a clone.

    Args:
        full_size: Our few runs at the paper profile, instead of the many at the laptop profile.
    """
    require_choice("experiment", experiment, COMMITTED)
    return read_results(committed_path(experiment, full_size), experiment)


def committed_path(experiment: str, full_size: bool = False) -> Path:
    return published_folder() / (FULL_SIZE if full_size else COMMITTED)[experiment]


def find_results(results: str | Path | None = None) -> pd.DataFrame:
    """The weather runs in a folder or CSV; by default `make run`'s, else the committed ones."""
    table = read_results(results)
    if table.empty and not results and committed_path("weather").exists():
        table = committed_results()
    if table.empty:
        raise InputError(
            f"There are no weather runs in {folder(results)}. Run `make run` or a sweep first."
        )
    return checked(table)


def checked(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its arms in the paper's order, and then any others, if it is a tidy table."""
    table = told_apart(table)
    require_columns(table, ROW_LABELS["weather"], NUMBERS)
    place = {arm: place for place, arm in enumerate(ALL_ARMS)}
    return table.sort_values("arm", key=lambda arms: arms.map(place), kind="stable")


def require_columns(table: pd.DataFrame, labels: list[str], numbers: list[str]) -> None:
    """Refuse a table unless `labels` tell its rows apart, and `numbers` are numbers."""
    if absent := [name for name in [*labels, "source", *numbers] if name not in table]:
        raise InputError(f"The results lack the columns {', '.join(absent)}.")
    if table.empty:
        raise InputError("The results have no rows.")
    if words := [name for name in numbers if not pd.api.types.is_numeric_dtype(table[name])]:
        raise InputError(f"The results' column {words[0]} does not hold numbers only.")
    if (repeated := table.duplicated(labels)).any():
        row = table.loc[repeated, labels].iloc[0]
        raise InputError(f"The results repeat {', '.join(f'{k} {v}' for k, v in row.items())}.")


def sources_of(table: pd.DataFrame) -> str:
    """The line of credit of a table or figure."""
    sources = ", ".join(sorted(map(str, table["source"].unique())))
    if "profile" not in table:
        return sources
    return f"{sources}; {' and '.join(map(str, table['profile'].unique()))} profile"


def final_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Each run at the stage that its model hands to a user."""
    return table[table["stage"] == table.get("final_stage", STAGES[-1])]


def what_is_missing(table: pd.DataFrame) -> list[str]:
    """Sentences on how the results fall short of the paper's design, or cannot be compared."""
    mixed, table = not_comparable(table), checked(table)
    locations, seeds, arms = (sorted(table[name].unique()) for name in [*PAIR, "arm"])
    notes = []
    if len(locations) < 5 or len(seeds) < 5:
        notes.append(f"Locations: {len(locations)}. Seeds: {len(seeds)}. The paper has 5 of each.")
    if (pairs := len(table[PAIR].drop_duplicates())) < FEWEST_PAIRS:
        notes.append(f"No paired test can reach p < 0.05: that takes 6 pairs, not {pairs}.")
    if absent := [arm for arm in PAPER_ARMS if arm not in arms]:
        notes.append(f"No runs of {', '.join(absent)}.")
    stages = table.groupby(["arm", *PAIR]).size()
    done = set(stages.index[stages >= len(STAGES)])
    arms_by_gap: dict[tuple[str, ...], list[str]] = {}
    for arm in table["arm"].unique():
        gap = [f"{at} seed {n}" for at in locations for n in seeds if (arm, at, n) not in done]
        if gap:
            arms_by_gap.setdefault(tuple(gap), []).append(arm)
    for lacking, these in arms_by_gap.items():
        more = f" and {len(lacking) - MOST_NAMED} more" * (len(lacking) > MOST_NAMED)
        notes.append(f"Missing for {', '.join(these)}: {', '.join(lacking[:MOST_NAMED])}{more}.")
    notes += mixed
    if "profile" in table and (table["profile"] == "smoke").any():
        notes.append("Models of the smoke profile are barely trained: their numbers mean nothing.")
    return notes


def not_comparable(table: pd.DataFrame) -> list[str]:
    """A sentence for each way in which runs that are pooled or paired are not alike."""
    alike = (("arm", "settings_key"), ("location", "data_hash"), ("source", "profile"))
    return [
        f"Not comparable: the runs of {', '.join(mixed)} differ in {column}."
        for group, column in alike
        if {group, column} <= set(table) and len(mixed := _mixed(table, group, column))
    ]


def _mixed(table: pd.DataFrame, group: str, column: str) -> pd.Index:
    kinds = table.groupby(group)[column].nunique()
    return kinds.index[kinds > 1].astype(str)
