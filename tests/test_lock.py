"""The pinned versions that `make` installs."""

from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

LOCK = Path(__file__).parents[1] / "requirements.lock"
OLDEST_PYTHON = "3.11.0"


def test_every_pin_installs_on_the_oldest_python():
    """On a Python that one pin refuses, pip searches for hours, and fetches torch's CUDA build."""
    lines = (line.split("==") for line in LOCK.read_text().split())
    pins = {canonicalize_name(name): version for name, version in lines}
    pinned = [it for it in distributions() if pins.get(canonicalize_name(it.name)) == it.version]
    if not pinned:
        pytest.skip("the environment was not made from the lock")
    needs = {it.name: SpecifierSet(it.metadata.get("Requires-Python", "")) for it in pinned}
    assert [name for name, python in needs.items() if OLDEST_PYTHON not in python] == []
