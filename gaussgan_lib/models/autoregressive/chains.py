"""Running the model forwards: many chains side by side, or one long chain in parallel pieces."""

from dataclasses import dataclass

import numpy as np

from ...nn.scaling import Scaler
from ..base import Arrays
from ..simulation.anomalies import Cycles
from ..simulation.calendar import Calendar, waves
from .memory import Memory, Past, describe
from .mixture import Mixture

FEATURE_LIMIT = np.float32(4)  # SDs; with bounded inputs the network cannot feed a blow-up
BLOCK = 64  # steps whose calendar and noise are prepared together
SHORTEST_PIECE = 64 * BLOCK
MOST_CHAINS = 256
MET = 0.01  # SDs of an anomaly or a surprise, within which two chains count as one


@dataclass(frozen=True)
class Context:
    """What the network is told of the time: the calendar, or else the place in the window."""

    calendar: Calendar
    cycles: Cycles
    length: int

    def __call__(self, seconds: np.ndarray, age: np.ndarray) -> np.ndarray:
        parts = [waves(seconds, self.calendar.frequencies())[..., 1:], self.cycles(seconds)]
        if not self.calendar.dated:
            parts.append(waves(age, np.arange(1, 5) / (2 * self.length))[..., 1:])
            parts.append(np.exp(-age[..., None] / [1, 3, 10]))
        return np.concatenate(parts, axis=-1, dtype=np.float32)


def features_of(description: np.ndarray, context: np.ndarray, scaler: Scaler) -> np.ndarray:
    features = scaler.encode(np.concatenate([description, context], axis=1))
    return FEATURE_LIMIT * np.tanh(features / FEATURE_LIMIT)


@dataclass(frozen=True)
class Chains:
    memory: Memory
    context: Context
    scaler: Scaler
    weights: Arrays
    components: int

    def noise(self, chains: int, steps: int, rng: np.random.Generator) -> np.ndarray:
        """(chain, time, components + variables): Gumbel noise, then Gaussian."""
        waits = rng.standard_exponential((chains, steps, self.components), np.float32)
        normal = rng.standard_normal((chains, steps, len(self.memory.colour)), np.float32)
        return np.concatenate([-np.log(waits + np.float32(1e-30)), normal], axis=-1)

    def run(self, past: Past, seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """(chain, time, variable) anomalies at (chain, time) `seconds`. It moves `past` on."""
        blocks = []
        for first in range(0, seconds.shape[1], BLOCK):
            block = seconds[:, first : first + BLOCK]
            blocks.append(self._advance(past, block, self.noise(*block.shape, rng), first + 1))
        return np.concatenate(blocks, axis=1)

    def run_long(self, past: Past, seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Like `run` at (time,) `seconds`, but far faster for a few long chains.

        Each chain is cut into pieces, which first run side by side from a wrong past. A piece
        then runs again, on the same noise, from where its predecessor ended. It soon forgets
        where it began and meets its first path, and the rest of that path stands. If it never
        does, its successor has to run again in turn.
        """
        members, steps = len(past.recent), len(seconds)
        pieces = max(min(MOST_CHAINS // members, steps // SHORTEST_PIECE), 1)
        if pieces < 3:
            return self.run(past, np.broadcast_to(seconds, (members, steps)), rng)
        blocks = -(-steps // (pieces * BLOCK))
        grid = seconds[0] + np.arange(pieces * blocks * BLOCK) * self.context.calendar.step
        grid = np.tile(grid.reshape(pieces, blocks, BLOCK), (members, 1, 1))
        noise = self.noise(len(grid), blocks * BLOCK, rng).reshape(*grid.shape, -1)
        path = np.full((*grid.shape, len(self.memory.colour)), np.inf, np.float32)
        ends = past[np.arange(members).repeat(pieces)]
        running, now = np.arange(len(grid)), ends[np.arange(len(grid))]
        while len(running):
            for block in range(blocks):
                fresh = self._advance(now, grid[running, block], noise[running, block], 0)
                apart = np.abs(fresh - path[running, block]).max(axis=(1, 2)) > MET
                path[running, block] = fresh
                running, now = running[apart], now[apart]
                if not len(running):
                    break
            ends[running] = now
            running = running[(running + 1) % pieces > 0] + 1
            now = ends[running - 1]
        return path.reshape(members, -1, path.shape[-1])[:, :steps]

    def _advance(self, past: Past, seconds: np.ndarray, noise: np.ndarray, age: int) -> np.ndarray:
        memory, path = self.memory, []
        ages = np.broadcast_to(age + np.arange(seconds.shape[1]), seconds.shape)
        for context, draw in zip(
            self.context(seconds.T, ages.T), noise.swapaxes(0, 1), strict=True
        ):
            predictors = memory.predictors(past)
            description = describe(predictors, past.unrest, past.surprise)
            features = features_of(description, context, self.scaler)
            mixture = Mixture.predict(self.weights, features, self.components)
            surprise = mixture.draw(draw[:, : self.components], draw[:, self.components :])
            anomaly = predictors @ memory.weights + surprise @ memory.colour.T
            path.append(np.minimum(np.maximum(anomaly, memory.limits[0]), memory.limits[1]))
            past.remember(path[-1], surprise)
        return np.stack(path, axis=1)
