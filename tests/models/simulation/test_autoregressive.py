import numpy as np
import pytest
import torch
from scipy import stats
from scipy.signal import lfilter

import gaussgan_lib as gg
from gaussgan_lib.data.weather import load_weather
from gaussgan_lib.models.autoregressive.density import Density
from gaussgan_lib.models.autoregressive.network import Mixture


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


def test_the_mixture_gives_each_recorded_value_its_probability():
    """One logistic at 0.5 with scale 1, whole numbers from 0 to 3, a last value 2 and a pile 0."""
    values = np.arange(4)
    lower, upper = np.r_[-500, values[1:] - 0.5], np.r_[values[:-1] + 0.5, 1e4]
    targets = [lower, upper - lower, np.full(4, 2), np.sign(values - 2), np.sign(values)]
    output = np.tile(np.r_[np.log([0.1, 0.3, 0.6]), 0.1, 0.2, 0][:, None], 4)
    mixture = Mixture(torch.tensor(output[None]), torch.tensor(np.array([targets])))
    cells = stats.logistic.cdf(upper, 0.5) - stats.logistic.cdf(lower, 0.5)
    expected = 0.6 * cells + [0.3, 0, 0.1, 0]
    np.testing.assert_allclose(mixture.log_probability()[0].exp(), expected, atol=1e-9)
    np.testing.assert_allclose(mixture.percentile(torch.ones(1, 4).double())[0], expected.cumsum())


def test_training_and_drawing_share_one_network(model):
    seconds = model.calendar.starts[:1, None] + 3600.0 * np.arange(50)
    rows, kept = model._chains(model.sequences, seconds), ("features", "news", "context", "output")
    values, rng = np.full((50, 5), np.nan), np.random.default_rng(0)
    trace = model.process.run(model.net.weights(), rows, values, rng, kept)
    inputs = (torch.tensor(getattr(trace, name)[None]) for name in kept[:3])
    output = model.net.eval()(*inputs).detach().permute(2, 0, 1)
    np.testing.assert_allclose(output, trace.output, atol=5e-3)


def test_held_out_data_becomes_noise_and_spoiled_data_does_not(model, record, weather):
    noise = model.transform(record.sel(time=slice("2013", None)))
    assert noise.dims == ("time", "channel")
    assert_white(noise.values, 0.2)
    windows = weather.test[::7]
    assert model.transform(windows).shape[::2] == (len(windows), 5)
    rough = windows + 0.3 * np.random.default_rng(0).standard_normal(windows.shape)
    assert model.transform(rough).sel(channel="pressure").std() > 1.5


def test_a_long_run_is_steady_and_gives_its_noise_back(model):
    series = model.simulate("2030", "2037-12-31 23:00", seed=1)
    noise = model.transform(series).values
    assert_white(noise, 0.04)
    early, late = np.array_split(series.values[:, 0], 2)
    assert late.mean() == pytest.approx(early.mean(), abs=1)
    assert late.std() == pytest.approx(early.std(), rel=0.1)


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
        (record[-10:], "no value before the start"),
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


def test_an_interrupted_fit_goes_on_from_its_checkpoint(weather, tmp_path, monkeypatch):
    def fit(**options):
        train = weather.train[:30, :48]
        return gg.fit("autoregressive", train, profile="smoke", progress=False, **options)

    def observe(self, epoch, *rest):
        seen.append(epoch)
        if seen == [0, 1, 2]:
            raise KeyboardInterrupt
        return real_observe(self, epoch, *rest)

    unbroken, seen, real_observe = fit(), [], Density.observe
    monkeypatch.setattr(Density, "observe", observe)
    with pytest.raises(KeyboardInterrupt):
        fit(checkpoint=tmp_path / "fit.npz")
    resumed = fit(checkpoint=tmp_path / "fit.npz")
    assert seen == [0, 1, 2, 2, 3]
    assert resumed.sample(2).equals(unbroken.sample(2))


def test_the_verdict_calls_the_bootstrap_a_copy(fitted, weather):
    assert gg.evaluate(weather, fitted("block_bootstrap").sample(300)).verdict == "copied"


def test_chains_on_threads_give_what_one_run_gives(model, monkeypatch):
    seconds = model.calendar.starts[:1, None] + 3600.0 * np.tile(np.arange(50), (6, 1))
    rows = model._chains(model.sequences[np.zeros(6, int)], seconds)
    monkeypatch.setattr("gaussgan_lib.models.autoregressive.process.CHUNK", 100)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    drawn, next_numbers = np.full((2, 300, 5), np.nan), []
    for values, run in zip(drawn, (model.process.run, model.process.run_side_by_side), strict=True):
        rng = np.random.default_rng(0)
        run(model.net.weights(), rows, values, rng)
        next_numbers.append(rng.random())
    assert np.array_equal(*drawn) and next_numbers[0] == next_numbers[1]
