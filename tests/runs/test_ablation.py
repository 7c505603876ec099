import pytest

import gaussgan_lib as gg


@pytest.fixture(scope="module")
def data(weather):
    return gg.Split(weather.train[::8, :24], weather.test[::8, :24])


@pytest.fixture(scope="module")
def ablation(data, tmp_path_factory):
    options = {"profile": "smoke", "progress": False, "verdict": False, "samples": 60}
    arms = "block_bootstrap, full_model no_calibration"
    return gg.runs.Ablation(data, arms, results=tmp_path_factory.mktemp("runs"), **options)


def test_each_arms_samples_are_those_that_its_last_row_scored(data, ablation):
    for arm, samples in ablation.sample(60).items():
        stages = ablation.stages[arm]
        scored = stages.loc[stages["final_stage"].iloc[0]]
        assert gg.score(data, samples)["between_sd"] == pytest.approx(scored["between_sd"])
    assert not ablation.sample(5)["no_calibration"].equals(ablation.sample(5)["full_model"])


def test_the_calibration_widget_shows_the_numbers_of_the_table(data, ablation):
    model = ablation.models["full_model"]
    panel = gg.widgets.calibration_hides_everything(data, ablation.runs | {"it": model}, count=40)
    panel.controls["stage"].value = "calibrated"
    expected = {arm: ablation.table["ks"][arm] for arm in ("full_model", "no_calibration")}
    for name, ks in (expected | {"it": gg.score_stages(data, model, 40)["ks"]}).items():
        panel.controls["generator"].value = name
        assert panel.caption.value.startswith(f"KS {ks['calibrated']:.3f} ")


@pytest.mark.parametrize(
    ("arms", "message"), [(["rcgan", "ful_model"], "Did you mean 'full_model'"), ([], "at least")]
)
def test_wrong_arms_are_refused_before_any_is_trained(data, arms, message, tmp_path):
    with pytest.raises(gg.InputError, match=message):
        gg.runs.Ablation(data, arms, results=tmp_path)
    assert not list(tmp_path.iterdir())
