"""Faults that need no floor: a few samples are enough, and honest data never shows them."""

import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.evaluation.judge import Judge
from gaussgan_lib.evaluation.tails import tail_chance


def first(result):
    return result.verdict, result.findings["description"][0]


@pytest.mark.parametrize(("value", "words"), [(1e6, "1,000,000"), (-999, "-999"), (90, "90")])
@pytest.mark.parametrize("count", [3, 500])
def test_one_far_value(air_judge, make, value, words, count):
    samples = make.windows(make.air(10))[:count]
    samples[1, 40] = value
    verdict, text = first(air_judge(samples))
    assert verdict == "different" and f"of samples have a spike of {words} °C" in text


def test_a_far_value_that_no_window_holds(air, make):
    record = make.air(2)
    record.iloc[-2] = -5000
    assert "spike of -5,000" in first(gg.evaluate(air, record))[1]


def test_infinite_values_in_a_record_are_no_gaps(air, make):
    record = make.air(2)
    record.iloc[::5000] = np.inf
    with pytest.raises(gg.InputError, match="4 infinite values"):
        gg.evaluate(air, record)


def test_zero_padding(air_judge, make):
    samples = make.windows(make.air())
    samples[::10, 100:] = 0
    assert "is constant for 68 steps or more in 10% of samples" in first(air_judge(samples))[1]


def test_one_channel_of_three_is_copied_or_repeats(noise):
    data, samples = (
        gg.Split(noise(0, 200, channels=3), noise(1, 60, channels=3)),
        noise(2, 300, channels=3),
    )
    copied, repeated = samples.copy(), samples.copy()
    copied[:6, :, 1], repeated[..., 2] = (
        data.train.values[:6, :, 1],
        samples[np.arange(300) % 30, :, 2],
    )
    assert first(Judge(data)(copied)) == (
        "copied",
        "channel_1: 2% of the samples repeat training data",
    )
    assert first(Judge(data)(repeated))[1] == "channel_2: only 30 of the 300 samples are distinct"


def test_the_whole_training_set_of_counts_that_could_each_be_luck(make):
    data = gg.split(make.rng.poisson(0.1, (30000, 1)), 24)
    assert Judge(data)(data.train.values[::8]).verdict == "copied"


def test_negative_rain(make):
    samples = make.windows(make.rain(4))
    samples[5, 5] = -1
    assert "spike of -1" in first(gg.evaluate(make.rain(6), samples))[1]


def test_a_spike_within_the_range_of_a_drifting_record(make):
    record, fresh = ((np.linspace(0, 1000, 12000) + make.noise(12000, 0.9))[:, None] for _ in "ab")
    samples = make.windows(fresh, 48)
    samples[7, 20] += 500
    assert "jump by up to" in first(Judge(gg.split(record, 48))(samples))[1]


@pytest.mark.parametrize(
    "draw", [lambda rng, n: rng.standard_t(1.5, n), lambda rng, n: rng.lognormal(0, 2, n)]
)
def test_heavy_tails_are_not_far_values(draw):
    for rng in map(np.random.default_rng, range(8)):
        result = Judge(gg.split(draw(rng, (100, 24, 1))))(draw(rng, (1000, 24, 1)))
        assert "far values" not in set(result.faults["aspect"])


def test_tail_chance_is_calibrated_for_a_pareto_tail():
    draws = np.random.default_rng(0).pareto(2, (4000, 51)) + 1
    chances = np.array([tail_chance(row[1:], row[0], np.inf) for row in draws])
    assert np.mean(chances < 0.01) == pytest.approx(0.01, abs=0.005)


@pytest.mark.parametrize(
    ("count", "dead", "words"),
    [(4, 4, "is constant at 5 °C in all samples"), (300, 30, "is constant in 10% of samples")],
)
def test_a_dead_channel(air_judge, make, count, dead, words):
    samples = make.windows(make.air())[:count]
    samples[:dead] = 5
    verdict, text = first(air_judge(samples))
    assert verdict == "different" and text.startswith(f"air {words}")


def test_plain_faults_show_where_the_real_data_is_too_short_for_a_floor(noise):
    judge, samples = Judge(gg.Split(noise(0, 12), noise(1, 4))), noise(2, 50)
    assert judge(samples).verdict == "inconclusive"
    assert judge(samples * [1, 0]).verdict == "different"
    assert judge(judge.data.train).verdict == "copied"


@pytest.mark.parametrize(("distinct", "jitter"), [(30, 0), (400, 0), (60, 0.01)])
def test_repeated_samples(air_judge, make, distinct, jitter):
    pool = make.rng.permutation(make.windows(make.air(10)))[:distinct]
    samples = np.resize(pool, (450, 168, 1)) + jitter * make.rng.standard_normal((450, 168, 1))
    verdict, text = first(air_judge(make.rng.permutation(samples)))
    assert verdict == "different" and text.endswith("of the 450 samples are distinct")
    assert int(text.split()[1]) == pytest.approx(distinct, rel=0.25)


def test_a_record_that_repeats_itself(air, make):
    record = make.air(4)
    record[:] = np.resize(record.to_numpy()[:8765], record.shape)
    verdict, text = first(gg.evaluate(air, record))
    assert verdict == "different" and text.endswith(
        "of the synthetic record repeats an earlier part"
    )


def test_repeats_that_real_data_has_too(make):
    """A machine runs one of a few programmes."""
    programmes = make.rng.standard_normal((20, 48, 1))
    real, samples = (programmes[make.rng.integers(20, size=count)] for count in (300, 900))
    assert Judge(gg.split(real))(samples).verdict == "consistent"


@pytest.mark.parametrize(
    "disguise",
    [lambda x: x, lambda x: x + 2, lambda x: 1.8 * x + 32, lambda x: x.astype(np.float32).round(1)],
    ids=["exact", "offset", "scale", "rounded"],
)
def test_one_copy_in_a_hundred_at_any_shift(air_judge, make, disguise):
    samples, train = make.windows(make.air(20))[:1000], air_judge.real.train.tape.values
    samples[::100] = disguise(make.rng.permutation(make.windows(train, stride=101))[:10])
    verdict, text = first(air_judge(samples))
    assert verdict == "copied" and text.startswith("1% of the samples repeat training data")


def sparse_counts(rng, steps):
    return rng.poisson(0.04, steps)


def categories(rng, steps):
    spell = np.cumsum(rng.random(steps) < 0.05)
    return rng.integers(4, size=spell[-1] + 1)[spell]


def switch(rng, steps):
    return np.cumsum(rng.random(steps) < 0.02) % 2


@pytest.mark.parametrize("draw", [sparse_counts, categories, switch])
@pytest.mark.parametrize("length", [24, 168])
def test_honest_discrete_data_is_never_accused(make, draw, length):
    for _ in range(4):
        real, fresh = (pd.DataFrame({"n": draw(make.rng, 17532)}, make.hours(2)) for _ in range(2))
        faults = gg.evaluate(gg.split(real, length), fresh).faults
        assert not {"copies", "repeats"} & set(faults["aspect"])


@pytest.mark.parametrize("draw", [sparse_counts, categories])
def test_copies_of_discrete_data(make, draw):
    data = gg.split(pd.DataFrame({"n": draw(make.rng, 35064)}, make.hours(4)))
    samples = make.windows(draw(make.rng, 168 * 1000)[:, None]).astype(float)
    samples[::100] = make.rng.permutation(data.train.values)[:10]
    assert Judge(data)(samples).verdict == "copied"


@pytest.mark.parametrize("standardise", [False, True])
def test_a_split_whose_sides_share_steps_is_repaired_or_refused(make, caplog, standardise):
    windows = make.windows(make.noise(3000, 0.9).reshape(-1, 2), 24, stride=1)
    if standardise:
        windows = (windows - windows.mean(1, keepdims=True)) / windows.std(1, keepdims=True)
    data = gg.Split(windows[:1000], windows[1000:])
    assert len(data.train) == 1000 and 16 <= len(windows) - 1000 - len(data.test) <= 23
    assert "are left out" in caplog.text
    with pytest.raises(gg.InputError, match="overlap"):
        gg.Split(*np.split(make.rng.permutation(windows), [1000]))


def test_a_reset_that_falls_between_the_real_windows_is_no_jump(make):
    def record(start):
        time = pd.date_range(start, periods=1200, freq="MS", name="time")
        return pd.DataFrame({"x": make.noise(1200, 0.6), "counter": np.arange(1200) % 24}, time)

    assert "far values" not in set(gg.evaluate(record("1900"), record("2020")).faults["kind"])


def test_smoothing_is_named_before_the_near_repeats_that_it_causes(motion_judge):
    faults = motion_judge(gg.spoil(motion_judge.data.test, "smoothing", 1)).faults
    assert "repeats" in set(faults["kind"]) and faults["kind"][0] != "repeats"
