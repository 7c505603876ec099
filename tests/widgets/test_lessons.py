"""Each widget shows what its lesson says that it does."""

import re

import numpy as np
import pytest

import gaussgan_lib as gg
from gaussgan_lib.evaluation.defects import DEFECTS
from gaussgan_lib.metrics.statistics import ks_distance, sequence_statistics
from gaussgan_lib.widgets.base import wipe
from gaussgan_lib.widgets.seasons import trade_variance


@pytest.fixture(scope="module")
def small(motion):
    return gg.Split(gg.plots.thin(motion.train, 120), gg.plots.thin(motion.test, 48))


@pytest.fixture(scope="module")
def encoder(small):
    return gg.fit("gaussian_gan", small.train, profile="smoke", progress=False)


@pytest.fixture(scope="module")
def generator(small):
    return gg.fit("tts_gan", small.train, profile="smoke", progress=False)


@pytest.fixture(scope="module")
def breaker(small, encoder):
    return gg.widgets.break_the_data(small, encoder)


def draw(panel, **values):
    """The caption of a drawing, without the cost of rendering it."""
    for ax in panel.figure.axes:
        wipe(ax)
    return panel.draw(**panel.values | values)


def ratios(panel, **values):
    draw(panel, **values)
    ax = panel.figure.axes[-1]
    names = [label.get_text() for label in ax.get_yticklabels()]
    return dict(zip(names, 2 ** np.array([bar.get_width() for bar in ax.patches]), strict=True))


def test_unbroken_data_scores_its_floor_and_every_defect_can_be_drawn(breaker):
    assert np.allclose(list(ratios(breaker, strength=0).values()), 1)
    found = {defect: ratios(breaker, defect=defect, strength=1) for defect in DEFECTS}
    assert found["white_noise"]["acf_mae"] > 2
    assert found["smoothing"]["step_diff"] < 0.8
    assert found["time_reversal"]["acf_mae"] == pytest.approx(1)


def test_a_defect_can_be_kept_to_one_channel(breaker):
    assert ratios(breaker, strength=1, channel="x")["step_diff"] > 1.2
    assert ratios(breaker, strength=1, channel="y")["step_diff"] > 2
    assert breaker.figure.axes[-1].get_title().endswith("are of y")


def test_redraws_leave_nothing_behind(breaker):
    def artists():
        draw(breaker)
        return [len(ax.get_children()) for ax in breaker.figure.axes]

    assert artists() == artists()


def test_the_verdict_is_about_the_controls_as_they_stand(motion, encoder):
    panel = gg.widgets.break_the_data(motion, encoder)
    button, verdict = panel.children[0].children[-1], panel.children[1]
    panel.controls["defect"].value = "copies"
    button.click()
    assert "Verdict: copied" in verdict.value and "a control" not in verdict.value
    panel.controls["strength"].value = 0
    assert verdict.value == ""


def test_replay_shows_each_epoch_as_it_was(small, encoder, generator):
    panel = gg.widgets.training_replay(small, encoder, generator)
    *_, held_out, _, tts_gan = panel.controls["watch"].options
    assert f"S = {encoder.at(0).score(small.test)['S']:.2f}" in draw(panel, watch=held_out, step=0)
    last = panel.controls["step"].max
    finished = encoder.score(generator.sample(len(small.test), seed=1))
    assert f"S = {finished['S']:.2f}" in draw(panel, watch=tts_gan, step=last)


def test_the_first_papers_figures_have_a_row_for_each_epoch(small, encoder, generator):
    def rows(figure):
        return [ax.get_ylabel().split("\n")[0] for ax in figure.axes[::3]]

    assert rows(gg.plots.encoder_epochs(encoder, small))[-1] == f"epoch {encoder.best_epoch}"
    assert rows(gg.plots.held_out_check(encoder, small)) == ["held-out"]
    replayed = rows(gg.plots.generator_epochs(generator, encoder, small))
    assert replayed[::2] == ["epoch 0", f"epoch {generator.saved_epochs[-1]}"]


def test_the_figures_and_the_replay_score_the_same_codes(small, encoder, generator):
    panel = gg.widgets.training_replay(small, encoder, generator)
    training, *_, tts_gan = panel.controls["watch"].options
    figures = {
        training: gg.plots.encoder_epochs(encoder, small, epochs=[0]),
        tts_gan: gg.plots.generator_epochs(generator, encoder, small, epochs=[0]),
    }
    for film, figure in figures.items():
        s = figure.axes[0].get_ylabel().split("\n")[1].split(",")[0]
        assert f": {s}," in draw(panel, watch=film, step=0)


def test_a_generator_of_other_data_is_credited_beside_the_data(small, encoder, generator):
    other = gg.Split(*(x.assign_attrs(source="other people") for x in (small.train, small.test)))
    credit = gg.plots.generator_epochs(generator, encoder, other, epochs=[0]).get_supxlabel()
    assert "other people" in credit and small.source in credit


def test_calibration_brings_noise_to_the_ks_floor_and_leaves_its_dependence(weather):
    panel = gg.widgets.calibration_hides_everything(weather, count=100)
    panel.controls["generator"].value = "dry noise"
    raw, calibrated, projected = (
        [float(number) for number in re.findall(r"\d+\.\d+", draw(panel, stage=stage))]
        for stage in ("raw", "calibrated", "projected")
    )
    ks, ks_floor, kendall, kendall_floor, violations = calibrated
    assert raw[0] > 3 * ks_floor
    assert ks == pytest.approx(ks_floor, abs=0.01)
    assert kendall == pytest.approx(raw[2], abs=0.002)
    assert kendall > 3 * kendall_floor
    assert violations > 10
    assert raw[-1] == projected[-1] == 0


def test_seasons_vanish_and_the_histogram_stays(weather):
    real = weather.test.sel(channel=["temperature"])
    fake = trade_variance(real, 1)
    before, after = (sequence_statistics(rows.values[..., 0]) for rows in (real, fake))
    assert ks_distance(np.sort(real.values, axis=None), np.sort(fake.values, axis=None)) < 0.002
    assert after["between_sd"] < 0.1 * before["between_sd"]
    assert after["within_sd"] > 1.3 * before["within_sd"]
    assert "hPa" in draw(gg.widgets.seasons_vanish(weather), channel="pressure")
