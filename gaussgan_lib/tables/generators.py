"""Every generator on one line: the papers' metrics as multiples of real data's, and the verdict."""

import pandas as pd

from ..reproduction.results import checked, final_rows, sources_of
from ..reproduction.weather import BASELINES

RATIOS = {
    "ks": "KS",
    "kendall_mae": "Kendall",
    "acf_mae": "ACF",
    "between_sd": "between SD",
    "step_diff": "hourly change",
}
GENERATORS = {"full_model": "statd2gan"} | {name: name for name in BASELINES}


def compare_generators(results: pd.DataFrame) -> pd.DataFrame:
    """A line for each generator in some weather runs, with its verdicts.

    The metrics are means over mean floors at the model's final stage, so 1 is like real data.
    """
    rows = final_rows(checked(results))
    by_arm = rows[rows["arm"].isin(GENERATORS)].groupby("arm", sort=False)
    table = pd.DataFrame.from_dict({GENERATORS[arm]: _line(runs) for arm, runs in by_arm}, "index")
    return table.rename_axis(columns=f"Data: {sources_of(results)}")


def _line(runs: pd.DataFrame) -> dict:
    mean, verdicts = runs.mean(numeric_only=True), runs["verdict"].value_counts()
    return {
        "runs": len(runs),
        **{head: mean[name] / mean[f"{name}_floor"] for name, head in RATIOS.items()},
        "verdicts": ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()),
    }
