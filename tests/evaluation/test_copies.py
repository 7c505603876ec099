import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.evaluation.judge import Judge


@pytest.mark.parametrize(("shift", "noise"), [(0, 0), (0, 0.1), (7, 0), (13, 0.05)])
@pytest.mark.parametrize("kind", ["weather", "motion"])
def test_a_tenth_of_shifted_noisy_copies(request, kind, shift, noise):
    judge, fresh = (request.getfixturevalue(name) for name in (f"{kind}_judge", f"fresh_{kind}"))
    train, length, rng = judge.data.train, fresh.shape[1], np.random.default_rng(0)
    stride = int(train["position"][1] - train["position"][0])
    rows = rng.choice(np.flatnonzero(np.diff(train["position"]) == stride), len(fresh) // 10)
    longer = np.concatenate([train.values[rows], train.values[rows + 1, -stride:]], axis=1)
    samples = fresh.values.copy()
    samples[: len(rows)] = gg.spoil(longer[:, shift : shift + length], "noise", noise)
    result = judge(samples)
    assert result.verdict == "copied"
    assert result.findings["description"][0].endswith("of the samples repeat training data")


def test_held_out_data_is_no_copy(weather_judge, motion_judge):
    for judge in (weather_judge, motion_judge):
        assert judge(judge.data.test).verdict == "consistent"
        assert judge(judge.data.train).verdict == "copied"


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: np.sin(0.4 * np.arange(64)[:, None] + rng.uniform(0, 7, (n, 1, 1))),
        lambda rng, n: np.sin(np.arange(24)[:, None] * rng.uniform(0, 0.1, (n, 1, 5))),
        lambda rng, n: (np.arange(96)[:, None] + rng.integers(24, size=(n, 1, 1))) % 24.0,
    ],
    ids=["one sine", "smooth", "periodic"],
)
def test_honest_samples_of_simple_data_are_no_copies(draw):
    for rng in map(np.random.default_rng, range(3)):
        assert (
            Judge(gg.Split(draw(rng, 300), draw(rng, 80)))(draw(rng, 400)).verdict == "consistent"
        )


def test_replaying_the_last_year_is_a_copy(make):
    """The user of a whole record does not know which part is held out, nor did the generator."""
    record = make.air()
    last = record[-8760:]
    again = last.set_axis(last.index + pd.Timedelta(days=365))
    report = gg.evaluate(record, again)
    assert report.verdict == "copied"
    assert report.findings["description"][0] == "100% of the samples repeat held-out data"
    fresh = make.air(1, "2007-01-01")
    assert list(gg.compare(record, {"again": again, "fresh": fresh}).index) == ["fresh", "again"]


@pytest.mark.parametrize(("share", "noise", "offset"), [(0.05, 0, 0), (0.3, 0.1, 0), (0.1, 0, 1)])
def test_some_copies_of_the_held_out_part(make, share, noise, offset):
    record, samples = make.air(), make.windows(make.air())
    count = round(share * len(samples))
    copies = make.windows(record[-2 * 8760 :], first=5)[:count]
    samples[:count] = gg.spoil(copies, "noise", noise) + offset
    assert gg.evaluate(record, samples).verdict == "copied"


def test_held_out_data_of_a_split_is_a_control(air_judge, make):
    assert "100% of the samples repeat held-out data" in air_judge(air_judge.data.test).notes[-1]
    assert not any("repeat" in note for note in air_judge(make.windows(make.air())).notes)


def test_planted_defects_are_not_caught_as_copies(noise):
    whole, fresh = noise(0, 300), noise(1, 100)
    found = gg.evaluate(whole, fresh, sensitivity=True).sensitivity
    assert not found["finding"].str.contains("held-out").any()
    assert found.equals(gg.evaluate(gg.split(whole), fresh, sensitivity=True).sensitivity)
