import os
from pathlib import Path

import pytest

import gaussgan_lib as gg

# No test, nor any kernel or worker that it starts, may find a real service or the user's key.
os.environ.pop("CDSAPI_KEY", None)
os.environ.pop("CDSAPI_URL", None)
os.environ["CDSAPI_RC"] = str(Path(__file__).with_name("no-such-cdsapirc"))
os.environ["GAUSSGAN_OPEN_METEO_URL"] = "offline"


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
