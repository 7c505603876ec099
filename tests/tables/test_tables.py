import shutil
import subprocess

import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.experiments.table import as_csv
from gaussgan_lib.plots.findings import finding_figures
from gaussgan_lib.tables import export, find_results, paper_tables, what_is_missing

AWKWARD = r"=_$\frac{$ & 50% <b>#1</b>"


@pytest.fixture(scope="module")
def tables(results):
    return paper_tables(results)


def test_the_authors_values_give_their_tables_3_and_8(tables):
    text = tables[3].text.set_index("Arm")
    assert text.loc["full_model", "ankara"] == "0.161 ± 0.058"
    assert text.loc["no_D_sorted", "dubai"] == "0.383 ± 0.156"
    assert text.loc["no_calibration", "lhasa"] == "0.142 ± 0.024"
    assert text.loc["real data (floor)", "bergen"] == "0.010"
    row = tables[8].text.set_index(["Metric", "Arm"]).loc["Kendall tau MAE", "no_D_sorted"]
    # The baselines are no part of Holm's family.
    assert list(row[["Median", "p Wilcoxon", "p Holm"]]) == ["+0.0798", "0.0013", "0.0091"]


def test_each_table_takes_its_own_metric_and_stage(tables, results):
    chosen = results.query("location == 'dubai' and arm == 'full_model' and stage == 'calibrated'")
    unit = chosen["kendall_mae"].mean()

    def multiples(name, columns, rows="location == 'dubai'"):
        return list((tables[name].numbers.query(rows)[columns].iloc[0] / unit).round(6))

    assert [multiples(name, ["mean"])[0] for name in (4, 5, 6)] == [3, 4, 1]
    assert multiples(9, ["violations_before", "violations_after", "ks_change"]) == [4, 2, -0.5]
    at = "location == 'dubai' and arm == '{}'"
    assert multiples(10, ["mean"], at.format("rcgan") + " and metric == 'ks'") == [3]
    assert multiples(11, ["between_sd", "within_sd"], at.format("timegan")) == [2.5, 3]
    assert multiples(11, ["between_sd"], at.format("autoregressive")) == [15]
    assert tables[11].text.iloc[0].tolist() == ["ankara", "real (held-out)", "0.05", "0.06", "0.07"]
    verdicts = tables["verdicts"].numbers.set_index("arm")
    assert list(verdicts.loc["block_bootstrap", ["runs", "copied", "different"]]) == [25, 25, 0]


def test_a_partial_sweep_uses_the_pairs_that_it_has_and_names_the_rest(results):
    assert what_is_missing(results) == []
    part = results.query("arm != 'timegan' and not (arm == 'no_D_stat' and seed == 42)")
    assert what_is_missing(part) == [
        "No runs of timegan.",
        "Missing for no_D_stat: ankara seed 42, bergen seed 42, dubai seed 42 and 2 more.",
    ]
    tables = paper_tables(part)
    pairs = tables[8].numbers.groupby("arm")["pairs"].first()
    assert (pairs["no_D_stat"], pairs["no_D_sorted"]) == (20, 25)
    assert tables[3].text.set_index("Arm").loc["no_D_stat", "dubai"].endswith("(n=4)")


def test_runs_of_different_settings_are_called_out(results):
    mixed = results.assign(settings_key=results.eval("arm == 'rcgan' and location == 'dubai'"))
    assert what_is_missing(mixed) == ["Not comparable: the runs of rcgan differ in settings_key."]


@pytest.mark.parametrize("arm", ["full_model", "no_D_sorted", "rcgan"])
def test_a_single_run_still_gives_every_table_and_figure(results, arm):
    one = results.query("location == 'dubai' and seed == 42 and arm == @arm")
    tables = paper_tables(one)
    assert list(tables) == [*range(3, 12), "verdicts"]
    assert "none of the runs" in tables[8].to_latex()
    assert tables[10].text.empty == (arm != "rcgan")
    assert len(finding_figures(one)) == 4
    assert "that takes 6 pairs, not 1" in what_is_missing(one)[1]
    assert "No location and seed" in gg.widgets.sweep_explorer(one).caption.value


def test_the_figures_draw_the_tables_values(results):
    figures = finding_figures(results)
    raw, calibrated = figures["ks_against_floor"].axes[0].lines[:2]
    expected = results.query("stage == 'calibrated'")["ks"] / 0.01
    assert sorted(calibrated.get_xdata()) == pytest.approx(sorted(expected))
    assert raw.get_xdata() == pytest.approx(3 * calibrated.get_xdata())
    bars = figures["violations_by_stage"].axes[0].containers[1]
    top = min(bars, key=lambda bar: bar.get_y())
    full = results.query("stage == 'calibrated' and arm == 'full_model'")
    assert top.get_width() == pytest.approx(100 * full["violation_rate"].mean())
    assert all("dubai (made up)" in figure.get_supxlabel() for figure in figures.values())


def test_exports_keep_users_text_as_text(results, tmp_path):
    part = results.query("location == 'dubai' and arm in ['full_model', 'no_D_sorted']")
    part = part.assign(location=AWKWARD, source=AWKWARD)
    tables, figures = paper_tables(part), finding_figures(part)
    out = export(tables, figures, tmp_path)
    for place in range(3, 12):
        assert (out / f"table_{place}.csv").exists()
        assert r"\frac" not in (out / f"table_{place}.tex").read_text()
    escaped = r"=\_\$\textbackslash{}frac\{\$ \& 50\% \textless{}b\textgreater{}\#1"
    assert (out / "table_9.tex").read_text().count(escaped) == 2
    assert pd.read_csv(out / "table_9.csv")["location"][0] == f"'{AWKWARD}"
    assert "<b>#1" not in tables[9]._repr_html_()
    assert [file.read_bytes()[:4] for file in out.glob("*.pdf")] == [b"%PDF"] * 5


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on PATH")
def test_the_latex_of_every_table_compiles(results, tmp_path):
    awkward = results.replace({"location": {"dubai": AWKWARD, "lhasa": "[São Paulo]"}})
    tables = [*paper_tables(awkward[3:]).values(), *paper_tables(results[:3]).values()]
    body = r"\clearpage".join(table.to_latex() for table in tables)
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{body}"
        r"\end{document}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


def test_the_results_folder_comes_before_the_committed_table(results, tmp_path, monkeypatch):
    committed = tmp_path / "papermill_runs" / "results" / "campaign.csv"
    monkeypatch.setattr("gaussgan_lib.experiments.folders.project_folder", lambda: tmp_path)
    monkeypatch.setenv("GAUSSGAN_RUNS", str(tmp_path))
    with pytest.raises(gg.InputError, match="make run"):
        find_results()
    committed.parent.mkdir(parents=True)
    committed.write_text(as_csv(results))
    assert len(find_results()) == 1050
    with pytest.raises(gg.InputError, match="no weather runs"):
        find_results(tmp_path)  # a named folder never falls back
    (tmp_path / "results.csv").write_text(as_csv(results[:3]))
    assert len(find_results()) == 3
    assert export({7: paper_tables(results[:3])[7]}, {}, committed) == tmp_path / "figures"


def test_a_repeated_run_is_refused(results):
    with pytest.raises(gg.InputError, match="location ankara, seed 42, arm full_model, stage raw"):
        paper_tables(pd.concat([results, results[:1]]))


def test_the_explorer_follows_every_control(results):
    explorer = gg.widgets.sweep_explorer(results)
    assert "median +0.0798, higher in 19 of 25 paired" in explorer.caption.value
    pictures = {bytes(explorer.image.value)}
    moves = {"stage": "raw", "location": "dubai", "metric": "ks", "arm": "rank_D_sort"}
    for name, value in moves.items():
        explorer.controls[name].value = value
        pictures.add(bytes(explorer.image.value))
    assert len(pictures) == 5
    assert "rank_D_sort minus full_model" in explorer.caption.value
    assert " of 5 paired" in explorer.caption.value
