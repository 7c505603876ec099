import pytest

import gaussgan_lib as gg
from gaussgan_lib.experiments.identity import Run
from gaussgan_lib.experiments.results import write_result
from gaussgan_lib.experiments.table import as_csv


@pytest.fixture
def home(results, tmp_path, monkeypatch):
    """The default results folder of a checkout whose campaign is `results`."""
    monkeypatch.setattr("gaussgan_lib.experiments.folders.project_folder", lambda: tmp_path)
    monkeypatch.delenv("GAUSSGAN_RUNS", raising=False)
    (tmp_path / "papermill_runs" / "results").mkdir(parents=True)
    (tmp_path / "papermill_runs" / "results" / "campaign.csv").write_text(as_csv(results))
    return gg.runs.folder()


def keep_a_run(results, profile, **changes):
    rows = results.query("location == 'dubai' and seed == 42 and arm == 'rcgan'")
    labels = {"location": "dubai", "seed": 0, "arm": "rcgan"}
    run = Run("weather", labels, {"profile": profile, "data_hash": "k1"})
    write_result(None, run, rows.assign(profile=profile, **changes).to_dict("records"))


def test_own_runs_stand_beside_the_campaign_and_have_their_own_folder(home, results):
    [alone] = gg.tables.run_sets()
    keep_a_run(results, "laptop", kendall_mae=0.5)
    campaign, own = gg.tables.run_sets()
    assert (len(campaign.runs), len(own.runs)) == (len(results), 3)
    assert alone.folder == campaign.folder != own.folder == home

    theirs, mine = gg.tables.side_by_side(campaign, own).numbers.to_dict("records")
    at_dubai = results.query("location == 'dubai' and arm == 'rcgan' and stage == 'projected'")
    assert (theirs["whose"], theirs["runs"]) == ("the committed campaign", 5)
    assert theirs["kendall_mae_max"] == pytest.approx(at_dubai["kendall_mae"].max())
    assert (mine["whose"], mine["kendall_mae_mean"]) == ("your runs", 0.5)


def test_a_later_smoke_run_does_not_displace_a_trained_one(home, results):
    keep_a_run(results, "laptop")
    keep_a_run(results, "smoke")
    assert set(gg.tables.run_sets()[1].runs["profile"]) == {"laptop"}


def test_a_named_sweep_comes_first_and_no_two_sets_share_a_folder(home, results, tmp_path):
    (tmp_path / "sweep").mkdir()
    for name in ("sweep/results.csv", "campaign.csv"):
        (tmp_path / name).write_text(as_csv(results[:6]))
    for named in ("sweep", "campaign.csv"):
        sweep, campaign = gg.tables.run_sets(tmp_path / named)
        assert (len(sweep.runs), len(campaign.runs)) == (6, len(results))
        assert len({sweep.folder, campaign.folder, home}) == 3
    assert len(gg.tables.run_sets(tmp_path / "papermill_runs/results/campaign.csv")) == 1


def test_no_table_prints_a_negative_zero(results):
    nudged = results.assign(ks=0.1 - 1e-7 * (results["stage"] == "projected"))
    table = gg.tables.paper_tables(nudged)[9]
    assert (table.numbers["ks_change"] < 0).all()
    assert set(table.text["Change in KS"]) == {"+0.0000"}
