"""Tests whose unit is the whole year, or the whole record."""

import numpy as np
from scipy import signal, special

from ...series import Schema
from ..finding import BlindSpot, Curves, Finding, too_high, too_much
from ..floor import MARGIN
from ..residuals import Scale
from ..summaries import SIZE
from .days import Days, Periods, means, month_of

FEWEST_YEARS, FEWEST_SHARED = 4, 12
FULL_YEAR = 0.7
NEGLIGIBLE = 0.03  # SDs
GROSS_TREND = 2  # SDs from the first date to the last, and so one at each end


def yearly(
    real: Days, synthetic: Days, steady: np.ndarray, scale: Scale, schema: Schema
) -> list[Finding]:
    """An F test of the spread between years, and t tests of the yearly extremes."""
    ours, theirs = _years(real), _years(synthetic)
    if min(len(ours[0]), len(theirs[0])) < FEWEST_YEARS:
        return []
    counts = np.array([len(ours[0]), len(theirs[0])])
    # A trend is no spread. Years resemble their neighbours, which costs some freedom.
    freedom = (counts - 2) * 3 / 4
    variances = [np.sum(signal.detrend(x[0], 0) ** 2, 0) / (len(x[0]) - 2) for x in (ours, theirs)]
    ratio = (variances[1] + NEGLIGIBLE**2) / (variances[0] + NEGLIGIBLE**2)
    below = special.fdtr(freedom[1], freedom[0], ratio)
    p_spread, floor = 2 * np.minimum(below, 1 - below), np.sqrt(np.sum(2 / freedom))

    gap = theirs[1:].mean(axis=1) - ours[1:].mean(axis=1)
    variance = np.maximum(*(x[1:].var(axis=1, ddof=1) for x in (ours, theirs))) + NEGLIGIBLE**2
    size = np.abs(gap) / (MARGIN * np.sqrt(variance * (1 / counts[0] + 1 / counts.min())))
    p_extreme = 2 * special.stdtr(counts[0] + counts.min() - 2, -size)

    found, trials = [], 3 * steady.sum()
    for channel in np.flatnonzero(steady):
        name, sd, log_ratio = schema.channels[channel], scale.sd[channel], np.log(ratio[channel])
        real_years, years = (sd * x[..., channel] for x in (ours, theirs))
        text = f"{name}: the spread between years is {too_much(log_ratio / 2, SIZE)}"
        curves = Curves(real_years[0], years[0], "year of the record", "{}, less the usual")
        p = p_spread[channel] * trials
        found.append(Finding(name, "slow spread", abs(log_ratio) / floor, p, text, curves, "years"))
        for end, word in enumerate(("highest", "lowest")):
            how = too_high(gap[end, channel] * sd, schema.units[channel])
            text, p = f"{name}: a year's {word} value is {how}", p_extreme[end, channel] * trials
            real_ends, ends = (scale.mean[channel] + x[end + 1] for x in (real_years, years))
            curves = Curves(real_ends, ends, "year of the record", word + " {}")
            aspect = f"yearly {word}"
            found.append(Finding(name, "extremes", size[end, channel], p, text, curves, aspect))
    return found


def _years(days: Days) -> np.ndarray:
    """(3, year, channel): the mean anomaly, the highest value and the lowest."""
    years, month = days.periods("Y"), month_of(days.date)
    anomalies = days.mean - means(month, 12, days.mean)[month]
    every = [years.mean(anomalies), years.highest(days.high), -years.highest(-days.low)]
    return np.array(every)[:, years.coverage >= FULL_YEAR]


def trend(
    real: Periods, synthetic: Periods, scale: Scale, schema: Schema
) -> tuple[list[Finding], list[BlindSpot]]:
    """The slope of the gap between the records, on the dates that both cover."""
    shared = np.intersect1d(real.start, synthetic.start)
    if len(shared) < max(FEWEST_SHARED, len(np.unique(synthetic.start)) / 2):
        return [], []
    levels = []
    for periods in (real, synthetic):
        rows = np.isin(periods.start, shared)
        index = np.searchsorted(shared, periods.start[rows])
        levels.append(means(index, len(shared), periods.mean(periods.days.mean)[rows]))
    time = (shared - shared[0]) / (shared[-1] - shared[0])
    month = month_of(shared) * (real.unit == "M")
    found, hidden, usual = [], [], means(month, 12, levels[0])[month]
    for channel, gap in enumerate((levels[1] - levels[0]).T):
        name, (rise, size) = schema.channels[channel], _slope(time, gap)
        how = too_high(rise * scale.sd[channel], schema.units[channel])
        text = f"{name}: the rise from {shared[0]} to {shared[-1]} is {how}"
        p = 2 * special.stdtr(len(shared) / 2, -size) * len(schema.channels)
        ours, theirs = (scale.sd[channel] * (x - usual)[:, channel] for x in levels)
        curves = Curves(ours, theirs, "", "{}, less the usual", list(shared))
        found.append(Finding(name, "trend", size, p, text, curves, "long trend"))
        if abs(rise) >= GROSS_TREND:
            text += ", which drift could explain"
            hidden.append(BlindSpot(name, "long trend", abs(rise) / GROSS_TREND, text))
    return found, hidden


def _slope(time: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """The least-squares slope, and its t statistic under AR(1) errors (Cochrane and Orcutt).

    The autocorrelation is the largest that is plausible, up to a random walk's.
    """
    line, count = np.polyfit(time, values, 1), len(time)
    errors = values - np.polyval(line, time)
    seen = errors[1:] @ errors[:-1] / (errors @ errors + 1e-12)
    memory = np.clip(seen + (2 + 4 * seen) / count + 2 * np.sqrt((1 - seen**2) / count), 0, 1)
    whitened = np.r_[np.sqrt(max(1 - memory**2, 1e-6)), np.ones(count - 1)][:, None]
    terms = np.column_stack([time, np.ones(count), values])
    terms = whitened * signal.lfilter([1, -memory], 1, terms, axis=0)
    inverse = np.linalg.inv(terms[:, :2].T @ terms[:, :2])
    fitted = inverse @ terms[:, :2].T @ terms[:, 2]
    noise = np.sum((terms[:, 2] - terms[:, :2] @ fitted) ** 2) / (count - 2)
    return line[0], abs(fitted[0]) / (MARGIN * np.sqrt(noise * inverse[0, 0] + NEGLIGIBLE**2))
