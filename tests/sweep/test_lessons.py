import nbformat
import pytest

from gaussgan_lib.cli import lessons


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    root = tmp_path / "my {checkout}"
    (root / "notebooks").mkdir(parents=True)
    monkeypatch.setattr(lessons, "project_folder", lambda: root)
    monkeypatch.setenv("GAUSSGAN_RUNS", str(root / "out"))
    monkeypatch.setenv("GAUSSGAN_DATA", str(root / "data"))
    return root


def test_lessons_run_in_order_with_their_own_parameters_until_one_fails(
    checkout, write_notebook, capsys
):
    note = "open(results + '/log', 'a').write(f'{%s} ')"
    notebooks, out = checkout / "notebooks", checkout / "out"
    write_notebook(notebooks / "01_a.ipynb", "results = None\nprofile = None", note % "profile")
    write_notebook(
        notebooks / "02_b.ipynb", "results = None\nactivity = ''", note % "activity", "1 / 0"
    )
    write_notebook(notebooks / "03_c.ipynb", "results = None", note % "3")
    before = {path: path.read_bytes() for path in notebooks.iterdir()}
    out.mkdir()
    (out / "03_c.ipynb").write_text("from an earlier run")

    assert lessons.main(["--profile", "smoke", "--activity", "Walking", "--location", ""]) == 1
    assert (out / "log").read_text() == "smoke Walking "
    assert "02_b.ipynb FAILED: ZeroDivisionError" in capsys.readouterr().err
    assert sorted(path.name for path in out.glob("*.ipynb")) == ["01_a.ipynb", "02_b.ipynb"]
    assert {path: path.read_bytes() for path in notebooks.iterdir()} == before


@pytest.mark.parametrize(
    "wrong", ["--location=bergn", "--profile=smok", "--activity=Joging", "--arms=ful_model"]
)
def test_a_wrong_name_stops_the_run_before_any_lesson(checkout, write_notebook, wrong, capsys):
    write_notebook(checkout / "notebooks" / "01_a.ipynb", "results = None")
    assert lessons.main([wrong]) == 2
    assert "Did you mean" in capsys.readouterr().err
    assert not (checkout / "out").exists()


def test_an_executed_copys_links_lead_where_the_originals_do(tmp_path):
    links = "[a](../docs/a.md#b) [c](02_c.ipynb) [d](https://example.org) [e](#e)"
    (tmp_path / "runs" / "out").mkdir(parents=True)
    copy = tmp_path / "runs" / "out" / "01.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(links)]), copy)
    lessons._keep_links(copy, tmp_path / "notebooks")
    assert nbformat.read(copy, as_version=4).cells[0].source == (
        "[a](../../notebooks/../docs/a.md#b) [c](../../notebooks/02_c.ipynb) "
        "[d](https://example.org) [e](#e)"
    )
