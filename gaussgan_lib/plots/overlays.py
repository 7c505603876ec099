"""Sets of sequences or codes as clouds of points in a plane."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..series import source_of, to_numpy
from .sets import Sets, matched, one_channel, thin
from .theme import axes_or_new, finish, make_room_above, scatter

MOST_POINTS = 400


def pca(sets: Sets, channel: str | None = None, *, ax: Axes | None = None) -> Figure:
    """Each set on the first two principal components of the first set alone.

    A set is (sequence, code) values, or sequences. Of those, one channel is used or, as in the
    TTS-GAN paper, the mean over channels, here after scaling each by the reference's SD.
    """
    source, what, vectors = _vectors(sets, channel)
    ax = axes_or_new(ax, source)
    reference = next(iter(vectors.values()))
    centre = reference.mean(axis=0)
    _, spread, directions = np.linalg.svd(reference - centre, full_matrices=False)
    plane = np.zeros((2, len(centre)))
    plane[: len(directions)] = directions[:2]
    scatter(ax, {label: (rows - centre) @ plane.T for label, rows in vectors.items()})
    shares = np.append(spread**2, 0) / ((spread**2).sum() or 1)
    x, y = (f"component {k + 1} ({shares[k]:.0%} of variance)" for k in range(2))
    make_room_above(ax)
    return finish(ax, f"PCA of {what}", x, y, "upper right")


def tsne(sets: Sets, channel: str | None = None, *, ax: Axes | None = None) -> Figure:
    """As `pca`, but by t-SNE, which is fitted on all sets at once. It takes a few seconds."""
    from sklearn.manifold import TSNE  # slow to import, and used only here

    source, what, vectors = _vectors(sets, channel)
    ax = axes_or_new(ax, source)
    joint = np.concatenate(list(vectors.values()))
    method = TSNE(perplexity=min(40, len(joint) / 4), max_iter=500, random_state=0)
    ends = np.cumsum([len(rows) for rows in vectors.values()])
    clouds = np.split(method.fit_transform(joint), ends[:-1])
    scatter(ax, dict(zip(vectors, clouds, strict=True)))
    make_room_above(ax)
    return finish(ax, f"t-SNE of {what}", "t-SNE 1 (no unit)", "t-SNE 2 (no unit)", "upper right")


def _vectors(sets: Sets, channel: str | None) -> tuple[str, str, dict[str, np.ndarray]]:
    """The source, what the vectors are, and a few hundred of them for each set."""
    if channel is not None:
        reference, _, values = one_channel(sets, channel)
        return source_of(reference), channel, _thinned(values)
    if isinstance(sets, dict) and sets and all(np.ndim(rows) == 2 for rows in sets.values()):
        named = [source_of(rows) for rows in sets.values() if hasattr(rows, "attrs")]
        codes = {label: to_numpy(rows, "codes") for label, rows in sets.items()}
        return (named or ["user data"])[0], "the codes", _thinned(codes)
    reference, every = matched(sets)
    values = _thinned({label: data.values for label, data in every.items()})
    sd = next(iter(values.values())).std(axis=(0, 1))
    weights = 1 / np.where(sd > 0, sd, 1) / len(sd)
    means = {label: rows @ weights for label, rows in values.items()}
    return source_of(reference), "the mean of channels", means


def _thinned(values: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {label: thin(rows, MOST_POINTS) for label, rows in values.items()}
