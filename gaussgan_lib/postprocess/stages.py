"""The three stages at which samples are scored."""

from collections.abc import Iterator
from typing import Any

import xarray as xr

from .calibration import Calibration
from .projection import Constraints

STAGES = ("raw", "calibrated", "projected")


def through_stages(
    raw: Any, calibration: Calibration, constraints: Constraints
) -> Iterator[tuple[str, xr.DataArray]]:
    """Each stage's name and samples, computed only when asked for."""
    yield "raw", calibration.schema.match(raw)
    calibrated = calibration(raw)
    yield "calibrated", calibrated
    yield "projected", constraints.project(calibrated)
