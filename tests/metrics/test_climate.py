import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.metrics.climate import Climate, climate_table
from gaussgan_lib.plots.theme import png
from gaussgan_lib.series import labelled

DAYS = pd.date_range("2001-01-01", "2004-01-31")


def record(values):
    values = np.asarray(values, float)[:, None]
    return labelled(values, ["t $x$"], ["K"], source="made up").assign_coords(time=DAYS)


def test_years_and_months_have_their_known_values():
    row = climate_table({"a": record(DAYS.year - 2000), "b": record(DAYS.year - 1998)}).loc["b"]
    assert row["years"] == 3  # the lone January is no year
    assert row[["mean", "SD of yearly means", "error of monthly means"]].tolist() == [4, 1, 2]


def test_spells_are_runs_beyond_the_references_threshold():
    values = np.zeros(len(DAYS))
    values[:3], values[29:34], values[100:102], values[-1] = 1, 1, -1, 1
    spiky, flat = (Climate.of(record(v), "t $x$") for v in (values, 0 * values))
    assert spiky.spells("high", flat).tolist() == [3, 5, 1]
    assert spiky.spells("low", flat).tolist() == [2]


def test_short_or_undated_records_are_refused():
    whole = record(DAYS.month)
    for bad, message in ((whole[:400], "two whole"), (whole.drop_vars("time"), "dated")):
        with pytest.raises(gg.InputError, match=message):
            climate_table({"a": bad})


def test_the_figures_draw_the_records():
    real, other = (record(v) for v in np.random.default_rng(0).normal(size=(2, len(DAYS))))
    figure = gg.plots.climate({"real": real, "synthetic": other})
    january = other.values[DAYS.month == 1].mean()
    assert figure.axes[0].lines[1].get_ydata()[0] == pytest.approx(january)
    assert "made up" in figure.get_supxlabel()
    fan = gg.plots.ensemble(other.expand_dims(sequence=3), real)
    assert png(fan).startswith(b"\x89PNG")
