"""Figures of finished results.

Every plot returns a matplotlib figure that names its data source and shows itself in a notebook.
Those with one panel draw on `ax` if given one.

`sets` maps labels to (sequence, time, channel) data, as in
`{"real": data.train, "synthetic": samples}`. The first set is the reference: it names the source,
and the others are matched to its channels. `channel` is a name, and by default the first channel.
A label whose first word is `real`, `held-out` or `synthetic` is always blue, green or orange.
"""

from ..series import thin
from .climates import climate, ensemble
from .codes import chi_square_qq, heatmap, normality
from .distributions import dependence, marginal, marginals, variance_split
from .first_paper import encoder_epochs, gaussian_check, generator_epochs, held_out_check
from .overlays import pca, tsne
from .scores import floor_ratios, stage_metric, stages
from .sequences import autocorrelation, gallery, series, split, window_means
from .theme import new_figure
from .training import critic_weights, losses, s_curves

__all__ = [
    "autocorrelation",
    "chi_square_qq",
    "climate",
    "critic_weights",
    "dependence",
    "encoder_epochs",
    "ensemble",
    "floor_ratios",
    "gallery",
    "gaussian_check",
    "generator_epochs",
    "heatmap",
    "held_out_check",
    "losses",
    "marginal",
    "marginals",
    "new_figure",
    "normality",
    "pca",
    "s_curves",
    "series",
    "split",
    "stage_metric",
    "stages",
    "thin",
    "tsne",
    "variance_split",
    "window_means",
]
