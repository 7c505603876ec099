import importlib
import sys

import pytest

from gaussgan_lib import source_code
from gaussgan_lib.source_code import code_hash


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "lab").mkdir()
    texts = {
        "__init__": "",
        "net": "import numpy\ndef fit():\n    from .parts import WIDTH",
        "parts": "WIDTH = 1",
        "plots": "COLOUR = 1",
    }
    for name, text in texts.items():
        (tmp_path / "lab" / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path / "lab"
    for name in ("lab", "lab.parts"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("file", "text", "counts"),
    [
        ("parts.py", "WIDTH = 2", True),
        ("parts.py", '"""Parts."""\n\nWIDTH = (1)  # of the network', False),
        ("plots.py", "COLOUR = 2", False),
    ],
)
def test_only_the_statements_of_what_is_imported_count(file, text, counts, package):
    before = code_hash(["lab.net"])
    (package / file).write_text(text)
    assert (code_hash(["lab.net"]) != before) == counts
    assert "lab" not in sys.modules


def test_an_edit_to_a_loaded_module_counts_once_it_is_reloaded(package):
    parts = importlib.import_module("lab.parts")
    before = code_hash(["lab.net"])
    (package / "parts.py").write_text("WIDTH = 20")
    assert code_hash(["lab.net"]) == before
    importlib.reload(parts)
    assert code_hash(["lab.net"]) != before


def test_other_libraries_count_only_if_they_are_named():
    assert code_hash([], ["tqdm", "json", "not_there"]) == ""
    assert code_hash(["tqdm"]) != ""


def test_importing_this_library_counts_all_of_it(monkeypatch):
    before, text = code_hash([], ["gaussgan_lib"]), source_code._text
    edit = {"gaussgan_lib.models.rcgan": b"\nEDITED = True"}
    monkeypatch.setattr(
        source_code, "_text", lambda name, file: text(name, file) + edit.get(name, b"")
    )
    assert code_hash([], ["gaussgan_lib"]) != before
