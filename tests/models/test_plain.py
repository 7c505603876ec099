"""A user's own class as a model."""

import sys

import numpy as np
import pytest
import torch

import gaussgan_lib as gg
from gaussgan_lib.models.base import Generator
from gaussgan_lib.models.storage import read_model, write_model


class Noise:
    def __init__(self, spread=1.0):
        self.spread = spread

    def fit(self, train, seed):
        self.mean = train.mean(axis=0)
        train[:] = 0

    def sample(self, count, seed):
        return np.random.default_rng(seed).normal(self.mean, self.spread, (count, *self.mean.shape))


class Kept(Noise):
    def state(self):
        return {"mean": torch.tensor(self.mean)}

    def restore(self, state):
        self.mean = state["mean"]


def test_a_plain_class_gets_labels_stages_and_scores_and_cannot_harm_the_data(motion):
    before = motion.train.values.copy()
    model = gg.fit(Noise, motion.train, spread=0.1)
    np.testing.assert_array_equal(motion.train, before)
    samples = model.sample(50, seed=4)
    np.testing.assert_array_equal(samples, model.instance.sample(50, 4))
    assert list(samples["channel"]) == list(motion.train["channel"])
    assert model.config.spread == 0.1
    ks = gg.score_stages(motion, model, count=100)["ks"]
    assert ks["calibrated"] < ks["raw"] / 3


def test_the_seed_fixes_a_model_that_uses_the_global_generators_and_leaves_them_alone(motion):
    class Careless:
        def __init__(self):
            self.shift = torch.randn(1)

        def fit(self, train, seed):
            self.shape = train.shape[1:]

        def sample(self, count, seed):
            return self.shift + torch.tensor(np.random.rand(count, *self.shape))  # noqa: NPY002

    state = torch.get_rng_state()
    one, again, other = (gg.fit(Careless, motion.train, seed=n).sample(2) for n in (1, 1, 2))
    assert one.equals(again) and not one.equals(other)
    assert torch.equal(state, torch.get_rng_state())


def test_a_class_gets_the_options_that_it_names(motion):
    class Conditional(Noise):
        def fit(self, train, seed, device, given=None):
            self.got, self.mean = (seed, device, given), train[0] * 0

        def sample(self, count, seed, given=None):
            return super().sample(count, seed) * 0 + (given or {}).get("level", 0)

    model = gg.fit(Conditional, motion.train, seed=3, device="cpu", given=["level"])
    assert model.instance.got == (3, "cpu", ["level"])
    assert (model.sample(2, given={"level": 5}) == 5).all()
    with pytest.raises(gg.InputError, match="takes no `given`"):
        gg.fit(Noise, motion.train).sample(2, given={"level": 5})
    with pytest.raises(gg.InputError, match="takes no `given`"):
        gg.fit("rcgan", motion.train, given=["level"])


def spoilt(change):
    return type("Spoilt", (Noise,), {"sample": lambda *given: change(Noise.sample(*given))})


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (Noise, {"sprad": 2}, "mean 'spread'"),
        (Noise(), {}, "Pass the class itself"),
        (dict, {}, r"needs a method fit\(self, train, seed\)"),
        (type("Bare", (Noise,), {"sample": lambda self, n: 0}), {}, r"sample\(self, count, seed"),
        (
            type("Wide", (Noise,), {"__init__": lambda self, width: None}),
            {},
            "required argument: 'width'",
        ),
        ("no_such_module:Noise", {}, "Cannot import .* No module named"),
        ("json.py:Noise", {}, "Leave out the .py"),
        ("json:Noise", {}, "no attribute 'Noise'"),
        (spoilt(lambda x: x.swapaxes(1, 2)), {}, r"shape \(2, 3, 150\)"),
        (spoilt(lambda x: x[:1]), {}, r"shape \(1, 150, 3\)"),
        (spoilt(lambda x: x * np.nan), {}, "missing or infinite"),
    ],
)
def test_a_wrong_class_is_told_why(model, settings, message, motion):
    with pytest.raises(gg.InputError, match=message):
        gg.fit(model, motion.train, **settings).sample(2)


def test_a_class_with_a_state_is_saved_and_opens_only_with_that_class(motion, tmp_path):
    path = tmp_path / "model.npz"
    with pytest.raises(gg.InputError, match=r"Give it state\(\)"):
        gg.fit(Noise, motion.train).save(path)
    model = gg.fit(Kept, motion.train, spread=2.0)
    model.save(path)
    for stage in ("raw", "projected"):
        assert gg.load(path, model=Kept).sample(3, 1, stage).identical(model.sample(3, 1, stage))
    with pytest.raises(gg.InputError, match="cannot restore"):
        gg.load(path, model="rcgan")


def test_a_model_file_causes_no_import(motion, tmp_path, monkeypatch):
    (tmp_path / "bystander.py").write_text("class Kept: ...")
    monkeypatch.syspath_prepend(tmp_path)
    gg.fit(Kept, motion.train).save(tmp_path / "model.npz")
    header, state = read_model(tmp_path / "model.npz")
    write_model(tmp_path / "model.npz", header | {"model": "bystander:Kept"}, state)
    with pytest.raises(gg.InputError, match=r"'bystander:Kept'.*model=TheClass"):
        gg.load(tmp_path / "model.npz")
    assert "bystander" not in sys.modules


def test_an_error_of_the_device_is_not_a_damaged_file(motion, tmp_path, monkeypatch):
    def full(self, device):
        raise RuntimeError(f"{device} is out of memory")

    gg.fit("block_bootstrap", motion.train).save(tmp_path / "model.npz")
    monkeypatch.setattr(Generator, "to", full)
    with pytest.raises(RuntimeError, match="cuda:1 is out of memory"):
        gg.load(tmp_path / "model.npz", device="cuda:1")
