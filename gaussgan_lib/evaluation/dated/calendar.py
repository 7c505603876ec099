"""Each synthetic month against the real ones of its name, with their spread as the floor."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..floor import MARGIN, Floor, Gaps
from ..groups import Grouped
from ..residuals import Scale
from .days import DAYS_IN, RECORD_GAP, Days, Periods, earlier, mean_of, means
from .summaries import Summaries, Summary

FEWEST_PERIODS, FEWEST_MONTHS = 12, 22
LEAST_PERIOD_SPREAD = 0.05  # of a summary
OWN_SEASON = 46  # months; fewer cannot tell their own season from the spread about it
NEGLIGIBLE_EXTREME = 0.05  # SDs; at a bound, such as a calm, real extremes do not vary at all
UNEQUAL_MONTHS = 1.5  # winter varies more than the mean month does
MONTHS_APART = (1, 3, 6)
UNIT_ROOT = 20  # Dickey and Fuller's n (1 - autocorrelation), which 1% of random walks exceed
ALWAYS_STEADY = 0.5  # autocorrelation

Scores = tuple[np.ndarray, np.ndarray]  # real and synthetic, each (period, column, channel)


@dataclass(frozen=True)
class Tested:
    """One summary of both records. The floor is infinite where nothing could be tested."""

    real: Summary
    synthetic: Summary
    gaps: Gaps


class Calendar:
    """Under two years of real data give no month twice; then its weeks or days are the units."""

    def __init__(self, periods: Periods, group: np.ndarray, scale: Scale) -> None:
        self.periods, self._by_month = periods, periods.unit == "M"
        self._group = group[periods.days.steps.row[periods.days.first[periods.first]]]
        self._summarise = Summaries(periods.days, scale, self._by_month)
        # The months' means are fitted, and neighbouring anomalies are alike.
        self._most_freedom = (len(periods) - 12) / 2 if self._by_month else np.inf
        self._real = list(self._summarise(periods))
        level = np.nan_to_num(self._departures(periods.mean(periods.days.mean), periods)[0])
        most = max(ALWAYS_STEADY, 1 - UNIT_ROOT / len(level))
        self.steady = np.sum(level[1:] * level[:-1], axis=0) <= most * np.sum(level**2, axis=0)

    @classmethod
    def of(cls, days: Days, group: np.ndarray, scale: Scale) -> Self | None:
        """None for under twelve days, or for steps of over a month. `group` is by row of tape."""
        for unit, fewest in (("M", FEWEST_MONTHS), ("W", FEWEST_PERIODS), ("D", FEWEST_PERIODS)):
            periods = days.periods(unit)
            if len(np.unique(periods.start)) >= fewest and DAYS_IN[unit] >= days.days_each:
                return cls(periods, group, scale)
        return None

    def __call__(self, periods: Periods) -> list[Tested]:
        pairs = list(zip(self._real, self._summarise(periods), strict=True))
        scores = [self._scores(real, synthetic, periods) for real, synthetic in pairs]
        tested = []
        for (real, synthetic), gaps in zip(pairs, self._gaps(scores, periods), strict=True):
            floor = np.sqrt(gaps.floor**2 + self._excess(real, synthetic, periods))
            if real.kind == "extremes":
                floor = np.maximum(floor, NEGLIGIBLE_EXTREME)
            if real.kind == "season":
                floor = np.maximum(floor, self._pooled_floor(real, periods))
            floor = np.where(self.steady | (not real.needs_steady), floor, np.inf)
            freedom = min(gaps.freedom, self._most_freedom)
            tested.append(Tested(real, synthetic, Gaps(gaps.gap, floor, freedom)))
        return tested

    def _scores(self, real: Summary, synthetic: Summary, periods: Periods) -> Scores:
        """Scores whose means are alike if the records are."""
        ours, usual = self._departures(real.scores, self.periods)
        theirs = synthetic.scores - usual[periods.month * self._by_month]
        if real.kind == "slow spread":
            if len(periods) >= OWN_SEASON:
                theirs = self._departures(synthetic.scores, periods)[0]
            sizes = _changes(ours, self.periods), _changes(theirs, periods)
            log_ratio = np.log(mean_of(sizes[1]) / mean_of(sizes[0]))
            return sizes[0] / mean_of(sizes[0]) - 1, np.where(np.isnan(sizes[1]), np.nan, log_ratio)
        if real.kind == "season":
            theirs = theirs - mean_of(theirs)  # the level has its own test
            return ours * _season_terms(self.periods.month), theirs * _season_terms(periods.month)
        return ours, theirs

    def _pooled_floor(self, real: Summary, periods: Periods) -> np.ndarray:
        """From all months' anomalies, since a few years measure one month's spread very poorly."""
        variance = mean_of(self._departures(real.scores, self.periods)[0] ** 2)
        terms = np.mean(_season_terms(periods.month) ** 2, axis=0)
        ours = np.isin(self.periods.month, periods.month).sum().clip(1)
        counts = 1 / ours + 1 / min(len(periods), ours)
        return UNEQUAL_MONTHS * np.sqrt(np.nan_to_num(variance) * terms * counts)

    def _excess(self, real: Summary, synthetic: Summary, periods: Periods) -> np.ndarray | float:
        """A rare event among the samples, such as one long spell, widens the floor too."""
        if real.kind in ("season", "slow spread"):
            return 0
        ours, theirs = self._scores(real, synthetic, periods)
        own = self._departures(synthetic.scores, periods)[0]
        own = np.where(np.isnan(own), theirs - mean_of(theirs), own)
        return np.fmax(mean_of(own**2) - mean_of(ours**2), 0) * MARGIN**2 / len(periods)

    def _departures(self, values: np.ndarray, periods: Periods) -> tuple[np.ndarray, np.ndarray]:
        """From the mean of each period's month, widened for the fit of that mean; and the means."""
        month, flat = periods.month * self._by_month, values.reshape(len(values), -1)
        counts = np.bincount(month, minlength=12)[:, None] * means(month, 12, ~np.isnan(flat) * 1.0)
        usual = np.where(counts > 1.5, means(month, 12, flat), np.nan)
        anomalies = (flat - usual[month]) * np.sqrt(counts / np.maximum(counts - 1, 1))[month]
        return anomalies.reshape(values.shape), usual.reshape(12, *values.shape[1:])

    def _gaps(self, scores: list[Scores], periods: Periods) -> Iterator[Gaps]:
        """Of (column, channel), for each summary. They share one floor, and so their freedom."""
        rows = np.isin(self.periods.month, periods.month)
        rows |= rows.sum() < FEWEST_PERIODS
        real = np.hstack([x[rows].reshape(rows.sum(), -1) for x, _ in scores])
        synthetic = np.hstack([x.reshape(len(x), -1) for _, x in scores])
        gap = np.nan_to_num(mean_of(synthetic) - mean_of(real))
        ours, theirs = (np.mean(~np.isnan(x), axis=0) for x in (real, synthetic))
        usable = (ours * len(real) >= FEWEST_PERIODS / 2) & (theirs > 0)
        floors, freedom = np.full(len(gap), np.inf), 1.0
        if usable.any():
            # Periods that lack a summary leave its mean to the others, which makes it less sure.
            present = np.sqrt(ours * np.minimum(ours, theirs))[usable]
            real = np.nan_to_num(real - mean_of(real))[:, usable] / present
            spread = np.maximum(real.std(axis=0), LEAST_PERIOD_SPREAD)
            groups = Grouped(real, self._group[rows], rows[rows], inferred=False)
            floor = Floor(groups, real / spread, fresh=min(len(periods), len(real)))
            found = floor.gaps(real / spread, np.zeros(1), len(periods))
            floors[usable], freedom = found.floor * spread, found.freedom
        ends = np.cumsum([x[0].size for x, _ in scores])[:-1]
        for (x, _), *parts in zip(scores, np.split(gap, ends), np.split(floors, ends), strict=True):
            yield Gaps(parts[0].reshape(x.shape[1:]), parts[1].reshape(x.shape[1:]), freedom)


def _changes(anomalies: np.ndarray, periods: Periods) -> np.ndarray:
    """Over a few months, so that neither a trend nor a record's length counts as spread."""
    key = periods.record * RECORD_GAP + periods.start.astype(int)
    changes = [np.abs(anomalies[:, 0] - earlier(key, anomalies[:, 0], lag)) for lag in MONTHS_APART]
    return np.stack(changes, axis=1) + LEAST_PERIOD_SPREAD


def _season_terms(month: np.ndarray) -> np.ndarray:
    """(period, term, 1): which month it is, and the waves of a year and of half a year."""
    angle = 2 * np.pi * month[:, None] / 12 * [1, 2]
    terms = [12**0.5 * (month[:, None] == np.arange(12)), np.sin(angle), np.cos(angle)]
    return np.hstack(terms)[..., None]
