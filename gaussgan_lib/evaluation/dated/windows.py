"""The season of dated windows that are too far apart to fill their months."""

import numpy as np
from scipy import special

from ...series import Schema
from ..finding import BlindSpot, Curves, Finding, too_high
from ..groups import Grouped
from ..residuals import Scale
from .calendar import UNEQUAL_MONTHS
from .days import mean_of, means, month_of
from .wording import MONTHS, season_spots

FEWEST_REPLICATES = 8  # real months beyond the first of their name


def season_of_windows(
    real: Grouped, samples: np.ndarray, start: np.ndarray, scale: Scale, schema: Schema
) -> tuple[list[Finding], list[BlindSpot]]:
    """A t test of each month's level, with the real months of one name as replicates."""
    assert real.start is not None
    ours, theirs = _months(real.values, real.start, scale), _months(samples, start, scale)
    usual, synthetic = (means(month, 12, level) for month, level in (ours, theirs))
    counts = [np.bincount(month, minlength=12)[:, None].clip(1) for month, _ in (ours, theirs)]
    gap = synthetic - usual - mean_of(synthetic - usual)
    blind_spots, found = list(season_spots(gap, scale, schema)), []
    freedom = len(ours[0]) - len(set(ours[0]))
    if freedom < FEWEST_REPLICATES or np.isnan(gap).all():
        return [], blind_spots
    # A synthetic month may hold one window only, so the spread of single windows is the floor.
    month = month_of(real.start)
    variance = mean_of((_levels(real.values, scale) - usual[month]) ** 2) * len(ours[0]) / freedom
    share = 1 / counts[0] + 1 / np.minimum(*counts)
    size = np.nan_to_num(np.abs(gap) / (UNEQUAL_MONTHS * np.sqrt((variance + 0.05**2) * share)))
    for channel, name in enumerate(schema.channels):
        worst, sd = size[:, channel].argmax(), scale.sd[channel]
        how = too_high(np.nan_to_num(gap[worst, channel]) * sd, schema.units[channel])
        text = f"{name}: beside the other months, {MONTHS[worst]} is {how}"
        p = 2 * special.stdtr(freedom, -size[worst, channel]) * size.size
        real_curve, curve = (scale.mean[channel] + sd * x[:, channel] for x in (usual, synthetic))
        curves = Curves(real_curve, curve, "month", "{}", [name[0] for name in MONTHS])
        found.append(Finding(name, "season", size[worst, channel], p, text, curves))
    return found, blind_spots


def _levels(windows: np.ndarray, scale: Scale) -> np.ndarray:
    return ((windows.mean(axis=1) - scale.mean) / scale.sd).clip(-1e3, 1e3)


def _months(windows: np.ndarray, start: np.ndarray, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """For each month in which windows start: its number in the year, and their mean level."""
    months, index = np.unique(start.astype("datetime64[M]"), return_inverse=True)
    return month_of(months), means(index, len(months), _levels(windows, scale))
