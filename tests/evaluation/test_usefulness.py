import numpy as np
import pytest
import xarray as xr
from scipy.signal import lfilter

import gaussgan_lib as gg


def gaits(seed, count):
    """Noisy waves at a random phase, of a slow class and a fast one."""
    rng = np.random.default_rng(seed)
    fast = rng.random(count) < 0.5
    angle = np.where(fast, 0.9, 0.5)[:, None] * np.arange(32) + rng.uniform(0, 7, (count, 1))
    values = np.sin(angle)[..., None] + 0.5 * rng.standard_normal((count, 32, 1))
    labels = {"activity": ("sequence", np.where(fast, "run", "walk"))}
    return xr.DataArray(values, labels, ("sequence", "time", "channel"))


@pytest.fixture(scope="module")
def data():
    return gg.Split(gaits(0, 300), gaits(1, 200))


def test_the_error_is_that_of_the_best_forecast_of_an_autoregression():
    def draw(seed, memory):
        shocks = np.random.default_rng(seed).standard_normal((2000, 48, 1))
        return lfilter([(1 - memory**2) ** 0.5], [1, -memory], shocks, axis=1)[:, 40:]

    table = gg.usefulness(gg.Split(draw(0, 0.8), draw(1, 0.8)), draw(2, 0))
    # Over horizons h, the best error is 1 - 0.8^2h, and the last value's is 2 (1 - 0.8^h).
    decay = 0.8 ** np.arange(1, 3)
    naive = np.sum(2 * (1 - decay))
    assert table["error"]["real"] == pytest.approx(np.sum(1 - decay**2) / naive, rel=0.03)
    assert table["error"]["synthetic"] > 1.3  # white noise teaches it to forecast the mean
    assert table["error"]["real"] < table["error"]["both"] < table["error"]["synthetic"]
    assert list(table) == ["error", "error_margin"] and table["error_margin"]["real"] == 0


def test_fresh_data_is_as_useful_as_real_data_and_wrong_labels_are_not(data):
    fresh = gaits(2, 300)
    table = gg.usefulness(data, fresh)
    assert list(table.index) == ["synthetic", "real", "both"] and table["accuracy"].min() > 0.95
    gap = abs(table["error"]["synthetic"] - table["error"]["real"])
    assert gap < 2 * table["error_margin"]["synthetic"] < 0.05
    swapped = np.where(fresh["activity"] == "run", "walk", "run")
    labels = data.train["activity"], data.test["activity"], swapped
    accuracy = gg.usefulness(data, fresh.values, labels=labels)["accuracy"]
    assert accuracy["synthetic"] < 0.05 and accuracy["real"] == table["accuracy"]["real"]


def test_samples_of_one_class_or_of_wild_values_are_merely_useless(data):
    fresh = gaits(2, 100)
    table = gg.usefulness(data, 1e200 * fresh[fresh["activity"] == "run"])
    assert table["accuracy"]["synthetic"] == (data.test["activity"] == "run").mean()
    assert np.isfinite(table.to_numpy()).all()


def test_a_subject_or_a_number_is_not_taken_for_the_class(data):
    def with_subjects(sequences, first):
        count = np.arange(len(sequences))
        return sequences.assign_coords(subject=("sequence", first + count % 8), sequence=count % 9)

    fresh = gaits(2, 100)
    marked = gg.Split(with_subjects(data.train, 0), with_subjects(data.test, 8))
    assert gg.usefulness(marked, with_subjects(fresh, 0)).equals(gg.usefulness(data, fresh))


def test_samples_that_hold_the_answers_get_no_score(caplog):
    real, fresh = np.random.default_rng(0).standard_normal((2, 400, 24, 2)).cumsum(axis=2)
    data = gg.Split(real[:320], real[320:])
    honest, copies = gg.usefulness(data, fresh), gg.usefulness(data, data.train)
    assert honest.notna().all(axis=None) and not caplog.messages
    assert copies.loc["synthetic", "error"] == honest.loc["real", "error"]
    for samples in (real, real[320:] + 0.001 * fresh[320:]):
        table = gg.usefulness(data, samples)
        assert table.dropna(how="all").equals(honest.loc[["real"]])
    assert caplog.text.count("repeat held-out data") == 2


def test_missing_and_wrong_labels_are_named(data, caplog):
    fresh = gaits(2, 20)
    assert "accuracy" not in gg.usefulness(data, fresh.values)
    assert "no coordinate 'activity'" in caplog.text
    for samples, labels, message in [
        (fresh.values, "activity", "samples have no coordinate"),
        (fresh, "activty", "Did you mean 'activity'"),
        (fresh, fresh["activity"].values, "three arrays"),
        (fresh, 5, "three arrays"),
        (fresh, ([0, 1] * 150, ["0", "1"] * 100, [0, 1] * 10), "Most held-out sequences"),
        (fresh.assign_coords(activity=("sequence", ["Run"] * 20)), None, "the label 'Run'"),
    ]:
        with pytest.raises(gg.InputError, match=message):
            gg.usefulness(data, samples, labels=labels)
