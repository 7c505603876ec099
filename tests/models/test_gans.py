"""What every network model must do."""

import numpy as np
import pytest
import torch

import gaussgan_lib as gg
from gaussgan_lib.errors import TrainingDiverged
from gaussgan_lib.models.checkpoint import Checkpoint
from gaussgan_lib.models.registry import model_class
from gaussgan_lib.models.storage import read_model
from gaussgan_lib.nn.learner import Learner
from gaussgan_lib.nn.loop import Tick, batches
from gaussgan_lib.series import Schema

GENERATORS = ["tts_gan", "statd2gan", "rcgan", "timegan", "flow"]
MODELS = [*GENERATORS, "gaussian_gan"]
PUBLISHED = [name for name in MODELS if name != "flow"]


def fit(name, train, **options):
    return gg.fit(name, train, **{"profile": "smoke", "progress": False} | options)


def output(model, train):
    return model.transform(train) if model.name == "gaussian_gan" else model.sample(5, seed=3)


def assert_same_state(a, b):
    assert a.state().keys() == b.state().keys()
    for name, array in a.state().items():
        np.testing.assert_array_equal(array, b.state()[name], err_msg=name)


@pytest.fixture(scope="module")
def train(motion):
    return motion.train[::20, :30]


@pytest.mark.parametrize("name", MODELS)
def test_a_seed_fixes_the_model_and_a_file_keeps_it(name, train, tmp_path):
    before = torch.get_rng_state()
    model = fit(name, train, seed=1)
    assert_same_state(model, fit(name, train, seed=1))
    assert not output(model, train).equals(output(fit(name, train, seed=2), train))
    model.save(tmp_path / "model")
    loaded = gg.load(tmp_path / "model")
    assert_same_state(model, loaded)
    assert output(loaded, train).identical(output(model, train))
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("name", MODELS)
def test_an_interrupted_training_continues_to_the_same_model(name, train, tmp_path, monkeypatch):
    unbroken, saves, save = fit(name, train), [], Checkpoint.save

    def crash_after_third(checkpoint, state):
        save(checkpoint, state)
        saves.append(state["epochs"][-1])
        if len(saves) == 3:
            raise KeyboardInterrupt

    monkeypatch.setenv("GAUSSGAN_CHECKPOINT_SECONDS", "0")
    monkeypatch.setattr(Checkpoint, "save", crash_after_third)
    with pytest.raises(KeyboardInterrupt):
        fit(name, train, checkpoint=tmp_path / "checkpoint")
    assert_same_state(fit(name, train, checkpoint=tmp_path / "checkpoint"), unbroken)
    assert saves == list(unbroken.history.index[1:])  # no epoch was trained twice


@pytest.mark.parametrize("name", ["tts_gan", "statd2gan"])
def test_ctrl_c_within_an_epoch_keeps_those_before_it(name, train, tmp_path, monkeypatch):
    unbroken, update, updates = fit(name, train), Learner.update, []

    def interrupt_the_fifteenth(learner):
        update(learner)
        updates.append(learner)
        if len(updates) == 15:
            raise KeyboardInterrupt

    monkeypatch.setenv("GAUSSGAN_CHECKPOINT_SECONDS", "3600")
    monkeypatch.setattr(Learner, "update", interrupt_the_fifteenth)
    with pytest.raises(KeyboardInterrupt):
        fit(name, train, checkpoint=tmp_path / "checkpoint")
    assert read_model(tmp_path / "checkpoint")[1]["epochs"].tolist() == [0, 1, 2]
    assert_same_state(fit(name, train, checkpoint=tmp_path / "checkpoint"), unbroken)


def test_a_checkpoint_of_another_training_is_refused_and_kept(train, tmp_path):
    path = tmp_path / "checkpoint"
    fit("rcgan", train, checkpoint=path)
    saved = path.read_bytes()
    for data, options in [(train, {"seed": 1}), (train, {"rate": 0.1}), (train + 1, {})]:
        with pytest.raises(gg.InputError, match="not a checkpoint of this training"):
            fit("rcgan", data, checkpoint=path, **options)
    assert path.read_bytes() == saved


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("shape", [(168, 2), (3000, 1), (4, 1), (37, 13)], ids=str)
def test_any_length_and_channel_count_trains_in_the_users_units(name, shape, monkeypatch):
    monkeypatch.setattr("gaussgan_lib.models.base.CALIBRATION_DRAW", 50)
    values = np.random.default_rng(0).normal(1000, 2, (20, *shape))
    result = output(fit(name, values), values)
    if name == "gaussian_gan":
        assert result.shape == (20, 16)
    else:
        assert result.shape == (5, *shape)
        assert np.abs(result - 1000).max() < 20


@pytest.mark.parametrize("name", GENERATORS)
def test_a_constant_channel_stays_constant(name, train):
    samples = fit(name, train * [1, 0, 1] + [0, 7.3, 0]).sample(5)
    assert (samples[..., 1] == 7.3).all()
    assert samples[..., 0].std() > 0


@pytest.mark.parametrize("name", MODELS)
def test_held_out_data_changes_no_scaler_model_or_calibration(name):
    record = np.random.default_rng(0).normal(size=(1000, 2))
    changed = record.copy()
    changed[800:] = 50 + 9 * changed[800:]
    first, second = (gg.split(values, length=20, stride=10) for values in (record, changed))
    assert not first.test.equals(second.test)
    assert_same_state(fit(name, first.train), fit(name, second.train))


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_paper_profile_trains(name, weather):
    short = {"epochs": 1, "steps_per_epoch": 1, "batch_size": 4}
    if name == "timegan":
        short |= {"autoencoder_epochs": 1, "supervisor_epochs": 1}
    cls, train = model_class(name), weather.train[:20, :6]
    model = cls(cls.configure("paper", **short), Schema.of(train), 0, "paper")
    plan, examples = model.prepare(train)
    before = [weight.clone() for weight in model.net.parameters()]
    for phase in plan.phases:
        assert all(map(torch.isfinite, phase.step(batches(examples, 4), Tick(0, 0)).values()))
    assert not any(map(torch.equal, before[:1], model.net.parameters()))


def lstm_weights(inputs, width, layers, gates=4):
    return gates * width * (inputs + width + 2 + (layers - 1) * (2 * width + 2))


def gru_weights(inputs, layers, outputs):
    return lstm_weights(inputs, 64, layers, gates=3) + 65 * outputs


# The first paper's counts are those of its authors' networks; the others follow from the recipes.
WEIGHTS = {
    "tts_gan": {"generator": 32_353, "discriminator": 125_651},
    "gaussian_gan": {"generator": 29_826, "discriminator": 123_401},
    "statd2gan": {
        "generator": lstm_weights(128, 512, 3) + 513 * 11,
        "temporal": lstm_weights(11, 256, 2) + 257,
        "stat": lstm_weights(11, 512, 3) + 513,
        "sorted": 128 * (11 * 5 + 1) + 64 * (128 * 3 + 1) + 65,
    },
    "rcgan": {
        "generator": lstm_weights(32, 128, 2) + 129 * 11,
        "discriminator": lstm_weights(11, 128, 2) + 129,
    },
    "timegan": {
        "autoencoder": gru_weights(11, 3, 64) + gru_weights(64, 3, 11),
        "supervisor": gru_weights(64, 2, 64),
        "generator": gru_weights(32, 3, 64) + gru_weights(64, 2, 64),
        "discriminator": gru_weights(64, 3, 1),
    },
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_paper_profile_has_the_papers_numbers_of_weights(name, motion, weather):
    cls, train = model_class(name), (motion if "_" in name else weather).train[:20]
    plan, _ = cls(cls.configure("paper"), Schema.of(train), 0, "paper").prepare(train)
    found = {key: sum(map(torch.numel, each.parameters)) for key, each in plan.learners.items()}
    assert found == WEIGHTS[name]


def test_a_checkpoint_is_not_taken_for_a_model(train, tmp_path):
    fit("rcgan", train, checkpoint=tmp_path / "checkpoint")
    with pytest.raises(gg.InputError, match="is a checkpoint"):
        gg.load(tmp_path / "checkpoint")


def test_stages_taken_in_chunks_equal_those_of_the_whole(weather, monkeypatch):
    model = fit("rcgan", weather.train[:40, :24])
    calibrated = model.calibration(model.sample(50, stage="raw"))
    monkeypatch.setattr("gaussgan_lib.models.base.CHUNK_VALUES", 2000)
    assert model.sample(50, stage="calibrated").identical(calibrated)
    assert model.sample(50).identical(model.constraints.project(calibrated))
    assert not model.sample(50).equals(calibrated)


@pytest.mark.parametrize("name", GENERATORS)
def test_default_samples_of_weather_keep_its_bounds(name, weather):
    model = fit(name, weather.train[:40, :24])
    samples = model.sample(200)
    assert samples.sel(channel="wind_speed").min() >= 0
    assert not model.constraints.violations(samples).any()


def test_tts_gan_leaves_data_without_bounds_raw(train):
    model = fit("tts_gan", train)
    assert model.sample(5).identical(model.sample(5, stage="raw"))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("rcgan", {"epochs": 30}),
        ("timegan", {"autoencoder_epochs": 10, "supervisor_epochs": 3, "epochs": 8}),
    ],
)
def test_the_recurrent_baselines_learn_a_rhythm_and_a_link(name, settings):
    rng = np.random.default_rng(0)
    wave = np.sin(np.arange(8) * np.pi / 4) * rng.uniform(0.5, 1.5, (200, 1))
    real = np.stack([wave, -wave], axis=2) + rng.normal(0, 0.05, (200, 8, 2))
    model = fit(name, real, steps_per_epoch=10, width=16, most_tokens=2, rate=0.01, **settings)
    raw = model.sample(200, stage="raw").values  # calibration would hide a failure
    assert np.abs(raw.mean(axis=0) - real.mean(axis=0)).mean() < 0.7 * np.abs(real).mean()
    assert np.corrcoef(raw.reshape(-1, 2).T)[0, 1] < -0.5


def test_divergence_is_an_error_that_names_the_epoch(train):
    with pytest.raises(TrainingDiverged, match="epoch 1"):
        fit("tts_gan", train, generator_rate=1e30)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("ttsgan", {}, "Did you mean 'tts_gan'"),
        ("tts_gan", {"profile": "laptp"}, "Did you mean 'laptop'"),
        ("tts_gan", {"epoch": 3}, "Did you mean 'epochs'"),
        ("tts_gan", {"epochs": "3"}, "epochs must be"),
        ("tts_gan", {"batch_size": 0}, "batch_size must be"),
        ("tts_gan", {"generator_width": 12}, "multiple of 5"),
        ("tts_gan", {"monitor": "S"}, "fitted Gaussian GAN"),
        ("tts_gan", {"average_decay": 1}, "from 0 to below 1"),
        ("tts_gan", {"dropout": 50}, "from 0 to below 1"),
        ("statd2gan", {"mixed_precision": "no"}, "True or False"),
        ("statd2gan", {"sea_level_bounds": 980}, "two numbers"),
        ("statd2gan", {"generator": 64}, "two whole numbers"),
        ("tts_gan", {"seed": -1}, "seed"),
        ("tts_gan", {"device": "gpu"}, "'cpu' or 'cuda'"),
        ("statd2gan", {"arm": "no_d_sorted"}, "Did you mean 'no_D_sorted'"),
    ],
)
def test_bad_settings_are_named(name, options, message, train):
    with pytest.raises(gg.InputError, match=message):
        fit(name, train, **options)


def test_too_little_data_is_refused_with_the_size_needed():
    with pytest.raises(gg.InputError, match="at least 8 sequences"):
        fit("tts_gan", np.ones((1, 9, 4)))


@pytest.mark.parametrize("count", [0, 2.5, 10**12])
def test_an_impossible_count_is_refused(count, train):
    with pytest.raises(gg.InputError, match="count"):
        fit("rcgan", train).sample(count)
