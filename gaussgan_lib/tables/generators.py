"""Every generator on one line: the papers' metrics as multiples of real data's, and the verdict."""

import pandas as pd

from ..metrics.scores import ROUNDING_ERROR
from ..papers.arms import ARMS
from ..reproduction.results import checked, final_rows, sources_of

DISTANCES = {"ks": "KS", "kendall_mae": "Kendall", "acf_mae": "ACF"}
IN_UNITS = {"between_sd": "between SD", "step_diff": "step change"}


def compare_generators(results: pd.DataFrame) -> pd.DataFrame:
    """A line for each generator in a table of runs, yours too, with its verdicts.

    The metrics are multiples of their floors at the model's final stage, so 1 is like real data.
    Of StatD2GAN's arms, the full model stands for all.
    """
    rows = final_rows(checked(results))
    rows = rows[(rows["arm"] == "full_model") | ~rows["arm"].isin(ARMS)]
    if not (rows["arm"] == "statd2gan").any():
        rows = rows.replace({"arm": {"full_model": "statd2gan"}})
    lines = {arm: _line(runs) for arm, runs in rows.groupby("arm", sort=False)}
    table = pd.DataFrame.from_dict(lines, "index")
    return table.rename_axis(columns=f"Data: {sources_of(results)}")


def _line(runs: pd.DataFrame) -> dict:
    floors = runs.filter(like="_floor").rename(columns=lambda name: name.removesuffix("_floor"))
    floors = floors.where(floors > ROUNDING_ERROR)
    return {
        "runs": len(runs),
        **{head: runs[name].mean() / floors[name].mean() for name, head in DISTANCES.items()},
        # Run by run, or the data set with the largest units would decide.
        **{head: (runs[name] / floors[name]).mean() for name, head in IN_UNITS.items()},
        "verdicts": counted(runs["verdict"]),
    }


def counted(verdicts: pd.Series) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in verdicts.value_counts().items())
