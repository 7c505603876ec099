import nbformat

from gaussgan_lib.cli import main


def test_the_lesson_is_copied_out_and_replaces_nothing(tmp_path):
    file = tmp_path / "rank.ipynb"
    assert main(["leaderboard", "--lesson", str(file)]) == 0
    assert "Rank your model" in nbformat.read(file, as_version=4).cells[0].source
    file.write_text("mine")
    assert main(["leaderboard", "--lesson", str(file)]) == 2 and file.read_text() == "mine"
