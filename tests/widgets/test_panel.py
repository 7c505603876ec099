import gc

import pytest
from matplotlib.figure import Figure

import gaussgan_lib as gg
from gaussgan_lib.plots.theme import new_figure
from gaussgan_lib.widgets.base import Panel, slider


@pytest.fixture
def panel():
    figure = new_figure("nowhere", 1.6, 1.2)
    ax = figure.subplots()

    def draw(height):
        if height < 0:
            raise ValueError("<no> such height")
        ax.bar([0], [height], color="red")
        ax.plot([0], [height], "ko")
        ax.locator_params(nbins=1)
        return f"<{height}>"

    return Panel("test", figure, draw, {"height": slider("Height", range(-1, 202), 1)})


def test_a_drawing_does_not_depend_on_those_before_it(panel):
    first = panel.image.value
    panel.controls["height"].value = 100
    assert panel.image.value != first
    assert panel.caption.value == "&lt;100&gt;"
    panel.controls["height"].value = 1
    assert panel.image.value == first


def test_200_moves_leak_no_figures_and_no_artists(panel):
    def counts():
        gc.collect()
        figures = sum(issubclass(type(thing), Figure) for thing in gc.get_objects())
        ax = panel.figure.axes[0]
        return figures, len(ax.get_children()), len(ax.containers)

    before = counts()
    for height in range(2, 202):
        panel.controls["height"].value = height
    assert panel.caption.value == "&lt;201&gt;"
    assert counts() == before


def test_an_error_is_raised_and_shown_until_a_drawing_works(panel):
    with pytest.raises(ValueError, match="such height"):
        panel.controls["height"].value = -1
    assert "&lt;no&gt; such height" in panel.caption.value
    assert panel.image.layout.visibility == "hidden"
    assert gc.isenabled()
    panel.controls["height"].value = 2
    assert (panel.caption.value, panel.image.layout.visibility) == ("&lt;2&gt;", "visible")


def test_a_snapshot_moves_no_control(panel):
    live = panel.image.value
    assert panel.snapshot(height=50).data != panel.snapshot().data
    assert (panel.values, panel.image.value) == ({"height": 1}, live)
    with pytest.raises(gg.InputError, match="Did you mean 'height'"):
        panel.snapshot(heigth=2)
