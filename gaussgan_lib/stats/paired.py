"""Comparing arms over matched (location, seed) pairs, as the StatD2GAN paper does."""

import gc
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ..errors import InputError, require_choice

PAIR = ["location", "seed"]
BOOTSTRAP_DRAWS = 2000


def paired_tests(
    table: Any,
    metric: str,
    baseline: str = "full_model",
    *,
    stage: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Each arm minus `baseline`, over the runs that share a location and a seed.

    Args:
        table: A row for each `location`, `seed` and `arm`, or a Dataset along those dimensions.
        stage: Which rows to use, if the table holds several stages. "final" takes the one that each
            model hands to a user.
        seed: That of the bootstrap.

    Returns:
        By arm, with the smallest p-value first:

        - `pairs` and `median_diff`;
        - `p_wilcoxon`, the two-sided signed-rank test, and `p_holm`, the same corrected for
          all the arms in the table;
        - `ci_low` and `ci_high`, a 95% interval of the median from resampling whole locations.
          It is missing for one location, and too narrow for a handful;
        - `higher_LOCATION`, the seeds at which the arm exceeds the baseline, and `signs`, the
          same as text.

    The test treats pairs as independent, though seeds at one location share their data: it
    speaks of these locations, and the interval of others like them.
    """
    differences = paired_differences(table, metric, baseline, stage)
    tests = signed_rank_tests(differences)
    tests["ci_low"], tests["ci_high"] = _interval_over_locations(differences, seed)
    by_location = (differences > 0).groupby("location", sort=False)
    higher, seeds = by_location.sum(), by_location.size()
    tests["signs"] = [
        ", ".join(f"{place} {count}/{seeds[place]}" for place, count in higher[arm].items())
        for arm in differences
    ]
    return tests.join(higher.T.add_prefix("higher_")).sort_values("p_wilcoxon", kind="stable")


def told_apart(table: pd.DataFrame) -> pd.DataFrame:
    """The table with one name for each data set: those that share one get their hash after it."""
    if not {"location", "data_hash"} <= set(table):
        return table
    shared = table.groupby("location")["data_hash"].transform("nunique") > 1
    rows = zip(table["location"], table["data_hash"], shared, strict=True)
    names = [with_hash(name, str(hashed)) if mixed else name for name, hashed, mixed in rows]
    return table.assign(location=names) if shared.any() else table


def with_hash(name: str, data_hash: str) -> str:
    return f"{name} {data_hash[:7]}"


def contrasts(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """`paired_tests` for an unfinished sweep: each arm over the pairs that it has so far."""
    pairs = [complete_pairs(rows, metric, arm, "full_model") for arm in rows["arm"].unique()]
    tests = [paired_tests(both, metric) for both in pairs if len(both)]
    if not tests:
        return pd.DataFrame()
    joined = pd.concat(tests).sort_values("p_wilcoxon", kind="stable")
    return joined.assign(p_holm=holm(joined["p_wilcoxon"]))


def paired_differences(
    table: Any, metric: str, baseline: str = "full_model", stage: str | None = None
) -> pd.DataFrame:
    """Arm minus baseline: a row for each (location, seed) and a column for each other arm."""
    table = _one_row_a_run(table, metric, stage)
    require_choice("baseline", baseline, list(map(str, table["arm"].unique())))
    values = table.pivot(index=PAIR, columns="arm", values=metric).astype(float)
    if len(absent := np.argwhere(~np.isfinite(values.to_numpy()))):
        row, column = absent[0]
        more = f" ({len(absent) - 1} more are missing too)" if len(absent) > 1 else ""
        location, seed = values.index[row]
        run = _name(location, seed, values.columns[column])
        raise InputError(f"The {metric} of {run} is missing{more}. Every arm needs every pair.")
    if values.shape[1] < 2:
        raise InputError(f"The table has no arm to compare with {baseline!r}.")
    # Rounding keeps differences that are equal on paper tied, as ranks need them to be.
    differences = values.drop(columns=baseline).sub(values[baseline], axis=0)
    return differences.map(lambda difference: float(f"{difference:.12g}"))


def complete_pairs(rows: pd.DataFrame, metric: str, arm: str, baseline: str) -> pd.DataFrame:
    """Of one stage of an unfinished sweep, the runs of two arms that have their partner."""
    rows = told_apart(rows)
    both = rows[rows["arm"].isin([baseline, arm]) & rows[metric].notna()]
    return both[both.duplicated(PAIR, keep=False)]


def signed_rank_tests(differences: pd.DataFrame) -> pd.DataFrame:
    """Wilcoxon's test of each column, and Holm's correction over the columns."""
    p_values = [
        stats.wilcoxon(column[column != 0]).pvalue if column.any() else 1.0
        for column in differences.to_numpy().T
    ]
    return pd.DataFrame(
        {
            "pairs": len(differences),
            "median_diff": differences.median(),
            "p_wilcoxon": p_values,
            "p_holm": holm(p_values),
        }
    )


def holm(p_values: Any) -> np.ndarray:
    # statsmodels collects garbage on every call, 0.1 s unless existing objects are set aside.
    gc.freeze()
    try:
        return multipletests(p_values, method="holm")[1]
    finally:
        gc.unfreeze()


def _one_row_a_run(table: Any, metric: str, stage: str | None) -> pd.DataFrame:
    table = pd.DataFrame(table.to_dataframe() if hasattr(table, "to_dataframe") else table)
    table = table.reset_index([name for name in table.index.names if name and name not in table])
    for column in [*PAIR, "arm", metric] + ["stage"] * (stage is not None):
        require_choice("column", column, list(map(str, table.columns)))
    if not pd.api.types.is_numeric_dtype(table[metric]):
        raise InputError(f"The column {metric!r} does not hold numbers only.")
    if table[[*PAIR, "arm"]].isna().any(axis=None):
        raise InputError("A row of the table has no location, seed or arm.")
    table = told_apart(table)
    stages = list(map(str, table["stage"].unique())) if "stage" in table else []
    stages += ["final"] * ("final_stage" in table and "final" not in stages)
    if stage is not None:
        require_choice("stage", stage, stages)
        wanted = table.get("final_stage", stage) if stage == "final" else stage
        table, stages = table[table["stage"] == wanted], [stage]
    if (repeated := table.duplicated([*PAIR, "arm"])).any():
        run = _name(*table.loc[repeated, [*PAIR, "arm"]].iloc[0])
        hint = f" Choose one stage of {', '.join(stages)} with stage=." * (len(stages) > 1)
        raise InputError(f"The table repeats {run}.{hint}")
    return table.astype({"location": str, "arm": str})


def _name(location: Any, seed: Any, arm: Any) -> str:
    return f"arm {arm} at location {location}, seed {seed}"


def _interval_over_locations(differences: pd.DataFrame, seed: int) -> np.ndarray:
    rows = list(differences.groupby("location").indices.values())
    if len(rows) < 2:
        return np.full((2, differences.shape[1]), np.nan)
    values = differences.to_numpy()
    draws = np.random.default_rng(seed).integers(len(rows), size=(BOOTSTRAP_DRAWS, len(rows)))
    # A few locations allow only a few distinct draws.
    distinct, which = np.unique(np.sort(draws), axis=0, return_inverse=True)
    medians = [np.median(values[np.concatenate([rows[i] for i in draw])], 0) for draw in distinct]
    return np.quantile(np.array(medians)[which], [0.025, 0.975], axis=0)
