"""A flow-matching model of whole windows, with the rules by which their values were recorded."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
import xarray as xr
from torch import Tensor

from ...errors import InputError
from ...nn.device import seeded
from ...nn.loop import Losses, Phase, Plan, Tick
from ...nn.scaling import Scaler
from ...nn.soap import Soap
from ..base import Arrays, Drawn, Seed, Training
from ..neural import CHUNK, NeuralGenerator
from ..simulation.parts import flatten, rebuild
from ..simulation.sequences import Sequences
from .cascade import Cascade
from .config import PROFILES, SHAPE_UPDATES, Config, Sizes
from .facts import Facts

MOST_STEPS, MOST_CHANNELS = 5000, 500  # of a window
WARM_UP, DECAY = 30, 0.7  # steps over which the rate rises; the share over which it falls to 0
TRIAL_VALUES = 1_500_000  # about the most in the trial's shapes


class Flow(NeuralGenerator):
    """Flow matching of whole windows: first each variable's level and spread, then its shape.

    It keeps zeros, rounding, repeats, bounds, angles, exact sums, weather's physics, and what is
    fixed within a sequence.
    """

    name = "flow"
    profiles = PROFILES
    takes_given = True
    config: Config
    net: Cascade
    facts: Facts

    @property
    def sizes(self) -> Sizes:
        shape = len(self.facts.windows.starts), self.schema.length, len(self.facts.recording.kept)
        return Sizes.of(self.config, shape, self.facts.distinct_steps)

    def learn(self, train: xr.DataArray, training: Training) -> None:
        if training.given is not None:
            raise InputError(
                "flow takes `given` when it samples, not when it is fitted. It learns whatever is "
                "fixed within a sequence, such as a coordinate along `sequence`."
            )
        super().learn(train, training)
        self._calibrate(train)

    @torch.no_grad()
    def _calibrate(self, train: xr.DataArray) -> None:
        """Set the flows' corrections, and then the recording's, on trial draws."""
        rng, count = self.own_random_numbers(), self.config.trial_draws
        few = min(count // 8, TRIAL_VALUES // train[0].size) + 32
        outlines, shapes = (self._windows(it + it % 2, None, rng) for it in (count, few))
        with seeded(self.device, self.seed):
            self.net.outlines.draw(self._conditions(outlines), trial=True, calibrating=True)
            drawn = self._numbers(shapes, trial=True)
        recording = self.facts.recording.calibrated(train.values, drawn)
        self.facts = replace(self.facts, recording=recording)

    def prepare(self, train: xr.DataArray, device: str | None = None) -> tuple[Plan, Tensor]:
        _, length, channels = train.shape
        if length > MOST_STEPS or channels > MOST_CHANNELS:
            raise InputError(
                f"flow takes windows of up to {MOST_STEPS:,} steps and {MOST_CHANNELS} channels, "
                f"not {length:,} and {channels:,}. Cut shorter ones, or fit 'autoregressive'."
            )
        self.facts = Facts.of(train)
        return super().prepare(train, device)

    def fit_scaler(self, values: np.ndarray) -> Scaler:
        return Scaler.standard(self.facts.recording.encode(values))

    def build(self) -> Cascade:
        conditions = len(self._conditions(self.facts.windows[np.arange(1)]))
        return Cascade(self.config, self.sizes, conditions, self.facts.rhythmic)

    def examples(self, train: xr.DataArray) -> Tensor:
        return torch.arange(len(train), device=self.device)

    def plan(self, train: xr.DataArray) -> Plan:
        c, sizes, net = self.config, self.sizes, self.net
        windows = self.scaled(self.facts.recording.encode(train.values)).movedim(0, -1)
        examples = net.examples(windows.contiguous(), self._conditions(self.facts.windows))
        # With the example first, a batch is quick to gather.
        rows = {
            name: [it.movedim(-1, 0).contiguous() for it in pair] for name, pair in examples.items()
        }
        flows = {"outlines": net.outlines, "shapes": net.shapes}
        learners = {name: Soap(flow, c.rate, c.mixed_precision) for name, flow in flows.items()}
        steps = c.epochs * sizes.steps_per_epoch

        def descend(name: str, chosen: Tensor, step: int) -> Tensor:
            learners[name].rate = c.rate * min((step + 1) / WARM_UP, 1, (1 - step / steps) / DECAY)
            codes, conditions = (it[chosen].movedim(0, -1).contiguous() for it in rows[name])
            return learners[name].descend(flows[name].loss(codes, conditions))

        def step(batches: Iterator[Tensor], tick: Tick) -> Losses:
            many = torch.randint(len(train), (c.outline_batch_size,), device=self.device)
            shapes = [descend("shapes", next(batches), tick.step) for _ in range(SHAPE_UPDATES)]
            return {
                "outlines": descend("outlines", many, tick.step),
                "shapes": torch.stack(shapes).mean(),
            }

        phases = [Phase("matching", c.epochs, step)]
        return Plan(phases, dict(learners), sizes.batch_size, sizes.steps_per_epoch)

    def draw(self, count: int, seed: Seed, given: Any = None) -> Drawn:
        rng = np.random.default_rng(seed)
        windows, recording = self._windows(count, given, rng), self.facts.recording
        offsets = np.arange(-recording.channels.lead, self.schema.length) * self.facts.step
        values = np.empty((count, *self.schema.shape))
        with seeded(self.device, int(rng.integers(2**63))):
            for rows in np.split(np.arange(count), range(CHUNK, count, CHUNK)):
                some = windows[rows]
                blank = some.blank(len(offsets), values.shape[2])
                seconds = some.starts[:, None] + offsets
                values[rows] = recording.decode(self._numbers(some), blank, seconds, self.schema)
        # No starts: a window follows the hour of its start, but not its weekday or its season.
        return Drawn(values, windows.labels)

    def _windows(self, count: int, given: Any, rng: np.random.Generator) -> Sequences:
        return self.facts.windows.draw(count, given, rng, by_length=False)

    @torch.inference_mode()
    def _numbers(self, windows: Sequences, trial: bool = False) -> np.ndarray:
        scaled = self.net(self._conditions(windows), trial)
        return self.scaler.decode(scaled.movedim(-1, 0).cpu().numpy())

    def _conditions(self, windows: Sequences) -> Tensor:
        conditions = self.facts.conditions(windows).T
        return torch.tensor(conditions, dtype=torch.float32, device=self.device)

    def state(self) -> Arrays:
        return super().state() | flatten("facts", self.facts)

    def restore(self, state: Arrays) -> None:
        self.facts = rebuild("facts", Facts, state)
        super().restore(state)
