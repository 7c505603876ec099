"""The committed full-size models, and the tables that were scored from them."""

import full_size
import numpy as np
import pytest

import gaussgan_lib as gg
from gaussgan_lib.experiments import fitting, published
from gaussgan_lib.experiments.published import FOLDER, NAMES, path_for
from gaussgan_lib.reproduction.motion import score_motion

WEIGHTS = {"tts_gan": 32_353, "gaussian_gan": 29_826}


@pytest.mark.parametrize("name", NAMES)
def test_the_motion_models_are_whole_trainings_in_small_files(name):
    model = gg.runs.published_model(name)
    assert model.config == model.configure("paper")
    assert sum(weight.numel() for weight in model.net.parameters()) == WEIGHTS[name]
    assert list(model.history.index) == list(range(1001))
    assert {0, 1000} < set(model.saved_epochs)
    [path] = FOLDER.glob(f"{name}-*.npz")
    assert path.stat().st_size < 2_000_000


def test_each_full_size_weather_row_has_its_model():
    rows = gg.tables.committed_results("weather", full_size=True)
    assert set(zip(rows["arm"], rows["seed"], strict=True)) == set(full_size.WEATHER_RUNS)
    for name, seed in full_size.WEATHER_RUNS:
        model = gg.load(full_size.weather_path(name, seed))
        assert (model.name, model.seed, model.config) == (name, seed, model.configure("paper"))
        assert model.history.index[-1] == {"rcgan": 100, "timegan": 120}[name]


class WouldTrain(Exception):
    pass


@pytest.fixture
def train(motion, tmp_path, monkeypatch):
    """Simulated windows, which copies of the published files are named after."""
    monkeypatch.setattr(published, "FOLDER", tmp_path)
    for name in NAMES:
        [path] = FOLDER.glob(f"{name}-*.npz")
        path_for(name, motion.train).write_bytes(path.read_bytes())

    def refuse(*_, **__):
        raise WouldTrain

    monkeypatch.setattr(fitting, "kept_model", refuse)
    return motion.train


def test_the_paper_profile_loads_them_without_training(train):
    encoder = gg.runs.fit_or_load("gaussian_gan", train, profile="paper", epochs=1000)
    generator = gg.runs.fit_or_load("tts_gan", train, profile="paper", monitor=encoder)
    assert generator.schema.source == encoder.schema.source == "motionsense Jogging"


def test_any_other_fit_is_not_answered_with_them(train):
    encoder = gg.runs.published_model("gaussian_gan")
    for data, options in [
        (train[1:], {}),
        (train.assign_coords(channel=list("abc")), {}),
        (train, {"seed": 1}),
        (train, {"epochs": 3}),
        (train, {"profile": "laptop"}),
        (train, {"monitor": encoder.at(0)}),
    ]:
        with pytest.raises(WouldTrain):
            gg.runs.fit_or_load("tts_gan", data, **{"profile": "paper"} | options)


def test_motionsense_finds_its_models_and_they_give_the_committed_scores(real_file, tmp_path):
    jogging = gg.motion(real_file("motion/motionsense.zip"), "Jogging")
    assert all(path_for(name, jogging.train).exists() for name in NAMES)
    generator, encoder = map(gg.runs.published_model, NAMES)
    found = score_motion(jogging, encoder, generator, results=tmp_path, verdict=False).table
    committed = gg.tables.committed_results("motion", full_size=True)
    columns = ["S2", "code_sd", "best_epoch"]
    np.testing.assert_allclose(found[columns], committed[columns], atol=1e-3)
