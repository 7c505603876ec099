import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gaussgan_lib as gg

SEQUENCES = np.arange(4 * 6 * 2.0).reshape(4, 6, 2)
TIME = pd.date_range("2024-01-01", periods=6, freq="D")
LONG = pd.DataFrame(SEQUENCES.reshape(-1, 2), pd.MultiIndex.from_product([list("abcd"), TIME]))


def test_every_kind_of_object_gives_the_same_sequences():
    torch = pytest.importorskip("torch")
    own = xr.DataArray(SEQUENCES, dims=("sequence", "time", "channel"))
    for data in (
        SEQUENCES.astype(np.int16),
        SEQUENCES.tolist(),
        torch.tensor(SEQUENCES, requires_grad=True),
        list(torch.tensor(SEQUENCES)),
        LONG,
        LONG.swaplevel().sort_index(),
        [pd.DataFrame(sequence) for sequence in SEQUENCES],
        own.transpose("channel", "sequence", "time"),
        own.rename(sequence="station", channel="feature"),
        own.assign_coords(channel=["a", "b"]).to_dataset("channel"),
        xr.DataArray(SEQUENCES),
    ):
        np.testing.assert_array_equal(gg.read(data), SEQUENCES)


def test_every_kind_of_object_gives_the_same_record():
    frame = pd.DataFrame(SEQUENCES[0], TIME, ["a", "b"])
    for data in (
        frame,
        frame[::-1],
        frame.to_period(),
        frame.tz_localize("UTC").tz_convert("Asia/Tokyo"),
        frame.assign(day_of=TIME.date).reset_index(drop=True),
        frame.to_xarray(),
        xr.DataArray(frame, dims=("time", "channel"))[::-1],
    ):
        record = gg.read(data)
        np.testing.assert_array_equal(record, SEQUENCES[0])
        np.testing.assert_array_equal(record["time"], TIME)
    assert gg.read(frame["a"]).shape == gg.read(np.arange(6)).shape == (6, 1)


def test_periods_in_parquet_are_dates_in_a_process_that_has_seen_none(tmp_path):
    pd.DataFrame({"a": 1.5}, TIME).to_period().to_parquet(tmp_path / "a.parquet")
    script = "import sys, gaussgan_lib as gg; print(gg.read(sys.argv[1]).time.values[0])"
    first = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.parquet"])
    assert first.startswith(b"2024-01-01")


def test_rows_dropped_from_a_frame_are_a_gap():
    frame = pd.DataFrame({"a": [1, 2, np.nan, 4, 5, 6]}).dropna()
    assert gg.read(frame)["time"].values.tolist() == [0, 1, 3, 4, 5]


def test_an_order_of_axes_in_doubt_is_asked_for(tmp_path):
    np.save(tmp_path / "x.npy", SEQUENCES.transpose(0, 2, 1)[:, :, None])
    with pytest.raises(gg.InputError, match="axes='sequence,channel,time'"):
        gg.read(tmp_path / "x.npy")
    sequences = gg.read(tmp_path / "x.npy", axes="sequence,channel,time")
    np.testing.assert_array_equal(sequences, SEQUENCES)
    assert np.load(gg.write(sequences, tmp_path / "y.npy")).shape == (4, 2, 6)
    assert gg.read(SEQUENCES[..., 0], axes=("sequence", "time")).shape == (4, 6, 1)
    with pytest.raises(gg.InputError, match="must name the 3 axes"):
        gg.read(SEQUENCES, axes="time,channel")


def test_an_npz_file_with_several_arrays_needs_a_choice(tmp_path):
    np.savez_compressed(tmp_path / "x.npz", x=SEQUENCES, y=np.arange(4))
    with pytest.raises(gg.InputError, match="variable="):
        gg.read(tmp_path / "x.npz")
    np.testing.assert_array_equal(gg.read(tmp_path / "x.npz", variable="x"), SEQUENCES)


def test_pickled_objects_are_never_loaded(tmp_path):
    np.save(tmp_path / "x.npy", np.array([{}, []], dtype=object))
    with pytest.raises(gg.InputError, match="pickled"):
        gg.read(tmp_path / "x.npy")


@pytest.mark.parametrize(
    "data",
    [None, [], np.ones((0, 3)), np.ones(5, complex), [[1, "a"]], pd.DataFrame(), np.ones((2,) * 4)],
    ids=repr,
)
def test_what_is_no_series_is_refused(data):
    with pytest.raises(gg.InputError):
        gg.read(data)


@pytest.mark.parametrize("dtype", ["float64", "Float64", "float64[pyarrow]", "object"])
def test_a_record_can_be_changed_without_changing_its_frame(dtype):
    frame = pd.DataFrame({"a": [1, None, 3]}, dtype=dtype)
    record = gg.read(frame)
    record[0] = 7
    np.testing.assert_array_equal(record[:, 0], [7, np.nan, 3])
    assert frame["a"][0] == 1
