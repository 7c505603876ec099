"""The lessons as they are stored. nbval runs them, and the code in their answers."""

import json
import re
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@pytest.fixture(params=sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def lesson(request):
    return request.param


@pytest.fixture
def cells(lesson):
    return nbformat.read(lesson, as_version=4).cells


def of_type(cells, kind):
    return [cell for cell in cells if cell.cell_type == kind]


def test_a_lesson_checks_its_conclusions_and_has_an_output_compared(cells):
    code = of_type(cells, "code")
    assert any("lesson.conclude(" in cell.source for cell in code)
    assert code[-1].source.startswith("lesson.check()")
    assert any("nbval-check-output" in it.metadata.get("tags", []) and it.outputs for it in code)


def test_the_stored_outputs_are_of_one_whole_run_in_which_every_conclusion_held(cells):
    code = of_type(cells, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert not [output for output in outputs if output.output_type == "error"]
    for output in outputs:
        output.get("data", {}).pop("image/png", None)
    shown = re.sub(r"base64,[\w+/=]+", "", json.dumps(outputs))
    assert "does not bear out" not in shown and "all but untrained" not in shown
    assert "widget-view" not in shown  # with no kernel behind it, it shows as an error
    assert not re.findall(r"(?<![\w.])/(?:home|Users|tmp|work|root)/\S*", shown)


def test_every_exercise_has_an_answer(cells):
    [exercises] = [cell.source for cell in cells if "\n**1.**" in cell.source]
    questions = re.split(r"^\*\*\d+\.\*\*", exercises, flags=re.M)[1:]
    assert questions and all("<summary>Answer</summary>" in text for text in questions)


def test_the_start_page_leads_to_a_lesson_and_its_links_lead_somewhere(lesson, cells):
    assert f"]({lesson.name})" in (NOTEBOOKS / "README.md").read_text("utf-8")
    prose = "\n".join(cell.source for cell in of_type(cells, "markdown"))
    for file in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (NOTEBOOKS / file).exists()
