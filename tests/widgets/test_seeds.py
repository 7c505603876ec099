import numpy as np

import gaussgan_lib as gg
from gaussgan_lib.stats.paired import paired_differences, signed_rank_tests
from gaussgan_lib.tables import published_runs
from gaussgan_lib.widgets.seeds import SIZES, drawn_p_values


def test_a_draws_p_values_are_those_of_the_paired_test():
    orders, p_values = drawn_p_values()
    drawn = paired_differences(published_runs(), "kendall_mae").iloc[orders[3, :12]]
    expected = signed_rank_tests(drawn)[["p_wilcoxon", "p_holm"]].T
    np.testing.assert_allclose(p_values[:, 3, SIZES.index(12)], expected)


def test_the_conclusion_settles_on_the_published_one():
    panel = gg.widgets.how_many_seeds()
    panel.controls["pairs"].value = 5
    assert "no difference is shown" in panel.caption.value
    before = bytes(panel.image.value)
    panel.children[0].children[-1].click()
    assert bytes(panel.image.value) != before
    panel.controls["pairs"].value = 25
    assert "p = 0.0013, and 0.0091" in panel.caption.value
    assert "no_D_sorted is worse" in panel.caption.value
