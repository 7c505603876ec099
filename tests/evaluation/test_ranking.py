import json
import logging

import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.cli import main
from gaussgan_lib.evaluation.judge import Judge
from gaussgan_lib.evaluation.ranking import Entrant


@pytest.fixture(scope="module")
def data(noise):
    real, groups = noise(0, 300, length=24), np.arange(300) // 30
    return gg.Split(real[:240], real[240:], groups[:240], groups[240:])


@pytest.fixture(scope="module")
def table(data, noise):
    sets = {
        "copies": data.train,
        "few": noise(1, 5, length=24),
        "wide": 2 * noise(2, 200, length=24),
        "good": noise(3, 200, length=24),
        "a little wide": 1.3 * noise(4, 200, length=24),
        "good again": noise(5, 100, length=24),
    }
    return gg.compare(data, sets)


def test_the_nearest_comes_first_and_copies_last(table):
    assert set(table.index[:2]) == {"good", "good again"}
    assert list(table.index[2:]) == ["a little wide", "wide", "few", "copies"]
    assert table.loc["copies", "verdict"] == "copied"
    assert table.loc["copies", "distance"] < table.loc["a little wide", "low"]


def test_only_worse_sets_are_called_worse(table):
    assert list(table.index[table["p_worse"] < 0.05]) == ["a little wide", "wide"]
    assert table.loc["few"].drop("verdict").isna().all()


def test_it_agrees_with_each_report(table, data, noise):
    report, row = gg.evaluate(data, 2 * noise(2, 200, length=24)), table.loc["wide"]
    assert (row["distance"], row["verdict"]) == (report.distance, report.verdict)
    assert 1 < row["low"] < row["distance"] < row["high"]


def test_a_set_that_repeats_the_held_out_part_never_wins_unnoticed(data, noise, caplog):
    sets = {"leaky": data.test, "wide": 1.3 * noise(4, 200, length=24)}
    whole = np.concatenate([data.train, data.test])
    table = gg.compare(whole, sets, groups=np.arange(300) // 30)
    assert table["verdict"].to_dict() == {"wide": "different", "leaky": "copied"}
    assert table.index[0] == "wide" and not caplog.messages
    assert gg.compare(data, sets).index[0] == "leaky"
    (warning,) = caplog.messages
    assert warning.startswith("leaky: ") and "repeat held-out data" in warning


def test_a_record_and_windows_are_ranked_at_one_length(make):
    real, record, other = (make.load(0.5) for _ in range(3))
    sets = {"record": record, "windows": make.windows(other + 25, 48, 24)}
    table = gg.compare(real, sets)
    assert list(table.index) == ["record", "windows"] and table["p_worse"].iloc[1] < 0.05
    assert table["distance"].iloc[0] == gg.evaluate(real, record, length=48).distance


def test_another_cut_of_the_real_data_does_not_make_a_draw_worse(make):
    judge = Judge(gg.split(make.load(1), 24))
    first, second = (make.windows(make.load(1), 24) for _ in range(2))
    own, at_noon = judge.reference_for(first), judge.reference_for(np.roll(first, 12, axis=1))
    best = Entrant(own.distance(first), own, first)
    unlucky = Entrant(at_noon.distance(second), at_noon, second)
    assert unlucky.estimate.p_beyond(best.estimate) < 0.001 and unlucky.p_beyond(best) > 0.025


def test_bad_input_is_named(data, noise):
    with pytest.raises(gg.InputError, match="by name"):
        gg.compare(data, [data.test])
    with pytest.raises(gg.InputError, match=r"In judging narrow: .* 1 channels"):
        gg.compare(data, {"fine": data.test, "narrow": noise(1, 50, 24, channels=1)})
    with pytest.raises(gg.InputError, match=r"No distance .* 8 steps"):
        gg.compare(noise(0, 100, length=8), {"short": noise(1, 100, length=8)})


def test_the_command_ranks_the_files_in_the_real_datas_folder(make, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    real = make.load(0.3)
    for name, frame in {
        "real": real,
        "a": real,
        "b": make.load(0.3) * 2,
        "c": make.load(0.3),
    }.items():
        frame.to_csv(f"{name}.csv")
    command = ["evaluate", ".", "a.csv", "b.csv", "c.csv", "--length", "24"]
    assert main(command) == 0
    header, *rows = (line.split() for line in capsys.readouterr().out.splitlines()[:4])
    assert header == ["distance", "low", "high", "verdict", "p_worse"]
    assert [(row[0], row[4]) for row in rows] == [
        ("c.csv", "consistent"),
        ("b.csv", "different"),
        ("a.csv", "copied"),
    ]
    assert main(["evaluate", "real.csv", "a.csv", "b.csv", "--length", "24", "--json"]) == 1
    saved = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert pd.DataFrame(saved["ranking"])["name"].tolist() == ["b.csv", "a.csv"]
    assert main([*command, "--html", "page.html"]) == 2


def test_a_monitor_falls_as_an_autoregression_is_learned(data):
    """Gradient descent on the likelihood, from white noise."""
    distance, train, rng = gg.monitor(data.train), data.train.values, np.random.default_rng(1)
    before, after, memory, curve = train[:, :-1], train[:, 1:], 0.0, []
    for _ in range(5):
        samples = rng.standard_normal((300, 24, 2)) * train.std()
        for step in range(1, 24):
            samples[:, step] = (
                memory * samples[:, step - 1] + (1 - memory**2) ** 0.5 * samples[:, step]
            )
        curve.append(distance(samples))
        memory += 0.6 * np.mean(before * (after - memory * before)) / before.var()
    assert (np.diff(curve) < 0).all() and curve[0] > 4 and curve[-1] < 1.5


def test_a_monitor_takes_overlapping_windows_and_no_held_out_data(weather, caplog):
    with caplog.at_level(logging.WARNING):
        distance = gg.monitor(weather.train)
    assert not caplog.messages
    fresh = gg.weather("simulated", years=(2010, 2014), seed=1).test
    assert distance(fresh) < 1.5 < distance(gg.spoil(fresh, "smoothing", 0.2))
    with pytest.raises(gg.InputError, match="needs 10 samples"):
        distance(fresh[:3])
    with pytest.raises(gg.InputError, match="whole split"):
        gg.monitor(weather)
