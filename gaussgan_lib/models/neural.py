"""Models that are a torch network, trained by the shared loop."""

import copy
from abc import abstractmethod
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
import xarray as xr
from torch import Tensor, nn

from ..errors import InputError
from ..nn.device import CPU, choose_device, seeded
from ..nn.learner import load_weights, weights_of
from ..nn.loop import Plan, run_epochs
from ..nn.scaling import Scaler
from ..series import Schema
from ..stats.normality import CODES
from .base import Arrays, Generator, Model, Training, chunks, prefixed, under
from .checkpoint import Checkpoint

CHUNK = 250  # sequences a forward pass, which bounds memory when sampling or encoding


class NeuralModel(Model):
    """`net` is the network that is kept. Critics and the like live only in the `Plan`."""

    net: nn.Module
    scaler: Scaler
    snapshots_kept = 0
    scales_to_range = False  # [-1, 1], as the second paper does, instead of mean 0 and SD 1

    def __init__(self, config: Any, schema: Schema, seed: int, profile: str) -> None:
        super().__init__(config, schema, seed, profile)
        self.device = CPU
        self.log: dict[int, dict[str, float]] = {}
        self.snapshots: dict[int, Arrays] = {}

    @abstractmethod
    def build(self) -> nn.Module:
        """The untrained `net`, from `config` and `schema` alone."""

    @abstractmethod
    def plan(self, train: xr.DataArray) -> Plan:
        """How to train `net`, which is already on `device`."""

    def fit_scaler(self, values: np.ndarray) -> Scaler:
        if self.scales_to_range:
            return Scaler.symmetric(values, self.schema.columns.scalars)
        return Scaler.standard(values)

    def examples(self, train: xr.DataArray) -> Tensor:
        """The tensor whose first axis the loop cuts into batches."""
        return self.scaled(train.values)

    def scaled(self, values: np.ndarray) -> Tensor:
        """Sequences in the user's units as a network takes them."""
        scaled = torch.empty(values.shape, dtype=torch.float32, device=self.device)
        for rows in chunks(values.shape):
            scaled[rows] = torch.from_numpy(self.scaler.encode(values[rows]))
        return scaled

    def observe(self, epoch: int, epochs: int, train: xr.DataArray, training: Training) -> None:
        """Called before the first epoch and after each, to add to `log` and `snapshots`."""
        if epoch in self.snapshot_epochs(epochs):
            self.snapshots[epoch] = weights_of(self.net)

    def snapshot_epochs(self, epochs: int) -> set[int]:
        """Spaced by squares, since most of the change comes early."""
        return {round(share**2 * epochs) for share in np.linspace(0, 1, self.snapshots_kept)}

    def prepare(self, train: xr.DataArray, device: str | None = None) -> tuple[Plan, Tensor]:
        """Make the scaler and the untrained networks; return the plan and its examples."""
        self.device = choose_device(device)
        self.scaler = self.fit_scaler(train.values)
        with seeded(self.device, self.seed):
            self.net = self.build().to(self.device)
            return self.plan(train), self.examples(train)

    def learn(self, train: xr.DataArray, training: Training) -> None:
        plan, examples = self.prepare(train, training.device)
        checkpoint = None
        if training.checkpoint:
            checkpoint = Checkpoint(training.checkpoint, self.describe(), train.values)
        if checkpoint and (saved := checkpoint.load()):
            self._restore_network(saved)
            for name, learner in plan.learners.items():
                learner.restore(under(f"learner/{name}", saved))
        else:
            self.log[0] = {}
            self.observe(0, plan.epochs, train, training)

        epochs = run_epochs(
            plan,
            examples,
            self.seed,
            done=max(self.log),
            label=self.name,
            progress=training.progress,
        )
        with checkpoint or nullcontext():
            for epoch, losses in epochs:
                self.log[epoch] = losses
                self.observe(epoch, plan.epochs, train, training)
                if checkpoint:
                    checkpoint.keep(self._progress(plan))

    def _progress(self, plan: Plan) -> Arrays:
        """A copy of all that a training needs to go on."""
        state = NeuralModel.state(self)
        for name, learner in plan.learners.items():
            state |= prefixed(f"learner/{name}", learner.state())
        return state

    def to(self, device: str | None = None) -> Self:
        self.device = choose_device(device)
        self.net.to(self.device)
        return self

    @property
    def history(self) -> pd.DataFrame:
        """A table of mean losses, and any scores, by epoch. Epoch 0 is the untrained network."""
        index = pd.Index(self.log, name="epoch")
        history = pd.DataFrame(list(self.log.values()), index=index, dtype=float)
        history.attrs["source"] = self.schema.source
        return history.sort_index(axis="columns")

    @property
    def saved_epochs(self) -> list[int]:
        """The epochs that `at` can go back to: about a dozen for the first paper's two models."""
        return sorted(self.snapshots)

    def at(self, epoch: int) -> Self:
        """A copy of the model as it was after one of `saved_epochs`."""
        if epoch not in self.snapshots:
            raise InputError(f"Epoch {epoch} was not saved; these were: {self.saved_epochs}.")
        earlier = copy.copy(self)
        earlier.net = copy.deepcopy(self.net)
        load_weights(earlier.net, self.snapshots[epoch])
        return earlier

    def state(self) -> Arrays:
        history = self.history
        state = prefixed("net", weights_of(self.net)) | prefixed("scaler", asdict(self.scaler))
        state |= prefixed("history", {name: history[name].to_numpy() for name in history})
        state |= {"epochs": history.index.to_numpy(), "saved_epochs": np.array(self.saved_epochs)}
        for epoch, weights in self.snapshots.items():
            state |= prefixed(f"snapshot/{epoch}", weights)
        return state

    def restore(self, state: Arrays) -> None:
        with seeded(self.device, self.seed):
            self.net = self.build().to(self.device)
        self._restore_network(state)

    def _restore_network(self, state: Arrays) -> None:
        load_weights(self.net, under("net", state))
        self.scaler = Scaler(**under("scaler", state))
        history = pd.DataFrame(under("history", state), index=state["epochs"])
        self.log = history.to_dict(orient="index")
        self.snapshots = {int(e): under(f"snapshot/{e}", state) for e in state["saved_epochs"]}


class NeuralGenerator(NeuralModel, Generator):
    """A generator whose `net(count)` draws that many scaled sequences."""

    takes_monitor = True
    samples_in_training_mode = False

    def generate(self, count: int, rng: np.random.Generator) -> np.ndarray:
        was_training = self.net.training
        self.net.train(self.samples_in_training_mode)
        values = np.empty((count, *self.schema.shape))
        with torch.no_grad(), seeded(self.device, int(rng.integers(2**63))):
            for start in range(0, count, CHUNK):
                scaled = self.net(min(CHUNK, count - start)).cpu().numpy()
                values[start : start + CHUNK] = self.scaler.decode(scaled)
        self.net.train(was_training)
        return values

    def observe(self, epoch: int, epochs: int, train: xr.DataArray, training: Training) -> None:
        super().observe(epoch, epochs, train, training)
        due = epoch in self.snapshots or epoch % max(epochs // 25, 1) == 0 or epoch == epochs
        if training.monitor is not None and due:
            samples = self.draw(CODES, self.own_random_numbers()).values
            self.log[epoch] |= training.monitor.score(self._labelled(samples))

    def at(self, epoch: int) -> Self:
        earlier = super().at(epoch)
        earlier.calibration = earlier._calibration_on(CHUNK)
        return earlier

    def state(self) -> Arrays:
        return NeuralModel.state(self) | Generator.state(self)

    def restore(self, state: Arrays) -> None:
        NeuralModel.restore(self, state)
        Generator.restore(self, state)
