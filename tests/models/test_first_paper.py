from pathlib import Path

import numpy as np
import pytest
import torch

import gaussgan_lib as gg
from gaussgan_lib.nn.transformer import PointwiseEncoder


@pytest.fixture(scope="module")
def encoder(motion):
    return gg.fit("gaussian_gan", motion.train[::3], profile="smoke", progress=False)


def test_the_papers_encoder_mixes_no_time_steps_before_its_blocks():
    encoder, x = PointwiseEncoder(150, 3, 16, 1, 10, 4, 0.5).eval(), torch.zeros(2, 150, 3)
    x[1, 70], tokens = 1, []
    encoder.blocks.register_forward_pre_hook(lambda _, inputs: tokens.extend(inputs[0]))
    encoder(x)
    assert (tokens[0] != tokens[1]).any(dim=1).nonzero().tolist() == [[70]]


def test_a_stored_model_with_the_first_releases_encoder_gives_its_scores():
    model = gg.load(Path(__file__).parents[1] / "stored" / "tokens-encoder-1.npz")
    train = np.random.default_rng(0).normal(size=(40, 6, 2))
    assert model.config.encoder == "tokens"
    assert model.score(train)["S"] == pytest.approx(model.history["S"][model.best_epoch], abs=1e-5)


def test_the_gaussian_gan_keeps_its_lowest_s(encoder, motion):
    scores = encoder.history["S"]
    assert encoder.best_epoch == scores.loc[1:].idxmin()
    assert encoder.score(motion.train[::3])["S"] == pytest.approx(scores[encoder.best_epoch])
    assert encoder.at(0).score(motion.train[::3])["S"] == pytest.approx(scores[0])


def test_the_gaussian_gan_learns_to_whiten():
    rng = np.random.default_rng(0)
    walks = rng.normal(size=(400, 8, 1)).cumsum(axis=1)
    settings = {"code": 2, "epochs": 20, "steps_per_epoch": 15, "encoder_width": 10}
    model = gg.fit("gaussian_gan", walks, profile="smoke", progress=False, **settings)
    assert model.score(walks)["S1"] < 0.5 < model.at(0).score(walks)["S1"]


def test_a_monitor_scores_the_samples_and_leaves_training_alone(encoder, motion):
    options = {"profile": "smoke", "progress": False}
    watched = gg.fit("tts_gan", motion.train, monitor=encoder, **options)
    assert watched.history.loc[watched.saved_epochs, "S"].notna().all()
    assert watched.sample(4).identical(gg.fit("tts_gan", motion.train, **options).sample(4))


@pytest.mark.parametrize(
    "name", ["gaussian_gan", "autoregressive", "seasonal_gaussian", "block_bootstrap"]
)
def test_a_monitor_that_would_go_unused_is_refused(name, encoder, motion):
    with pytest.raises(gg.InputError, match="takes no monitor"):
        gg.fit(name, motion.train, profile="smoke", monitor=encoder)


def test_earlier_epochs_replay_with_their_own_calibration(motion):
    model = gg.fit("tts_gan", motion.train, profile="smoke", progress=False, generator_rate=0.01)
    final = model.sample(4)
    assert model.at(model.saved_epochs[-1]).sample(4).identical(final)
    assert not np.allclose(model.at(0).sample(4), final)
    assert model.at(0).sample(200, stage="calibrated").std() == pytest.approx(1, abs=0.03)
    assert model.sample(4).identical(final)
    with pytest.raises(gg.InputError, match="was not saved"):
        model.at(99)
