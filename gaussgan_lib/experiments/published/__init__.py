"""The first paper's two networks at full size, trained on MotionSense Jogging.

They are published records, and load whatever the code has become. A file's name ends with a hash
of its training values. `scripts/full_size.py` writes them.
"""

from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ...errors import require_choice
from ...models.registry import load
from ...series import channels_of

FOLDER = Path(__file__).parent
NAMES = ("tts_gan", "gaussian_gan")


def published_model(name: str, device: str | None = None) -> Any:
    """A full-size model that comes with the package, trained on MotionSense Jogging with seed 0.

    Args:
        name: "tts_gan" or "gaussian_gan".
        device: As in `gg.fit`.
    """
    require_choice("published model", name, NAMES)
    [path] = FOLDER.glob(f"{name}-*.npz")
    return load(path, device)


def path_for(name: str, train: xr.DataArray) -> Path:
    # Single precision, because the last bits of scaled values differ between processors.
    values = np.ascontiguousarray(train.values, dtype="<f4")
    return FOLDER / f"{name}-{sha256(values.data).hexdigest()[:12]}.npz"


def trained_already(
    name: Any,
    train: xr.DataArray,
    *,
    seed: int = 0,
    monitor: Any = None,
    given: Any = None,
    device: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Any:
    """The published model, if `gg.fit` is asked for just that at the paper profile; else None."""
    if name not in NAMES or given is not None or not path_for(name, train).exists():
        return None
    model = published_model(name, device)
    asked = (model.configure("paper", **settings), seed, channels_of(train))
    if asked != (model.config, model.seed, model.schema.channels):
        return None
    if monitor is None:
        return model
    # The generator's history holds the scores of the published encoder.
    same = name == "tts_gan" and _same_weights(monitor, published_model("gaussian_gan", device))
    return model if same else None


def _same_weights(one: Any, other: Any) -> bool:
    state = one.state() if isinstance(one, type(other)) else {}
    wanted = {key: array for key, array in other.state().items() if key.startswith("net/")}
    return all(np.array_equal(state.get(key, []), array) for key, array in wanted.items())
