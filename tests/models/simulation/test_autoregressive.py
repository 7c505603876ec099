import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from scipy.signal import lfilter

import gaussgan_lib as gg
from gaussgan_lib.data.weather import load_weather
from gaussgan_lib.models.autoregressive import chains
from gaussgan_lib.models.autoregressive.mixture import Mixture, network_output
from gaussgan_lib.models.autoregressive.network import MixtureNetwork
from gaussgan_lib.nn.learner import weights_of


@pytest.fixture(scope="module")
def model(fitted):
    return fitted("autoregressive")


@pytest.fixture(scope="module")
def record():
    return load_weather("simulated", years=(2010, 2014))


def assert_white(noise, tolerance):
    lagged = np.hstack([noise[1:], noise[:-1]])
    np.testing.assert_allclose(lagged.mean(axis=0), 0, atol=tolerance)
    np.testing.assert_allclose(np.cov(lagged.T), np.eye(lagged.shape[1]), atol=tolerance)


def test_training_and_sampling_share_one_density():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = MixtureNetwork(4, 2, width=8, depth=2, components=3, dropout=0)
        network.head.weight.data *= 20
    rng, rows = np.random.default_rng(0), 20_000
    inputs, persistence = np.ones((rows, 4), np.float32), np.ones((rows, 2), np.float32)
    output = network_output(weights_of(network), inputs).reshape(-1, 3, rows)
    np.testing.assert_allclose(output, network(torch.tensor(inputs)).detach(), atol=1e-5)

    mixture = Mixture(output, persistence, np.zeros(2))
    drawn = mixture.draw(np.hstack([rng.gumbel(size=(rows, 3)), rng.normal(size=(rows, 2))]))
    np.testing.assert_allclose(drawn.mean(axis=0), mixture.mean()[0], atol=0.04)
    noise = mixture.to_gaussian(drawn)
    assert_white(noise, 0.04)
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.001
    # The density is that of the noise times the Jacobian of the triangular transform.
    slopes = [
        (mixture.to_gaussian(drawn + 1e-6 * np.eye(2)[i]) - noise)[:, i] / 1e-6 for i in (0, 1)
    ]
    expected = -(stats.norm.logpdf(noise) + np.log(slopes).T).mean(axis=1)
    surprisal = network.surprisal(*map(torch.tensor, (output.astype(float), persistence, drawn)))
    np.testing.assert_allclose(surprisal, expected, atol=1e-3)


def test_held_out_data_becomes_noise_and_spoiled_data_does_not(model, record, weather):
    noise = model.transform(record.sel(time=slice("2013", None)))
    assert noise.dims == ("time", "channel")
    assert_white(noise.values, 0.2)
    windows = weather.test[::7]
    assert model.transform(windows).shape[::2] == (len(windows), 5)
    rough = windows + 0.3 * np.random.default_rng(0).standard_normal(windows.shape)
    assert model.transform(rough).sel(channel="pressure").std() > 1.5


def test_seams_of_a_long_run_do_not_show(model, monkeypatch):
    monkeypatch.setattr(chains, "SHORTEST_PIECE", 1000)
    monkeypatch.setattr(chains, "OVERLAP", 100)
    hours = pd.date_range("2030", periods=100_000, freq="h")
    series = model.simulate(hours[0], hours[-1], seed=1)
    noise = model.transform(series).reindex(time=hours).values
    assert_white(noise[100:], 0.04)
    assert noise[1000:].reshape(99, 1000, 5)[:, :3].std() == pytest.approx(1, abs=0.08)
    early, late = series.values[:, 0][:43_830], series.values[:, 0][-43_830:]
    assert late.mean() == pytest.approx(early.mean(), abs=1)
    assert late.std() == pytest.approx(early.std(), rel=0.1)


def test_chains_on_two_cores_give_what_they_give_on_one(model, monkeypatch):
    count = 3 * chains.USUAL_CHAINS  # so that each chain carries on from its last window
    together = model.sample(count)
    monkeypatch.setattr(chains, "SHARED_CHAINS", 10)
    # Rounding can tip a chain into another component of the mixture.
    assert np.isclose(model.sample(count), together, atol=0.01).all(axis=(1, 2)).mean() > 0.95


def test_a_history_is_continued(model, record):
    start = "2013-03-01 00:00"
    members = model.simulate(start, "2013-03-08", members=50, history=record)
    pressure, real = (series.sel(channel="pressure") for series in (members, record))
    assert abs(pressure[:, 0].mean() - real.sel(time=start)) < 0.7
    assert pressure[:, 0].std() < 0.5 < 3 < pressure[:, -1].std()
    earlier = real.sel(time="2013-02-28 21:00").item()
    np.testing.assert_allclose(members[:, 0, -1], pressure[:, 0] - earlier, atol=1e-3)

    before = record.sel(time=slice(None, "2013-02-28")).to_pandas()
    assert model.simulate(start, "2013-03-08", members=50, history=before).equals(members)
    assert len(model.simulate("2013-03-05", "2013-03-06", history=before[-1:])) == 25


def test_unusable_series_are_refused(model, fitted, record):
    for history, message in [
        (record.values, "with dates"),
        (record[::3], "steps of 10800 s"),
        (record[:, :2], "lacks the channels"),
        (record[-10:], "no complete row before the start"),
    ]:
        with pytest.raises(gg.InputError, match=message):
            model.simulate("2013", "2013-01-02", history=history)
    with pytest.raises(gg.InputError, match="cannot continue"):
        fitted("block_bootstrap").simulate("2013", "2013-01-02", history=record)
    with pytest.raises(gg.InputError, match="season and hour"):
        model.transform(model.sample(2).values)
    with pytest.raises(gg.InputError, match="steps in a row"):
        model.transform(record[:5])


def test_it_learns_what_a_gaussian_cannot(windows_of):
    """Rare upward jumps that fade: the changes are skewed, and the series has an arrow of time."""
    rng = np.random.default_rng(0)
    shocks = 0.2 * rng.standard_normal(8000) + 3 * (rng.random(8000) < 0.05)
    train = windows_of({"x": lfilter([1], [1, -0.8], shocks)})
    skews = {}
    for name, settings in (("autoregressive", {"epochs": 10}), ("seasonal_gaussian", {})):
        model = gg.fit(name, train, profile="smoke", progress=False, **settings)
        skews[name] = stats.skew(model.sample(300).diff("time"), axis=None)
    assert skews["autoregressive"] == pytest.approx(
        stats.skew(train.diff("time"), axis=None), rel=0.25
    )
    assert abs(skews["seasonal_gaussian"]) < 0.5


def test_a_checkpoint_gives_the_same_model(weather, tmp_path):
    options = {"profile": "smoke", "progress": False, "checkpoint": tmp_path / "fit.npz"}
    first, second = (gg.fit("autoregressive", weather.train[:30, :48], **options) for _ in "12")
    assert first.sample(2).equals(second.sample(2))
    assert first.history["validation"].equals(second.history["validation"])


def test_the_verdict_calls_the_bootstrap_a_copy(fitted, weather):
    assert gg.evaluate(weather, fitted("block_bootstrap").sample(300)).verdict == "copied"
