"""Statistics of years of rain, which no single step shows: wet days, downpours and droughts."""

import pandas as pd

FEWEST_DAYS = 330  # of a year that counts


def daily_rain(rain: pd.DataFrame) -> pd.DataFrame:
    """Each gauge's totals by day, from dated amounts. A day with a gap is missing."""
    days = rain.resample("D")
    return days.sum().where(days.count() == days.size().max())


def rain_by_year(rain: pd.DataFrame) -> pd.DataFrame:
    """A row for each whole year of dated amounts in mm, averaged over the gauges in the columns."""
    daily, years = daily_rain(rain), {}
    for year, days in daily.groupby(daily.index.year):
        if len(complete := days.dropna()) >= FEWEST_DAYS:
            years[year] = {
                "rain in a year (mm)": 365.25 * days.mean().mean(),
                "wet days (%)": 100 * (complete > 0).mean(axis=None),
                "days dry everywhere (%)": 100 * (complete == 0).all(axis=1).mean(),
                "wettest day (mm)": days.max().mean(),
                "longest dry spell (days)": days.apply(_longest_dry_spell).mean(),
            }
    return pd.DataFrame(years).T


def _longest_dry_spell(days: pd.Series) -> float:
    return (days == 0).groupby((days != 0).cumsum()).sum().max()
