"""Every generator on one line: the papers' metrics as multiples of real data's, and the verdict."""

from pathlib import Path

import pandas as pd

from ..runs import BASELINES, read_results
from ..runs.results import project_folder
from .results import checked, final_rows, sources_of

RATIOS = {
    "ks": "KS",
    "kendall_mae": "Kendall",
    "acf_mae": "ACF",
    "between_sd": "between SD",
    "step_diff": "hourly change",
}
GENERATORS = {"full_model": "statd2gan"} | {name: name for name in BASELINES}


def campaign_runs() -> pd.DataFrame:
    """The committed campaign's rows, without StatD2GAN's ablations; empty outside a checkout."""
    path = Path(project_folder(), "papermill_runs", "results", "campaign.csv")
    table = read_results(path) if path.exists() else pd.DataFrame(columns=["arm"])
    return table[table["arm"].isin(GENERATORS)]


def compare_generators(results: pd.DataFrame) -> pd.DataFrame:
    """Mean metrics over mean floors at each model's final stage, so that 1 is like real data.

    A generator without runs keeps its line, with 0 runs.
    """
    lines, source = {name: {"runs": 0} for name in GENERATORS.values()}, "no runs"
    if len(results):
        rows, source = final_rows(checked(results)), sources_of(results)
        for arm, runs in rows[rows["arm"].isin(GENERATORS)].groupby("arm"):
            lines[GENERATORS[arm]] = _line(runs)
    table = pd.DataFrame.from_dict(lines, orient="index")
    return table.rename_axis(columns=f"Data: {source}")


def _line(runs: pd.DataFrame) -> dict:
    mean, verdicts = runs.mean(numeric_only=True), runs["verdict"].value_counts()
    return {
        "runs": len(runs),
        **{head: mean[name] / mean[f"{name}_floor"] for name, head in RATIOS.items()},
        "verdicts": ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()),
    }
