"""The one training loop. A model hands it phases, and the learners that they update."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from tqdm.auto import tqdm

from ..errors import TrainingDiverged
from .device import seeded
from .learner import Learner

Losses = dict[str, Tensor]


@dataclass(frozen=True)
class Tick:
    """Where a step stands in the whole training; both count from 0."""

    epoch: int
    step: int


@dataclass(frozen=True)
class Phase:
    """`step` takes as many batches as it needs, updates its learners, and returns what to log."""

    name: str
    epochs: int
    step: Callable[[Iterator[Tensor], Tick], Losses]


@dataclass(frozen=True)
class Plan:
    phases: list[Phase]
    learners: dict[str, Learner]
    batch_size: int
    steps_per_epoch: int | None = None  # None: one pass over the data

    @property
    def epochs(self) -> int:
        return sum(phase.epochs for phase in self.phases)


def batches(data: Tensor, size: int) -> Iterator[Tensor]:
    """Full batches without end, shuffled anew for each pass."""
    size = min(size, len(data))
    while True:
        order = torch.randperm(len(data), device=data.device)
        for start in range(0, len(data) - size + 1, size):
            yield data[order[start : start + size]]


def run_epochs(
    plan: Plan, data: Tensor, seed: int, *, done: int = 0, label: str = "", progress: bool = True
) -> Iterator[tuple[int, dict[str, float]]]:
    """Train from epoch `done` on, yielding the count of finished epochs and their mean losses.

    Each epoch is seeded afresh, so a resumed training repeats an unbroken one exactly.
    """
    steps = plan.steps_per_epoch or max(len(data) // plan.batch_size, 1)
    schedule = [phase for phase in plan.phases for _ in range(phase.epochs)]
    with tqdm(
        desc=label,
        total=plan.epochs,
        initial=done,
        unit="epoch",
        disable=not progress,
        mininterval=1,
    ) as bar:
        for epoch, phase in list(enumerate(schedule))[done:]:
            with seeded(data.device, seed, epoch + 1):
                stream = batches(data, plan.batch_size)
                logged = [phase.step(stream, Tick(epoch, epoch * steps + i)) for i in range(steps)]
            # Losses are read once an epoch, because each read makes a GPU wait.
            means = {
                name: torch.stack([row[name] for row in logged]).mean().item() for name in logged[0]
            }
            if not all(map(math.isfinite, means.values())):
                raise TrainingDiverged(
                    f"{label} diverged in epoch {epoch + 1} ({phase.name}): {means}. "
                    "Try a lower learning rate."
                )
            bar.set_postfix_str(phase.name, refresh=False)
            bar.update()
            yield epoch + 1, means
