import pytest

import gaussgan_lib as gg
from gaussgan_lib import lesson as module


@pytest.fixture
def shown(monkeypatch):
    texts = []
    monkeypatch.setattr(module, "display", lambda markdown: texts.append(markdown.data))
    return texts


def renamed(data, name):
    return gg.Split(*(x.assign_attrs(source=name, location=name) for x in (data.train, data.test)))


def test_it_says_which_data_it_is_on_and_how_to_get_the_real_thing(weather, motion):
    first, second = repr(gg.Lesson(weather, motion, profile="laptop")).split("\n\n")
    assert "**simulated data**" in first and "gaussgan download plymouth" in first
    assert "gaussgan download motionsense" in second
    assert "**real data**, `a'[b](c): " in repr(gg.Lesson(renamed(weather, "a`[b](c)")))


def test_a_false_conclusion_is_struck_out_at_once_and_fails_the_last_cell(weather, shown):
    lesson = gg.Lesson(weather, profile="smoke")
    lesson.conclude(True, "Rain is wet.")
    lesson.check()
    lesson.conclude(False, "Rain is dry.")
    assert shown[0] == "Rain is wet." and "~~Rain is dry.~~" in shown[1]
    with pytest.raises(AssertionError, match="Rain is dry"):
        lesson.check()


@pytest.mark.parametrize(
    ("name", "profile", "fails"),
    [("plymouth", "laptop", True), ("plymouth", "smoke", False), ("my_garden", "laptop", False)],
)
def test_only_the_courses_data_and_profile_bind_a_trained_model(
    weather, shown, name, profile, fails
):
    lesson = gg.Lesson(renamed(weather, name), profile=profile)
    lesson.conclude(False, "It learns.", trained=True)
    assert "does not bear out" in shown[0]
    assert lesson.false == ["It learns."] * fails


def test_a_saved_file_is_linked_from_the_notebooks_folder(tmp_path, monkeypatch, shown):
    (tmp_path / "clone" / "notebooks").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "clone" / "notebooks")
    monkeypatch.setattr(module, "project_folder", lambda: tmp_path / "clone")
    gg.Lesson().saved("Report", tmp_path / "clone" / "my runs" / "a.html")
    gg.Lesson().saved("Report", tmp_path / "a.html")
    assert shown == [
        "Report: `my runs/a.html` ([open](../my%20runs/a.html))",
        f"Report: `{tmp_path}/a.html`",
    ]
