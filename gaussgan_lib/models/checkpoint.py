"""Saving a training's progress, so that the same call can continue it."""

import hashlib
import json
import os
import time
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, WriteError
from .storage import read_model, write_model


class Checkpoint:
    """A file that belongs to one model, config, seed and set of training values.

    It is written every so often, and on leaving a `with` block in any way, such as by Ctrl-C.
    """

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
        self.unsaved: dict[str, np.ndarray] | None = None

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

    def keep(self, state: dict[str, np.ndarray]) -> None:
        """Take the state after a whole epoch: halfway through the next, it is of no use."""
        self.unsaved = state
        if time.monotonic() - self.last_saved >= self.interval:
            self.save(state)

    def save(self, state: dict[str, np.ndarray]) -> None:
        write_model(self.path, {"checkpoint": self.key}, state)
        self.last_saved, self.unsaved = time.monotonic(), None

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if self.unsaved is not None and not isinstance(error, WriteError):
            self.save(self.unsaved)
