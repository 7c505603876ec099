"""The density of a surprise, in NumPy: drawing from it, and mapping it to Gaussian noise."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from scipy.special import log_ndtr, log_softmax, logsumexp, ndtri_exp

from ..base import Arrays

LOG_SCALE_LIMIT = 6.0
NEIGHBOURS = 6  # earlier variables that each one leans on; whitening covers the rest


@cache
def coupled_pairs(variables: int) -> tuple[np.ndarray, np.ndarray]:
    """(later, earlier) variables, ordered by the later."""
    later, earlier = np.tril_indices(variables, -1)
    near = later - earlier <= NEIGHBOURS
    return later[near], earlier[near]


def component_size(variables: int) -> int:
    return 1 + 2 * variables + len(coupled_pairs(variables)[0])


@dataclass(frozen=True)
class Mixture:
    """One mixture of Gaussians for each row.

    Within a component, variable i is Gaussian about its mean plus a weighted sum of earlier
    variables. A component's parameters are a logit, the means, the log scales and those weights.
    """

    parameters: np.ndarray  # (row, parameter, component)

    @classmethod
    def predict(cls, weights: Arrays, features: np.ndarray, components: int) -> Self:
        """`MixtureNetwork.forward` without torch, whose calls would cost more than the sums."""
        hidden = features
        for index in range(len(weights) // 2 - 1):
            both = hidden @ weights[f"layers.{index}.weight"].T + weights[f"layers.{index}.bias"]
            half, value = both[:, : both.shape[1] // 2] / 2, both[:, both.shape[1] // 2 :]
            update = (half + half * np.tanh(half)) * value  # SiLU, by the faster function
            hidden = hidden + update if index else update
        output = hidden @ weights["head.weight"].T + weights["head.bias"]
        return cls(output.reshape(len(features), -1, components))

    def draw(self, gumbel: np.ndarray, normal: np.ndarray) -> np.ndarray:
        """(row, variable) from (row, component) and (row, variable) noise."""
        chosen = (self.parameters[:, 0] + gumbel).argmax(axis=1)
        parameters = self.parameters[np.arange(len(chosen)), :, chosen].T
        mean, log_scale, coupling = _unpack(parameters, normal.shape[1])
        surprise = mean + np.exp(log_scale) * normal.T
        for weight, later, earlier in zip(coupling, *coupled_pairs(len(mean)), strict=True):
            surprise[later] += weight * surprise[earlier]
        return surprise.T

    def to_gaussian(self, surprise: np.ndarray) -> np.ndarray:
        """The Rosenblatt transform: each variable's normal score, given those before it."""
        parameters = self.parameters.transpose(1, 2, 0).astype(float)
        mean, log_scale, coupling = _unpack(parameters, surprise.shape[1])
        for weight, later, earlier in zip(coupling, *coupled_pairs(len(mean)), strict=True):
            mean[later] += weight * surprise[:, earlier]
        standard = (surprise.T[:, None] - mean) * np.exp(-log_scale)
        evidence = -(standard**2) / 2 - log_scale
        log_weight = log_softmax(parameters[0] + evidence.cumsum(axis=0) - evidence, axis=1)
        below, above = (logsumexp(log_weight + log_ndtr(s * standard), axis=1) for s in (1, -1))
        return (np.sign(above - below) * ndtri_exp(np.minimum(below, above))).T


def _unpack(parameters: np.ndarray, variables: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    mean, log_scale = parameters[1 : 1 + variables], parameters[1 + variables : 1 + 2 * variables]
    log_scale = LOG_SCALE_LIMIT * np.tanh(log_scale / LOG_SCALE_LIMIT)
    return mean, log_scale, parameters[1 + 2 * variables :]
