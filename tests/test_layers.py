"""The layers of docs/architecture.md."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import gaussgan_lib as gg

LAYERS = [
    "series variables columns units physics papers errors files settings source_code",
    "data stats",
    "metrics postprocess nn",
    "models evaluation",
    "plots experiments reproduction runs tables",
    "generation widgets report sweep",
    "cli",
]
LAYER_OF = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
PACKAGE = Path(gg.__file__).parent


def imports(file):
    package = ".".join(file.parent.relative_to(PACKAGE.parent).parts)
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_modules_import_from_no_higher_layer_and_torch_stays_with_the_networks():
    wrong = []
    for file in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imports(file):
            top, part, *_ = [*name.split("."), ""]
            upward = top == "gaussgan_lib" and LAYER_OF.get(part, 0) > LAYER_OF[own]
            if upward or (top == "torch" and own not in ("nn", "models")):
                wrong.append(f"{file.relative_to(PACKAGE)} imports {name}")
    assert wrong == []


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
