"""Each claim of the two papers, held against a sweep's results."""

from collections.abc import Sequence

import pandas as pd

from ..results import checked, require_columns, sources_of
from ..table import Table
from . import gaussian_gans, statd2gan
from .claim import Claim


def claims(results: pd.DataFrame) -> Table:
    """Each claim of a paper: its published figure, the results', and the outcome.

    Weather runs answer the StatD2GAN paper and motion runs the Gaussian GAN paper. The outcome
    is "held", "failed", or "could not be tested" where the results lack what the claim needs.
    Runs at the smoke profile count for nothing.
    """
    listed: Sequence[Claim]
    if "network" in results:
        require_columns(results, gaussian_gans.LABELS, gaussian_gans.NUMBERS)
        paper, listed = "Gaussian GAN", gaussian_gans.CLAIMS
    else:
        paper, listed, results = "StatD2GAN", statd2gan.CLAIMS, checked(results)
    trained = results[results["profile"] != "smoke"] if "profile" in results else results
    text = pd.DataFrame([claim.against(trained) for claim in listed])
    source = sources_of(results)
    caption = f"The claims of the {paper} paper."
    return Table("Claims", caption, source, text.assign(data=source), text)
