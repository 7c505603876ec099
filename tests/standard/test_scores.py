import numpy as np
import pandas as pd
import plain_scores
import pytest

import gaussgan_lib as gg
from gaussgan_lib.models.baselines import Copies, Gaussian
from gaussgan_lib.standard import repeat, statistics, ts2vec
from gaussgan_lib.standard.windows import scaled_windows


@pytest.fixture(autouse=True)
def short_encoder_training(monkeypatch):
    monkeypatch.setattr(ts2vec, "SMALL_STEPS", 5)
    monkeypatch.setattr(repeat, "_remembered", {})


def waves(count, seed):
    return 0.5 + 0.3 * np.sin(
        np.arange(6)[:, None]
        + np.random.default_rng(seed).uniform(0, 7, (count, 1, 1))
        + [0, 1, 2, 3]
    )


def test_on_sines_real_data_has_the_published_predictive_score():
    data = gg.benchmark("sines")
    table = gg.standard_scores(data, data.everything, 1, scores="predictive")
    assert table.loc["predictive", ["score", "floor"]].values == pytest.approx(0.094, abs=0.002)


def test_fresh_data_is_near_the_floor_and_shuffled_channels_are_far_above_it():
    real, fresh = waves(1000, 0), waves(1000, 1)
    broken = np.concatenate([fresh[..., :2], fresh[::-1, :, 2:]], axis=2)
    good, bad = (gg.standard_scores(real, samples, 2) for samples in (fresh, broken))
    assert list(good.index) == ["discriminative", "predictive", "context_fid", "correlational"]
    assert list(good) == ["score", "low", "high", "floor"]
    assert ((bad["low"] <= bad["score"]) & (bad["score"] < bad["high"])).all()
    assert good["floor"].equals(bad["floor"])
    assert (bad["score"] > 3 * np.maximum(good["score"], good["floor"])).all()


def test_the_floor_is_what_an_independent_set_of_that_size_scores():
    rng = np.random.default_rng(0)
    real = rng.random((400, 2, 3))
    for count in (50, 400):
        table = gg.standard_scores(real, rng.random((count, 2, 3)), 3, scores="context_fid")
        assert table["floor"].item() == pytest.approx(table["score"].item(), rel=0.6)


def test_a_classifier_gains_nothing_from_unequal_sets():
    table = gg.standard_scores(waves(3000, 0), waves(600, 1), 1, scores="discriminative")
    assert table["score"].item() < 0.1
    assert np.isnan(table["low"].item())


def test_units_do_not_matter_and_files_are_read(tmp_path):
    real, samples = 10 * waves(200, 0), 10 * waves(200, 1) ** 2
    np.save(tmp_path / "real.npy", 100 * real - 7)
    np.save(tmp_path / "fake.npy", 100 * samples - 7)
    options = {"repeats": 1, "scores": "predictive"}
    from_files = gg.standard_scores(tmp_path / "real.npy", tmp_path / "fake.npy", **options)
    assert from_files["score"].item() == pytest.approx(
        gg.standard_scores(real, samples, **options)["score"].item(), rel=0.02
    )


def test_small_values_are_scaled_though_they_lie_between_0_and_1():
    real, samples = waves(200, 0), waves(200, 1) ** 2
    small, large = (
        scaled_windows(unit * real, unit * samples, {})
        for unit in (np.array([1, 1, 1, 0.001]), 1000)
    )
    np.testing.assert_allclose(small, large, atol=1e-6)


def test_the_fields_own_sines_are_not_scaled_again():
    sines = gg.benchmark("sines")
    assert scaled_windows(sines, sines.test, {})[0].min() == pytest.approx(0.5, abs=0.001)


def test_a_wild_real_value_that_hides_its_channel_is_named(caplog):
    real = waves(200, 0)
    real[..., 0] = real[..., 0] > 0.799  # nearly always 0, and its range is that of its values
    scaled_windows(real, real, {})
    assert not caplog.messages
    real[7, 0, 2] = 9000
    scaled_windows(real, real, {})
    assert "range of ['channel_2']" in caplog.text


def test_tables_and_files_of_unclear_axes_score_as_their_arrays_do(tmp_path):
    def scored(*sets, **options):
        return gg.standard_scores(*sets, 1, scores="correlational", **options)["score"].item()

    def table(windows):
        steps = pd.DataFrame(windows.reshape(-1, 4), columns=list("abcd"))
        return steps.assign(run=np.arange(len(windows)).repeat(6))

    real, samples = waves(50, 0), waves(50, 1) ** 2
    expected = scored(real, samples)
    assert scored(table(real), table(samples).iloc[:, ::-1], id="run") == expected
    files = tmp_path / "real.npy", tmp_path / "fake.npy"
    for file, windows in zip(files, (real, samples), strict=True):
        np.save(file, windows.transpose(0, 2, 1))
    with pytest.raises(gg.InputError, match="axes="):
        scored(*files)
    assert scored(*files, axes="sequence,channel,time") == expected


def test_windows_too_long_to_encode_are_refused_and_keep_the_other_scores():
    long = np.random.default_rng(0).random((10, 1001, 2))
    with pytest.raises(gg.InputError, match="up to 1,000 steps"):
        gg.standard_scores(long, long)
    assert gg.standard_scores(long, long, scores="correlational")["score"].item() < 0.01


def test_the_cache_changes_no_number_and_outlives_damage(tmp_path, monkeypatch):
    def scored(real, **options):
        repeat._remembered.clear()
        return gg.standard_scores(real, waves(50, 1), 2, scores="context_fid", **options)

    real = waves(50, 0)
    expected = scored(real)
    assert scored(real, cache=tmp_path).equals(expected)
    assert not scored(waves(50, 2), cache=tmp_path).equals(expected)
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[:100])
    assert scored(real, cache=tmp_path).equals(expected)
    monkeypatch.setattr(ts2vec, "fit_encoder", None)
    assert scored(real, cache=tmp_path).equals(expected)


@pytest.mark.parametrize("value", [0.5, 1e200])
def test_constant_samples_score_badly_and_never_nan(value):
    real = waves(200, 0)
    table = gg.standard_scores(real, np.full_like(real, value), 1)
    assert (table["score"] > 2 * table["floor"]).all()


def test_one_channel_has_no_score_that_needs_two():
    table = gg.standard_scores(waves(20, 0)[..., :1], waves(20, 1)[..., :1], 1)
    assert table["score"].isna().tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (waves(50, 0).transpose(0, 2, 1), {}, "Swap its last two axes"),
        (waves(5, 0), {}, "at least 10 windows"),
        (waves(50, 0) * np.nan, {}, "missing or infinite"),
        (waves(50, 0), {"repeats": 0}, "repeats must be"),
        (waves(50, 0), {"scores": ["contextfid"]}, "Did you mean 'context_fid'"),
    ],
)
def test_bad_input_is_refused(samples, options, message):
    with pytest.raises(gg.InputError, match=message):
        gg.standard_scores(waves(50, 0), samples, **options)


def test_statistics_against_known_answers():
    wide = (np.array([3.0, 4.0]), np.diag([4.0, 9.0]))
    assert statistics.frechet_distance((np.zeros(2), np.eye(2)), wide) == pytest.approx(25 + 1 + 4)
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 100, 5)) @ rng.normal(size=(2, 5, 5))
    ours = statistics.frechet_distance(statistics.moments(a), statistics.moments(b))
    assert ours == pytest.approx(plain_scores.frechet_distance(a, b))

    alike = rng.normal(size=(50, 4, 1)).repeat(3, axis=2)
    assert statistics.correlational(alike, alike * [1, 1, -1], rng) == pytest.approx((2 + 2) / 10)
    expected = (3, 3 - 1.9632, 3 + 1.9632)
    assert statistics.t_interval([1, 2, 3, 4, 5]) == pytest.approx(expected, abs=1e-4)


def test_the_baselines_are_what_they_are_called():
    train = waves(300, 0)
    drawn = gg.fit(Gaussian, train).sample(20_000).values
    expected = np.cov(train.reshape(300, -1).T)
    np.testing.assert_allclose(np.cov(drawn.reshape(20_000, -1).T), expected, atol=3e-3)
    np.testing.assert_allclose(drawn.mean(axis=0), train.mean(axis=0), atol=0.01)
    copies = gg.fit(Copies, train).sample(300).values
    np.testing.assert_array_equal(np.sort(copies, axis=0), np.sort(train, axis=0))
