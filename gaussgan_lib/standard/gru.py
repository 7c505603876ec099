"""The small GRU that the discriminative and predictive scores train, with its optimiser."""

import numpy as np

from ..nn.kernels.lanes import LANES, empty
from .gru_kernels import BATCH, PARTS, add_gradient, backward, forward, load

RATE, MOMENTUM, DECAY, EPSILON = 1e-3, 0.9, 0.999, 1e-8  # Adam's


class GRU:
    """One layer, with a sigmoid output at every step. It starts as TensorFlow's does.

    Attributes:
        weights: All of them, flat; `gates`, `candidate` and `head` are views.
        gradient: The same for what `backward` has gathered since the last `descend`.
    """

    def __init__(self, steps: int, channels: int, width: int, rng: np.random.Generator) -> None:
        self.width, columns = width, width + channels + 1
        self.weights = np.zeros(3 * width * columns + width + 1, np.float32)
        self.gradient, self._mean, self._square = np.zeros((3, len(self.weights)), np.float32)
        self.gates, self.candidate, self.head = self._parts(self.weights)
        self._d_gates, self._d_candidate, self._d_head = self._parts(self.gradient)
        for part in (self.gates, self.candidate, self.head[None]):
            glorot = np.sqrt(6 / (sum(part.shape) - 1))
            part[:] = rng.uniform(-glorot, glorot, part.shape)
        self.gates[:, -1], self.candidate[:, channels], self.head[-1] = 1, 0, 0
        self._descents = 0

        self._inputs = _zeros(steps + 1, columns + width)
        self._inputs[:, columns - 1] = 1
        self._units, self._room = _zeros(steps, 3 * width), _zeros(2, width)
        self._outputs, self._d_logits = _zeros(2, steps)

    def _parts(self, flat: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        cell = flat[: -self.width - 1].reshape(3 * self.width, -1)
        return cell[: 2 * self.width], cell[2 * self.width :], flat[cell.size :]

    def forward(self, windows: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """(time, sequence) outputs for `BATCH` chosen float32 windows, until the next call."""
        inputs, outputs = self._inputs, self._outputs
        load(windows, chosen, inputs.reshape(len(inputs), -1, BATCH), self.width)
        forward(self.gates, self.candidate, self.head, inputs, self._units, outputs)
        return outputs.reshape(-1, BATCH)

    def backward(self, d_logits: np.ndarray) -> None:
        """Add the gradient of the last `forward`, given that of what went into its sigmoid."""
        width, inputs, units = self.width, self._inputs, self._units
        self._d_logits.reshape(-1, BATCH)[:] = d_logits
        self._room[:] = 0
        of_state = self.gates[:, :width].T.copy(), self.candidate[:, -width:].T.copy()
        backward(*of_state, self.head, inputs, units, self._d_logits, self._room)
        add_gradient(self._d_gates, units, 0, inputs, 0)
        add_gradient(self._d_candidate, units, 2 * width, inputs, width)
        add_gradient(self._d_head[None, :-1], self._d_logits[:, None], 0, inputs[1:], 0)
        self._d_head[-1] += d_logits.sum()

    def descend(self) -> None:
        self._descents += 1
        rate = RATE * (1 - DECAY**self._descents) ** 0.5 / (1 - MOMENTUM**self._descents)
        self._mean += (1 - MOMENTUM) * (self.gradient - self._mean)
        self._square += (1 - DECAY) * (self.gradient**2 - self._square)
        self.weights -= rate * self._mean / (np.sqrt(self._square) + EPSILON)
        self.gradient[:] = 0

    def predict(self, windows: np.ndarray) -> np.ndarray:
        """(sequence, time) outputs for any number of windows."""
        batches = np.resize(np.arange(len(windows)), (-(-len(windows) // BATCH), BATCH))
        outputs = [self.forward(windows, chosen).T.copy() for chosen in batches]
        return np.concatenate(outputs)[: len(windows)]


def _zeros(steps: int, rows: int) -> np.ndarray:
    room = empty.py_func(steps, rows * PARTS).reshape(steps, rows, PARTS, LANES)
    room[:] = 0
    return room
