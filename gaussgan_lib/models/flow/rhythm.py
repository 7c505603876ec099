"""Windows that repeat themselves, such as strides, each at a period of its own.

A small network is slow to find such a period. So it is drawn with the outline, and the shape's
network is shown what the window holds whole periods before and after each step.
"""

import math

import torch
from torch import Tensor

RHYTHMIC = 0.35  # the autocorrelation at its period that a typical window must reach
ECHOES = ((1,), (2, 3, 4))  # periods away; each group is averaged into one view


def periods_of(shapes: Tensor) -> tuple[Tensor, Tensor]:
    """The lag and the height of the highest later peak in each example's autocorrelation.

    `shapes` are (time, variable, example), with mean 0. A period fits into them at least twice.
    """
    length = len(shapes)
    power = torch.fft.rfft(shapes, 2 * length, dim=0).abs().square().sum(dim=1)
    covariance = torch.fft.irfft(power, dim=0)[: length // 2 + 2]
    correlation = covariance / covariance[0].clamp(min=1e-9)
    has_fallen = (correlation < 0).cumsum(dim=0) > 0
    lag = torch.where(has_fallen, correlation, -1)[1:-1].argmax(dim=0, keepdim=True) + 1
    before, peak, after = (correlation.gather(0, lag + it) for it in (-1, 0, 1))
    top_of_parabola = (after - before) / (2 * (2 * peak - before - after)).clamp(min=1e-6)
    return (lag + top_of_parabola.clamp(-0.5, 0.5))[0], (peak * has_fallen.gather(0, lag))[0]


def is_rhythmic(windows: Tensor) -> bool:
    centred = windows - windows.mean(dim=0)
    shapes = centred / centred.std(dim=0).clamp(min=1e-9)
    return bool(periods_of(shapes)[1].median() > RHYTHMIC)


def echoes(series: Tensor, periods: Tensor) -> list[Tensor]:
    """For each of `ECHOES`, the mean of (time, variable, example) series that many periods away."""
    length = len(series)
    with_ones = torch.cat([series.float(), torch.ones_like(series[:, :1])], dim=1)
    spectrum = torch.fft.rfft(with_ones.permute(1, 2, 0), 2 * length)
    frequencies = torch.linspace(0, math.pi, length + 1, device=series.device)
    views = []
    for group in ECHOES:
        lags = torch.stack([periods * multiple for multiple in group])[..., None]
        comb = (2 * (frequencies * lags).cos() * (lags < length)).sum(dim=0)
        sums = torch.fft.irfft(spectrum * comb)[..., :length]
        views.append((sums[:-1] / sums[-1].clamp(min=1)).permute(2, 0, 1).to(series.dtype))
    return views
