"""What a sweep must know of a shipped notebook, to tell its runs' keys without running it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..data.named import DataSet
from ..data.split import Split
from .identity import Run, fingerprint


@dataclass(frozen=True)
class Experiment:
    """The notebook's parameters are the arguments of `data_set` and `recipe`, by name.

    Attributes:
        axes: The parameters that a grid may vary.
        recipe: Checks all that decides a run apart from its data, and gives the run without it.
        labels: The data's part of a run's labels, from the split and its hash.
        row_labels: The columns that tell one row of the table from the others.
        rows: How many a run has.
    """

    axes: tuple[str, ...]
    data_set: Callable[..., DataSet]
    recipe: Callable[..., Run]
    labels: Callable[[Split, str], dict[str, Any]]
    row_labels: list[str]
    rows: int

    def identify(self, data: Split, *models: Any) -> tuple[dict[str, Any], dict[str, str]]:
        """The arguments of `Run.on`. `models` are any that were fitted elsewhere."""
        hashes = fingerprint(data.train, data.test, models=models)
        return self.labels(data, hashes["data_hash"]), hashes
