import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.colors import same_color
from scipy import stats
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA

import gaussgan_lib as gg
from gaussgan_lib.data.weather import load_weather
from gaussgan_lib.plots.theme import COLOURS, colours_of, png
from gaussgan_lib.series import labelled

AWKWARD = r"cost $\frac{ in $"  # broken as a formula


def walks(seed, channels=("a", "b")):
    steps = np.random.default_rng(seed).standard_normal((30, 12, len(channels)))
    units = ["kW"] * len(channels)
    return labelled(steps.cumsum(axis=1), channels, units, source="meters", step_seconds=3600)


def noise(count=400):
    return np.random.default_rng(0).standard_normal((count, 16))


def line(figure, label):
    return next(line for line in figure.axes[0].lines if line.get_label() == label)


@pytest.mark.parametrize(
    "name",
    [
        "series",
        "gallery",
        "autocorrelation",
        "window_means",
        "marginals",
        "variance_split",
        "pca",
        "tsne",
    ],
)
def test_plots_name_their_source_and_keep_users_text_as_text(name):
    real = walks(0, (AWKWARD, "b")).assign_attrs(source=AWKWARD)
    figure = getattr(gg.plots, name)({"real": real, AWKWARD: walks(1).values})
    assert png(figure).startswith(b"\x89PNG")
    assert figure.get_supxlabel().replace(r"\$", "$") == f"Data: {AWKWARD}"


def test_axes_carry_units():
    ax = gg.plots.series({"real": walks(0)}, "b").axes[0]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("time (h)", "b (kW)")


def test_channels_are_matched_by_name():
    real = walks(0)
    figure = gg.plots.series({"real": real, "synthetic": real[..., ::-1]}, "b", count=1)
    assert np.array_equal(line(figure, "real").get_ydata(), line(figure, "synthetic").get_ydata())


def test_roles_keep_their_colours_and_nobody_else_gets_them():
    colours = colours_of(["realnvp", "synthetic", "held-out", *"abcdefg", "real (training)"])
    for label in ("synthetic", "held-out", "real (training)"):
        colour = colours.pop(label)
        assert colour == COLOURS[label.split()[0]]
        assert colour not in colours.values()
    figure = gg.plots.pca({"held-out": walks(0), "real": walks(1)})
    assert same_color(line(figure, "real").get_color(), COLOURS["real"])


def test_thinning_does_not_fall_in_step_with_the_seasons():
    days = gg.plots.thin(np.arange(40 * 365), 40)
    assert np.array_equal(days // 365, np.arange(40))
    assert set(days % 365 // 92) == {0, 1, 2, 3}


def test_dependence_pairs_the_values_of_one_step():
    values = np.random.default_rng(0).standard_normal((200, 12, 1)) * [1, 2]
    x, y = line(gg.plots.dependence({"real": values}, "channel_0", "channel_1"), "real").get_data()
    assert len(x) < 200 * 12
    assert np.array_equal(2 * x, y)


def test_pca_is_fitted_on_the_reference_alone():
    real, other = walks(0), 50 * walks(1)
    figure = gg.plots.pca({"real": real, "synthetic": other}, "a")
    expected = PCA(2).fit(real.values[..., 0]).transform(other.values[..., 0])
    assert np.allclose(abs(line(figure, "synthetic").get_xydata()), abs(expected))


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_tsne_parts_distant_sets_in_any_unit(unit):
    figure = gg.plots.tsne({"real": unit * walks(0), "synthetic": unit * (walks(1) + 50)}, "a")
    real, other = (line(figure, label).get_xydata() for label in ("real", "synthetic"))
    assert pdist(real).max() < cdist(real, other).min()


def test_one_channel_needs_no_list():
    figure = gg.plots.gallery({"real": walks(0, ("load", "price"))}, "price")
    assert [ax.get_ylabel() for ax in figure.axes] == ["price (kW)"]


def test_qq_plot_shows_shrunken_noise_off_the_diagonal():
    figure = gg.plots.chi_square_qq(gg.diagnose(noise() / 2))
    x, y = line(figure, "synthetic").get_data()
    assert np.allclose(x, stats.chi2.ppf((np.arange(400) + 0.5) / 400, 16))
    assert np.median(y / x) == pytest.approx(0.25, abs=0.02)
    assert np.array_equal(*line(figure, "y = x").get_data())


def test_heatmap_shows_the_correlations_on_a_fixed_scale():
    mesh = gg.plots.heatmap(gg.diagnose(noise())).axes[0].collections[0]
    assert np.allclose(mesh.get_array(), np.corrcoef(noise().T))
    assert mesh.get_clim() == (-1, 1)


def test_normality_plot_keeps_a_p_value_of_zero_in_view():
    codes = noise()
    codes[:, 2] = 1
    figure = gg.plots.normality(gg.diagnose(codes))
    assert figure.axes[0].get_ylim()[0] < line(figure, "Shapiro-Wilk").get_ydata()[2] < 0.05


def test_variance_bars_add_up_to_the_pooled_variance():
    between, within = gg.plots.variance_split({"real": walks(0)}).axes[0].patches
    assert between.get_height() == pytest.approx(walks(0)[..., 0].mean("time").var())
    assert between.get_height() + within.get_height() == pytest.approx(walks(0)[..., 0].var())


def test_every_metric_is_drawn_with_its_floor():
    table = gg.score_stages(gg.Split(walks(0), walks(1)), walks(2))
    metrics = [name for name in table if f"{name}_floor" in table]
    for ax, metric in zip(gg.plots.stages(table).axes[:-1], metrics, strict=True):
        floor, values = ax.lines
        assert floor.get_ydata()[0] == table[f"{metric}_floor"].iloc[0]
        assert np.array_equal(values.get_ydata(), table[metric])


def test_floor_ratios_leave_out_floors_of_zero():
    metrics = {"ks": 0.4, "ks_floor": 0.1, "violation_rate": 0.2, "violation_rate_floor": 0}
    assert [text.get_text() for text in gg.plots.floor_ratios(metrics).axes[0].texts] == ["×4.00"]


def test_split_counts_the_windows_of_each_group():
    data = gg.Split(walks(0), walks(1), ["ann"] * 10 + ["bo"] * 20, ["cy"] * 30)
    assert [bar.get_height() for bar in gg.plots.split(data).axes[0].patches] == [10, 20, 30]


def test_history_columns_go_to_the_right_plot():
    scores = dict.fromkeys(["S", "S1", "S2", "S3"], (2, np.nan, 1))
    history = pd.DataFrame({"generator": [np.nan, 3, 4], "weight_stat": [1, 2, 3], **scores})
    assert [ax.get_title() for ax in gg.plots.losses(history).axes] == ["generator"]
    assert list(line(gg.plots.critic_weights(history), "stat").get_ydata()) == [1, 2, 3]
    assert list(line(gg.plots.s_curves(history), "S").get_xdata()) == [0, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gg.plots.series(walks(0)), "with labels"),
        (lambda: gg.plots.series({"real": walks(0)}, "c"), "Unknown channel 'c'"),
        (lambda: gg.plots.marginals({"real": walks(0)}, ["c"]), "Unknown channel 'c'"),
        (lambda: gg.plots.split(walks(0)), "must be a Split"),
        (lambda: gg.plots.stage_metric(pd.DataFrame(), "kendall"), "Did you mean 'kendall_mae'"),
        (lambda: gg.plots.pca({"real": walks(0), "mine": walks(1)[:, :5]}), "mine data has seq"),
        (lambda: gg.plots.s_curves(pd.DataFrame({"generator": [1]})), "monitor="),
        (lambda: gg.plots.critic_weights(pd.DataFrame({"generator": [1]})), "only StatD2GAN"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(gg.InputError, match=message):
        call()


def test_a_figure_shows_itself_in_a_notebook():
    shown, _ = DisplayFormatter().format(gg.plots.marginal({"real": walks(0)}))
    assert "image/png" in shown


def test_plots_need_neither_torch_nor_pyplot():
    code = "import sys, gaussgan_lib.plots; print({'torch', 'matplotlib.pyplot'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_gallery_of_many_sets_keeps_its_titles_apart():
    sets = {f"the_arm_number_{seed}": walks(seed) for seed in range(10)}
    figure = gg.plots.gallery(sets)
    png(figure)
    boxes = [ax.title.get_window_extent() for ax in figure.axes if ax.get_title()]
    assert len(boxes) == 10
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize(("channel", "word"), [("temperature", "Hot"), ("wind_speed", "High")])
def test_only_a_temperature_has_hot_spells(channel, word):
    record = load_weather("simulated", years=(2010, 2011))
    titles = [ax.get_title() for ax in gg.plots.climate({"real": record}, channel).axes]
    assert f"{word} spells of {channel}" in titles
