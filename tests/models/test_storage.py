from pathlib import Path

import numpy as np
import pytest

import gaussgan_lib as gg
from gaussgan_lib.models import storage
from gaussgan_lib.models.registry import MODELS

# Written by each released format, from simulated data. Never regenerate them.
STORED = Path(__file__).parents[1] / "stored"
FILE = STORED / "model-1-rcgan.npz"
FIRST_FORMATS = {"flow": 2}


@pytest.mark.parametrize(
    ("version", "name"),
    [
        (version, name)
        for name in MODELS
        for version in range(FIRST_FORMATS.get(name, 1), storage.FORMAT_VERSION + 1)
    ],
)
def test_a_file_of_each_format_opens_whole(version, name):
    path = STORED / f"model-{version}-{name}.npz"
    model = gg.load(path)
    for key, array in storage.read_model(path)[1].items():
        np.testing.assert_array_equal(model.state()[key], array, err_msg=key)
    zeros = np.zeros((2, *model.schema.shape))
    assert np.isfinite(model.transform(zeros) if name == "gaussian_gan" else model.sample(2)).all()


def flip_a_bit(content):
    middle = content.index(b"calibration/real") + 500
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    "damage", [lambda content: b"", lambda content: content[:-200], flip_a_bit, lambda _: b"a,b\n"]
)
def test_a_damaged_file_is_named(damage, tmp_path):
    (tmp_path / "model.npz").write_bytes(damage(FILE.read_bytes()))
    with pytest.raises(gg.InputError, match=r"model\.npz is damaged"):
        gg.load(tmp_path / "model.npz")


def test_a_file_that_holds_a_pickle_is_not_loaded(tmp_path):
    with np.load(FILE) as archive:
        np.savez(tmp_path / "model.npz", **archive, extra=np.array([{"any": "object"}]))
    with pytest.raises(gg.InputError, match="not a gaussgan model"):
        gg.load(tmp_path / "model.npz")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    header, state = storage.read_model(FILE)
    storage.write_model(tmp_path / "model", header | {"format_version": 99}, state)
    with pytest.raises(gg.InputError, match=r"format 99.*Upgrade"):
        gg.load(tmp_path / "model")


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(gg.InputError, match="Cannot write"):
        gg.load(FILE).save(tmp_path)


def test_a_failed_save_keeps_the_old_file(tmp_path):
    path = tmp_path / "model"
    path.write_text("old")
    with pytest.raises(ValueError, match="allow_pickle"):
        storage.write_model(path, {}, {"bad": np.array([{}])})
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]
