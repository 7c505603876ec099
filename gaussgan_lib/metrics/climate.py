"""Statistics of years of one channel, which windows of a week cannot show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import InputError, require_choice
from ..series import channels_of, columns_of, source_of

Records = Mapping[str, xr.DataArray]
SPELL_SHARE = 0.1  # of a month's days count as high, and as many as low
FEWEST_DAYS = 350  # of a year that counts as whole


@dataclass(frozen=True)
class Climate:
    """One channel of a dated record, by UTC day."""

    days: pd.DataFrame  # each day's mean, min and max; NaN for a day without data

    @classmethod
    def of(cls, record: xr.DataArray, channel: str) -> Self:
        if set(record.dims) != {"time", "channel"} or record["time"].dtype.kind != "M":
            raise InputError("Climate statistics need a dated (time, channel) record.")
        require_choice("channel", channel, channels_of(record))
        series = record.sel(channel=channel).to_series()
        climate = cls(series.resample("D").agg(["mean", "min", "max"]))
        if len(climate.years) < 2:
            raise InputError("Climate statistics need two whole calendar years of daily data.")
        return climate

    @property
    def years(self) -> pd.DataFrame:
        """Each whole year's mean, min and max."""
        by_year = self.days.groupby(self.days.index.year)
        years = by_year.agg({name: name for name in self.days})
        return years[by_year["mean"].count() >= FEWEST_DAYS]

    @property
    def months(self) -> pd.DataFrame:
        """By calendar month: the `mean`, and the `std` between years of that month's mean."""
        means = self.days["mean"].resample("MS").mean()
        return means.groupby(means.index.month).agg(["mean", "std"])

    def spells(self, kind: str, reference: Self) -> np.ndarray:
        """Lengths in days of "high" or "low" spells: runs of days in the outer tenth of what
        `reference` has in that calendar month."""
        require_choice("kind of spell", kind, ("high", "low"))
        sign = 1 if kind == "high" else -1
        usual, own = sign * reference.days["mean"], sign * self.days["mean"]
        threshold = usual.groupby(usual.index.month).quantile(1 - SPELL_SHARE)
        beyond = own.to_numpy() > threshold[own.index.month].to_numpy()
        changes = np.flatnonzero(np.diff(beyond, prepend=False, append=False))
        return changes[1::2] - changes[::2]


def climates(records: Records, channel: str | None = None) -> tuple[dict[str, Climate], str]:
    """Each record's climate, and the channel: by default the first record's first."""
    channel = channel or channels_of(next(iter(records.values())))[0]
    return {label: Climate.of(record, channel) for label, record in records.items()}, channel


def spell_names(record: xr.DataArray, channel: str) -> dict[str, str]:
    """What to call each kind of spell: only a temperature is hot or cold."""
    index = channels_of(record).index(channel)
    if any(it.index == index and "temperature" in it.variable.name for it in columns_of(record)):
        return {"high": "hot", "low": "cold"}
    return {"high": "high", "low": "low"}


def climate_table(records: Records, channel: str | None = None) -> pd.DataFrame:
    """A row for each dated record. The first is the reference, and sets what counts as a spell."""
    found, channel = climates(records, channel)
    first = next(iter(records.values()))
    reference, rows = next(iter(found.values())), {}
    for label, climate in found.items():
        years, months = climate.years, climate.months
        rows[label] = {
            "years": len(years),
            "mean": years["mean"].mean(),
            "error of monthly means": (months - reference.months)["mean"].abs().mean(),
            "SD of a month between years": months["std"].mean(),
            "SD of yearly means": years["mean"].std(),
            "yearly high": years["max"].mean(),
            "yearly low": years["min"].mean(),
        }
        for kind, name in spell_names(first, channel).items():
            lengths = climate.spells(kind, reference)
            rows[label][f"{name} spell, days"] = lengths.mean() if len(lengths) else np.nan
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.rename_axis(columns=source_of(first))
