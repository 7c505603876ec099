"""The calendar's tests as findings, each with the curves that show it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...series import Schema
from ..finding import BlindSpot, Curves, Finding, percent, side_by_side, too_high, too_much
from ..gross import GROSS_RATIO
from ..residuals import Scale
from ..summaries import SIZE
from .calendar import OWN_SEASON, Tested
from .days import Periods, mean_of, means
from .summaries import Summary

MONTHS = [pd.Timestamp(2001, number, 1).month_name() for number in range(1, 13)]
SHARES = {"season": 0.2, "hour": 0.1, "weekday": 0.1, "memory": 0.15, "slow spread": 0.1}
SHARES |= {"spells": 0.1, "dry days": 0.15, "extremes": 0.1}
PROFILES = ("hour", "weekday")
SUSPECT = 3  # floors
GROSS_WAVE = 0.85  # SDs: the amplitude of a yearly wave in the gap
GROSS_PROFILE = 0.75  # SDs: the root mean square gap over a year, a day or a week


class Wording:
    def __init__(self, real: Periods, synthetic: Periods, scale: Scale, schema: Schema) -> None:
        self._periods, self._scale, self._schema = (real, synthetic), scale, schema

    def findings(self, tests: list[Tested]) -> Iterator[Finding]:
        """For each kind and channel, the column that is farthest out."""
        for kind, share in SHARES.items():
            some = [test for test in tests if test.real.kind == kind]
            trials = sum(np.isfinite(test.gaps.floor).sum() for test in some)
            sizes = [np.abs(test.gaps.size) for test in some]
            for channel, name in enumerate(self._schema.channels if trials else []):
                worst = int(np.argmax([size[:, channel].max() for size in sizes]))
                test, column = some[worst], sizes[worst][:, channel].argmax()
                if np.isfinite(test.gaps.floor[column, channel]):
                    size, p = sizes[worst][column, channel], test.gaps.p_either()[column, channel]
                    text = f"{name}: {self._sentence(test, column, channel)}"
                    curves = self._curves(test, column, channel)
                    yield Finding(name, kind, size, p * trials / share, text, curves)

    def blind_spots(self, tests: list[Tested]) -> Iterator[BlindSpot]:
        """Gross gaps in the profiles, for when there are too few years to call them faults."""
        real, synthetic = (it.days.periods("M") for it in self._periods)
        levels = [means(it.month, 12, it.mean(it.days.mean)) for it in (real, synthetic)]
        yield from season_spots(levels[1] - levels[0], self._scale, self._schema)
        for test in tests:
            if test.real.kind == "slow spread":
                yield from self._slow_spots(test)
            elif test.real.kind in PROFILES:
                gap, summary = test.gaps.gap, test.real
                size = np.sqrt(mean_of(gap**2)) / GROSS_PROFILE
                yield from _spots(
                    summary.kind, summary.subjects, gap, size, self._scale, self._schema
                )

    def _slow_spots(self, test: Tested) -> Iterator[BlindSpot]:
        gap, size = test.gaps.gap.mean(axis=0), np.abs(test.gaps.size).max(axis=0)
        for channel in np.flatnonzero((np.abs(gap) >= GROSS_RATIO) & (size >= SUSPECT)):
            name, how = self._schema.channels[channel], too_much(gap[channel], SIZE)
            text = f"{name}: {test.real.subjects[0]} {how}, but the record is too short to be sure"
            yield BlindSpot(name, "slow spread", abs(gap[channel]) / GROSS_RATIO, text)

    def _sentence(self, test: Tested, column: int, channel: int) -> str:
        summary, gaps = test.real, test.gaps.gap[:, channel]
        if summary.kind == "season":  # a wave may have found it; the worst month says it best
            real, synthetic = self._by_month(test, 0, channel)
            gaps = np.nan_to_num(synthetic - real - mean_of(synthetic - real))
        if summary.kind in ("season", *PROFILES):
            column = int(np.abs(gaps).argmax())
        subject = summary.subjects[column % len(summary.subjects)].format(month=MONTHS[column % 12])
        if summary.scale == "share":
            real, synthetic = self._by_month(test, column, channel)
            real = real[~np.isnan(synthetic)] if (real + synthetic >= 0).any() else real
            shares = side_by_side(percent(mean_of(synthetic)), percent(mean_of(real)))
            return f"{subject} too {'common' if gaps[column] > 0 else 'rare'}: {shares}"
        if summary.scale == "log" or summary.kind == "slow spread":
            return f"{subject} {too_much(gaps[column], SIZE)}"
        return f"{subject} {self._too_high(gaps[column], channel)}"

    def _curves(self, test: Tested, column: int, channel: int) -> Curves:
        summary, sd = test.real, self._scale.sd[channel]
        if summary.axis:
            real, synthetic = (mean_of(it.values[..., channel]) for it in (summary, test.synthetic))
            if summary.scale == "log":
                y = "change, over that in one"
                return Curves(np.exp(real), np.exp(synthetic), summary.axis, y, summary.ticks)
            return Curves(
                real * sd, synthetic * sd, summary.axis, "{}, less its mean", summary.ticks
            )
        months = self._by_month(test, column % summary.values.shape[1], channel)
        if summary.kind == "slow spread":
            if len(self._periods[1]) < OWN_SEASON:  # as in the test, the real season is the usual
                months = [months[0], months[0]]
            sides = zip((summary, test.synthetic), months, self._periods, strict=True)
            real, synthetic = (it.values[:, 0, channel] - usual[p.month] for it, usual, p in sides)
            return Curves(real * sd, synthetic * sd, "month of the record", "{}, less the usual")
        real, synthetic = (self._in_units(summary, it, channel) for it in months)
        y = {"share": "share of days (%)", "log": "spread of {}", "units": "{}"}[summary.scale]
        return Curves(real, synthetic, "month", y, [name[0] for name in MONTHS])

    def _in_units(self, summary: Summary, values: np.ndarray, channel: int) -> np.ndarray:
        sd, mean = self._scale.sd[channel], self._scale.mean[channel]
        if summary.scale == "share":
            return 100 * values
        return sd * np.exp(values) if summary.scale == "log" else mean + sd * values

    def _by_month(self, test: Tested, column: int, channel: int) -> list[np.ndarray]:
        sides = zip((test.real, test.synthetic), self._periods, strict=True)
        return [means(p.month, 12, it.values[:, column, [channel]])[:, 0] for it, p in sides]

    def _too_high(self, gap: float, channel: int) -> str:
        return too_high(gap * self._scale.sd[channel], self._schema.units[channel])


def season_spots(gap: np.ndarray, scale: Scale, schema: Schema) -> Iterator[BlindSpot]:
    """`gap` is (month, channel). Single months are too noisy, so quarters and a wave decide."""
    gap = gap - mean_of(gap)
    quarters = mean_of(np.array([np.roll(gap, shift, axis=0) for shift in (-1, 0, 1)]))
    wave = np.abs(np.fft.rfft(np.nan_to_num(gap), axis=0)[1]) / 6
    size = np.sqrt(mean_of(np.where(np.isnan(gap), np.nan, quarters) ** 2)) / GROSS_PROFILE
    subjects = [f"beside the other months, {name} is" for name in MONTHS]
    return _spots("season", subjects, gap, np.fmax(size, wave / GROSS_WAVE), scale, schema)


def _spots(
    kind: str, subjects: list[str], gap: np.ndarray, size: np.ndarray, scale: Scale, schema: Schema
) -> Iterator[BlindSpot]:
    for channel in np.flatnonzero(size >= 1).tolist():
        name, worst = schema.channels[channel], np.nanargmax(np.abs(gap[:, channel]))
        how = too_high(gap[worst, channel] * scale.sd[channel], schema.units[channel])
        text = f"{name}: {subjects[worst]} {how}, but there is too little data to be sure"
        yield BlindSpot(name, kind, size[channel], text)
