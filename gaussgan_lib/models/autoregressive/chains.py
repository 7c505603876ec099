"""Running the model: many chains side by side, or one long chain in parallel pieces."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import threadpool_limits

from ...nn.scaling import Scaler
from ..base import Arrays
from .inputs import Inputs, View, squashed
from .memory import Memory
from .mixture import Mixture, network_output
from .past import Known, Past

BLOCK = 64  # steps whose calendar is worked out together
USUAL_CHAINS, MOST_CHAINS = 256, 2048
SHARED_CHAINS = 512  # with no more than this, two threads would mostly wait for each other
SHORTEST_PIECE, OVERLAP = 8000, 800  # steps


@dataclass(frozen=True)
class Balance:
    """Small corrections to the network, which `balance.balanced` finds."""

    drift: np.ndarray  # weights on `Inputs.drift_basis` that shift the innovation; may be empty
    log_gain: np.ndarray  # widens each variable's larger innovations

    @classmethod
    def none(cls, variables: int) -> Self:
        return cls(np.empty(0), np.zeros(variables, np.float32))


@dataclass(frozen=True)
class Chains:
    memory: Memory
    inputs: Inputs
    scaler: Scaler
    weights: Arrays
    components: int
    balance: Balance

    def forecast(self, known: Known, of_time: np.ndarray) -> tuple[View, Mixture]:
        view = self.inputs.view(known, of_time)
        output = network_output(self.weights, squashed(view.inputs, self.scaler))
        output = output.reshape(-1, self.components, len(of_time))
        return view, Mixture(output, view.persistence, self.balance.log_gain)

    def shift(self, known: Known, of_time: np.ndarray) -> np.ndarray | float:
        drift = self.balance.drift
        return self.inputs.drift_basis(known, of_time) @ drift if drift.size else 0.0

    def burn_in(
        self, starts: np.ndarray, steps: int, rng: np.random.Generator
    ) -> tuple[Past, np.ndarray]:
        """Chains that have settled by the time of `starts`, and their paths."""
        past = self.memory.anywhere(len(starts), rng)
        seconds = starts[:, None] + np.arange(-steps, 0) * self.inputs.calendar.step
        return past, self.run(past, seconds, rng)

    def run(self, past: Past, seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """(chain, time, variable) anomalies at (chain, time) `seconds`. It moves `past` on."""
        return self._drive(past, seconds, self._noise(seconds.shape, rng))

    def run_long(self, past: Past, seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Like `run` at (time,) `seconds`, but far faster for a few long chains.

        Each chain is cut into pieces that run side by side. A piece warms up on the noise that
        its predecessor ends with, so the two arrive at the seam in nearly the same state. What
        difference is left then dies away as the linear forecast would have it.
        """
        members, steps = len(past.recent), len(seconds)
        pieces = min(USUAL_CHAINS // members, steps // SHORTEST_PIECE)
        if pieces < 3:
            return self.run(past, np.broadcast_to(seconds, (members, steps)), rng)
        size = -(-steps // pieces)
        times = seconds[0] + np.arange(-OVERLAP, pieces * size) * self.inputs.calendar.step
        times = np.tile(sliding_window_view(times, OVERLAP + size)[::size], (members, 1))
        noise = self._noise((members, OVERLAP + pieces * size), rng)
        noise = sliding_window_view(noise, OVERLAP + size, axis=1)[:, ::size]
        noise = noise.swapaxes(2, 3).reshape(*times.shape, -1)

        chain = np.arange(len(times))
        now, later = past[chain // pieces], chain[chain % pieces > 0]
        self._drive(now, times[:, :OVERLAP], noise[:, :OVERLAP])
        now[chain[::pieces]] = past
        seams = now[later]
        path = self._drive(now, times[:, OVERLAP:], noise[:, OVERLAP:])
        path[later] += self.memory.fading(now[later - 1], seams, size)
        return path.reshape(members, pieces * size, -1)[:, :steps]

    def _noise(self, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        """(..., components + variables): Gumbel noise, then Gaussian."""
        waits = rng.standard_exponential((*shape, self.components), np.float32)
        normal = rng.standard_normal((*shape, len(self.memory.cholesky)), np.float32)
        return np.concatenate([-np.log(waits + np.float32(1e-30)), normal], axis=-1)

    def _drive(self, past: Past, seconds: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """Many chains run as two halves on two cores, which beats threads in each product."""
        if len(seconds) <= SHARED_CHAINS:
            return self._advance(past, seconds, noise)
        first, second = slice(len(seconds) // 2), slice(len(seconds) // 2, None)
        halves = [past[first], past[second]]
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as second_core:
            other = second_core.submit(self._advance, halves[1], seconds[second], noise[second])
            paths = [self._advance(halves[0], seconds[first], noise[first]), other.result()]
        past[first], past[second] = halves
        return np.concatenate(paths)

    def _advance(self, past: Past, seconds: np.ndarray, noise: np.ndarray) -> np.ndarray:
        memory, steps = self.memory, seconds.shape[1]
        ages = np.broadcast_to(np.arange(1, steps + 1), seconds.shape)
        path = np.empty((*seconds.shape, len(memory.cholesky)), np.float32)
        for step in range(steps):
            if step % BLOCK == 0:
                block = slice(step, step + BLOCK)
                of_time = self.inputs.of_time(seconds.T[block], ages.T[block])
            known, now = memory.recall(past), of_time[step % BLOCK]
            view, mixture = self.forecast(known, now)
            innovation = view.out_of_frame(mixture.draw(noise[:, step])) + self.shift(known, now)
            path[:, step] = anomaly = memory.next(known.predictors, innovation)
            past.remember(anomaly, innovation)
        return path
