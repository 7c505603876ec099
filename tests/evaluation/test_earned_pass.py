"""`consistent` rules out gross faults, under drift too, wherever windows start."""

import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.evaluation.floor import MARGIN, TightFloor, walk_variance
from gaussgan_lib.evaluation.judge import Judge


@pytest.fixture(scope="module")
def drifting():
    """A simulated price and a sawtooth load; alternate blocks of 96 steps play the generator."""
    rng, steps = np.random.default_rng(0), np.arange(96 * 200)
    price = 100 * np.exp(np.cumsum(0.0001 + 0.004 * rng.standard_normal(len(steps))))
    load = np.cumsum(rng.exponential(size=len(steps)) ** 2 - 2) / 10
    record, is_fresh = np.column_stack([price, load]), steps // 96 % 2 == 1
    real = pd.DataFrame(np.where(is_fresh[:, None], np.nan, record), columns=["price", "load"])
    return Judge(gg.split(real.rename_axis("step").reset_index(), 24)), record[is_fresh].reshape(
        -1, 24, 2
    )


def test_samples_that_cover_a_drifting_record_pass(drifting):
    judge, samples = drifting
    for covering in (samples, samples[: len(samples) * 4 // 5]):
        result = judge(covering)
        assert result.verdict == "consistent" and result.blind_spots.empty


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: x * [0.5, 1],
        lambda x: x + [0, 1] * x.std(axis=(0, 1)),
        lambda x: x - [1, 0] * x.std(axis=(0, 1)),
        lambda x: x + [1, 0] * (x - x.mean(axis=1, keepdims=True)),
        lambda x: x[:, ::-1],
        lambda x: x[len(x) // 2 :],
    ],
    ids=["halved", "raised", "lowered", "twice the spread", "reversed", "second half only"],
)
def test_gross_faults_on_a_drifting_record_do_not(drifting, spoil):
    judge, samples = drifting
    assert judge(spoil(samples)).verdict in ("different", "inconclusive")


def test_a_hidden_gap_is_given_in_the_users_units(drifting):
    judge, samples = drifting
    shift = 1.2 * samples[..., 1].std()
    result = judge(samples + np.array([0, shift]))
    assert result.verdict == "inconclusive"
    spot = result.blind_spots.iloc[0]
    assert (spot["channel"], spot["aspect"]) == ("load", "level") and spot["description"] in str(
        result
    )
    assert float(spot["description"].split()[4]) == pytest.approx(shift, rel=0.05)


def test_a_shift_far_beyond_any_drift_is_a_fault(drifting):
    judge, samples = drifting
    assert judge(samples + np.array([0, 100 * samples[..., 1].std()])).verdict == "different"


@pytest.mark.parametrize("geometric", [False, True])
def test_independent_random_walks_are_not_rejected(geometric):
    def walk(rng):
        steps = rng.standard_normal((4000, 2)).cumsum(axis=0)
        return np.exp(0.005 * steps) if geometric else steps

    verdicts = [
        gg.evaluate(walk(rng), walk(rng)).verdict for rng in map(np.random.default_rng, range(12))
    ]
    assert verdicts.count("inconclusive") >= 10


def test_few_samples_cannot_rule_out_a_gross_fault(noise):
    def draw(seed, count):
        return noise(seed, count) + 4 * np.random.default_rng(seed).standard_normal((count, 1, 2))

    judge = Judge(gg.Split(draw(0, 200), draw(1, 60)))
    assert judge(draw(2, 300)).verdict == "consistent"
    assert all(
        judge(draw(seed, 12) + np.array([4.3, 0])).verdict != "consistent" for seed in range(3, 23)
    )


def test_the_tight_floor_ignores_a_trend():
    noise = np.random.default_rng(0).standard_normal((600, 500))
    gaps = TightFloor(600).gaps(noise + np.linspace(0, 0.5, 600)[:, None], np.zeros(1), 10**6)
    assert np.median(gaps.floor) / MARGIN == pytest.approx(np.sqrt(2 / 600), rel=0.05)


def test_walk_variance_is_that_of_the_gap_between_two_walks():
    steps, group = np.random.default_rng(0).standard_normal((600, 1000)), np.arange(600) // 60
    assert walk_variance(steps.cumsum(axis=0), group).mean() == pytest.approx(400, rel=0.08)
    assert not walk_variance(steps, group).any()


@pytest.mark.parametrize("end", [0, 1])
def test_lost_modes(air_judge, make, end):
    samples = make.windows(make.air())
    level = samples.mean(axis=(1, 2)) * (1 - 2 * end)
    result = air_judge(samples[level > np.quantile(level, 0.3)])
    assert f"like the {('lowest', 'highest')[end]} real ones are too rare" in " ".join(
        result.faults["description"]
    )


@pytest.fixture(scope="module")
def office():
    rng, time = np.random.default_rng(1), pd.date_range("2001", "2006", freq="h", name="time")
    at_work = (time.hour >= 7) & (time.hour < 17) & (time.day_of_week < 5)
    noise = (
        pd.Series(rng.standard_normal(len(time))).ewm(alpha=0.15, adjust=False).mean().to_numpy()
    )
    return pd.DataFrame({"load": 200 + 50 * at_work + 6 * noise * (1.85 / 0.15) ** 0.5}, time)


@pytest.mark.parametrize("length", [24, 168])
def test_windows_may_start_at_any_hour_or_weekday(office, make, length):
    judge, fresh = Judge(gg.split(office, length)), make.load(4)
    starts = [{"first": 0}, {"first": 55}, {"stride": 24}, {"stride": 1}, {"stride": 197}]
    verdicts = [judge(make.windows(fresh[:20000], length, **it)).verdict for it in starts]
    assert verdicts.count("consistent") >= len(starts) - 1 and "copied" not in verdicts
    assert judge(make.windows(fresh[::-1].rolling(3, 1).mean(), length, 197)).verdict == "different"


@pytest.mark.parametrize("block", [48, 168])
def test_nor_do_regular_gaps_matter(office, make, block):
    real = office[np.arange(len(office)) // block % 2 == 0]
    samples = make.windows(make.load(1), 24, stride=1)
    assert Judge(gg.split(real, 24))(samples).verdict == "consistent"


def test_days_that_are_all_sundays_are_no_other_start(office, make):
    sundays = make.windows(make.load(3, "2001-01-07"), 24, stride=168)
    assert Judge(gg.split(office, 24))(sundays).verdict == "different"


def test_a_record_may_start_at_any_hour_or_weekday(office, make):
    data = gg.split(office)
    starts = [f"2010-03-0{day} {3 * day}:00" for day in range(1, 8)]
    assert sum(gg.evaluate(data, make.load(2, it)).verdict == "consistent" for it in starts) >= 6


def test_calm_windows_keep_their_share_when_overlapping_ones_are_thinned(make):
    data, fresh = gg.split(make.rain(6), 24), make.rain(1.5)
    assert Judge(data)(make.windows(fresh, 24, stride=1)).verdict != "different"


def test_wide_data_is_judged_in_blocks_of_related_channels(noise):
    def draw(seed, count):
        own = noise(seed, count, 24, 70)
        return own + np.roll(own, 35, axis=2) * 0.8

    judge, samples = Judge(gg.Split(draw(0, 100), draw(1, 30))), draw(2, 100)
    assert judge(samples).verdict == "consistent"
    samples[..., 40] = draw(3, 100)[..., 40]
    top = judge(samples).findings.iloc[0]
    assert top["channel"] in ("channel_5", "channel_40") and top["kind"] == "relation"
