"""The benchmark's files are made up here, in their real shapes, and served on the loopback."""

import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.data.download import download
from gaussgan_lib.data.download.benchmarks import BENCHMARK_FILES
from gaussgan_lib.data.named import DataSet


def made_up(name):
    file = BENCHMARK_FILES[name]
    steps = np.random.default_rng(0).normal(size=(file.rows, len(file.channels)))
    return pd.DataFrame(50 + steps.cumsum(axis=0).round(3), columns=file.channels)


def put(table, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, index=False)
    return path


def test_a_benchmark_is_fetched_once_scaled_and_cut(fake, stored):
    table = made_up("stocks")
    fake.file = table.to_csv(index=False).encode()
    assert DataSet.of("stocks").needs_download
    data = gg.benchmark("Stocks")
    scaled = ((table - table.min()) / (table.max() - table.min())).values
    assert data.everything.shape == (3662, 24, 6)
    np.testing.assert_allclose(
        data.everything[[0, 1, -1]], [scaled[:24], scaled[1:25], scaled[-24:]]
    )
    assert data.train["position"].max() + 24 <= data.test["position"].min()
    assert stored() == ["stocks.csv"]

    fake.file = b"gone"
    assert not DataSet.of("stocks").needs_download
    assert DataSet.of({"source": "stocks", "length": 64}).load().everything.shape == (3622, 64, 6)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda table: table[:3000].to_csv(index=False),
        lambda table: table.drop(columns="Low").to_csv(index=False),
        lambda table: table.assign(Low=np.nan).to_csv(index=False),
        lambda table: "<html>Sign in</html>",
        lambda table: "",
    ],
)
def test_another_table_is_not_kept(fake, stored, spoil):
    fake.file = spoil(made_up("stocks")).encode()
    with pytest.raises(gg.InputError, match="is not the Stocks table, of 3,685 rows"):
        gg.benchmark("stocks")
    assert stored() == []


@pytest.mark.parametrize("place", ["other/ETTh1.csv", "benchmark/etth1.csv.gz", "ETTh1.csv"])
def test_a_copy_in_the_data_folder_is_used(tmp_path, place):
    table = made_up("etth1")
    table.insert(0, "date", pd.date_range("2016-07-01", periods=len(table), freq="h"))
    path = put(table, tmp_path / "data" / place)
    assert download("etth1") == path


def test_a_copy_may_have_its_authors_name_and_lack_its_last_row(tmp_path):
    put(made_up("stocks")[:-1], tmp_path / "data" / "timegan" / "stock_data.csv")
    assert len(gg.benchmark("stocks").everything) == 3661


def test_a_users_file_of_the_same_name_is_left_alone(fake, tmp_path):
    fake.file = made_up("stocks").to_csv(index=False).encode()
    own = pd.DataFrame({"price": [1, 2]})
    put(own, tmp_path / "data" / "mine" / "stocks.csv")
    path = download("stocks")
    assert path == tmp_path / "data" / "benchmark" / "stocks.csv"
    put(own, path)
    with pytest.raises(gg.InputError, match="Move or delete it"):
        download("stocks")
    assert pd.read_csv(path).equals(own)


def test_sines_follow_their_formula_and_are_labelled_simulated(stored):
    data = gg.benchmark("sines")
    assert data.everything.shape == (10_000, 24, 5)
    assert "simulated" in data.source
    angles = np.arcsin(2 * data.everything.values[:, :3] - 1)
    phase, frequency = angles[:, 0], angles[:, 1] - angles[:, 0]
    np.testing.assert_allclose(angles[:, 2], phase + 2 * frequency, atol=1e-9)
    for drawn in (phase, frequency):
        np.testing.assert_allclose(np.quantile(drawn, [0, 0.5, 1]), [0, 0.05, 0.1], atol=1e-3)
    assert download("sines") is None
    assert stored() == []


@pytest.mark.parametrize(
    ("name", "length", "message"),
    [
        ("sine", 24, "Did you mean 'sines'"),
        ("stocks", 0, "whole number"),
        ("sines", 10**8, "horter"),
    ],
)
def test_bad_arguments_are_refused_before_any_download(name, length, message):
    with pytest.raises(gg.InputError, match=message):
        gg.benchmark(name, length)
