"""Open JupyterLab as `make lab` does, and use every widget as a reader would."""

import os
from pathlib import Path

import nbformat

# nbval runs the lessons themselves, so one kernel and little data will do here.
SETUP = """
import gaussgan_lib as gg

motion, weather = gg.motion("simulated"), gg.weather("simulated", years=(2010, 2011))
motion = gg.Split(motion.train[::4], motion.test[::4])
encoder = gg.fit("gaussian_gan", motion.train, progress=False)
"""
WIDGETS = {
    "replay": "training_replay(motion, encoder)",
    "break": "break_the_data(motion, encoder)",
    "calibration": "calibration_hides_everything(weather, count=50)",
    "seasons": "seasons_vanish(weather)",
    "seeds": "how_many_seeds()",
    "explorer": "sweep_explorer(gg.tables.committed_results())",
}
ERRORS = ".gg-error, .jp-OutputArea-output[data-mime-type*='error']"
POLLING = 250  # milliseconds
PIXELS = """panel => {
    const image = document.querySelector(`${panel} img`), canvas = document.createElement("canvas");
    if (!image?.complete || !image.naturalWidth) return null;
    [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
    canvas.getContext("2d").drawImage(image, 0, 0);
    return canvas.toDataURL();
}"""


def test_jupyterlab_opens_on_the_start_page_and_every_widget_responds(lab, tmp_path):
    lab.get_by_role("heading", name="Start here").wait_for()
    lab.get_by_role("link", name="glossary").click()
    lab.get_by_role("heading", name="Glossary").wait_for()

    code = [SETUP, *(f"gg.widgets.{call}" for call in WIDGETS.values())]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, code)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "widgets.ipynb")
    run(lab, "widgets.ipynb")
    for name in WIDGETS:
        use(lab, f".gg-{name}")
        panel = lab.locator(f".gg-{name}")
        if name == "replay":
            play(lab, ".gg-replay")
        if name == "break":
            ask_for_the_verdict(lab)
        if folder := os.environ.get("GAUSSGAN_SCREENSHOTS"):
            panel.screenshot(path=Path(folder, f"{name}.png"))


def run(page, notebook):
    command(page, "docmanager:open", path=notebook)
    kernel = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle'", polling=POLLING)
    command(page, "notebook:run-all-cells")
    assert page.locator(".jp-Notebook .jp-OutputArea-output").count() > 0
    assert_no_errors(page)


def use(page, panel):
    """Move the first control of each kind, and see the figure change each time."""
    page.locator(f"{panel} img").first.scroll_into_view_if_needed()
    moves = {
        "select": choose_another,
        ".widget-toggle-button:not(.mod-active)": lambda control: control.click(),
        ".noUi-base": lambda control: control.click(position=near_the_right_end(control)),
    }
    controls = {kind: page.locator(panel).first.locator(kind) for kind in moves}
    present = {kind: found.first for kind, found in controls.items() if found.count()}
    assert present, f"{panel} has no control"
    pixels = next_figure(page, panel, None)
    for kind, control in present.items():
        moves[kind](control)
        pixels = next_figure(page, panel, pixels)


def choose_another(select):
    select.select_option(index=0 if select.evaluate("it => it.selectedIndex") else 1)


def near_the_right_end(slider):
    box = slider.bounding_box()
    return {"x": 0.85 * box["width"], "y": box["height"] / 2}


def next_figure(page, panel, old):
    """Wait for a figure that is not `old`, or for an error."""
    changed = f"""([panel, old]) => {{
        const now = ({PIXELS})(panel);
        return (now !== old && now) || !!document.querySelector(".gg-error");
    }}"""
    new = page.wait_for_function(changed, arg=[panel, old], polling=POLLING).json_value()
    assert_no_errors(page)
    return new


def play(page, panel):
    pixels = next_figure(page, panel, None)
    page.locator(panel).get_by_role("button", name="Play").click()
    next_figure(page, panel, pixels)
    page.locator(panel).get_by_role("button", name="Stop").click()


def ask_for_the_verdict(page):
    button = page.get_by_role("button", name="Ask for the verdict")
    button.click()
    page.locator(".gg-verdict b, .gg-error").first.wait_for()
    assert_no_errors(page)
    assert "Verdict:" in page.locator(".gg-verdict").inner_text()
    below_its_button = (
        page.locator(".gg-verdict b").bounding_box()["y"] - button.bounding_box()["y"]
    )
    assert 0 < below_its_button < 100


def command(page, name, **options):
    script = "([name, options]) => jupyterapp.commands.execute(name, options).then(() => null)"
    page.evaluate(script, [name, options])


def assert_no_errors(page):
    assert page.locator(ERRORS).all_inner_texts() == []
