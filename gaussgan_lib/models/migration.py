"""Model files of format 1, as today's code would have written them."""

from typing import Any

import numpy as np

from ..papers.statd2gan import CHANNELS
from .simulation.marginals import UNROUNDED

OLD, NEW = "anomalies/variables/", "anomalies/encoding/"
# Where each member of the old variables has moved to.
MOVED = {
    **{name: f"relations/{name}" for name in ("free", "mixing", "bounds", "ordered", "idle")},
    **{name: f"vectors/0/{name}" for name in ("speeds", "directions")},
    "wind_scale": "vectors/0/scale",
    "scales": "marginals",
}


def from_format_1(header: dict[str, Any], state: dict[str, np.ndarray]) -> None:
    """In place. Format 1 knew variables only in the paper's eleven channels, in their order."""
    if "schema" not in header:  # a checkpoint
        return
    channels = header["schema"]["channels"]
    is_weather = channels == CHANNELS
    header["schema"]["known"] = list(range(len(channels))) if is_weather else []
    if f"{OLD}lead" not in state:
        return
    if "memory/colour" in state:
        state["memory/cholesky"] = state.pop("memory/colour")
    for key in [key for key in state if key.startswith(OLD)]:
        name, slash, rest = key.removeprefix(OLD).partition("/")
        state[NEW + MOVED.get(name, name) + slash + rest] = state.pop(key)
    added = _weather() if is_weather else _table(state[f"{NEW}relations/free"])
    added["decimals"] = np.full(len(channels), UNROUNDED)
    state.update({NEW + name: np.asarray(array) for name, array in added.items()})


def _table(free: np.ndarray) -> dict[str, Any]:
    return {"scalars": free, "gaps": np.empty((0, 2), int), "derived": np.empty(0, int)}


def _weather() -> dict[str, Any]:
    """Temperature, depression, pressure and the wind were free, and the rest had formulas."""
    return {
        "scalars": [0, 1, 2],
        "gaps": [[1, 0]],
        "derived": [6, 7, 8, 9, 10],
        "vectors/0/polar/speed": [3],
        "vectors/0/polar/angle": [4, 5],
        "vectors/0/polar/cartesian": False,
        "vectors/0/polar/turn": 360.0,
        "vectors/0/polar/lowest": 0.0,
        "vectors/0/calm": [0.0, 1.0],
        "relations/free": np.arange(6),
        "relations/mixing": np.eye(7, 11, -1),
        "relations/bounds": np.full((2, 11), [[-np.inf], [np.inf]]),
        "relations/ordered": np.empty((0, 2), int),
        "relations/idle": np.zeros((1, 11), bool),
    }
