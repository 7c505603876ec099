"""Sets of sequences or codes as clouds of points in a plane."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..series import UNNAMED, source_of, thin, to_numpy
from ..stats.plane import Plane, channel_means
from .sets import Sets, matched, one_channel
from .theme import axes_or_new, finish, make_room_above, scatter

MOST_POINTS = 400


def pca(sets: Sets, channel: str | None = None, *, ax: Axes | None = None) -> Figure:
    """Up to 400 points of each set, on the first two principal components of the first set alone.

    Args:
        sets: Sequences, or (sequence, code) values.
        channel: The channel to use. By default it is the mean over channels, as in the TTS-GAN
            paper, here after scaling each by the reference's SD.
    """
    source, what, vectors = _vectors(sets, channel)
    ax = axes_or_new(ax, source)
    plane = Plane(next(iter(vectors.values())))
    scatter(ax, {label: plane(rows) for label, rows in vectors.items()})
    x, y = (f"component {k + 1} ({plane.shares[k]:.0%} of variance)" for k in range(2))
    make_room_above(ax)
    return finish(ax, f"PCA of {what}", x, y, "upper right")


def tsne(sets: Sets, channel: str | None = None, *, ax: Axes | None = None) -> Figure:
    """As `pca`, but by t-SNE, which is fitted on all sets at once and so is slower."""
    source, what, vectors = _vectors(sets, channel)
    ax = axes_or_new(ax, source)
    ends = np.cumsum([len(rows) for rows in vectors.values()])
    clouds = np.split(_embedded(np.concatenate(list(vectors.values()))), ends[:-1])
    scatter(ax, dict(zip(vectors, clouds, strict=True)))
    make_room_above(ax)
    return finish(ax, f"t-SNE of {what}", "t-SNE 1 (no unit)", "t-SNE 2 (no unit)", "upper right")


def _embedded(vectors: np.ndarray) -> np.ndarray:
    from sklearn.manifold import TSNE  # slow to import, and used only here

    # scikit-learn's t-SNE crashes Python if all points coincide, and its distances are float32.
    centred = vectors - np.median(vectors, axis=0)
    if not centred.any():
        return np.zeros((len(vectors), 2))
    scaled = (centred / np.quantile(np.abs(centred[centred != 0]), 0.25)).clip(-1e6, 1e6)
    start = Plane(scaled)(scaled)
    perplexity = min(40, len(vectors) / 4)
    method = TSNE(perplexity=perplexity, max_iter=500, init=1e-4 * start / start[:, 0].std())
    return method.fit_transform(scaled)


def _vectors(sets: Sets, channel: str | None) -> tuple[str, str, dict[str, np.ndarray]]:
    """The source, what the vectors are, and a few hundred of them for each set."""
    if channel is not None:
        reference, _, values = one_channel(sets, channel)
        return source_of(reference), channel, _thinned(values)
    if isinstance(sets, Mapping) and sets and all(np.ndim(rows) == 2 for rows in sets.values()):
        named = [source_of(rows) for rows in sets.values() if hasattr(rows, "attrs")]
        codes = {label: to_numpy(rows, "codes") for label, rows in sets.items()}
        return (named or [UNNAMED])[0], "the codes", _thinned(codes)
    reference, every = matched(sets)
    values = _thinned({label: data.values for label, data in every.items()})
    first = next(iter(values.values()))
    means = {label: channel_means(rows, first) for label, rows in values.items()}
    return source_of(reference), "the mean of channels", means


def _thinned(values: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {label: thin(rows, MOST_POINTS) for label, rows in values.items()}
