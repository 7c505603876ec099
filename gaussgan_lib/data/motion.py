"""Accelerometer windows, split by subject."""

import re
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import InputError, require_choice
from ..series import labelled, padded, with_step
from .download.archives import ARCHIVES, download_archive
from .simulate_motion import GAITS, RATE, simulate_motion
from .split import Split
from .store import motion_path
from .windows import cut_each

LENGTH, STRIDE = 150, 75
GRAVITY = 9.80665
MOTIONSENSE_TRIALS = {
    "Jogging": "jog",
    "Walking": "wlk",
    "Upstairs": "ups",
    "Downstairs": "dws",
    "Sitting": "sit",
    "Standing": "std",
}
# In the order of their labels, from 1.
UNIMIB_ACTIVITIES = [
    *("Standing up", "Getting up", "Walking", "Running", "Upstairs"),
    *("Jumping", "Downstairs", "Lying down", "Sitting down"),
]
HELD_OUT = {
    "unimib": [2, 3, 13, 17, 18, 30],  # as in the paper
    "motionsense": [19, 20, 21, 22, 23, 24],
    "simulated": [19, 20, 21, 22, 23, 24],
}


def motion(
    source: str | Path | None = None,
    activity: str | None = None,
    *,
    standardise: bool = True,
    seed: int = 0,
) -> Split:
    """Three-second windows of acceleration, with whole subjects held out.

    Args:
        source: `"unimib"`, `"motionsense"`, `"simulated"`, or the path of either archive. By
            default MotionSense if it is in the data folder, else the simulator. A named archive
            is downloaded once.
        activity: Such as `"Walking"`. By default Running for UniMiB, else Jogging.
        standardise: Give each window mean 0 and SD 1 in each channel, as the Gaussian GAN paper
            does; otherwise values are in m/s².
        seed: Of the simulator.

    Returns:
        A `Split` of (sequence, 150, 3) windows at 50 Hz, whose coordinate `group` is the subject.
    """
    if source is None:
        source = "motionsense" if motion_path("motionsense").exists() else "simulated"
    name = str(source).strip().lower()
    if name == "simulated":
        kind, activity = name, _choose(activity or "Jogging", GAITS)
        windows = _cut_records(simulate_motion(activity, seed))
    else:
        if name not in ARCHIVES and not Path(source).expanduser().is_file():
            require_choice("motion data set or file", str(source), [*ARCHIVES, "simulated"])
        path = download_archive(name) if name in ARCHIVES else Path(source).expanduser()
        name = path.stem
        kind, activity, windows = _read_archive(path, activity)
    if standardise:
        spread = windows.std("time")
        windows = (windows - windows.mean("time")) / spread.where(spread > 0, 1)
        windows = windows.assign_coords(units=("channel", ["SD"] * 3))
    windows.attrs = {"source": f"{name} {activity}", "dataset": name, "activity": activity}
    windows = with_step(windows, 1 / RATE)
    held_out = np.isin(windows["group"].values, HELD_OUT[kind])
    if held_out.all() or not held_out.any():
        raise InputError(
            f"{name} needs {activity} both by subjects {HELD_OUT[kind]} and by others."
        )
    return Split(windows[~held_out], windows[held_out])


def _choose(activity: str, activities: Iterable[str]) -> str:
    spellings = {name.lower(): name for name in activities}
    activity = spellings.get(str(activity).lower(), activity)
    require_choice("activity", activity, list(spellings.values()))
    return activity


def _read_archive(path: Path, activity: str | None) -> tuple[str, str, xr.DataArray]:
    try:
        with ZipFile(path) as archive:
            if any(name.endswith("/adl_labels.mat") for name in archive.namelist()):
                activity = _choose(activity or "Running", UNIMIB_ACTIVITIES)
                return "unimib", activity, _unimib(archive, activity)
            activity = _choose(activity or "Jogging", MOTIONSENSE_TRIALS)
            return "motionsense", activity, _motionsense(archive, activity)
    except InputError:
        raise
    except (BadZipFile, KeyError, OSError, StopIteration, ValueError) as error:
        raise InputError(
            f"{path} is not a whole UniMiB SHAR or MotionSense archive. If it was downloaded, "
            "delete it to fetch anew; for other data, use gg.read."
        ) from error


def _unimib(archive: ZipFile, activity: str) -> xr.DataArray:
    from scipy.io import loadmat

    def matrix(name: str) -> np.ndarray:
        member = next(it for it in archive.namelist() if it.endswith(f"/{name}.mat"))
        return loadmat(BytesIO(archive.read(member)))[name]

    labels = matrix("adl_labels").astype(int)
    rows = np.flatnonzero(labels[:, 0] == UNIMIB_ACTIVITIES.index(activity) + 1)
    values = matrix("adl_data").reshape(len(labels), 3, LENGTH + 1)[rows, :, :LENGTH]
    windows = _acceleration(np.ascontiguousarray(values.transpose(0, 2, 1), np.float64))
    # The archive does not say where in its trial a window lies, so each is a record of its own.
    return windows.assign_coords(
        position=("sequence", np.zeros(len(rows), int)),
        record=("sequence", np.arange(len(rows))),
        group=("sequence", labels[rows, 1]),
    )


def _motionsense(archive: ZipFile, activity: str) -> xr.DataArray:
    gravity, user = (
        [f"{part}.{axis}" for axis in "xyz"] for part in ("gravity", "userAcceleration")
    )
    records = []
    for name in sorted(archive.namelist()):
        if found := re.search(rf"(?:^|/){MOTIONSENSE_TRIALS[activity]}_\d+/sub_(\d+)\.csv$", name):
            table = pd.read_csv(BytesIO(archive.read(name)), usecols=gravity + user)
            records.append((int(found[1]), (table[gravity].values + table[user].values) * GRAVITY))
    if not records:
        raise InputError(f"{archive.filename} holds no MotionSense {activity}, nor UniMiB SHAR.")
    return _cut_records(records)


def _cut_records(records: list[tuple[int, np.ndarray]]) -> xr.DataArray:
    subjects, values = zip(*records, strict=True)
    sequences = _acceleration(padded(values)).assign_coords(group=("sequence", list(subjects)))
    return cut_each(sequences, LENGTH, STRIDE)


def _acceleration(values: np.ndarray) -> xr.DataArray:
    return labelled(values, ["x", "y", "z"], ["m/s²"] * 3)
