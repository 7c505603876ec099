import numpy as np
import pandas as pd
import pytest
import torch
import xarray as xr

from gaussgan_lib import InputError
from gaussgan_lib.series import Schema, as_sequences, labelled, step_of

VALUES = np.arange(60.0).reshape(4, 5, 3)
NAMED = labelled(VALUES, ["a", "b", "c"], ["m", "s", "kg"])


@pytest.mark.parametrize(
    "given",
    [
        VALUES,
        VALUES.astype(int).tolist(),
        torch.tensor(VALUES, dtype=torch.float32, requires_grad=True),
        NAMED.transpose("channel", "sequence", "time"),
        NAMED.sel(channel=["c", "a", "b"]),
        pd.DataFrame(
            VALUES.reshape(20, 3), pd.MultiIndex.from_product([range(4), range(5)]), list("abc")
        ),
    ],
    ids=["array", "lists", "tensor", "transposed", "reordered", "frame"],
)
def test_every_form_of_the_same_sequences_matches(given):
    matched = Schema.of(NAMED).match(given)
    np.testing.assert_array_equal(matched, VALUES)
    assert list(matched["channel"].values) == ["a", "b", "c"]
    assert list(matched["units"].values) == ["m", "s", "kg"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (VALUES[0], r"shape \(5, 3\)"),
        (VALUES[:0], "empty"),
        (VALUES[:, :4], "4 steps"),
        (VALUES[..., :2], "2 channels"),
        (VALUES.transpose(0, 2, 1), "Swap its last two axes"),
        (labelled(VALUES, ["a", "b", "z"]), r"lacks the channels \['c'\]"),
        (np.where(VALUES == 17, np.inf, VALUES), "sequence 1, step 0"),
        ([[[1, 2]], [[3]]], "rectangular"),
    ],
)
def test_a_mismatch_is_named(given, message):
    with pytest.raises(InputError, match=message):
        Schema.of(NAMED).match(given)


def test_two_channels_cannot_share_a_name():
    with pytest.raises(InputError, match="same name"):
        as_sequences(labelled(VALUES, ["a", "a", "b"]))


def test_another_time_step_is_refused():
    hourly = Schema.of(NAMED.assign_attrs(step_seconds=3600))
    with pytest.raises(InputError, match="synthetic one is 60"):
        hourly.match(NAMED.assign_attrs(step_seconds=60))


def test_a_whole_split_is_not_taken_for_sequences(motion):
    with pytest.raises(InputError, match=r"Pass its \.train"):
        as_sequences(motion)


def test_columns_named_train_and_test_are_only_channels():
    index = pd.MultiIndex.from_product([range(4), range(5)])
    frame = pd.DataFrame(VALUES.reshape(20, 3), index, ["train", "test", "bus"])
    np.testing.assert_array_equal(as_sequences(frame), VALUES)


def test_sequences_labelled_with_other_units_are_refused():
    schema = Schema.of(labelled(VALUES, ["a", "b", "c"], ["°C", "kW", ""]))
    assert schema.match(labelled(VALUES, ["a", "b", "c"], ["degC", "", "m"])).shape == VALUES.shape
    with pytest.raises(InputError, match="'b' is in kW in the real data, but in MW"):
        schema.match(labelled(VALUES, ["b", "a", "c"], ["MW", "°C", ""]))


def test_a_slice_has_its_own_step_and_start(weather):
    every_other = as_sequences(weather.train[:3, 6::2])
    assert (step_of(weather.train), Schema.of(every_other).step_seconds) == (3600, 7200)
    assert every_other["start"][0] == np.datetime64("2010-01-01T06:00")
    assert as_sequences(every_other).identical(every_other)
    assert step_of(weather.train.coarsen(time=3).mean()) == 10800
    halves = [weather.train[:1, :5], weather.train[:1, 5:10]]
    joined = as_sequences(xr.concat(halves, "sequence", coords="different", compat="equals"))
    assert (step_of(joined), joined["start"].dt.hour.values.tolist()) == (3600, [0, 5])
    assert not every_other.attrs.keys() & {"step_seconds"}
    with pytest.raises(InputError, match="synthetic one is 7200"):
        Schema.of(weather.train[:, :81]).match(every_other)


def test_a_surplus_channel_is_not_dropped_where_neither_side_has_names():
    with pytest.raises(InputError, match="has 3 channels, but the real data has 2"):
        Schema.of(as_sequences(VALUES[..., :2])).match(VALUES)
