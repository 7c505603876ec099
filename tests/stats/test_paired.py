import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gaussgan_lib as gg
from gaussgan_lib.stats.paired import paired_differences, signed_rank_tests
from gaussgan_lib.tables import published_runs


@pytest.fixture
def published():
    return published_runs()


def two_arms(differences):
    """A table from a (location, seed) array of differences."""
    rows = [
        {"location": f"site{place}", "seed": seed, "arm": arm, "error": value}
        for (place, seed), difference in np.ndenumerate(differences)
        for arm, value in (("full_model", 1.0), ("other", 1 + difference))
    ]
    return pd.DataFrame(rows)


@pytest.mark.parametrize(
    ("arm", "expected"),
    [("no_D_sorted", (0.0798, 0.0013, 0.0091)), ("rank_D_sort", (0.0879, 0.0004, 0.0030))],
)
def test_the_authors_values_give_their_published_tests(published, arm, expected):
    tests = gg.paired_tests(published, "kendall_mae", baseline="full_model")
    found = tests.loc[arm, ["median_diff", "p_wilcoxon", "p_holm"]].astype(float)
    assert tuple(found.round(4)) == expected
    assert len(tests) == 8
    assert tests["p_holm"].is_monotonic_increasing
    assert set(tests.index[tests["p_holm"] < 0.05]) == {"no_D_sorted", "rank_D_sort"}


def test_row_order_and_container_do_not_matter(published):
    expected = gg.paired_tests(published, "kendall_mae")
    indexed = published.set_index(["location", "seed", "arm"])
    for table in (published.sample(frac=1, random_state=0), indexed, indexed.to_xarray()):
        pd.testing.assert_frame_equal(gg.paired_tests(table, "kendall_mae"), expected)


def test_sign_counts_and_the_exact_p_value():
    row = gg.paired_tests(two_arms(np.array([[0.1, 0.2, 0.3], [0.4, 0.5, -0.05]])), "error").iloc[0]
    assert (row["higher_site0"], row["higher_site1"]) == (3, 2)
    assert row["signs"] == "site0 3/3, site1 2/3"
    assert row["p_wilcoxon"] == pytest.approx(4 / 64)  # rank sums 0 and 1, on either side


def test_the_interval_resamples_locations_not_seeds():
    many_seeds = np.repeat([[-0.3], [0.1], [0.2]], 40, axis=1)
    row = gg.paired_tests(two_arms(many_seeds), "error").iloc[0]
    assert (row["ci_low"], row["ci_high"]) == pytest.approx((-0.3, 0.2))
    assert np.isnan(gg.paired_tests(two_arms(many_seeds[:1]), "error").iloc[0]["ci_low"])


def test_identical_arms_do_not_differ():
    row = gg.paired_tests(two_arms(np.zeros((2, 3))), "error").iloc[0]
    assert (row["median_diff"], row["p_wilcoxon"], row["p_holm"]) == (0, 1, 1)


def test_holm_holds_false_alarms_over_eight_arms_and_still_finds_a_real_effect():
    rng, trials = np.random.default_rng(0), 100
    alarms = found = 0
    for _ in range(trials):
        noise = rng.normal(size=(25, 8)) - rng.normal(size=(25, 1))
        noise[:, 0] += 1.5
        rejected = signed_rank_tests(pd.DataFrame(noise))["p_holm"] < 0.05
        found, alarms = found + rejected[0], alarms + rejected[1:].any()
    assert alarms <= stats.binom.ppf(0.995, trials, 0.05)
    assert found >= 90


@pytest.mark.parametrize("arm", ["full_model", "no_D_stat"])
def test_a_missing_or_repeated_pair_is_named(published, arm):
    one = published.eval("location == 'dubai' and seed == 456 and arm == @arm")
    blank = published.assign(kendall_mae=published["kendall_mae"].mask(one))
    for table in (published[~one], blank, pd.concat([published, published[one]])):
        with pytest.raises(gg.InputError, match=f"arm {arm} at location dubai, seed 456"):
            gg.paired_tests(table, "kendall_mae")


def test_a_table_of_several_stages_needs_one_chosen(published):
    doubled = published.assign(stage="projected", kendall_mae=published["kendall_mae"] * 2)
    table = pd.concat([published.assign(stage="raw"), doubled])
    with pytest.raises(gg.InputError, match="stage="):
        gg.paired_tests(table, "kendall_mae")
    chosen = paired_differences(table, "kendall_mae", stage="projected")
    np.testing.assert_allclose(chosen, 2 * paired_differences(published, "kendall_mae"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("kendal_mae",), "mean 'kendall_mae'"),
        (("source",), "numbers"),
        (("seed", "x"), "baseline"),
    ],
)
def test_wrong_names_are_refused(published, arguments, message):
    with pytest.raises(gg.InputError, match=message):
        gg.paired_tests(published, *arguments)
