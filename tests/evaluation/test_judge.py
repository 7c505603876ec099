import numpy as np
import pytest
import xarray as xr
from scipy import stats

import gaussgan_lib as gg
from gaussgan_lib.evaluation.finding import Finding
from gaussgan_lib.evaluation.judge import Judge
from gaussgan_lib.evaluation.mismatch import scale_mismatch
from gaussgan_lib.evaluation.sensitivity import in_real_form


def within_five_per_cent(verdicts):
    alarms = sum(verdict != "consistent" for verdict in verdicts)
    return alarms <= stats.binom.ppf(0.95, len(verdicts), 0.05)


def by_subject(windows, seed):
    groups = np.random.default_rng(seed).permutation(np.unique(windows["group"]))
    train, test, fresh = (windows[np.isin(windows["group"], g)] for g in np.split(groups, [12, 18]))
    return Judge(gg.Split(train, test))(fresh.values).verdict


def everyone(data, step=1):
    return xr.concat([data.train, data.test], "sequence")[::step]


def test_false_alarms_when_other_subjects_play_the_generator(motion):
    windows = everyone(motion, 4)
    assert within_five_per_cent([by_subject(windows, seed) for seed in range(40)])


def test_false_alarms_on_real_subjects(real_file):
    real_file("motion/motionsense.zip")
    windows = everyone(gg.motion("motionsense", "Jogging"))
    assert within_five_per_cent([by_subject(windows, seed) for seed in range(20)])


def test_false_alarms_on_fresh_overlapping_seasonal_years(weather_judge):
    draws = (gg.weather("simulated", years=(2010, 2014), seed=seed) for seed in range(1, 16))
    assert within_five_per_cent([weather_judge(draw.test.values).verdict for draw in draws])


def test_many_samples_of_a_perfect_generator_pass(noise):
    judges = (Judge(gg.Split(noise(seed, 200), noise(seed + 100, 50))) for seed in range(10))
    assert within_five_per_cent([judge(noise(999, 2000)).verdict for judge in judges])


def test_round_off_and_order_are_no_faults(weather_judge):
    fresh = gg.weather("simulated", years=(2010, 2014), seed=2).test.values
    shuffled = np.random.default_rng(0).permutation(fresh)
    for samples in (shuffled.astype(np.float32), fresh.round(3)):
        assert weather_judge(samples).verdict == "consistent"


@pytest.mark.filterwarnings("error")
def test_constant_discrete_duplicated_and_badly_scaled_channels(noise):
    def draw(seed, count):
        x = noise(seed, count, channels=1)
        return np.concatenate([x, x, 0 * x, 0 * x + 7, x > 0, x.round(), 1e6 + x, 1e-12 * x], 2)

    judge = Judge(gg.Split(draw(0, 200), draw(1, 60)))
    assert judge(draw(2, 300).astype(np.float32)).verdict == "consistent"
    assert judge(draw(2, 300) + np.eye(8)[3]).findings["channel"][0] == "channel_3"
    assert judge(draw(2, 300) * 1e30).verdict == "different"


@pytest.mark.parametrize(
    ("defect", "strength"),
    [
        ("noise", 0.05),
        ("smoothing", 0.2),
        ("time_reversal", 0.5),
        ("scrambled_phases", 0.3),
        ("mixed_channels", 0.5),
        ("lost_between_variance", 0.7),
        ("clipped_tails", 0.3),
        ("white_noise", 0.3),
    ],
)
def test_a_fault_in_one_channel_is_caught_and_named(weather_judge, fresh_weather, defect, strength):
    result = weather_judge(gg.spoil(fresh_weather, defect, strength, channel="temperature"))
    assert (result.verdict, result.findings["channel"][0]) == ("different", "temperature")
    assert result.p_value == result.findings["p_adjusted"].min() < 0.05


@pytest.mark.parametrize("defect", ["noise", "time_reversal", "mixed_channels", "white_noise"])
def test_power_despite_differences_between_subjects(motion_judge, fresh_motion, defect):
    spoiled = in_real_form(gg.spoil(fresh_motion, defect, 0.5), fresh_motion.values)
    assert motion_judge(spoiled).verdict == "different"


def test_findings_give_size_and_units(weather_judge, fresh_weather):
    def sentence(samples, aspect):
        return weather_judge(samples).faults.set_index(["channel", "aspect"])["description"][aspect]

    damped, raised = fresh_weather.copy(), fresh_weather.copy()
    damped[..., 2] = 1015 + 0.6 * (damped[..., 2] - 1015)
    raised[..., 2] += 12
    start, _, end = sentence(damped, ("pressure", "changes")).partition("% ")
    assert (start[:-2], end) == ("pressure: hourly changes are ", "too small")
    assert int(start[-2:]) == pytest.approx(40, abs=3)
    words = sentence(raised, ("pressure", "level")).split()
    assert words[-3:] == ["hPa", "too", "high"] and float(words[-4]) == pytest.approx(12, abs=1.5)


def test_the_discriminant_finds_a_fault_spread_thinly_over_all_channels(noise):
    real, groups = noise(0, 500, channels=10), np.arange(500) // 25
    judge = Judge(gg.Split(real[:400], real[400:], groups[:400], groups[400:]))
    faults = judge(1.06 * noise(2, 2000, channels=10)).faults.set_index("aspect")
    assert faults["channel"]["discriminant"] == "all channels"


def test_a_collapsed_generator_is_different(weather_judge, fresh_weather):
    result = weather_judge(fresh_weather[[3] * 200])
    assert result.verdict == "different" and "only 1 of the 200" in result.faults["description"][0]


def test_too_little_data_says_what_would_be_enough(motion, motion_judge, fresh_motion, noise):
    def subjects(*train):
        return gg.Split(motion.train[np.isin(motion.train["group"], train)], motion.test[:59])

    for result, advice in [
        (Judge(subjects(1))(fresh_motion), "at least 3 are needed"),
        (Judge(subjects(1, 2))(fresh_motion), "times as much data"),
        (motion_judge(fresh_motion[:5]), "10 are needed"),
        (Judge(gg.Split(noise(0, 12), noise(1, 4)))(noise(2, 99)), "at least 30 are needed"),
        (Judge(gg.Split(noise(0, 99, 5), noise(1, 30, 5)))(noise(2, 99, 5)), "at least 12"),
    ]:
        assert result.verdict == "inconclusive" and advice in str(result)


def test_drift_is_noted(noise, weather_judge, fresh_weather):
    judge = Judge(gg.Split(noise(0, 200), 1.5 * noise(1, 50), np.arange(200) // 25, [9] * 50))
    assert "held-out data itself differs" in str(judge(noise(2, 100)))
    assert weather_judge(fresh_weather).notes == []


@pytest.mark.parametrize(
    ("rescale", "words"),
    [
        (lambda x: (x - x.min((0, 1))) / np.ptp(x, (0, 1)), "scaled to [0, 1]"),
        (lambda x: (x - x.mean((0, 1))) / x.std((0, 1)), "standardised"),
        (lambda x: x + 273.15 * np.eye(11)[0], "temperature runs from"),
    ],
)
def test_a_mismatch_of_scale_is_named(weather_judge, fresh_weather, rescale, words):
    result = weather_judge(rescale(fresh_weather.values))
    assert result.verdict == "different"
    assert result.notes[0].startswith("Scale mismatch") and words in result.notes[0]


def test_constant_samples_are_not_called_scaled(noise):
    result = Judge(gg.Split(noise(0, 100), noise(1, 40)))(np.zeros((50, 48, 2)))
    assert result.verdict == "different" and "scaled to" not in str(result)


def test_rejects_agrees_with_the_verdict(weather_judge, fresh_weather):
    cases = {
        "consistent": fresh_weather,
        "different": gg.spoil(fresh_weather, "noise", 0.05),
        "copied": gg.spoil(fresh_weather, "copies", 0.2, train=weather_judge.data.train),
        "inconclusive": fresh_weather[:5],
    }
    for verdict, samples in cases.items():
        assert weather_judge(samples).verdict == verdict
        assert weather_judge.rejects(samples.values) == (verdict in ("different", "copied"))


def test_lost_modes_are_a_wrong_mix(noise):
    def draw(seed, count, liveliest):
        scales = np.random.default_rng(seed).uniform(1, liveliest, (count, 1, 1))
        return scales * noise(seed, count)

    judge = Judge(gg.Split(draw(0, 400, 4), draw(1, 100, 4)))
    assert judge(draw(2, 300, 4)).verdict == "consistent"
    assert "mix" in set(judge(draw(2, 300, 3)).faults["aspect"])


def test_white_noise_is_not_blamed_on_standardisation(motion_judge, fresh_motion):
    top = motion_judge(gg.spoil(fresh_motion, "white_noise", 1)).findings["aspect"][0]
    assert "level" not in top and "spread" not in top


@pytest.mark.parametrize("factor", [0.6, 0.8])
def test_rain_is_not_taken_for_standardised(make, factor):
    real, samples = (make.windows(make.rain(1)) for _ in range(2))
    real, samples = 1.5 * real / real.std(), 1.5 * factor * samples / samples.std()
    assert scale_mismatch(real, samples, ["rain"]) == []
    standardised = (samples - samples.mean()) / samples.std()
    assert "standardised" in scale_mismatch(5 * real, standardised, ["rain"])[0]


def test_a_test_that_cannot_be_computed_forbids_a_pass(motion_judge, fresh_motion, monkeypatch):
    assert motion_judge(fresh_motion).verdict == "consistent"
    failed = Finding("x", "copies", np.nan, np.nan, "")
    monkeypatch.setattr(motion_judge, "_copy_finder", lambda samples: failed)
    result = motion_judge(fresh_motion)
    assert result.verdict == "inconclusive" and result.findings["size"].notna().all()
    assert result.blind_spots[["channel", "aspect"]].values.tolist() == [["x", "copies"]]
    assert "could not be computed" in result.notes[-1]


def test_the_latest_reference_is_the_one_used_last(make):
    judge = Judge(gg.split(make.load(1), 24))
    midnight, noon = (make.windows(make.load(0.5), 24, first=hour) for hour in (0, 12))
    first, second = judge.reference_for(midnight), judge.reference_for(noon)
    assert first is not second and judge.latest is second
    assert judge.reference_for(midnight) is first and judge.latest is first
