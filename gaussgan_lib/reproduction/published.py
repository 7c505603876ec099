"""The StatD2GAN authors' own results."""

from importlib.resources import files

import pandas as pd

CREDIT = "Ozaytac and Karadag Atas 2026 (arXiv:2609.33761), on ERA5"


def published_runs() -> pd.DataFrame:
    """The StatD2GAN authors' Kendall MAE for five cities, five seeds and nine arms.

    The 225 values are M. Ozaytac and O. Karadag Atas's, from github.com/ozaytac/StatD2GAN.
    """
    with files(__package__).joinpath("statd2gan_kendall_per_seed.csv").open("rb") as file:
        return pd.read_csv(file).assign(source=CREDIT)
