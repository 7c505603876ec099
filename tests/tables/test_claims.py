from operator import itemgetter

import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.cli import main
from gaussgan_lib.reproduction.claims.gaussian_gans import passes
from gaussgan_lib.reproduction.motion import NETWORKS, SERIES
from gaussgan_lib.stats.normality import s_scores


def outcome(results, words):
    text = gg.tables.claims(results).text
    [found] = text[text["Claim"].str.contains(words, regex=False)].to_dict("records")
    return found


def changed(table, where, **values):
    table = table.copy()
    table.loc[table.eval(where), list(values)] = list(values.values())
    return table


@pytest.mark.parametrize(
    "words", ["Removing the sorted", "critic ranks", "depends on the climate", "any other part"]
)
def test_the_authors_own_runs_bear_out_their_claims(results, words):
    found = outcome(results, words)
    assert found["Outcome"] == "held"
    assert all(figure in found["Ours"] for figure in found["Published"].split(", "))


@pytest.fixture
def as_published(results):
    """Made-up runs in which every claim of the StatD2GAN paper is true."""
    table = results.assign(profile="paper", ks=0.0401, ks_floor=0.04, violation_rate=0.0)
    table = table.assign(between_sd=6.0, between_sd_floor=8.0)
    table = changed(table, "arm == 'no_calibration' or stage == 'raw'", ks=0.15)
    table = changed(table, "stage == 'calibrated'", violation_rate=0.05)
    table = changed(table, "arm in ['rcgan', 'timegan']", between_sd=0.1)
    return changed(table, "arm == 'rcgan'", kendall_mae=0.9)


def test_all_weather_claims_can_hold(as_published):
    assert set(gg.tables.claims(as_published).text["Outcome"]) == {"held"}


@pytest.mark.parametrize(
    ("words", "where", "values"),
    [
        ("to the floor", "arm == 'rcgan' and location == 'dubai'", {"ks": 0.041}),
        ("ablations apart", "arm == 'no_D_stat'", {"ks": 0.0404}),
        ("Without calibration", "arm == 'no_calibration'", {"ks": 0.01}),
        ("Removing the sorted", "arm == 'no_D_sorted'", {"kendall_mae": 0.17}),
        ("any other part", "arm == 'fixed_lambda'", {"kendall_mae": 0.9}),
        ("the climate", "arm == 'no_D_sorted' and location == 'ankara'", {"kendall_mae": 0.4}),
        ("critic ranks", "arm == 'rank_D_sort'", {"kendall_mae": 0.0}),
        ("breaks physics", "stage == 'raw' and location == 'lhasa'", {"violation_rate": 0.03}),
        ("Projection", "stage == 'projected'", {"violation_rate": 0.001}),
        ("Projection", "stage == 'projected'", {"ks": 0.044}),
        ("TimeGAN", "arm == 'timegan'", {"between_sd": 5.0}),
        ("So do", "arm == 'rcgan'", {"between_sd": 5.0}),
        ("StatD2GAN's do not", "location == 'bergen'", {"between_sd": 3.0}),
        ("weak baseline", "arm == 'rcgan'", {"kendall_mae": 0.1}),
    ],
)
def test_each_weather_claim_can_fail(as_published, words, where, values):
    assert outcome(changed(as_published, where, **values), words)["Outcome"] == "failed"


def test_what_the_results_lack_is_not_judged(as_published):
    untested = "could not be tested"
    one_site = as_published.query("location == 'dubai'")
    assert outcome(one_site, "Removing the sorted")["Outcome"] == untested
    assert outcome(one_site, "the climate")["Outcome"] == untested
    assert outcome(as_published.query("arm != 'rcgan'"), "to the floor")["Outcome"] == untested
    for lacking in (
        changed(as_published.assign(settings_key="a"), "seed == 42", settings_key="b"),
        as_published.query("arm == 'autoregressive'"),
        as_published.assign(profile="smoke"),
    ):
        assert set(gg.tables.claims(lacking).text["Outcome"]) == {untested}


def test_a_claim_about_one_network_is_not_decided_by_a_small_one(as_published, motion_runs):
    small = changed(as_published.assign(profile="laptop"), "arm == 'rcgan'", between_sd=5.0)
    for words in ("TimeGAN's", "So do", "StatD2GAN's do not", "weak baseline"):
        assert outcome(small, words)["Outcome"] == "not tested at full size"
    assert outcome(small, "Removing the sorted")["Outcome"] == "held"
    small = changed(motion_runs.assign(profile="laptop"), "network == 'untrained'", S2=0.3)
    for words in ("untrained encoder", "untrained generator"):
        assert outcome(small, words)["Outcome"] == "not tested at full size"


def test_full_size_decides_where_it_can_and_each_claim_counts_its_runs(as_published):
    full = as_published.query("arm == 'rcgan' and location == 'dubai' and seed < 200")
    both = pd.concat([as_published.assign(profile="laptop"), full.assign(between_sd=5.0)])
    heads = itemgetter("Size", "Runs", "Outcome")
    assert heads(outcome(both, "So do")) == ("full", "2", "failed")
    assert outcome(both, "So do")["Ours"] == "62% of real (small models: held)"
    assert heads(outcome(both, "TimeGAN's")) == ("small", "25", "not tested at full size")
    assert heads(outcome(both, "Removing the sorted")) == ("small", "50", "held")
    assert heads(outcome(full, "Removing the sorted")) == ("none", "0", "could not be tested")
    shortened = full.assign(changes='{"epochs": 1}')
    assert outcome(shortened, "So do")["Size"] == "full, with changed settings"


def test_leaving_arms_out_does_not_make_a_claim_hold(results):
    two_arms = results.query("arm in ['full_model', 'no_D_sorted']")
    # The smaller 12 of the 25 differences are negative: p is 0.02 alone, but not as one of eight.
    rank = two_arms.groupby(["location", "seed"]).ngroup() + 1
    difference = np.where(rank > 12, rank, -rank) / 1000 * (two_arms["arm"] == "no_D_sorted")
    two_arms = two_arms.assign(kendall_mae=0.1 + difference)
    assert gg.paired_tests(two_arms, "kendall_mae", stage="calibrated")["p_holm"].item() < 0.05
    assert outcome(two_arms, "Removing the sorted")["Outcome"] == "failed"


@pytest.mark.parametrize("count", [146, 400])
def test_noise_passes_the_normality_rule_and_correlated_or_skewed_codes_fail(count):
    def passed(change):
        draws = np.random.default_rng(0).normal(size=(20, count, 16))
        scores = pd.DataFrame([s_scores(change(codes)) for codes in draws])
        return passes(scores.assign(codes=count)).sum()

    assert passed(lambda codes: codes) >= 19
    assert passed(lambda codes: codes + 0.6 * codes[:, :1]) == 0
    assert passed(np.exp) == 0


@pytest.fixture
def motion_runs():
    """Made-up runs in which every testable claim of the Gaussian GAN paper is true."""
    axes = {"activity": ["Running", "Jumping"], "seed": [0], "network": NETWORKS, "series": SERIES}
    table = pd.MultiIndex.from_product(axes.values(), names=list(axes)).to_frame(index=False)
    table = table.assign(dataset="made up", source="made up", profile="paper")
    table = table.assign(codes=400, training_windows=600)
    table = table.assign(S=0.5, S1=0.4, S2=0.04, S3=0.06)
    table = table.assign(code_sd=1.0, qq_correlation=0.999, pca_coverage=0.95)
    table = changed(table, "series == 'synthetic'", S2=0.2)
    poor = "series == 'synthetic' and activity == 'Jumping'"
    return changed(table, poor, pca_coverage=0.3, qq_correlation=0.9)


def test_motion_claims_hold_only_on_enough_training_data(motion_runs):
    counts = gg.tables.claims(motion_runs).text["Outcome"].value_counts()
    assert counts.to_dict() == {"held": 11, "could not be tested": 2}
    small = gg.tables.claims(motion_runs.assign(training_windows=137, codes=137))
    assert set(small.text["Outcome"]) == {"could not be tested"}


@pytest.mark.parametrize(
    ("words", "where", "values"),
    [
        ("its training data", "series == 'training' and network == 'trained'", {"S3": 0.5}),
        ("held-out data to noise", "series == 'held-out'", {"S2": 0.1}),
        ("chi-square", "series == 'held-out'", {"code_sd": 0.52}),
        ("overlay accepts", "series == 'synthetic'", {"S2": 0.04}),
        ("overlay accepts", "series == 'held-out'", {"S2": 0.2}),
        ("overlay rejects", "series == 'synthetic'", {"S2": 0.04}),
        ("leaves the diagonal", "series == 'synthetic'", {"qq_correlation": 0.999}),
        ("untrained encoder", "network == 'untrained'", {"S2": 0.3}),
        ("untrained generator", "series == 'synthetic, untrained'", {"S2": 0.3}),
        ("white noise", "series == 'white noise'", {"S2": 0.3}),
        ("largely S1", "series == 'training'", {"S1": 0.1}),
        ("Jumping poorly", "activity == 'Jumping'", {"pca_coverage": 0.9}),
    ],
)
def test_each_motion_claim_can_fail(motion_runs, words, where, values):
    assert outcome(changed(motion_runs, where, **values), words)["Outcome"] == "failed"


def test_the_command_reads_either_kind_of_table(as_published, motion_runs, tmp_path, capsys):
    files = [str(tmp_path / name) for name in ("weather.csv", "motion.csv", "other.csv")]
    for table, file in zip((as_published, motion_runs, motion_runs[["S"]]), files, strict=True):
        table.to_csv(file, index=False)
    assert main(["claims", *files[:2]]) == 0
    assert capsys.readouterr().out.count("HELD: ") == 24
    assert main(["claims", files[2]]) == 2
    assert "other.csv: The results lack the columns" in capsys.readouterr().err


@pytest.mark.parametrize("dialect", [{"sep": ";", "decimal": ","}, {"sep": ";"}, {"sep": "\t"}])
@pytest.mark.parametrize("experiment", ["weather", "motion"])
def test_a_table_saved_by_a_spreadsheet_reads_the_same(experiment, dialect, tmp_path):
    table, path = gg.tables.committed_results(experiment), tmp_path / "saved.csv"
    table = table.replace({"location": {"denver": "40,-105", "yorkton": "51,102"}})
    table.to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n", **dialect)
    pd.testing.assert_frame_equal(gg.runs.read_results(path, experiment), table)


def test_runs_with_gaps_are_refused(as_published, motion_runs):
    for table, message in [
        (as_published.query("stage == 'raw'"), "location ankara, seed 42, .* 1 rows; .* need 3"),
        (motion_runs.query("series != 'held-out'"), "has 10 rows; the claims need 12"),
        (changed(as_published, "arm == 'rcgan'", between_sd=np.nan), "between_sd has empty"),
        (changed(as_published, "arm == 'rcgan'", profile=None), "profile has empty"),
        (changed(motion_runs, "series == 'training'", S2=np.nan), "S2 has empty"),
        (motion_runs.assign(S=np.inf), "S has empty or infinite"),
        (motion_runs.assign(training_windows=1.269), "thousands separators"),
        (pd.concat([as_published, motion_runs]), "mix weather and motion"),
    ]:
        with pytest.raises(gg.InputError, match=message):
            gg.tables.claims(table)
