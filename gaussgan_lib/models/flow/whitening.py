"""The Gaussian that a flow starts from."""

import math
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from scipy.fft import dct
from torch import Tensor, nn

LARGEST_BAND = 256  # values
EXAMPLES_A_VALUE = 20  # that a band's covariance needs
NEGLIGIBLE = 1e-9  # of the largest variance: float32 shows nothing there


def cosine_basis(length: int) -> Tensor:
    """(frequency, time): the orthonormal discrete cosine transform."""
    return torch.from_numpy(dct(np.eye(length, dtype=np.float32), axis=0, norm="ortho"))


class Whitening(nn.Module):
    """Between (time, channel, example) values and (band, axis, example) codes of variance 1.

    Series are split into bands of neighbouring cosine frequencies, which are nearly uncorrelated,
    and each band has its own principal axes. The fewer the examples, the narrower the bands.
    """

    mean: Tensor
    cosines: Tensor  # (frequency, time)
    axes: Tensor  # (band, value, axis)
    sd: Tensor  # (band, axis, 1); 0 along an axis on which the data does not vary

    def __init__(self, length: int, channels: int, examples: int) -> None:
        super().__init__()
        widest = max(min(LARGEST_BAND, examples // EXAMPLES_A_VALUE) // channels, 1)
        bands = math.ceil(length / widest)
        frequencies = math.ceil(length / bands)
        size = frequencies * channels
        padded = F.pad(cosine_basis(length), (0, 0, 0, bands * frequencies - length))
        self.register_buffer("cosines", padded, persistent=False)
        self.register_buffer("mean", torch.zeros(length, channels, 1))
        self.register_buffer("axes", torch.zeros(bands, size, size))
        self.register_buffer("sd", torch.zeros(bands, size, 1))

    def fit(self, values: Tensor) -> Self:
        self.mean = values.mean(dim=2, keepdim=True)
        bands = self._in_bands(values - self.mean).double()
        variances, axes = torch.linalg.eigh(bands @ bands.mT / values.shape[2])
        varies = variances > NEGLIGIBLE * variances.max().clamp(min=1)
        self.axes, self.sd = axes.float(), (variances * varies).sqrt().float()[..., None]
        return self

    def encode(self, values: Tensor) -> Tensor:
        along_axes = self.axes.mT @ self._in_bands(values - self.mean)
        return torch.where(self.sd > 0, along_axes / self.sd, 0)

    def decode(self, codes: Tensor) -> Tensor:
        return self.to_series(codes * self.sd) + self.mean

    def noise(self, count: int) -> Tensor:
        return torch.randn(*self.sd.shape[:2], count, device=self.sd.device) * (self.sd > 0)

    def balanced_noise(self, count: int) -> Tensor:
        """An even `count` of mean 0 and variance 1 exactly, so that luck sways no trial."""
        half = self.noise(count // 2)
        half /= half.square().mean(dim=2, keepdim=True).sqrt().clamp(min=1e-9)
        return torch.cat([half, -half], dim=2)

    def to_series(self, codes: Tensor) -> Tensor:
        """A pure rotation, so codes become a white series that is aligned with the values."""
        spectrum = (self.axes @ codes).view(len(self.cosines), -1)
        return (self.cosines.T @ spectrum).view(*self.mean.shape[:2], -1)

    def to_codes(self, series: Tensor) -> Tensor:
        """The inverse of `to_series`."""
        return self.axes.mT @ self._in_bands(series) * (self.sd > 0)

    def _in_bands(self, series: Tensor) -> Tensor:
        return (self.cosines @ series.flatten(1)).view(*self.sd.shape[:2], -1)
