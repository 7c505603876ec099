"""Sweep explorer: any metric at any stage, by arm and location, with floors and paired lines."""

import pandas as pd

from ..errors import require_choice
from ..plots.arms import (
    credit,
    dots_by_site,
    label_arms,
    paired_lines,
    site_legend,
    site_styles,
)
from ..plots.scores import METRICS
from ..plots.theme import finish, name_source, new_figure
from ..postprocess.stages import STAGES
from ..reproduction.results import checked, final_rows
from ..stats.paired import complete_pairs, paired_differences, signed_rank_tests
from .base import Panel, buttons, choice

EVERYWHERE = "all locations"
NAMES = {metric: f"{title}: {y}".removesuffix(": ") for metric, (title, y) in METRICS.items()}


def sweep_explorer(results: pd.DataFrame, baseline: str | None = None) -> Panel:
    """Every arm's runs on the left; on the right, one arm paired with the baseline.

    The controls are `metric`, `stage`, `location` and `arm`.

    Args:
        results: A table of runs, such as `gg.runs.read_results` returns.
        baseline: An arm. By default the first, which is the full model where there is one.
    """
    results = checked(results)
    styles = site_styles(results)
    figure = new_figure(credit(results), 10, max(3.4, 1 + 0.22 * results["arm"].nunique()))
    overview, pairs = figure.subplots(1, 2, width_ratios=[3, 2])
    arms = label_arms(overview, results)

    first = baseline or next(iter(arms))
    require_choice("baseline", first, arms)

    def draw(metric: str, stage: str, location: str, arm: str) -> str:
        rows = results if location == EVERYWHERE else results[results["location"] == location]
        name_source(figure, credit(rows))
        rows = final_rows(rows) if stage == "final" else rows[rows["stage"] == stage]
        dots_by_site(overview, rows, metric, arms, styles)
        for site, floor in rows.groupby("location")[f"{metric}_floor"].mean().items():
            overview.axvline(floor, color=styles[str(site)][0], lw=1, ls="--", zorder=0)
        overview.axhspan(arms[arm] - 0.5, arms[arm] + 0.5, color="0.93", zorder=-1)
        overview.set_ylim(len(arms) - 0.5, -0.5)
        finish(overview, f"{stage} stage, {location}; a dot is a run", NAMES[metric])
        paired_lines(pairs, rows, metric, [first, arm], styles)
        finish(pairs, "Pairs of one location and seed", y=METRICS[metric][1] or NAMES[metric])
        site_legend(pairs, styles)
        return _comparison(rows, metric, arm, first)

    others = [arm for arm in arms if arm != first] or list(arms)
    # The paper compares its arms after calibration. One channel has no Kendall error.
    stage = "calibrated" if first == "full_model" else "final"
    metric = "kendall_mae" if results["kendall_mae"].notna().any() else "ks"
    controls = {
        "metric": choice("Metric", [(name, metric) for metric, name in NAMES.items()], metric),
        "stage": buttons("Stage", [*STAGES, "final"], stage),
        "location": choice("Location", [EVERYWHERE, *styles]),
        "arm": choice("Arm", others, "no_D_sorted" if "no_D_sorted" in others else None),
    }
    return Panel("explorer", figure, draw, controls)


def _comparison(rows: pd.DataFrame, metric: str, arm: str, baseline: str) -> str:
    both = complete_pairs(rows, metric, arm, baseline)
    if both.empty:
        return f"No location and seed has this metric for both {baseline} and another chosen arm."
    differences = paired_differences(both, metric, baseline)
    test = signed_rank_tests(differences).iloc[0]
    return (
        f"{arm} minus {baseline}: median {test['median_diff']:+z.4f}, higher in "
        f"{(differences[arm] > 0).sum()} of {len(differences)} paired runs. Wilcoxon p = "
        f"{test['p_wilcoxon']:.2g}, not corrected for the other views that you have tried."
    )
