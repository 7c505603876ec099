"""Saving a training's progress, so that the same call can continue it."""

import hashlib
import json
import os
import time
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from .storage import read_model, write_model


class Checkpoint:
    """A file that belongs to one model, config, seed and set of training values."""

    def __init__(self, path: str | Path, description: dict[str, Any], values: np.ndarray) -> None:
        self.path = Path(path).expanduser()
        # The known variables follow from the values, and a key of format 1 had none.
        schema = {name: it for name, it in description["schema"].items() if name != "known"}
        description = description | {"schema": schema}
        digest = hashlib.sha256(json.dumps(description, sort_keys=True, default=str).encode())
        digest.update(np.ascontiguousarray(values).data)
        self.key = digest.hexdigest()
        self.interval = float(os.environ.get("GAUSSGAN_CHECKPOINT_SECONDS", 30))
        self.last_saved = time.monotonic()

    def load(self) -> dict[str, np.ndarray] | None:
        if not self.path.exists():
            return None
        header, state = read_model(self.path)
        if header.get("checkpoint") != self.key:
            raise InputError(
                f"{self.path} is not a checkpoint of this training: its model, settings, seed or "
                "data differ. Choose another file, or delete it."
            )
        return state

    def is_due(self) -> bool:
        return time.monotonic() - self.last_saved >= self.interval

    def save(self, state: dict[str, np.ndarray]) -> None:
        write_model(self.path, {"checkpoint": self.key}, state)
        self.last_saved = time.monotonic()
