import os
from pathlib import Path

import pytest

import gaussgan_lib as gg


@pytest.fixture(scope="session")
def real_file():
    """Finds a file under GAUSSGAN_DATA, or skips the test."""
    folder = os.environ.get("GAUSSGAN_DATA")

    def find(name):
        if not folder or not Path(folder, name).exists():
            pytest.skip(f"needs {name} under GAUSSGAN_DATA")
        return Path(folder, name).resolve()

    return find


@pytest.fixture(scope="session")
def weather():
    return gg.weather("simulated", years=(2010, 2014))


@pytest.fixture(scope="session")
def motion():
    return gg.motion("simulated")
