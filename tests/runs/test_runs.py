import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import gaussgan_lib as gg
from gaussgan_lib import source_code
from gaussgan_lib.experiments import fitting
from gaussgan_lib.experiments.table import as_csv
from gaussgan_lib.experiments.verdict import verdict_columns
from gaussgan_lib.metrics.scores import METRICS
from gaussgan_lib.models.checkpoint import Checkpoint
from gaussgan_lib.models.registry import model_class
from gaussgan_lib.reproduction.motion import score_motion
from gaussgan_lib.reproduction.weather import weather_recipe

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


def test_unnamed_arrays_are_data_sets_of_their_own_and_are_never_paired(tmp_path):
    def run(seed, model):
        data = gg.split(np.random.default_rng(seed).normal(size=(40, 12, 2)))
        options = {"results": tmp_path, "verdict": False, "samples": 50, **QUICK}
        return gg.runs.model_run(data, model, **options).table

    tables = [run(seed, "block_bootstrap") for seed in (0, 1)] + [run(1, "seasonal_gaussian")]
    assert gg.runs.read_results(tmp_path)["data_hash"].nunique() == 2
    assert tables[0]["location"][0] != tables[1]["location"][0] == tables[2]["location"][0]
    one_name = pd.concat([tables[0], tables[2]]).assign(location="meters")
    with pytest.raises(gg.InputError, match="Every arm needs every pair"):
        gg.paired_tests(one_name, "ks", "block_bootstrap", stage="raw")


@pytest.mark.parametrize(
    ("edited", "fits_again", "runs_again"),
    [
        ("papers.arms", True, True),
        ("nn.loop", True, True),
        ("metrics.statistics", False, True),
        ("evaluation.judge", False, True),
        ("models.rcgan", False, False),
        ("plots.theme", False, False),
    ],
)
def test_an_edit_repeats_just_the_work_that_it_decides(edited, fits_again, runs_again, monkeypatch):
    def keys():
        recipe = weather_recipe(0, "no_D_sorted", "smoke", None, None, True)
        return fitting.code_of([model_class("statd2gan")]), recipe.key

    def text(module, file, text=source_code._text):
        return text(module, file) + b"\nEDITED = True" * (module == f"gaussgan_lib.{edited}")

    before = keys()
    monkeypatch.setattr(source_code, "_text", text)
    assert [old != new for old, new in zip(before, keys(), strict=True)] == [fits_again, runs_again]


def test_a_fitted_model_scores_as_in_a_run_but_never_passes_for_one(motion, tmp_path):
    options = {"results": tmp_path, "verdict": False, "samples": 50}
    run = gg.runs.model_run(motion, {"model": "rcgan", "width": 8}, 2, **options, **QUICK)
    scored = gg.runs.score_run(motion, run.models["rcgan"], **options)
    same = [name for name in run.table if name not in ("seconds", "key")]
    pd.testing.assert_frame_equal(scored.table[same], run.table[same])
    assert json.loads(scored.table["changes"][0]) == {"width": 8, "samples": 50, "verdict": False}
    assert scored.run.key != run.run.key


def test_the_device_reaches_the_fit_and_the_load(motion, tmp_path, monkeypatch):
    asked = []

    def choose(name=None):
        asked.append(name)
        return torch.device("cpu")

    monkeypatch.setattr("gaussgan_lib.models.neural.choose_device", choose)
    gg.runs.fit_or_load("rcgan", motion.train[:16], results=tmp_path, device="cuda:1", **QUICK)
    assert asked == ["cuda:1", "cuda:1"]


def test_a_model_is_reused_only_for_the_same_data_settings_and_seed(motion, tmp_path, fits):
    def fit(train=motion.train[:16], **options):
        return gg.runs.fit_or_load("rcgan", train, results=tmp_path, **QUICK | options)

    np.testing.assert_array_equal(fit().sample(2), fit().sample(2))
    assert len(fits) == 1
    fit(seed=1), fit(batch_size=8), fit(motion.train[1:17])
    fit(motion.train[:16].assign_attrs(pressure_level="sea"))
    assert len(fits) == 5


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
    again = score_motion(motion, judge, generator, results=tmp_path / "again", verdict=False)
    assert list(again.table["S"]) == list(result.table["S"])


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


def test_a_model_that_repeats_the_held_out_part_is_a_copy(weather):
    assert verdict_columns(weather, weather.test, wanted=True)["verdict"] == "copied"
    assert weather.set_aside
