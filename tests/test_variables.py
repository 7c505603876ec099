from collections import Counter

import numpy as np
import pytest

from gaussgan_lib.columns import Columns
from gaussgan_lib.series import columns_of, labelled
from gaussgan_lib.variables import VARIABLES, implied_unit, variable_in, variable_named


def test_no_name_means_two_variables_and_each_row_is_whole():
    names = Counter(name for variable in VARIABLES for name in variable.names)
    assert max(names.values()) == 1
    for variable in VARIABLES:
        assert all(variable_named(name) is variable for name in variable.names)
        assert {*variable.names.values()} <= {"", *variable.units}
        assert not variable.at_most or variable_named(variable.at_most).units == variable.units


@pytest.mark.parametrize(
    ("name", "unit", "expected"),
    [
        ("Dew Point Temp", "°C", ("dew_point", "")),
        ("Rel Hum", "%", ("humidity", "")),
        ("Stn Press", "kPa", ("pressure", "")),
        ("Wind Spd", "km/h", ("wind_speed", "")),
        ("Wind Dir", "10s deg", ("wind_direction", "")),
        ("Precip. Amount", "mm", ("precipitation", "")),
        ("WindSpeed", "", ("wind_speed", "")),
        ("ssrd", "J m**-2", ("radiation", "")),
        ("ghi_infrared", "Wh/m²", ("longwave_radiation", "")),
        ("Trento_tmax", "", ("max_temperature", "trento")),
        ("wind_speed_100m", "m/s", ("wind_speed", "100m")),
        ("wind_dir_sin", "", ("sin", "wind_dir")),
        ("temperature", "kW", None),
        ("rain_flag", "", None),
        ("drain", "mm", None),
        ("battery_v", "", None),
    ],
)
def test_a_variable_is_found_in_a_name(name, unit, expected):
    found = variable_in(name, unit)
    assert (found and (found[0].name, found[1])) == expected


def test_only_some_names_imply_a_unit():
    names = ["t2m", "tp", "surface_pressure", "temperature", "load"]
    assert [implied_unit(name) for name in names] == ["K", "m", "", "", ""]


def test_an_order_holds_within_a_place_and_across_units():
    channels, units = ["b_tmax", "dew_point", "a_tmin", "t2m", "b_tmin"], ["", "°F", "", "K", ""]
    dew, low = Columns(channels, units).orders
    assert (low.lower.index, low.upper.index) == (4, 0)
    values = np.array([[0, 60, 0, 283.15, 0], [0, 40, 0, 283.15, 0]])
    assert dew.is_broken(values).tolist() == [True, False]
    dew.cap(values)
    assert values[:, 1] == pytest.approx([50.18, 40])


def test_values_that_belie_their_names_get_no_rules(weather):
    real = weather.train
    assert len(list(columns_of(real))) == 11
    assert columns_of(real).circles == [(4, 5), (7, 8)]
    scaled = columns_of((real - real.mean(["sequence", "time"])) / real.std(["sequence", "time"]))
    assert not (scaled.orders or scaled.circles or scaled.get("humidity") or scaled.get("pressure"))
    radians = labelled(np.linspace(0, 6.28, 50)[:, None], ["wind_direction"])
    assert not list(columns_of(radians))
    assert columns_of(np.degrees(radians)).get("wind_direction")
