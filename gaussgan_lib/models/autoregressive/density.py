"""Training the network by maximum likelihood."""

import copy
import math
from collections.abc import Iterator

import numpy as np
import torch
import xarray as xr
from torch import Tensor

from ...data.windows import LONGEST_WHOLE
from ...nn.learner import Learner, load_weights, weights_of
from ...nn.loop import Losses, Phase, Plan, Tick
from ...nn.scaling import Scaler
from ...series import thin
from ..base import Arrays, Training
from ..neural import NeuralModel
from .chain import Trace
from .config import Config
from .network import Mixture, Network

VALIDATION_BLOCKS = 100  # of which every tenth is kept aside to choose the epoch
MOST_VALIDATED = 200  # crops
SETTLING = 4  # steps at the start of a crop that are not scored, unless its sequence starts there
PASSES, FEWEST_STEPS = 3, 15  # in an epoch
DECAY_ROWS = 25_000
WARM_UP = 0.03  # share of the steps over which the rate rises; then it falls to 0
AS_GOOD = 0.002  # nats; later weights are steadier, since the rate has fallen


class Density(NeuralModel):
    """The network and its training, on crops of the rows of a `Trace`."""

    name = "autoregressive"
    config: Config
    net: Network
    sizes: tuple[int, np.ndarray, int]  # the first arguments of `Network`

    def learn_rows(
        self,
        trace: Trace,
        scored: np.ndarray,
        age: np.ndarray,
        shares: np.ndarray,
        training: Training,
    ) -> None:
        """`scored` is (row, variable): whether the value counts in the likelihood."""
        rows = len(age)
        width = min(self.config.width, 16 * max(round(rows ** (1 / 3) / 8), 1))
        self.sizes = (trace.features.shape[1], shares, width)
        # Whole blocks are kept aside, since neighbouring steps are too alike to test each other.
        block = np.arange(rows) * min(VALIDATION_BLOCKS, rows) // rows
        aside = block % 10 == 4
        self._arrays = (
            trace.features,
            trace.news,
            trace.context,
            trace.targets,
            scored,
            age,
            aside,
        )
        self._crop = int(min(max(self.config.crop, 2 * SETTLING), age.max() + 1))
        stride = max(self._crop - SETTLING, 1)
        # Crops of short sequences begin where those do, so that their first steps are learned.
        has_room = (np.roll(age, -SETTLING) == age + SETTLING) | (age == 0)
        in_step = has_room & (age % stride == 0)
        fits = in_step if age.max() < LONGEST_WHOLE else has_room
        self._starts, firsts = np.flatnonzero(fits & (~aside | (age == 0))), np.flatnonzero(in_step)
        touches = aside[firsts] | aside[np.minimum(firsts + stride, rows - 1)]
        self._checked = thin(firsts[touches] if touches.any() else firsts, MOST_VALIDATED)
        self.learn(xr.DataArray(trace.features), training)
        load_weights(self.net, self.snapshots[self.saved_epochs[0]])
        del self._arrays, self._tensors, self._starts, self._checked

    def fit_scaler(self, values: np.ndarray) -> Scaler:
        return Scaler(np.zeros(values.shape[1]), np.ones(values.shape[1]))  # they come scaled

    def examples(self, train: xr.DataArray) -> Tensor:
        return torch.from_numpy(self._starts).to(self.device)

    def build(self) -> Network:
        return Network(*self.sizes, self.config.components, self.config.dropout)

    def loss(self, net: Network, starts: Tensor, validating: bool = False) -> Tensor:
        """In nats a value, over the crops that begin at these rows."""
        offsets = torch.arange(self._crop, device=self.device)
        rows = (starts[:, None] + offsets).clamp(max=len(self._tensors[0]) - 1)
        features, news, context, targets, scored, age, aside = (
            it.index_select(0, rows.flatten()).unflatten(0, rows.shape) for it in self._tensors
        )
        counts = (age == age[:, :1] + offsets) & (aside == validating)
        counts &= (offsets >= SETTLING) | (age[:, :1] == 0)
        weight = (scored & counts[..., None]).flatten(0, 1).T
        targets = targets.flatten(0, 1).permute(1, 2, 0).contiguous()
        mixture = Mixture(net(features, news, context), targets)
        return -(mixture.log_probability() * weight).sum() / weight.sum().clamp(min=1)

    def plan(self, train: xr.DataArray) -> Plan:
        config = self.config
        self._tensors = [torch.from_numpy(array).to(self.device) for array in self._arrays]
        steps = math.ceil(PASSES * len(train) / (config.batch_size * self._crop))
        steps = min(config.steps_per_epoch, max(steps, FEWEST_STEPS))
        decay = config.weight_decay * min(DECAY_ROWS / len(train), 4)
        # `net` is a running average, whose chances of rare events do not jump from step to step.
        live, kept = copy.deepcopy(self.net), max(1 - 1.5 / steps, 0)
        learner = Learner(live, config.rate, (0.9, 0.99), 1.0, self.net.eval(), kept)
        decayed: list[Tensor] = [it for name, it in live.named_parameters() if "bias" not in name]

        def step(batches: Iterator[Tensor], tick: Tick) -> Losses:
            done = (tick.step + 0.5) / (steps * config.epochs)
            learner.rate = config.rate * min(done / WARM_UP, 1 - done)
            with torch.no_grad():
                torch._foreach_mul_(decayed, 1 - learner.rate * decay)
            return {"training": learner.descend(self.loss(live, next(batches)))}

        phases = [Phase("likelihood", config.epochs, step)]
        return Plan(phases, {"net": learner}, config.batch_size, steps)

    def observe(self, epoch: int, epochs: int, train: xr.DataArray, training: Training) -> None:
        """Keep the latest weights that do about as well as any on the rows set aside."""
        with torch.no_grad():
            starts = torch.from_numpy(self._checked).to(self.device)
            self.log[epoch]["validation"] = self.loss(self.net, starts, validating=True).item()
        best = min(row["validation"] for row in self.log.values())
        if self.log[epoch]["validation"] <= best + AS_GOOD:
            self.snapshots = {epoch: weights_of(self.net)}

    def restore(self, state: Arrays) -> None:
        shares = np.zeros((len(state["net/prior"]), 2))
        self.sizes = (len(state["scaler/centre"]), shares, state["net/heads.weight"].shape[1])
        super().restore(state)
