import io
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat

import gaussgan_lib as gg


def unimib(path, labels):
    """An archive whose x, y and z count up from 0, 151 and 302."""
    rows = np.tile(np.arange(453, dtype=np.int16), (len(labels), 1))
    with ZipFile(path, "w") as archive:
        for name, matrix in (("adl_labels", labels), ("adl_data", rows)):
            savemat(file := io.BytesIO(), {name: matrix})
            archive.writestr(f"UniMiB-SHAR/data/{name}.mat", file.getvalue())
    return path


def test_simulated_subjects_are_held_out_whole_and_windows_standardised(motion):
    assert set(motion.test["group"].values) == set(range(19, 25))
    assert set(motion.train["group"].values) == set(range(1, 19))
    np.testing.assert_allclose(motion.train.std("time"), 1)
    assert not gg.motion("simulated", seed=1).train.equals(motion.train)


def test_unimib_rows_become_three_channels_of_150(tmp_path):
    labels = np.array([[4, 1, 1], [4, 2, 1], [6, 1, 1], [4, 30, 1]])
    data = gg.motion(unimib(tmp_path / "mine.zip", labels), standardise=False)
    assert (data.source, data.test["group"].values.tolist()) == ("mine Running", [2, 30])
    assert data.train.values[0, [0, -1]].tolist() == [[0, 151, 302], [149, 300, 451]]


def test_motionsense_adds_gravity_in_metres_per_second_squared(tmp_path):
    columns = [f"{part}.{axis}" for part in ("gravity", "userAcceleration") for axis in "xyz"]
    with ZipFile(tmp_path / "mine.zip", "w") as archive:
        for subject in (1, 19):
            table = pd.DataFrame([[0, 1, 0, 0.5, 1, 0]] * 300, columns=columns)
            archive.writestr(f"A_DeviceMotion_data/wlk_7/sub_{subject}.csv", table.to_csv())
    data = gg.motion(tmp_path / "mine.zip", "walking", standardise=False)
    assert len(data.train) == len(data.test) == 3
    assert data.train.values[0, 0] == pytest.approx([4.903325, 19.6133, 0])
    with pytest.raises(gg.InputError, match="no MotionSense Jogging"):
        gg.motion(tmp_path / "mine.zip")


def test_mistakes_are_named(saved):
    with pytest.raises(gg.InputError, match="Did you mean 'unimib'"):
        gg.motion("unimb")
    with pytest.raises(gg.InputError, match="Unknown activity"):
        gg.motion("simulated", "Swimming")
    with pytest.raises(gg.InputError, match="not a whole"):
        gg.motion(saved("PK", "half.zip"))


@pytest.mark.parametrize(
    ("activity", "counts"), [("Running", (1572, 413)), ("Jumping", (600, 146))]
)
def test_the_genuine_labels_give_the_papers_split(real_file, tmp_path, activity, counts):
    labels = loadmat(real_file("motion/unimib_all_adl_labels.mat"))["adl_labels"]
    data = gg.motion(unimib(tmp_path / "unimib.zip", labels), activity)
    assert (len(data.train), len(data.test)) == counts


def test_the_real_archives(real_file):
    data = gg.motion(real_file("motion/unimib_4_subjects.zip"), standardise=False)
    assert (len(data.train), len(data.test)) == (137, 147)
    assert 9 < np.linalg.norm(data.train.mean("time"), axis=1).mean() < 11  # gravity
    data = gg.motion(real_file("motion/motionsense.zip"))
    assert len(data.train) + len(data.test) == 1718
