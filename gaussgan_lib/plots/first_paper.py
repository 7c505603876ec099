"""Figures 4 to 7 and 9 of Pan (2022): rows of heatmap, chi-square QQ and PCA.

`encoder` is a fitted Gaussian GAN. Figure 8 is `s_curves`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..data.split import Split
from ..stats.normality import diagnose
from .codes import chi_square_qq, heatmap
from .overlays import pca
from .sets import Sets, thin
from .theme import literal, new_figure

CODES = 400  # as many as the paper scores


def gaussian_check(
    codes: Mapping[str, Any],
    overlays: Mapping[str, Sets] | None = None,
    label: str | None = None,
    source: str | None = None,
) -> Figure:
    """A row for each named set of (sequence, code) values.

    The PCA lays the codes over true noise, unless `overlays` has other sets under the row's name.
    `label` says whose codes these are, and so picks their colour; by default the row's name does.
    """
    found = {name: diagnose(values) for name, values in codes.items()}
    source = source or next(iter(found.values())).attrs.get("source", "user data")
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


def over_noise(codes: Any, label: str) -> Sets:
    """The codes, after as much true Gaussian noise, for `pca`."""
    # The second number keeps this stream apart from any that a reader seeds.
    noise = np.random.default_rng([0, 1]).standard_normal(np.shape(codes))
    return {"reference noise": noise, label: codes}


def encoder_epochs(encoder: Any, data: Split, epochs: Sequence[int] | None = None) -> Figure:
    """Figures 4 and 7: training codes, by default when untrained, part-way and at the best S."""
    real, best = thin(data.train, CODES), encoder.best_epoch
    epochs = epochs or _three_up_to(best, encoder.saved_epochs)
    models = {f"epoch {epoch}": encoder if epoch == best else encoder.at(epoch) for epoch in epochs}
    return gaussian_check({name: at.transform(real) for name, at in models.items()}, label="real")


def held_out_check(encoder: Any, data: Split) -> Figure:
    """Figure 5: the codes of data that the encoder never saw."""
    codes = encoder.transform(thin(data.test, CODES))
    sets = {"real": data.train, "held-out": data.test}
    return gaussian_check({"held-out": codes}, {"held-out": sets})


def generator_epochs(
    generator: Any, encoder: Any, data: Split, epochs: Sequence[int] | None = None
) -> Figure:
    """Figures 6 and 9: a TTS-GAN's samples, by default when untrained, part-way and finished."""
    epochs = epochs or _three_up_to(generator.saved_epochs[-1], generator.saved_epochs)
    samples = {f"epoch {epoch}": generator.at(epoch).sample(CODES, seed=1) for epoch in epochs}
    return gaussian_check(
        {name: encoder.transform(fake) for name, fake in samples.items()},
        {name: {"real": data.train, "synthetic": fake} for name, fake in samples.items()},
        label="synthetic",
    )


def _three_up_to(last: int, saved: Sequence[int]) -> list[int]:
    earlier = [epoch for epoch in saved if epoch < last] or [last]
    return sorted({earlier[0], earlier[len(earlier) // 2], last})
