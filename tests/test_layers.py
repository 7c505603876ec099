"""The layers of docs/architecture.md. Imports inside functions count like any other."""

import ast
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import gaussgan_lib as gg
from gaussgan_lib.source_code import imports_of

LAYERS = [
    "series variables columns units physics papers errors files settings source_code working_days",
    "data stats",
    "metrics postprocess nn",
    "models evaluation",
    "experiments standard",
    "reproduction sweep",
    "plots",
    "generation lesson report runs tables widgets",
    "cli",
]
LAYER_OF = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def imports_in(root):
    """By module, what it imports: the package's own modules, and the top names of others."""
    files = {
        ".".join(file.relative_to(root.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): file
        for file in root.rglob("*.py")
    }
    found = {}
    for module, file in files.items():
        package = ".".join(file.parent.relative_to(root.parent).parts)
        names = list(imports_of(ast.parse(file.read_text("utf-8")), package))
        found[module] = {name if name in files else name.partition(".")[0] for name in names}
        # `from . import sibling` needs nothing of the package itself.
        if not any(name.rpartition(".")[0] == package and name not in files for name in names):
            found[module].discard(package)
    return {module: names - {root.name} for module, names in found.items() if module != root.name}


def room(module):
    return module.split(".")[1] if module.startswith("gaussgan_lib.") else None


def circle(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


@pytest.fixture(scope="module")
def imports():
    return imports_in(Path(gg.__file__).parent)


def test_no_import_runs_upwards_and_torch_stays_with_the_networks(imports):
    wrong = [
        f"{module} imports {name}"
        for module, names in imports.items()
        for name in names
        if LAYER_OF[room(name) or "errors"] > LAYER_OF[room(module)]
        or (name == "torch" and room(module) not in ("nn", "models", "standard"))
        or {room(module), room(name)} == {"sweep", "reproduction"}
        or (room(module) in ("experiments", "sweep") and room(name) == "papers")
        or {room(module), room(name)} == {"evaluation", "models"}
    ]
    assert wrong == []


def test_no_import_runs_in_a_circle_of_modules_or_of_folders(imports):
    assert circle(imports) == []
    rooms = {room(module): set() for module in imports}
    for module, names in imports.items():
        rooms[room(module)] |= set(map(room, names)) - {None, room(module)}
    assert circle(rooms) == []


def test_a_circle_through_a_function_and_a_package_is_seen(tmp_path):
    (tmp_path / "top" / "part").mkdir(parents=True)
    (tmp_path / "top" / "part" / "__init__.py").write_text("from . import inner\nSIZE = 1")
    (tmp_path / "top" / "part" / "inner.py").write_text("def size():\n    from . import SIZE")
    assert set(circle(imports_in(tmp_path / "top"))) == {"top.part", "top.part.inner"}


def test_evaluation_loads_no_torch_and_training_no_jupyter():
    program = """
import sys
import gaussgan_lib as gg
data = gg.motion("simulated")
gg.evaluate(data, data.test)
assert "torch" not in sys.modules
gg.fit("rcgan", data.train, profile="smoke", progress=False)
assert not {"ipywidgets", "ipykernel", "papermill"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
