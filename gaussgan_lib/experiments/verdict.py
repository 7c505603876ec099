"""The verdict, as columns of a result."""

from copy import copy
from typing import Any

import xarray as xr

from ..data.split import Split
from ..evaluation.judge import Judge


def verdict_columns(data: Split, samples: xr.DataArray, wanted: bool) -> dict[str, Any]:
    if not wanted:
        return {"verdict": None, "p_value": float("nan"), "distance": float("nan")}
    # A model can bring the held-out part with it, and a row has no room for a note on that.
    data = copy(data)
    data.set_aside = False
    report = Judge(data)(samples)  # gg.evaluate, less the metrics that a run has already
    return {
        "verdict": str(report.verdict),
        "p_value": float(report.p_value),
        "distance": float(report.distance),
    }
