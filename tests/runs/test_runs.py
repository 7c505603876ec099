import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.experiments import fitting
from gaussgan_lib.experiments.table import as_csv
from gaussgan_lib.metrics.scores import METRICS
from gaussgan_lib.models.checkpoint import Checkpoint

FORMAT_1 = Path(__file__).with_name("result_format_1.json")
QUICK = {"profile": "smoke", "progress": False}


@pytest.fixture
def fits(monkeypatch):
    """The names of the models that are really trained."""
    names = []

    def fit(name, *args, **options):
        names.append(name)
        return gg.fit(name, *args, **options)

    monkeypatch.setattr(fitting, "fit", fit)
    return names


def test_a_weather_run_keeps_its_model_scores_and_verdict(weather, tmp_path, fits):
    full = gg.runs.weather_run(weather, 3, "full_model", results=tmp_path, **QUICK)
    (file,) = tmp_path.glob("runs/*.json")
    kept = json.loads(file.read_text())
    model = gg.load(tmp_path / kept["models"]["statd2gan"])
    expected = gg.score_stages(weather, model, count=300, seed=3)
    pd.testing.assert_frame_equal(full.table.set_index("stage")[expected.columns], expected)
    report = gg.evaluate(weather, model.sample(300, seed=3))
    assert list(full.table.loc[0, ["verdict", "p_value"]]) == [report.verdict, report.p_value]
    assert kept["labels"] == {"location": "simulated", "seed": 3, "arm": "full_model"}
    assert kept["settings"]["config"]["epochs"] == model.config.epochs
    assert kept["versions"]["gaussgan"] == gg.__version__

    raw = gg.runs.weather_run(
        weather, 3, "no_calibration", results=tmp_path, verdict=False, **QUICK
    )
    assert fits == ["statd2gan"]
    assert (raw.table[list(METRICS)] == full.table[list(METRICS)].iloc[0]).all(axis=None)
    assert set(raw.table["final_stage"]) == {"raw"}
    assert len(gg.runs.read_results(tmp_path)) == 6


def test_other_settings_or_data_make_another_run_and_the_latest_counts(weather, tmp_path):
    def run(data=weather, seed=0, samples=50):
        options = {"results": tmp_path, "verdict": False, "samples": samples, **QUICK}
        return gg.runs.weather_run(data, seed, "block_bootstrap", **options).table

    warmer = gg.Split(weather.train, weather.test.copy(data=weather.test.values + 0.001))
    first, again, *others = run(), run(), run(seed=1), run(warmer), run(samples=60)
    assert first["key"][0] == again["key"][0]
    assert len({table["key"][0] for table in [first, *others]}) == 4
    assert first["ks"][0] != others[0]["ks"][0]
    kept = gg.runs.read_results(tmp_path)
    assert set(kept["key"]) == {table["key"][0] for table in others}
    assert kept["location"].nunique() == 2  # the warmer data has the same name, but is other data


def test_a_model_is_reused_only_for_the_same_data_settings_and_seed(motion, tmp_path, fits):
    def fit(train=motion.train[:16], **options):
        return gg.runs.fit_or_load("rcgan", train, results=tmp_path, **QUICK | options)

    np.testing.assert_array_equal(fit().sample(2), fit().sample(2))
    assert len(fits) == 1
    fit(seed=1), fit(batch_size=8), fit(motion.train[1:17])
    assert len(fits) == 4


def test_an_interrupted_fit_continues_to_the_same_model(motion, tmp_path, monkeypatch):
    saves, save = [], Checkpoint.save

    def save_and_count(self, state):
        save(self, state)
        saves.append(self.path.parents[1].name)
        if saves.count("broken") == 3 == len(saves):
            raise KeyboardInterrupt

    def fit(name):
        return gg.runs.fit_or_load("statd2gan", motion.train[:16], results=tmp_path / name, **QUICK)

    monkeypatch.setenv("GAUSSGAN_CHECKPOINT_SECONDS", "0")
    monkeypatch.setattr(Checkpoint, "save", save_and_count)
    with pytest.raises(KeyboardInterrupt):
        fit("broken")
    np.testing.assert_array_equal(fit("broken").sample(2), fit("whole").sample(2))
    assert saves.count("broken") == saves.count("whole")  # no epoch was trained twice
    assert not list(tmp_path.glob("*/models/*.checkpoint"))


def test_a_motion_run_scores_equal_counts_and_shares_the_lessons_models(motion, tmp_path, fits):
    options = {"seed": 1, "results": tmp_path, **QUICK}
    result = gg.runs.motion_run("simulated", "Jogging", verdict=False, **options)
    judge = gg.runs.fit_or_load("gaussian_gan", motion.train, **options)
    generator = gg.runs.fit_or_load("tts_gan", motion.train, monitor=judge, **options)
    assert fits == ["gaussian_gan", "tts_gan"]
    table = gg.runs.read_results(tmp_path, "motion").set_index(["network", "series"])
    assert len(table) == 12 and table["codes"].nunique() == 1
    synthetic = generator.sample(1000, seed=1)[: result.table["codes"][0]]
    assert table.loc[("trained", "synthetic"), "S"] == judge.score(synthetic)["S"]
    assert table.loc[("untrained", "synthetic"), "S"] == judge.at(0).score(synthetic)["S"]
    untrained = judge.transform(generator.at(0).sample(len(synthetic), seed=1))
    row = table.loc[("trained", "synthetic, untrained")]
    assert row["code_sd"] == pytest.approx(untrained.values.std(axis=0).mean())
    assert row["pca_coverage"] < table.loc[("trained", "held-out"), "pca_coverage"]
    assert gg.runs.read_results(tmp_path).empty


def test_a_result_of_format_1_still_opens():
    result = gg.runs.read_result(FORMAT_1)
    assert result.run.labels == {"location": "simulated", "seed": 42, "arm": "rcgan"}
    assert list(result.table["stage"]) == ["raw", "calibrated", "projected"]
    assert result.table["violation_rate"].iloc[-1] == 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:500], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"samples": 300', '"samples": 301'), "damaged"),
        (lambda text: '{"format_version": 2}', "format 2.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_result_is_named(tmp_path, spoil, message):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "one.json").write_text(spoil(FORMAT_1.read_text()))
    with pytest.raises(gg.InputError, match=f"one.json .*{message}"):
        gg.runs.read_results(tmp_path)


def test_a_table_survives_csv_exactly_and_holds_no_formula(tmp_path):
    (tmp_path / "runs").mkdir()
    shutil.copy(FORMAT_1, tmp_path / "runs")
    table = gg.runs.read_results(tmp_path).assign(location=["=cmd()", "'-x", "NA"], source="007")
    (tmp_path / "table.csv").write_text(as_csv(table))
    assert "\n'=cmd()," in as_csv(table)
    found = gg.runs.read_results(tmp_path / "table.csv")
    pd.testing.assert_frame_equal(found, table, check_exact=True)

    (tmp_path / "table.csv").write_text(as_csv(table)[:-100])
    with pytest.raises(gg.InputError, match="row 3 is cut short"):
        gg.runs.read_results(tmp_path / "table.csv")
    with pytest.raises(gg.InputError, match="no such file"):
        gg.runs.read_results(tmp_path / "misspelt")


def test_the_results_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("GAUSSGAN_RUNS", raising=False)
    assert gg.runs.folder() == Path(__file__).resolve().parents[2] / "papermill_runs" / "notebooks"
    monkeypatch.setenv("GAUSSGAN_RUNS", str(tmp_path))
    assert (gg.runs.folder(), gg.runs.folder("here")) == (tmp_path, Path.cwd() / "here")
