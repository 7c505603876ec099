"""Each claim of the two papers, held against a sweep's results."""

from collections.abc import Hashable
from math import inf

import pandas as pd

from ...errors import InputError
from ..results import ROW_LABELS, not_comparable, require_columns, sources_of
from ..table import Table
from . import gaussian_gans, statd2gan
from .claim import FULL, SMALL, Evidence


def claims(results: pd.DataFrame, *more: pd.DataFrame) -> Table:
    """Each claim of a paper: its published figure, the results', and the outcome.

    Weather runs answer the StatD2GAN paper and motion runs the Gaussian GAN paper. The outcome
    is "held", "failed", or "could not be tested" where the results lack the runs that the claim
    needs, or mix settings. Runs at the paper profile decide each claim that they can test. Without
    them, a claim about one particular network is "not tested at full size". Runs at the smoke
    profile count for nothing. A run with a missing row or an empty cell is refused.

    Args:
        more: Other tables of the same paper's runs, such as those at another profile.
    """
    results = pd.concat([results, *more], ignore_index=True)
    if "network" in results and "arm" in results:
        raise InputError("The results mix weather and motion runs. Give each its own table.")
    experiment = "motion" if "network" in results else "weather"
    paper = gaussian_gans if experiment == "motion" else statd2gan
    if "profile" in results and results["profile"].isna().any():
        raise InputError("The results' column profile has empty cells.")
    profiles = dict(list(results.groupby("profile"))) if "profile" in results else {}
    for rows in profiles.values() or [results]:
        _require_whole_runs(rows, ROW_LABELS[experiment], paper.NUMBERS, paper.ROWS)
    if experiment == "motion" and (results["training_windows"] < results["codes"]).any():
        raise InputError("Write the results' training_windows without thousands separators.")

    sizes = [
        Evidence(_size(profile, rows), rows, " ".join(not_comparable(rows)))
        for profile, rows in (profiles or {"": results}).items()
        if profile != "smoke"
    ]
    sizes.sort(key=lambda evidence: not evidence.size.startswith(FULL))
    sizes = sizes or [Evidence(SMALL, results, "No trained models")]
    text = pd.DataFrame([claim.against(sizes, paper.count_runs) for claim in paper.CLAIMS])
    source = sources_of(results)
    caption = f"The claims of the {paper.NAME} paper."
    return Table("Claims", caption, source, text.assign(data=source), text)


def _size(profile: Hashable, rows: pd.DataFrame) -> str:
    if profile != "paper":
        return SMALL if profile == "laptop" else "unknown"
    changed = "changes" in rows and rows["changes"].fillna("").ne("").any()
    return f"{FULL}, with changed settings" if changed else FULL


def _require_whole_runs(
    results: pd.DataFrame, labels: list[str], numbers: list[str], rows: int
) -> None:
    """The rules would take a gap for a failure, or pass over it."""
    require_columns(results, labels, numbers)
    used = results.filter([*labels, *numbers, "final_stage"])
    blank = (used.isna() | used.isin([-inf, inf])).any()
    if blank.any():
        raise InputError(f"The results' column {blank.idxmax()} has empty or infinite cells.")
    sizes = results.groupby(labels[:3]).size()
    if len(partial := sizes[sizes != rows]):
        run = ", ".join(map("{} {}".format, labels, partial.index[0]))
        raise InputError(f"The run with {run} has {partial.iloc[0]} rows; the claims need {rows}.")
