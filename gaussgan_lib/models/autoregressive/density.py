"""Fitting the density of the next step by maximum likelihood."""

import math
from collections.abc import Iterator

import numpy as np
import torch
import xarray as xr
from torch import Tensor

from ...nn.device import mixed_precision
from ...nn.learner import Learner, load_weights, weights_of
from ...nn.loop import Losses, Phase, Plan, Tick
from ...nn.scaling import Scaler
from ..base import Arrays, Training
from ..neural import NeuralModel
from .config import Config
from .network import MixtureNetwork

VALIDATION_BLOCKS = 100  # of which every tenth is kept aside to choose the epoch
MOST_VALIDATED = 8000
DECAY_ROWS = 25_000
WARM_UP = 0.03  # share of the steps over which the rate rises; then it falls to 0
AS_GOOD = 0.03  # nats; later weights are steadier, since the rate has fallen


class Density(NeuralModel):
    """The network and its training, on rows of features and not on sequences."""

    name = "autoregressive"
    config: Config
    net: MixtureNetwork
    sizes: tuple[int, int, int]  # features, variables and width

    def learn_rows(
        self,
        columns: tuple[np.ndarray, np.ndarray, np.ndarray],
        scaler: Scaler,
        train: xr.DataArray,
        training: Training,
    ) -> None:
        """`columns` are the features as `scaler` gave them, the persistence and the innovations."""
        features, _, innovations = columns
        rows = np.concatenate(columns, axis=1, dtype=np.float32)
        # Whole blocks are kept aside, since neighbouring steps are too alike to test each other.
        aside = np.arange(len(rows)) * min(VALIDATION_BLOCKS, len(rows)) // len(rows) % 10 == 4
        width = min(self.config.width, 16 * max(round(len(rows) ** (1 / 3) / 8), 1))
        self.sizes = (features.shape[1], innovations.shape[1], width)
        self._examples = rows[~aside]
        self._aside = rows[aside][:: aside.sum() // MOST_VALIDATED + 1]
        self.scaler = scaler
        self.learn(train, training)
        load_weights(self.net, self.snapshots[self.saved_epochs[0]])
        del self._examples, self._aside

    def fit_scaler(self, values: np.ndarray) -> Scaler:
        return self.scaler  # of the features, so it came with them

    def examples(self, train: xr.DataArray) -> Tensor:
        return torch.from_numpy(self._examples).to(self.device)

    def build(self) -> MixtureNetwork:
        config = self.config
        return MixtureNetwork(*self.sizes, config.depth, config.components, config.dropout)

    def loss(self, rows: Tensor) -> Tensor:
        features, persistence, innovations = rows.split([*self.sizes[:2], self.sizes[1]], dim=1)
        with mixed_precision(self.device, self.config.mixed_precision):
            output = self.net(features)
        return self.net.surprisal(output, persistence, innovations).mean()

    def plan(self, train: xr.DataArray) -> Plan:
        config = self.config
        steps = min(config.steps_per_epoch, math.ceil(2 * len(self._examples) / config.batch_size))
        decay = config.weight_decay * min(DECAY_ROWS / len(self._examples), 4)
        learner = Learner(self.net, config.rate, (0.9, 0.99), clip=5.0, weight_decay=decay)

        def step(batches: Iterator[Tensor], tick: Tick) -> Losses:
            done = (tick.step + 0.5) / (steps * config.epochs)
            learner.rate = config.rate * min(done / WARM_UP, 1 - done)
            return {"training": learner.descend(self.loss(next(batches)))}

        phases = [Phase("likelihood", config.epochs, step)]
        return Plan(phases, {"net": learner}, config.batch_size, steps)

    def observe(self, epoch: int, epochs: int, train: xr.DataArray, training: Training) -> None:
        """Keep the latest weights that do about as well as any on the rows set aside."""
        self.net.eval()
        with torch.no_grad():
            aside = torch.tensor(self._aside, device=self.device)
            self.log[epoch]["validation"] = self.loss(aside).item()
        self.net.train()
        best = min(row["validation"] for row in self.log.values())
        if self.log[epoch]["validation"] <= best + AS_GOOD:
            self.snapshots = {epoch: weights_of(self.net)}

    def restore(self, state: Arrays) -> None:
        features, variables = len(state["scaler/centre"]), state["opening"].shape[1]
        self.sizes = (features, variables, state["net/head.weight"].shape[1])
        super().restore(state)
