"""Accelerometer windows, split by subject."""

import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import xarray as xr

from ..series import labelled
from .simulate_motion import simulate_motion
from .split import Split
from .store import motion_path
from .windows import cut, on_grid


def _motionsense(archive: Path, activity: str) -> list[tuple[int, np.ndarray]]:
    prefix = {"Jogging": "jog", "Walking": "wlk"}[activity]
    records = []
    with ZipFile(archive) as members:
        for name in sorted(members.namelist()):
            if found := re.search(rf"(?:^|/){prefix}_\d+/sub_(\d+)\.csv$", name):
                table = pd.read_csv(members.open(name))
                total = table.filter(like="gravity").values + table.filter(like="userAcc").values
                records.append((int(found[1]), total * 9.80665))
    return records


def motion(
    source: str | None = None, activity: str = "Jogging", *, standardise: bool = True, seed: int = 0
) -> Split:
    """Three-second windows of acceleration, with whole subjects held out."""
    if source is None:
        source = "motionsense" if motion_path("motionsense").exists() else "simulated"
    if source == "simulated":
        records = list(simulate_motion(activity, seed=seed).items())
    else:
        records = _motionsense(motion_path(source), activity)
    parts = []
    for number, (subject, values) in enumerate(records):
        part = cut(on_grid(labelled(values, ["x", "y", "z"], ["m/s²"] * 3)), 150, 75)
        parts.append(part.assign_coords(record=part.record + number, group=part.record + subject))
    windows = xr.concat(parts, "sequence", coords="minimal", compat="override")
    if standardise:
        windows = (windows - windows.mean("time")) / windows.std("time")
        windows = windows.assign_coords(units=("channel", ["SD"] * 3))
    windows.attrs = {"source": f"{source} {activity}", "step_seconds": 0.02}
    held_out = windows["group"].values >= 19
    return Split(windows[~held_out], windows[held_out])
