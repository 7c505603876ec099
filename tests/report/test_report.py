import json
import re
import subprocess
import sys

import numpy as np
import pytest
from markupsafe import escape

import gaussgan_lib as gg
from gaussgan_lib.data.pairing import pair as pair_up
from gaussgan_lib.data.pairing import windows_like
from gaussgan_lib.data.simulate_weather import simulate_weather
from gaussgan_lib.evaluation.judge import Judge
from gaussgan_lib.evaluation.placement import Placed
from gaussgan_lib.plots.faults import fault
from gaussgan_lib.report.pictures import fault_pictures

NAME = "<script>alert(1)</script> $x^{$ {step}"


@pytest.fixture(scope="module")
def pair(motion):
    """Simulated motion under names that mean something to HTML, matplotlib and str.format."""
    fresh = gg.motion("simulated", seed=1).test[::3]
    train, test, fresh = (
        x.assign_coords(channel=[NAME, "y", "z"]).assign_attrs(source="<b>file</b>.csv")
        for x in (motion.train[::4], motion.test[::4], fresh)
    )
    return gg.Split(train, test), gg.spoil(fresh, "smoothing", 0.5, channel=NAME)


@pytest.fixture(scope="module")
def report(pair):
    return gg.evaluate(*pair, sensitivity=True)


def test_holds_the_verdict_and_the_metrics(report, pair):
    assert report.verdict == "different" and str(report).startswith("different (p ")
    assert report.findings["channel"][0] == NAME
    assert report.metrics == gg.score(*pair)


def test_channels_match_by_name_and_the_same_pair_gives_the_same_report(pair):
    data, samples = pair
    assert gg.evaluate(*pair).to_json() == gg.evaluate(data, samples[..., ::-1]).to_json()


def test_sensitivity_reports_what_is_caught(report):
    strength = report.sensitivity["strength"]
    assert 0 < strength["smoothing"] < 0.5 and 0 < strength["copies"] <= 0.15
    assert np.isnan(strength["lost_between_variance"])  # standardised windows have none to lose


def test_saves_strict_json(report, tmp_path):
    report.save(tmp_path / "report.json")
    saved = json.loads((tmp_path / "report.json").read_text(), parse_constant=pytest.fail)
    assert (saved["format"], saved["verdict"], saved["p_value"]) == (1, "different", report.p_value)
    assert saved["findings"][0] == report.findings.iloc[0].to_dict()
    assert len(saved["sensitivity"]) == 9
    low, high = saved["distance_interval"]
    assert 1 < low < saved["distance"] == report.distance < high
    with pytest.raises(gg.InputError, match="report format"):
        report.save(tmp_path / "report.pdf")


def test_page_is_self_contained_keeps_names_as_text_and_adds_a_gaussian_gan(pair, tmp_path):
    encoder = gg.fit("gaussian_gan", pair[0].train, seed=0, profile="smoke", progress=False)
    report = gg.evaluate(*pair, gaussian_gan=encoder)
    report.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    for html in (page, report._repr_html_()):
        assert "&lt;script&gt;" in html and "<script" not in html and "<b>file" not in html
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"] * (3 + 7)
    assert "Gaussian GAN codes" in page and report.metrics["S_floor"] > 0


def test_metrics_are_those_of_the_channel_at_fault(pair):
    data, samples = pair[0], gg.spoil(pair[0].test, "noise", 1, channel="z")
    report = gg.evaluate(data, samples)
    assert report.metrics.channel == json.loads(report.to_json())["metrics_channel"] == "z"
    assert report.metrics == gg.score(data, samples, channel="z")
    assert "from one step to the next in z" in report._repr_html_()


def test_the_notebook_view_opens_with_the_top_faults_and_explains_its_words(report):
    html = report._repr_html_()
    assert html.count("<figure") == 3 and html.index("<figure") < html.index("<table")
    assert f"Likely cause: {escape(report.findings['cause'][0])}" in html
    assert f"The distance is {report.distance:.2f}" in html and "<b>distance</b>" in html
    assert "<b>cycles</b>" in html and "<b>spells</b>" not in html


@pytest.mark.filterwarnings("error")
def test_every_kind_of_finding_can_be_drawn(weather):
    record = simulate_weather(years=(2010, 2014), seed=1)
    judge, found = Judge(weather), []
    samples = windows_like(pair_up(weather, record)[1], weather)
    sets = {"real": weather.train[::30], "synthetic": samples[::30]}
    findings, _ = judge._dated(Placed.of(samples, 3600).tape)
    for finding in {(it.kind, it.aspect): it for it in findings}.values():
        found.append(fault(finding, sets, finding.evidence))
        assert len(found[-1].axes[0].lines) == 2
    for row in judge(samples.values).findings.drop_duplicates("kind").itertuples():
        assert fault(row, sets).axes[0].has_data()
    assert len(found) >= 10


def test_a_copy_is_drawn_beside_the_window_that_it_copies(pair):
    report = gg.evaluate(pair[0], pair[0].train.values + 3)
    source, sample = fault(report.findings.iloc[0], report.sets, report.evidence[0]).axes[0].lines
    assert np.allclose(sample.get_ydata() - source.get_ydata(), 3)


def test_an_inconclusive_report_still_has_its_page(pair):
    report = gg.evaluate(pair[0], pair[1][:3])
    saved = json.loads(report.to_json())
    assert saved["verdict"] == "inconclusive" and saved["distance"] is None
    assert "10 are needed" in report.to_html()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0, 1.7e18])
def test_constant_data_has_its_page(value):
    same = np.full((60, 24, 1), value, float)
    assert gg.evaluate(gg.Split(same, same[:20]), same).to_html().count("<img") == 6


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_metrics_that_overflow_are_null_in_json(pair):
    report = gg.evaluate(pair[0], pair[1] * 1e200)
    saved = json.loads(report.to_json())
    assert "<img" in report.to_html()
    assert saved["verdict"] == "different" and saved["metrics"]["within_sd"] is None


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda x: x.transpose(0, 2, 1), "Swap its last two axes"),
        (lambda x: x[:, :100], "100 steps"),
        (lambda x: x[..., :2], "2 channels"),
        (lambda x: x * np.nan, "missing or infinite"),
    ],
)
def test_a_mismatch_of_shape_is_named(pair, damage, message):
    with pytest.raises(gg.InputError, match=message):
        gg.evaluate(pair[0], damage(pair[1].values))


def test_two_bare_arrays_show_in_a_notebook_without_torch_or_matplotlib():
    code = """
import sys, numpy as np, gaussgan_lib as gg
real, fake = np.random.default_rng(0).standard_normal((2, 200, 24, 1))
report = gg.evaluate(real, fake)
report._repr_html_()
print(report.verdict, {"torch", "matplotlib"} & {*sys.modules})
"""
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert output.stdout.split() == ["consistent", "set()"], output.stderr


def test_a_long_record_is_cut_like_the_real_one(weather):
    record = simulate_weather(years=(2030, 2031), seed=1)
    report = gg.evaluate(weather, record)
    assert (report.verdict, report.count) == ("consistent", 724)


def test_an_ensemble_of_long_series_is_cut_member_by_member(weather):
    model = gg.fit("seasonal_gaussian", weather.train, profile="smoke")
    ensemble = model.simulate("2030-01-01", "2030-01-28 23:00", members=3)
    assert gg.evaluate(weather, ensemble).count == 3 * 22


@pytest.mark.parametrize("unit", [1, 1e-12])
def test_rounding_error_is_shown_as_zero_but_small_units_are_not(unit):
    values = np.random.default_rng(0).standard_normal((3, 4, 20, 1))
    values = unit * (values - values.mean(axis=2, keepdims=True))
    report = gg.evaluate(gg.Split(*values[:2]), values[2])
    cells = dict(re.findall(r"<b>(\w+_sd)</b>.*?</td><td>(.*?)</td>", report._repr_html_()))
    assert report.metrics["between_sd"] > 0 and cells["between_sd"] == "0"
    assert float(cells["within_sd"]) / unit == pytest.approx(1, abs=0.3)


def test_copies_are_pictured_once(pair):
    data, _ = pair
    report = gg.evaluate(data, data.train)
    assert (report.faults["kind"] == "copies").sum() > 1
    assert [row.kind for row, _ in fault_pictures(report, report.sets)].count("copies") == 1
