"""The claims of Pan (2022). The paper reads its plots by eye, so the thresholds are ours."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from .. import motion
from ..results import ROW_LABELS
from .claim import Claim, Measured, span

NAME, ROWS = "Gaussian GAN", motion.ROWS
RUN = ROW_LABELS["motion"][:3]
NUMBERS = [
    *("codes", "S", "S1", "S2", "S3"),
    *("code_sd", "qq_correlation", "pca_coverage", "training_windows"),
]
CODE_SIZE = 16
LARGEST_S3 = 0.25  # the paper calls this small, and 0.375 large
STRAIGHT, COVERED = 0.98, 0.8
FEWEST_WINDOWS = 500  # the paper's smaller training set has 600
TOO_SMALL: Measured = (f"No run has {FEWEST_WINDOWS} training windows", None)


def passes(rows: pd.DataFrame) -> pd.Series:
    """The paper's normality test: a heatmap near the identity, and a small S3."""
    # The mean |correlation| of n independent codes is sqrt(2 / (pi n)), off the diagonal.
    s2_of_noise = (1 - 1 / CODE_SIZE) * np.sqrt(2 / (np.pi * rows["codes"]))
    return (rows["S2"] <= 2 * s2_of_noise) & (rows["S3"] <= LARGEST_S3)


def _rows(results: pd.DataFrame, series: str, network: str = "trained") -> pd.DataFrame:
    """One row for each run that had enough data to train on."""
    wanted = (results["series"] == series) & (results["network"] == network)
    return results[wanted & (results["training_windows"] >= FEWEST_WINDOWS)].set_index(RUN)


def count_runs(results: pd.DataFrame, arms: Sequence[str]) -> int:
    return len(_rows(results, "training"))


def _mostly(met: pd.Series, figures: str) -> Measured:
    if met.empty:
        return TOO_SMALL
    return f"{met.sum()} of {len(met)}: {figures}", bool(met.mean() > 0.5)


def _scores(rows: pd.DataFrame) -> str:
    return f"S2 {span(rows['S2'])}, S3 {span(rows['S3'], '.2f')}"


def _pass(series: str, network: str, results: pd.DataFrame) -> Measured:
    rows = _rows(results, series, network)
    return _mostly(passes(rows), _scores(rows))


def _on_diagonal(rows: pd.DataFrame) -> pd.Series:
    return (rows["qq_correlation"] >= STRAIGHT) & rows["code_sd"].between(0.9, 1.1)


def _qq_figures(rows: pd.DataFrame) -> str:
    return f"correlation {span(rows['qq_correlation'])}, SD {span(rows['code_sd'], '.2f')}"


def _coverage_and_scores(rows: pd.DataFrame) -> str:
    return f"coverage {span(rows['pca_coverage'], '.2f')}, {_scores(rows)}"


def _norms_are_chi_square(results: pd.DataFrame) -> Measured:
    rows = _rows(results, "held-out")
    return _mostly(_on_diagonal(rows), _qq_figures(rows))


def _test_sees_more_than_pca(results: pd.DataFrame) -> Measured:
    fake, real = _rows(results, "synthetic"), _rows(results, "held-out")
    covering = fake["pca_coverage"] >= COVERED
    if len(fake) and not covering.any():
        return "No samples cover the real data", None
    met = (~passes(fake) & passes(real))[covering]
    return _mostly(met, _coverage_and_scores(fake[covering]))


def _sees_what_pca_sees(accepts: Callable, figures: Callable, results: pd.DataFrame) -> Measured:
    fake = pd.concat([_rows(results, series) for series in ("synthetic, early", "synthetic")])
    poor = fake[fake["pca_coverage"] < COVERED]
    if len(fake) and poor.empty:
        return "All samples cover the real data", None
    return _mostly(~accepts(poor), figures(poor))


def _s1_decides_s(results: pd.DataFrame) -> Measured:
    rows = _rows(results, "training")
    share = rows["S1"] / rows["S"]
    return _mostly(share > 0.5, f"{span(share, '.0%')} of S")


def _running_beats_jumping(results: pd.DataFrame) -> Measured:
    covered = _rows(results, "synthetic").groupby("activity")["pca_coverage"].mean()
    if not {"Running", "Jumping"} <= set(covered.index):
        return f"Needs {FEWEST_WINDOWS} training windows of each", None
    running, jumping = covered["Running"], covered["Jumping"]
    return f"Coverage {running:.2f} and {jumping:.2f}", bool(running >= COVERED > jumping)


def _best_s(results: pd.DataFrame) -> Measured:
    rows = _rows(results, "training")
    return (f"{span(rows['S'], '.2f')} by equation 10", None) if len(rows) else TOO_SMALL


CLAIMS = (
    Claim(
        "The trained encoder maps its training data to Gaussian noise.",
        "S3 0.19 (Running), 0.125 (Jumping)",
        "their codes pass",
        partial(_pass, "training", "trained"),
    ),
    Claim(
        "It maps held-out data to noise too.",
        "S3 0.06",
        "their codes pass",
        partial(_pass, "held-out", "trained"),
    ),
    Claim(
        "The codes' squared norms are chi-square.",
        "A nearly straight QQ plot",
        f"held-out codes have a QQ correlation of {STRAIGHT} and an SD of 0.9 to 1.1",
        _norms_are_chi_square,
    ),
    Claim(
        "The test catches poor samples that a PCA overlay accepts.",
        "Running, epoch 1000: S3 0.125, but a heatmap far from the identity",
        "samples that cover fail, while held-out data passes",
        _test_sees_more_than_pca,
    ),
    Claim(
        "Samples that a PCA overlay rejects fail the test too.",
        "Jumping, epochs 280 and 1580",
        "part-trained and finished samples that do not cover fail",
        partial(_sees_what_pca_sees, passes, _coverage_and_scores),
    ),
    Claim(
        "Their QQ plot leaves the diagonal.",
        "The same epochs",
        "those samples miss the rule for chi-square norms",
        partial(_sees_what_pca_sees, _on_diagonal, _qq_figures),
    ),
    Claim(
        "A blind spot: the untrained encoder passes real data.",
        "S3 0.25 (Running), 0.125 (Jumping)",
        "those codes pass",
        partial(_pass, "training", "untrained"),
        of_one_network=True,
    ),
    Claim(
        "A blind spot: an untrained generator's samples pass.",
        "S3 0.06",
        "their codes pass",
        partial(_pass, "synthetic, untrained", "trained"),
        of_one_network=True,
    ),
    Claim(
        "A blind spot: white noise passes.",
        "Argued in appendix B",
        "its codes pass",
        partial(_pass, "white noise", "trained"),
    ),
    Claim(
        "S is largely S1.",
        "Figure 8",
        "S1 is over half of the chosen encoder's S",
        _s1_decides_s,
    ),
    Claim(
        "TTS-GAN learns Running well and Jumping poorly.",
        "Figures 6 and 9",
        "its samples cover Running and not Jumping",
        _running_beats_jumping,
        of_one_network=True,
    ),
    Claim(
        "The best encoders score an S near 4.",
        "4.034 (Running), 3.868 (Jumping)",
        "no rule: their S1 is not that of their equation",
        _best_s,
    ),
    Claim(
        "The method carries over to most GAN architectures.",
        "Argued in section 4.2",
        "no rule: it takes other architectures",
        lambda _: ("Transformers only", None),
    ),
)
