"""Years of real and simulated data, side by side."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..metrics.climate import Climate, Records, climates, spell_names
from ..series import source_of
from .sets import chosen_channels
from .theme import COLOURS, channel_label, colours_of, finish, literal, new_figure

MONTHS = "JFMAMJJASOND"
LONGEST_SPELL = 14  # days drawn


def climate(records: Records, channel: str | None = None) -> Figure:
    """One channel's monthly means and their spread, yearly extremes, and high and low spells.

    Args:
        records: Dated (time, channel) records of two calendar years or more, by label. The first
            is the real one, whose outer tenths in each month count as high and low.
    """
    found, channel = climates(records, channel)
    first, reference = next(iter(records.values())), next(iter(found.values()))
    figure, label = new_figure(source_of(first), 11, 6.2), channel_label(first, channel)
    (means, highs, high_spells), (spread, lows, low_spells) = figure.subplots(2, 3)
    spells = {"high": high_spells, "low": low_spells}
    for name, colour in colours_of(found).items():
        own = found[name]
        look = {"color": colour, "label": literal(name), "lw": 2.5 if own is reference else 1.2}
        means.plot(own.months["mean"], **look)
        spread.plot(own.months["std"], **look)
        highs.ecdf(own.years["max"], **look)
        lows.ecdf(own.years["min"], **look)
        for kind, ax in spells.items():
            _spells(ax, own, kind, reference, look)
    for ax in (means, spread):
        ax.set_xticks(range(1, 13), MONTHS)
    spread.set_ylim(0)
    finish(means, "Monthly means", y=label)
    finish(spread, "SD of a month's mean between years", y=label)
    finish(highs, "Each year's highest value", label, "share of years below")
    finish(lows, "Each year's lowest value", label, "share of years below")
    for kind, name in spell_names(first, channel).items():
        title = f"{name.capitalize()} spells of {channel}"
        spells[kind].locator_params("x", integer=True)
        finish(spells[kind], title, "days", "spells a year at least this long")
    lines = means.get_lines()
    figure.legend(handles=lines, loc="outside upper center", ncols=len(lines), frameon=False)
    return figure


def _spells(ax: Axes, own: Climate, kind: str, reference: Climate, look: dict) -> None:
    days = np.arange(1, LONGEST_SPELL + 1)
    counts = (own.spells(kind, reference) >= days[:, None]).sum(axis=1)
    yearly = counts / (own.days["mean"].count() / 365.25)
    ax.semilogy(days[counts > 0], yearly[counts > 0], **look)


def ensemble(members: xr.DataArray, real: xr.DataArray, channel: str | None = None) -> Figure:
    """One channel of an ensemble as a fan, with its first member and what really happened.

    Args:
        members: Dated (sequence, time, channel) series, from `model.simulate(..., members=n)`.
        real: A dated (time, channel) record, all of which is drawn.
    """
    (channel,) = chosen_channels(real, channel, 1)
    ax = new_figure(source_of(real), 9, 3.2).subplots()
    time, values = members["time"].values, members.sel(channel=channel).values
    band, orange = np.quantile(values, [0.05, 0.95], axis=0), COLOURS["synthetic"]
    ax.fill_between(time, *band, alpha=0.2, lw=0, label="90% of members", color=orange)
    ax.plot(time, values[0], lw=0.8, label="one member", color=orange)
    ax.plot(real["time"], real.sel(channel=channel), color=COLOURS["real"], label="real")
    return finish(ax, y=channel_label(real, channel), legend="upper left")
