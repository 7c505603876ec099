"""Tables 3 to 11 of the StatD2GAN paper, from any tidy table of weather runs.

As in the paper, a metric is that of the calibrated stage unless the table says otherwise.
"""

import pandas as pd

from ..papers.arms import ARMS
from ..stats.paired import PAIR, contrasts
from .results import checked, final_rows, sources_of
from .table import ABSENT, Table, number, p_value

NAMES = {
    "kendall_mae": "Kendall tau MAE",
    "acf_mae": "ACF MAE",
    "violation_rate": "Physics violation rate",
    "ks": "KS distance",
    "between_sd": "Between-sequence SD (K)",
    "within_sd": "Within-sequence SD (K)",
    "step_diff": "Hourly change (K)",
}
POOLED, PER_SEQUENCE = list(NAMES)[:4], list(NAMES)[4:]
VERDICTS = ["consistent", "different", "copied", "inconclusive"]
Parts = tuple[str, pd.DataFrame, pd.DataFrame]  # a caption, the numbers and their text


def paper_tables(results: pd.DataFrame) -> dict[int | str, Table]:
    """The StatD2GAN paper's tables 3 to 11 by number, with "verdicts", from weather runs.

    The sweep need not be finished: each arm is tested on the pairs that it has.
    """
    results = checked(results)
    calibrated = results[results["stage"] == "calibrated"]
    ablations = calibrated[calibrated["arm"].isin(ARMS)]
    parts: dict[int | str, Parts] = {
        **{place: _by_arm(ablations, metric) for place, metric in enumerate(POOLED, start=3)},
        7: _floors(results),
        8: _contrasts(ablations),
        9: _projection(results[results["arm"] == "full_model"]),
        10: _baselines(results[~results["arm"].isin(ARMS)]),
        11: _sequences(final_rows(results)),
        "verdicts": _verdicts(final_rows(results)),
    }
    source = sources_of(results)
    return {
        name: Table(
            f"Table {name}" if isinstance(name, int) else name.capitalize(),
            caption,
            source,
            numbers.assign(data=source),
            text.fillna(ABSENT).astype(str).rename(columns=str).rename_axis(columns=None),
        )
        for name, (caption, numbers, text) in parts.items()
    }


def _over_seeds(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    groups = rows.groupby(["location", "arm"], sort=False)[metric]
    return groups.agg(mean="mean", sd="std", seeds="count")


def _mean_and_sd(summary: pd.DataFrame) -> pd.Series:
    """Cells that rest on fewer seeds than the others say how many."""
    most = summary["seeds"].max()
    cells = [
        number(mean) + f" ± {number(sd)}" * (seeds > 1) + f" (n={seeds})" * bool(seeds < most)
        for mean, sd, seeds in summary.itertuples(index=False)
    ]
    return pd.Series(cells, summary.index, dtype=object)


def _by_arm(rows: pd.DataFrame, metric: str) -> Parts:
    summary = _over_seeds(rows, metric)
    floors = rows.groupby("location")[f"{metric}_floor"].mean()
    text = _mean_and_sd(summary).unstack("location").reindex(rows["arm"].unique())
    if len(text):
        text = text[floors.index]
        text.loc["real data (floor)"] = floors.map(number)
    numbers = summary.reset_index().join(floors, on="location")
    caption = f"{NAMES[metric]} on held-out data: mean ± SD over seeds, after calibration."
    return caption, numbers, text.rename_axis("Arm").reset_index(allow_duplicates=True)


def _floors(rows: pd.DataFrame) -> Parts:
    names = {f"{metric}_floor": NAMES[metric] for metric in ("ks", "kendall_mae", "acf_mae")}
    floors = rows.groupby(["location", "source"])[list(names)].mean()
    text = floors.map(number, form=".4f").rename(columns=names).rename_axis(["Location", "Source"])
    caption = "Floors: the distance of the real training years from the real held-out years."
    return caption, floors.reset_index(), text.reset_index()


def _contrasts(rows: pd.DataFrame) -> Parts:
    caption = (
        "Each arm minus the full model over (location, seed) pairs: Wilcoxon's test, Holm's "
        "correction within a metric, a 95% bootstrap interval over locations, and the seeds at "
        "which the arm is higher."
    )
    tests = pd.concat({metric: contrasts(rows, metric) for metric in POOLED})
    if tests.empty:
        return caption, tests, tests
    tests = tests.rename_axis(["metric", "arm"]).reset_index()
    places = [name for name in tests if str(name).startswith("higher_")]
    text = {
        "Metric": tests["metric"].map(NAMES),
        "Arm": tests["arm"],
        "Pairs": tests["pairs"],
        "Median": tests["median_diff"].apply(number, form="+.4f"),
        "Interval": [
            ABSENT if pd.isna(low) else f"{low:+z.4f} to {high:+z.4f}"
            for low, high in zip(tests["ci_low"], tests["ci_high"], strict=True)
        ],
        "p Wilcoxon": tests["p_wilcoxon"].map(p_value),
        "p Holm": tests["p_holm"].map(p_value),
        "Higher": tests["signs"],
    }
    return caption, tests.drop(columns=places), pd.DataFrame(text)


def _projection(rows: pd.DataFrame) -> Parts:
    before, after = (
        rows[rows["stage"] == stage].set_index(PAIR)[POOLED]
        for stage in ("calibrated", "projected")
    )
    columns = {
        "violations_before": ("Violations before", ".3f", before["violation_rate"]),
        "violations_after": ("Violations after", ".3f", after["violation_rate"]),
        "ks_change": ("Change in KS", "+.4f", after["ks"] - before["ks"]),
        "kendall_mae_change": ("Change in Kendall MAE", "+.4f", (after - before)["kendall_mae"]),
    }
    means = pd.DataFrame({name: parts[2] for name, parts in columns.items()})
    means = means.groupby("location").mean()
    text = {head: means[name].apply(number, form=form) for name, (head, form, _) in columns.items()}
    caption = "Projection of the full model's calibrated samples: means over seeds."
    return caption, means.reset_index(), pd.DataFrame(text).rename_axis("Location").reset_index()


def _baselines(rows: pd.DataFrame) -> Parts:
    heads = {
        ("ks", "raw"): "KS (raw)",
        ("ks", "calibrated"): "KS",
        ("kendall_mae", "calibrated"): NAMES["kendall_mae"],
        ("acf_mae", "calibrated"): NAMES["acf_mae"],
        ("violation_rate", "raw"): "Violations (raw)",
        ("violation_rate", "calibrated"): "Violations",
    }
    summaries = {key: _over_seeds(rows[rows["stage"] == key[1]], key[0]) for key in heads}
    text = pd.DataFrame({heads[key]: _mean_and_sd(summary) for key, summary in summaries.items()})
    caption = "Baselines: mean ± SD over seeds, after calibration unless marked raw."
    numbers = pd.concat(summaries, names=["metric", "stage"]).reset_index()
    return caption, numbers, _by_location(text)


def _sequences(rows: pd.DataFrame) -> Parts:
    rows = rows[(rows["arm"] == "full_model") | ~rows["arm"].isin(ARMS)]
    real = rows.assign(arm="real (held-out)", **{n: rows[f"{n}_floor"] for n in PER_SEQUENCE})
    means = pd.concat([real, rows]).groupby(["location", "arm"], sort=False)[PER_SEQUENCE].mean()
    caption = "Temperature, sequence by sequence: means over seeds at each model's final stage."
    text = means.map(number, form=".2f").rename(columns=NAMES)
    return caption, means.reset_index(), _by_location(text)


def _by_location(text: pd.DataFrame) -> pd.DataFrame:
    text = text.rename_axis(["Location", "Model"]).reset_index()
    return text.sort_values("Location", kind="stable")


def _verdicts(rows: pd.DataFrame) -> Parts:
    counted = rows.assign(**{verdict: rows.get("verdict") == verdict for verdict in VERDICTS})
    groups = counted.groupby("arm", sort=False)
    means, counts = groups[POOLED].mean(), groups[VERDICTS].sum()
    counts.insert(0, "runs", groups.size())
    text = counts.rename(columns=str.capitalize).join(means.map(number).rename(columns=NAMES))
    caption = "How often gg.evaluate gave each verdict, and mean metrics, at the final stage."
    return caption, counts.join(means).reset_index(), text.rename_axis("Arm").reset_index()
