"""Each claim of the two papers, held against a sweep's results."""

from collections.abc import Sequence
from math import inf

import pandas as pd

from ...errors import InputError
from ...postprocess.stages import STAGES
from .. import motion
from ..results import NUMBERS, ROW_LABELS, not_comparable, require_columns, sources_of
from ..table import Table
from . import gaussian_gans, statd2gan
from .claim import Claim


def claims(results: pd.DataFrame) -> Table:
    """Each claim of a paper: its published figure, the results', and the outcome.

    Weather runs answer the StatD2GAN paper and motion runs the Gaussian GAN paper. The outcome
    is "held", "failed", or "could not be tested" where the results lack the runs that the claim
    needs, or mix settings. Runs at the smoke profile count for nothing. A run with a missing row
    or an empty cell is refused.
    """
    listed: Sequence[Claim]
    if "network" in results and "arm" in results:
        raise InputError("The results mix weather and motion runs. Give each its own table.")
    if "network" in results:
        _require_whole_runs(results, ROW_LABELS["motion"], gaussian_gans.NUMBERS, motion.ROWS)
        if (results["training_windows"] < results["codes"]).any():  # 1,269 read as 1.269
            raise InputError("Write the results' training_windows without thousands separators.")
        paper, listed = "Gaussian GAN", gaussian_gans.CLAIMS
    else:
        _require_whole_runs(results, ROW_LABELS["weather"], NUMBERS, len(STAGES))
        paper, listed = "StatD2GAN", statd2gan.CLAIMS
    trained = results[results["profile"] != "smoke"] if "profile" in results else results
    obstacle = " ".join(not_comparable(trained)) if len(trained) else "No trained models"
    text = pd.DataFrame([claim.against(trained, obstacle) for claim in listed])
    source = sources_of(results)
    caption = f"The claims of the {paper} paper."
    return Table("Claims", caption, source, text.assign(data=source), text)


def _require_whole_runs(
    results: pd.DataFrame, labels: list[str], numbers: list[str], rows: int
) -> None:
    """The rules would take a gap for a failure, or pass over it."""
    require_columns(results, labels, numbers)
    used = results.filter([*labels, *numbers, "profile", "final_stage"])
    blank = (used.isna() | used.isin([-inf, inf])).any()
    if blank.any():
        raise InputError(f"The results' column {blank.idxmax()} has empty or infinite cells.")
    sizes = results.groupby(labels[:3]).size()
    if len(partial := sizes[sizes != rows]):
        run = ", ".join(map("{} {}".format, labels, partial.index[0]))
        raise InputError(f"The run with {run} has {partial.iloc[0]} rows; the claims need {rows}.")
