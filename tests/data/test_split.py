import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import gaussgan_lib as gg

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def counting(steps, freq="h", start="2020-01-01"):
    return pd.Series(np.arange(steps), pd.date_range(start, periods=steps, freq=freq), name="n")


def is_unbroken(windows):
    return bool((np.diff(windows.values[..., 0]) == 1).all())


def test_the_numbers_to_11999_are_never_on_both_sides():
    data = gg.split(np.arange(12_000), length=24, stride=1)
    assert (data.train.min(), data.train.max()) == (0, 9575)
    assert (data.test.min(), data.test.max()) == (9600, 11_999)


def test_a_single_9_by_4_array_is_refused_with_the_size_needed():
    with pytest.raises(gg.InputError, match=r"9 steps of 4 channels.*at least 65 steps"):
        gg.split(np.ones((9, 4)))
    assert len(gg.split(np.ones((65, 4))).test)


def test_sequences_of_70_and_80_steps_are_windowed_each_within_itself(saved):
    table = pd.DataFrame({"id": ["a"] * 70 + ["b"] * 80, "n": np.arange(150)})
    for source in (saved(table.to_csv(index=False)), [np.arange(70), np.arange(70, 150)]):
        data = gg.split(source, length=24, stride=1)
        assert (len(data.train), len(data.test), data.dropped) == (47, 57, 0)
        assert (data.train.max(), data.test.min()) == (69, 70)
        assert is_unbroken(data.train) and is_unbroken(data.test)


def test_five_years_hold_out_the_last_two_behind_a_gap():
    data = gg.split(counting(43_849))  # to the first hour of 2025
    assert set(data.test["group"].values) == {2023, 2024}
    assert data.test["start"][0] == np.datetime64("2023-01-01")
    assert data.test.min() - data.train.max() == 169


def test_subjects_are_held_out_whole():
    sequences = np.random.default_rng(0).normal(size=(50, 30, 2))
    data = gg.split(sequences, groups=np.tile(list("abcdefghij"), 5))
    assert (data.train.shape, set(data.test["group"].values)) == ((40, 30, 2), {"i", "j"})
    table = pd.DataFrame({"patient": np.repeat(range(5), 200), "n": np.arange(1000)})
    data = gg.split(table, length=50, stride=50)
    assert (data.train.max(), data.test.min()) == (799, 800)


def test_windows_cut_beforehand_do_not_leak():
    windows = sliding_window_view(np.arange(1000.0), 24)[..., None]
    data = gg.split(windows)
    assert len(data.train) > 700
    assert data.train.max() < data.test.min()
    shuffled = gg.split(np.random.default_rng(0).permutation(windows))
    assert shuffled.test.equals(data.test) and shuffled.train[:700].equals(data.train[:700])
    with pytest.raises(gg.InputError, match="cannot be put apart"):
        gg.split(np.random.default_rng(0).permutation(windows[:30]))


@pytest.mark.parametrize(
    ("steps", "freq", "length", "stride"),
    [
        (8760, "h", 168, 24),
        (744, "h", 24, 24),
        (5000, "15min", 96, 96),
        (2000, "D", 28, 1),
        (600, "ME", 24, 3),
        (5000, "20ms", 120, 17),
    ],
)
def test_windows_suit_the_time_step(steps, freq, length, stride):
    data = gg.split(counting(steps, freq, "1970-01-01"))
    assert (data.train.sizes["time"], data.stride, data.dropped) == (length, stride, 0)


def test_rounded_stamps_are_even_but_irregular_ones_are_refused():
    table = pd.DataFrame({"time": (np.arange(3000) / 30).round(3), "n": np.arange(3000)})
    assert gg.split(table).dropped == 0
    record = counting(500)
    record.index = record.index.where(record != 7, record.index + pd.Timedelta(minutes=20))
    with pytest.raises(gg.InputError, match="08:00:00 follows 2020-01-01 07:20"):
        gg.split(record)


def test_nights_are_gaps_unless_rows_are_taken_as_steps():
    with pytest.raises(gg.InputError, match="consecutive=True"):
        gg.split(counting(1000, "bh"))
    assert is_unbroken(gg.split(counting(1000, "bh"), consecutive=True).train)


@pytest.mark.parametrize(
    "window", [{"length": 0}, {"length": 2.5}, {"stride": -1}, {"length": 10**9}]
)
def test_an_impossible_window_is_refused(window):
    with pytest.raises(gg.InputError, match="steps"):
        gg.split(counting(500), **window)


@seeded
@given(
    steps=st.integers(300, 600),
    length=st.integers(2, 12),
    stride=st.integers(1, 6),
    absent=st.sets(st.integers(1, 298), max_size=6),
    spoilt=st.dictionaries(
        st.integers(0, 299), st.sampled_from([np.nan, np.inf, -9999]), max_size=4
    ),
)
def test_a_record_gives_every_whole_window_and_no_other(steps, length, stride, absent, spoilt):
    record = counting(steps).astype(float)
    record.iloc[list(spoilt)] = list(spoilt.values())
    data = gg.split(record.drop(record.index[list(absent)]), length, stride)
    boundary = sorted(set(range(steps)) - absent)[(steps - len(absent)) * 4 // 5]
    usable = set(range(steps)) - absent - set(spoilt) - set(range(boundary - length, boundary))
    starts = [it for it in range(0, steps, stride) if usable >= set(range(it, it + length))]
    assert data.train.values[:, 0, 0].tolist() == [it for it in starts if it < boundary]
    assert data.test.values[:, 0, 0].tolist() == [it for it in starts if it >= boundary]
    assert is_unbroken(data.train) and is_unbroken(data.test)


@seeded
@given(
    lengths=st.lists(st.integers(30, 60), min_size=2, max_size=8),
    length=st.integers(2, 10),
    stride=st.integers(1, 4),
    absent=st.integers(1, 25),
)
def test_windows_stay_inside_their_sequence_and_off_its_gaps(lengths, length, stride, absent):
    table = pd.DataFrame(
        [
            (id_, step, 100 * id_ + step)
            for id_, steps in enumerate(lengths)
            for step in range(steps)
        ],
        columns=["id", "time", "n"],
    )
    data = gg.split(table[table["time"] != absent].sample(frac=1, random_state=0), length, stride)
    assert is_unbroken(data.train) and is_unbroken(data.test)
    assert not set((data.train.values // 100).flat) & set((data.test.values // 100).flat)
    possible = sum((steps - length) // stride + 1 for steps in lengths)
    assert len(data.train) + len(data.test) + data.dropped == possible


def test_monthly_data_holds_out_enough_for_a_verdict():
    data = gg.split(counting(906, "MS", "1950-01-01"), stride=1)  # to June 2025
    assert (data.train.max(), data.test.min(), data.test.max()) == (699, 724, 905)
    assert gg.split(counting(906, "MS", "1950-01-01"), 3, 1).test.min() == 888  # January 2024
