"""Sets of sequences as points in the plane of their first two principal components."""

import numpy as np
from scipy.spatial import KDTree

NEIGHBOURS = 5


def channel_means(sequences: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The mean over channels, as in the TTS-GAN paper, after scaling each by the reference's SD."""
    sd = reference.std(axis=(0, 1))
    return sequences @ (1 / np.where(sd > 0, sd, 1) / len(sd))


class Plane:
    """The principal plane of some vectors. `shares` are its two axes' parts of the variance."""

    def __init__(self, reference: np.ndarray) -> None:
        self.centre = reference.mean(axis=0)
        _, spread, directions = np.linalg.svd(reference - self.centre, full_matrices=False)
        self.axes = np.zeros((2, len(self.centre)))
        self.axes[: len(directions)] = directions[:2]
        self.shares = np.append(spread**2, 0)[:2] / ((spread**2).sum() or 1)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.axes.T


def coverage(real: np.ndarray, other: np.ndarray) -> float:
    """How much of the real cloud a PCA overlay shows covered, for (sequence, time, channel) sets.

    It is the share of real points with one of `other` nearer than their fifth real neighbour
    (Naeem et al. 2020). Equally many points of the same distribution give about 0.97.
    """
    vectors = [channel_means(sequences, real) for sequences in (real, other)]
    real_points, other_points = map(Plane(vectors[0]), vectors)
    radii = KDTree(real_points).query(real_points, NEIGHBOURS + 1)[0][:, -1]
    return float((KDTree(other_points).query(real_points)[0] < radii).mean())
