"""The density of an innovation, in NumPy: drawing from it, and mapping it to Gaussian noise."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import log_ndtr, log_softmax, logsumexp, ndtri_exp, softmax

from ..base import Arrays

LOG_SCALE_LIMIT = 6.0
PERSISTENCE_LIMIT = 10.0  # SDs
QUIET = 1.5  # log scales this far below 0 get no gain
NEIGHBOURS = 6  # earlier variables that each one leans on; whitening covers the rest


@cache
def coupled_pairs(variables: int) -> tuple[np.ndarray, np.ndarray]:
    """(later, earlier) variables, ordered by the later."""
    later, earlier = np.tril_indices(variables, -1)
    near = later - earlier <= NEIGHBOURS
    return later[near], earlier[near]


def parameter_sizes(variables: int) -> list[int]:
    """A component's logit, shifts, log scales, pulls towards no change, and couplings."""
    return [1, variables, variables, variables, len(coupled_pairs(variables)[0])]


def network_output(weights: Arrays, inputs: np.ndarray) -> np.ndarray:
    """`MixtureNetwork.forward` without torch, whose calls would cost more than the sums."""
    hidden = inputs.T
    for index in range(len(weights) // 2 - 1):
        both = weights[f"layers.{index}.weight"] @ hidden
        both += weights[f"layers.{index}.bias"][:, None]
        gate, value = both.reshape(2, -1, len(inputs))
        update = (0.5 + 0.5 * np.tanh(gate / 2)) * value  # a sigmoid, by the faster function
        hidden = hidden + update if index else update
    return weights["head.weight"] @ hidden + weights["head.bias"][:, None]


@dataclass(frozen=True)
class Mixture:
    """One mixture of Gaussians for each row.

    Within a component, a variable is Gaussian about a shift, plus a multiple of `persistence`,
    plus a weighted sum of the variables before it.
    """

    parameters: np.ndarray  # (parameter, component, row)
    persistence: np.ndarray  # (row, variable)
    log_gain: np.ndarray  # (variable,)

    def draw(self, noise: np.ndarray) -> np.ndarray:
        """(row, variable) from Gumbel noise for each component, then Gaussian for each variable."""
        components = self.parameters.shape[1]
        chosen = (self.parameters[0] + noise.T[:components]).argmax(axis=0)
        mean, log_scale, coupling = self._unpack(self.parameters[:, chosen, np.arange(len(chosen))])
        innovation = mean + np.exp(log_scale) * noise.T[components:]
        return _couple(innovation, coupling, innovation).T

    def mean(self) -> np.ndarray:
        mean, _, coupling = self._unpack(self.parameters)
        return (_couple(mean, coupling, mean) * softmax(self.parameters[0], axis=0)).sum(axis=1).T

    def to_gaussian(self, innovation: np.ndarray) -> np.ndarray:
        """The Rosenblatt transform: each variable's normal score, given those before it."""
        mean, log_scale, coupling = self._unpack(self.parameters.astype(float))
        standard = (innovation.T[:, None] - _couple(mean, coupling, innovation.T)) * np.exp(
            -log_scale
        )
        evidence = -(standard**2) / 2 - log_scale
        log_weight = log_softmax(self.parameters[0] + evidence.cumsum(axis=0) - evidence, axis=1)
        below, above = (logsumexp(log_weight + log_ndtr(s * standard), axis=1) for s in (1, -1))
        return (np.sign(above - below) * ndtri_exp(np.minimum(below, above))).T

    def _unpack(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        count, persistence = (
            self.persistence.shape[1],
            self.persistence.T.clip(-PERSISTENCE_LIMIT, PERSISTENCE_LIMIT),
        )
        shift, log_scale, pull = parameters[1 : 1 + 3 * count].reshape(3, -1, *parameters.shape[1:])
        mean = shift + pull * (persistence if pull.ndim == 2 else persistence[:, None])
        log_scale = LOG_SCALE_LIMIT * np.tanh(log_scale / LOG_SCALE_LIMIT)
        # The gain spares quiet steps, whose smoothness the network has right.
        log_scale += ((log_scale + QUIET).clip(0, QUIET).T * (self.log_gain / QUIET)).T
        return mean, log_scale, parameters[1 + 3 * count :]


def _couple(values: np.ndarray, coupling: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Add to `values`, in place and in order, what they take from earlier `sources`."""
    for weight, later, earlier in zip(coupling, *coupled_pairs(len(values)), strict=True):
        values[later] += weight * sources[earlier]
    return values
