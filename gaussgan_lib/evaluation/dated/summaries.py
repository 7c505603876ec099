"""The named numbers that describe one month of a record, or one week of a short one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...physics import DAY
from ..residuals import RESOLUTION, Scale
from .days import Days, Periods, month_of

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
LAGS, SPELLS, DRY_SPELLS = (2, 4, 8, 16, 32), (3, 7), (3, 10)  # days
UNUSUAL = 0.25  # the share of a month's days that count as high, and as low
FEWEST_ZEROS = 0.05  # of the steps, for a channel to be an amount
FULL = 0.8  # the share of its days that a period needs, for its extremes to count
CLIP = 4  # SDs
LEAST_CHANGE, LEAST_SD = 0.02, 0.1  # SDs, added before a logarithm is taken


@dataclass(frozen=True)
class Summary:
    """`values` is (period, column, channel), and each column has its words in `subjects`."""

    kind: str
    subjects: list[str]
    scale: Literal["units", "log", "share"]
    values: np.ndarray
    needs_steady: bool = False  # whether it would follow a level that wanders
    axis: str = ""  # what the columns run along, if they do
    ticks: Sequence[object] = ()

    @property
    def scores(self) -> np.ndarray:
        """The root of a share varies about as much whether the share is small or large."""
        return np.sqrt(self.values) if self.scale == "share" else self.values


class Summaries:
    """Knows what the real record's high, low and dry days are."""

    def __init__(self, real: Days, scale: Scale, by_month: bool) -> None:
        self._by_month, month = by_month, self._month(real, by_month)
        self._limits = np.full((12, 2, real.mean.shape[1]), np.nan)
        for number in np.unique(month):
            self._limits[number] = np.quantile(
                real.mean[month == number], [UNUSUAL, 1 - UNUSUAL], 0
            )
        self._zero = -scale.mean / scale.sd + RESOLUTION
        values = real.steps.values
        is_amount = np.mean(values <= self._zero, axis=0) >= FEWEST_ZEROS
        is_amount &= values.min(axis=0) >= self._zero - 2 * RESOLUTION
        self._amounts = np.where(is_amount, 1, np.nan)

    def __call__(self, periods: Periods) -> Iterator[Summary]:
        if self._by_month:
            yield from self._levels(periods)
        yield from self._profiles(periods)
        yield from self._memory(periods)
        yield from self._spells(periods)
        yield self._extremes(periods)

    @staticmethod
    def _month(days: Days, by_month: bool) -> np.ndarray:
        return month_of(days.date) * by_month

    def _levels(self, periods: Periods) -> Iterator[Summary]:
        days = periods.days
        level = periods.mean(days.mean)[:, None]
        yield Summary("season", ["beside the other months, {month} is"], "units", level)
        yield Summary("slow spread", ["the spread between months is"], "units", level, True)
        # The SD of the days' highs and lows, which stand for all their steps.
        variance = periods.mean((days.high**2 + days.low**2) / 2)
        variance -= periods.mean((days.high + days.low) / 2) ** 2
        spread = np.log(np.sqrt(variance.clip(0)) + LEAST_SD)[:, None]
        subjects = ["beside the other months, the spread in {month} is"]
        yield Summary("season", subjects, "log", spread, True)

    def _profiles(self, periods: Periods) -> Iterator[Summary]:
        days, steps = periods.days, periods.days.steps
        if days.step_seconds < DAY:
            rows = days.of_step >= 0
            values = steps.values[rows].clip(-CLIP, CLIP)
            hours = periods.profile(days.of_step[rows], steps.hours[rows] % 24, 24, values)
            subjects = [f"beside the other hours, {hour:02}:00 is" for hour in range(24)]
            yield Summary("hour", subjects, "units", hours, axis="hour of the day", ticks=range(24))
        if days.step_seconds <= DAY and len(periods) < len(days.mean) / 2:
            every = np.arange(len(days.mean))
            weekdays = periods.profile(every, days.weekday, 7, days.mean.clip(-CLIP, CLIP))
            subjects = [f"beside the other days, {name}s are" for name in WEEKDAYS]
            ticks = [name[:3] for name in WEEKDAYS]
            yield Summary("weekday", subjects, "units", weekdays, axis="weekday", ticks=ticks)

    def _memory(self, periods: Periods) -> Iterator[Summary]:
        """A variogram of daily means."""
        days, word = periods.days, _day_word(periods.days)
        changes = [np.abs(days.mean - days.before(days.mean, lag)) for lag in (1, *LAGS)]
        sizes = np.log(np.stack([periods.mean(change) for change in changes], 1) + LEAST_CHANGE)
        subjects = [f"changes over {lag} {word}s, beside those over one, are" for lag in LAGS]
        ratios = sizes[:, 1:] - sizes[:, :1]
        yield Summary("memory", subjects, "log", ratios, axis=f"{word}s apart", ticks=LAGS)
        yield Summary("memory", [f"changes from {word} to {word} are"], "log", sizes[:, :1], True)

    def _spells(self, periods: Periods) -> Iterator[Summary]:
        """Shares of days that end a run, which gaps in a record do not bias as they do lengths."""
        days, word = periods.days, _day_word(periods.days)

        def shares(state: np.ndarray, lengths: tuple[int, ...]) -> np.ndarray:
            runs = np.cumprod([days.before(state, lag) for lag in range(max(lengths))], axis=0)
            return np.stack([periods.mean(runs[length - 1]) for length in lengths], 1)

        low, high = self._limits[self._month(days, self._by_month)].transpose(1, 0, 2)
        for name, state in (
            ("low", days.mean < low - RESOLUTION),
            ("high", days.mean > high + RESOLUTION),
        ):
            subjects = [f"spells of {count} or more {name} {word}s are" for count in SPELLS]
            yield Summary(
                "spells", subjects, "share", shares(state.astype(np.float32), SPELLS), True
            )
        dry = shares((days.high <= self._zero) * self._amounts, (1, *DRY_SPELLS))
        yield Summary("dry days", [f"dry {word}s (all zero) are"], "share", dry[:, :1])
        subjects = [f"dry spells of {count} or more {word}s are" for count in DRY_SPELLS]
        yield Summary("spells", subjects, "share", dry[:, 1:])

    def _extremes(self, periods: Periods) -> Summary:
        days, word = periods.days, _day_word(periods.days)
        highs = [periods.highest(x) for x in (days.high, days.mean)]
        lows = [-periods.highest(-x) for x in (days.low, days.mean)]
        values = np.stack(highs + lows, 1)
        values[periods.coverage < FULL] = np.nan
        period = "month" if self._by_month else "week"
        subjects = [
            f"a {period}'s {end} {what} is"
            for end in ("highest", "lowest")
            for what in ("value", word)
        ]
        return Summary("extremes", subjects, "units", values, True)


def _day_word(days: Days) -> str:
    return "step" if days.step_seconds > DAY else "day"
