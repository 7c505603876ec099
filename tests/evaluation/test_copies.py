import numpy as np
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
