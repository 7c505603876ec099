"""How near codes are to standard Gaussian noise (Pan 2022, sections 4.3, 4.4 and 5.3)."""

from typing import Any

import numpy as np
import xarray as xr
from scipy import stats

from ..errors import InputError
from ..series import to_numpy

LEVEL = 0.05
FEWEST_CODES = 20  # D'Agostino's test needs them
MOST_TESTED = 5000  # Shapiro-Wilk p-values are unreliable beyond this
CODES = 400  # as many as the paper scores
SCORES = ("S", "S1", "S2", "S3")


def diagnose(codes: Any) -> xr.Dataset:
    """All of the first paper's diagnostics for (sequence, code) values.

    - `S1` = mean |mean| + mean sqrt|variance - 1| (equation 10).
    - `S2` = mean |Pearson correlation - identity| (equation 11).
    - `S3` = share of dimensions that Shapiro-Wilk or D'Agostino rejects at 0.05.
    - `S` is their sum. Perfect noise scores above 0, and less the more codes there are.
    - `squared_norm`, sorted, beside `chi2_quantile` and a pointwise 95% band, for a QQ plot.
    """
    values = to_numpy(codes, "codes")
    if values.ndim != 2 or len(values) < FEWEST_CODES or not np.isfinite(values).all():
        raise InputError(
            f"The diagnostics need finite (sequence, code) values for at least {FEWEST_CODES} "
            f"sequences; these have shape {values.shape}."
        )
    count, size = values.shape
    mean, sd = values.mean(axis=0), values.std(axis=0)
    varies = np.ptp(values, axis=0) > 0
    standard = (values - mean) / np.where(varies, sd, np.inf)
    correlation = standard.T @ standard / count
    shapiro, dagostino = np.zeros(size), np.zeros(size)  # a constant is not Gaussian
    if varies.any():
        tested = standard[:: -(-count // MOST_TESTED), varies]
        shapiro[varies] = stats.shapiro(tested, axis=0).pvalue
        dagostino[varies] = stats.normaltest(tested, axis=0).pvalue

    moments = np.abs(mean).mean() + np.sqrt(np.abs(sd**2 - 1)).mean()
    dependence = np.abs(correlation - np.eye(size)).mean()
    rejected = (np.minimum(shapiro, dagostino) < LEVEL).mean()

    rank = np.arange(1, count + 1)
    expected = stats.chi2.ppf((rank - 0.5) / count, size)
    # The k-th of n sorted uniform values is Beta(k, n + 1 - k).
    low, high = stats.chi2.ppf(stats.beta.ppf([[0.025], [0.975]], rank, count + 1 - rank), size)
    return xr.Dataset(
        {
            "S": moments + dependence + rejected,
            "S1": moments,
            "S2": dependence,
            "S3": rejected,
            "mean": ("code", mean),
            "sd": ("code", sd),
            "shapiro_p": ("code", shapiro),
            "dagostino_p": ("code", dagostino),
            "correlation": (("code", "other_code"), correlation),
            "squared_norm": ("rank", np.sort((values**2).sum(axis=1))),
            "chi2_quantile": ("rank", expected),
            "chi2_low": ("rank", low),
            "chi2_high": ("rank", high),
        },
        attrs=codes.attrs if isinstance(codes, xr.DataArray) else {},
    )


def s_scores(codes: Any) -> dict[str, float]:
    """Just S and its three parts."""
    diagnostics = diagnose(codes)
    return {name: float(diagnostics[name]) for name in SCORES}
