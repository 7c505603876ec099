"""The claims of Ozaytac and Karadag Atas (2026), each measured as their paper measures it."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from ...papers.arms import ARMS
from ...postprocess.stages import STAGES
from ...stats.paired import PAIR, contrasts, holm
from ..results import NUMBERS as NUMBERS
from ..results import PAPER_ARMS
from ..table import p_value
from .claim import Claim, Measured, span

NAME, ROWS = "StatD2GAN", len(STAGES)
LEVEL = 0.05
FEWEST_PAIRS = 9  # with fewer, no p-value can survive Holm's correction for eight arms
COLLAPSED = 0.5  # of the held-out SD between weeks
ABLATIONS = [arm for arm in ARMS if arm != "full_model"]
# no_calibration shares the full model's weights, and so its dependence.
RETRAINED = [arm for arm in ABLATIONS if arm != "no_calibration"]
OTHER_PARTS = [arm for arm in RETRAINED if arm not in ("no_D_sorted", "rank_D_sort")]
CALIBRATED_GANS = [arm for arm in PAPER_ARMS if arm != "no_calibration"]
TOO_FEW: Measured = (f"Fewer than {FEWEST_PAIRS} pairs", None)


def count_runs(results: pd.DataFrame, arms: Sequence[str]) -> int:
    return len(results[results["arm"].isin(arms)].drop_duplicates([*PAIR, "arm"]))


def _by_site(results: pd.DataFrame, arm: str, stage: str = "calibrated") -> pd.DataFrame:
    """Means over seeds."""
    rows = results[(results["arm"] == arm) & (results["stage"] == stage)]
    return rows.groupby("location").mean(numeric_only=True)


def _tests(results: pd.DataFrame, metric: str, arms: list[str]) -> pd.DataFrame | None:
    """Table 8 for `arms`, if each has enough pairs. Holm corrects for all the ablations."""
    family = ABLATIONS if set(arms) <= set(ABLATIONS) else arms
    rows = results.query("stage == 'calibrated' and (arm == 'full_model' or arm in @family)")
    tests = contrasts(rows, metric).reindex(family, columns=["pairs", "median_diff", "p_wilcoxon"])
    # Arms that were not run count too, or leaving some out would make the rest significant.
    tests["p_holm"] = holm(tests.pop("p_wilcoxon").fillna(1))
    return tests.loc[arms] if (tests.loc[arms, "pairs"] >= FEWEST_PAIRS).all() else None


def _raises(metric: str, arm: str, results: pd.DataFrame) -> Measured:
    if (tests := _tests(results, metric, [arm])) is None:
        return TOO_FEW
    _, median, p = tests.loc[arm]
    return f"{median:+z.3f}, p {p_value(p)}", bool(median > 0 and p < LEVEL)


def _ks_reaches_floor(results: pd.DataFrame) -> Measured:
    arms = CALIBRATED_GANS
    cells = pd.concat([_by_site(results, arm) for arm in arms])
    if cells.empty:
        return "No calibrated GANs", None
    gaps = cells["ks"] - cells["ks_floor"]
    shares = gaps / cells["ks_floor"]
    near = shares.abs() <= 0.02
    sizes = f"{span(shares, '+.0%')}, which is {span(gaps, '+.4f')} in KS"
    ours = f"{near.sum()} of {len(near)} are; gaps of {sizes}"
    if near.all() and (absent := [arm for arm in arms if arm not in set(results["arm"])]):
        return f"{ours}; but no runs of {', '.join(absent)}", None
    return ours, bool(near.all())


def _ks_tells_no_arm_apart(results: pd.DataFrame) -> Measured:
    if (tests := _tests(results, "ks", RETRAINED)) is None:
        return TOO_FEW
    p = tests["p_holm"].min()
    return f"Medians {span(tests['median_diff'], '+.4f')}; least p {p_value(p)}", bool(p >= LEVEL)


def _no_other_part_matters(results: pd.DataFrame) -> Measured:
    if (tests := _tests(results, "kendall_mae", OTHER_PARTS)) is None:
        return TOO_FEW
    worse = tests[(tests["median_diff"] > 0) & (tests["p_holm"] < LEVEL)]
    named = [f"{arm} {median:+z.3f}, p {p_value(p)}" for arm, _, median, p in worse.itertuples()]
    return "; ".join(named) or f"None does; {span(tests['median_diff'], '+.3f')}", not named


def _effect_depends_on_climate(results: pd.DataFrame) -> Measured:
    without, full = (_by_site(results, arm)["kendall_mae"] for arm in ("no_D_sorted", "full_model"))
    rise = (without / full - 1).dropna()
    ours = ", ".join(f"{site} {share:+z.0%}" for site, share in rise.items()) or "No pairs"
    if not {"ankara", "dubai", "yakutsk"} <= set(rise.index):
        return ours, None
    return ours, bool(abs(rise["ankara"]) < 0.1 and min(rise["dubai"], rise["yakutsk"]) > 1)


def _full_model_step(results: pd.DataFrame, metric: str, *stages: str) -> list[pd.Series]:
    return [_by_site(results, "full_model", stage)[metric] for stage in stages]


def _calibration_breaks_physics(results: pd.DataFrame) -> Measured:
    raw, calibrated = _full_model_step(results, "violation_rate", "raw", "calibrated")
    if raw.empty:
        return "No runs of full_model", None
    doubled = calibrated > 2 * raw
    rates = f"{span(raw, '.1%')} raw, {span(calibrated, '.1%')} calibrated"
    return f"{rates}; doubled at {doubled.sum()} of {len(raw)} sites", bool(doubled.all())


def _projection_is_free(results: pd.DataFrame) -> Measured:
    before, after = _full_model_step(results, "ks", "calibrated", "projected")
    [left] = _full_model_step(results, "violation_rate", "projected")
    if left.empty:
        return "No runs of full_model", None
    held = left.max() == 0 and (after - before).max() <= 0.003
    return f"{span(left, '.1%')} left; KS {span(after - before, '+.4f')}", bool(held)


def _seasons(arm: str, collapse: bool, results: pd.DataFrame) -> Measured:
    means = _by_site(results, arm, "projected")
    if means.empty:
        return f"No runs of {arm}", None
    kept = means["between_sd"] / means["between_sd_floor"]
    return f"{span(kept, '.0%')} of real", bool(kept.min() < COLLAPSED) == collapse


SIGNIFICANT = "the median is above 0, with p < 0.05"
CLAIMS = (
    Claim(
        "Calibration takes every architecture's KS distance to the floor.",
        "Within 2% of it",
        "each GAN's mean at each site is within 2%",
        _ks_reaches_floor,
        CALIBRATED_GANS,
    ),
    Claim(
        "Calibrated KS cannot tell the ablations apart.",
        "Medians -0.0001 to +0.0001; least p 0.0565",
        "no retrained ablation differs with p < 0.05",
        _ks_tells_no_arm_apart,
        ["full_model", *RETRAINED],
    ),
    Claim(
        "Without calibration, KS is worse.",
        "+0.111, p <0.0001",
        SIGNIFICANT,
        partial(_raises, "ks", "no_calibration"),
        ["full_model"],
    ),
    Claim(
        "Removing the sorted critic raises the Kendall error.",
        "+0.080, p 0.0091",
        SIGNIFICANT,
        partial(_raises, "kendall_mae", "no_D_sorted"),
        ["full_model", "no_D_sorted"],
    ),
    Claim(
        "Removing any other part does not.",
        "None does",
        "no other retrained ablation raises it with p < 0.05",
        _no_other_part_matters,
        ["full_model", *OTHER_PARTS],
    ),
    Claim(
        "The sorted critic's effect depends on the climate.",
        "ankara +0%, dubai +141%, yakutsk +115%",
        "it is under 10% at Ankara, and over 100% at Dubai and Yakutsk",
        _effect_depends_on_climate,
        ["full_model", "no_D_sorted"],
    ),
    Claim(
        "Giving that critic ranks, and so no marginals, raises the Kendall error too.",
        "+0.088, p 0.0030",
        SIGNIFICANT,
        partial(_raises, "kendall_mae", "rank_D_sort"),
        ["full_model", "rank_D_sort"],
    ),
    Claim(
        "Calibration, not the generator, breaks physics.",
        "0.0% to 0.3% of hours raw, 3.8% to 6.1% calibrated",
        "it more than doubles the full model's rate at every site",
        _calibration_breaks_physics,
        ["full_model"],
    ),
    Claim(
        "Projection removes the violations at no real cost.",
        "0.0% left; KS +0.0000 to +0.0029",
        "none is left, and KS rises by 0.003 at most",
        _projection_is_free,
        ["full_model"],
    ),
    Claim(
        "TimeGAN's weekly means collapse, unseen by pooled metrics.",
        "Their SD is 0.4% of real at Ankara",
        "their SD is under half of real at some site",
        partial(_seasons, "timegan", True),
        ["timegan"],
        of_one_network=True,
    ),
    Claim(
        "So do RCGAN's.",
        "2% of real at Ankara",
        "the same",
        partial(_seasons, "rcgan", True),
        ["rcgan"],
        of_one_network=True,
    ),
    Claim(
        "StatD2GAN's do not.",
        "76% to 80% of real at Ankara and Bergen",
        "their SD is at least half of real at every site",
        partial(_seasons, "full_model", False),
        ["full_model"],
        of_one_network=True,
    ),
    Claim(
        "RCGAN is a weak baseline: its Kendall error is above StatD2GAN's.",
        "+0.199 to +0.284 at Bergen and Ankara",
        SIGNIFICANT,
        partial(_raises, "kendall_mae", "rcgan"),
        ["full_model", "rcgan"],
        of_one_network=True,
    ),
)
