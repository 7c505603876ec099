"""The verdict, as columns of a result."""

from typing import Any

import xarray as xr

import gaussgan_lib as gg

from ..data.split import Split


def verdict_columns(data: Split, samples: xr.DataArray, wanted: bool) -> dict[str, Any]:
    if not wanted:
        return {"verdict": None, "p_value": float("nan")}
    report = gg.evaluate(data, samples)
    return {"verdict": str(report.verdict), "p_value": float(report.p_value)}
