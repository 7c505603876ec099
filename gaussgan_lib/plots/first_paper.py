"""Figures 4 to 7 and 9 of Pan (2022): rows of heatmap, chi-square QQ and PCA."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..data.split import Split
from ..series import source_of, thin
from ..stats.normality import CODES, FEWEST_CODES, diagnose
from .codes import chi_square_qq, heatmap
from .overlays import pca
from .sets import Sets
from .theme import literal, new_figure


def gaussian_check(
    codes: Mapping[str, Any],
    overlays: Mapping[str, Sets] | None = None,
    label: str | None = None,
    source: str | None = None,
) -> Figure:
    """Are these codes standard Gaussian noise? A row of heatmap, QQ plot and PCA for each set.

    Args:
        codes: (sequence, code) values of at least 20 sequences, by the name of their row.
        overlays: The `sets` for a row's PCA, by the row's name. By default the PCA lays the codes
            over true noise.
        label: Whose codes these are, which picks their colour; by default the row's name.
        source: The name of the data; by default that of the first codes.
    """
    found = {name: diagnose(values) for name, values in codes.items()}
    source = source or source_of(next(iter(found.values())))
    figure = new_figure(source, 10.5, 0.3 + 2.7 * len(codes))
    grid = figure.subplots(len(codes), 3, squeeze=False, width_ratios=[0.85, 1, 1])
    for (left, middle, right), (name, diagnostics) in zip(grid, found.items(), strict=True):
        whose = label or name
        heatmap(diagnostics, ax=left)
        chi_square_qq(diagnostics, whose, ax=middle)
        pca((overlays or {}).get(name) or over_noise(codes[name], whose), ax=right)
        scores = f"S = {float(diagnostics['S']):.2f}, S3 = {float(diagnostics['S3']):.2f}"
        left.set_ylabel(f"{literal(name)}\n{scores}", size=10, weight="bold")
    return figure


def code_count(data: Split) -> int:
    """How many codes of each set to score: S falls as they are added, so all get as many."""
    return max(min(CODES, len(data.train), len(data.test)), FEWEST_CODES)


def over_noise(codes: Any, label: str) -> Sets:
    """The codes, after as much true Gaussian noise, for `pca`."""
    # The second number keeps this stream apart from any that a reader seeds.
    noise = np.random.default_rng([0, 1]).standard_normal(np.shape(codes))
    return {"reference noise": noise, label: codes}


def encoder_epochs(encoder: Any, data: Split, epochs: Sequence[int] | None = None) -> Figure:
    """`gaussian_check` of the training data as the encoder learns: figures 4 and 7 of Pan (2022).

    Args:
        encoder: A Gaussian GAN fitted on `data.train`.
        epochs: Some of `encoder.saved_epochs`; by default untrained, part-way and at the best S.
    """
    real, best = thin(data.train, code_count(data)), encoder.best_epoch
    epochs = epochs or _three_up_to(best, encoder.saved_epochs)
    models = {f"epoch {epoch}": encoder if epoch == best else encoder.at(epoch) for epoch in epochs}
    return gaussian_check({name: at.transform(real) for name, at in models.items()}, label="real")


def held_out_check(encoder: Any, data: Split) -> Figure:
    """`gaussian_check` of data that the encoder never saw: figure 5 of Pan (2022).

    Args:
        encoder: A Gaussian GAN fitted on `data.train`. The PCA is of the series, not its codes.
    """
    codes = encoder.transform(thin(data.test, code_count(data)))
    sets = {"real": data.train, "held-out": data.test}
    return gaussian_check({"held-out": codes}, {"held-out": sets})


def generator_epochs(
    generator: Any, encoder: Any, data: Split, epochs: Sequence[int] | None = None
) -> Figure:
    """`gaussian_check` of a generator's samples as it learns: figures 6 and 9 of Pan (2022).

    Args:
        generator: A TTS-GAN fitted on `data.train`. The PCA is of its series, not their codes.
        encoder: A Gaussian GAN fitted on the same.
        epochs: Some of `generator.saved_epochs`; by default untrained, part-way and finished.
    """
    epochs = epochs or _three_up_to(generator.saved_epochs[-1], generator.saved_epochs)
    count = code_count(data)
    samples = {f"epoch {epoch}": generator.at(epoch).sample(count, seed=1) for epoch in epochs}
    return gaussian_check(
        {name: encoder.transform(fake) for name, fake in samples.items()},
        {name: {"real": data.train, "synthetic": fake} for name, fake in samples.items()},
        label="synthetic",
        source=f"{data.source}, and {source_of(next(iter(samples.values())))}",
    )


def _three_up_to(last: int, saved: Sequence[int]) -> list[int]:
    earlier = [epoch for epoch in saved if epoch < last] or [last]
    return sorted({earlier[0], earlier[len(earlier) // 2], last})
