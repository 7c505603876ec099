"""The field's usual benchmark (Yoon et al. 2019; Yuan and Qiao 2024)."""

from functools import cached_property

import numpy as np
import xarray as xr

from ..errors import require_choice
from ..series import labelled, unnamed_channels
from .download.benchmarks import BENCHMARK_FILES, download_benchmark
from .limits import require_size
from .split import Split, split
from .steps import on_grid
from .windows import cut, require_count

BENCHMARKS = ("sines", *BENCHMARK_FILES)
LENGTH = 24
SINES, SINE_CHANNELS, SINE_LIMIT = 10_000, 5, 0.1


class Benchmark(Split):
    """A `Split` that also offers all its data, as the field's protocol uses it."""

    def __init__(self, series: xr.DataArray, length: int) -> None:
        vars(self).update(vars(split(series, length, stride=1)))
        self._series = series

    @cached_property
    def everything(self) -> xr.DataArray:
        """Every window, the held-out ones included. No verdict holds for a model fitted to them."""
        if self._series.ndim == 3:
            return self._series
        return cut(on_grid(self._series), self.train.sizes["time"], stride=1)


def benchmark(name: str, length: int = LENGTH) -> Benchmark:
    """A data set of the field's usual benchmark: every window, without dates.

    As in the field's code, each channel of a file is scaled to [0, 1] by its range in the whole
    file. A file is downloaded once, unless the data folder holds a copy.

    Args:
        name: `"stocks"`, `"etth1"`, `"energy"`, or `"sines"`, which is simulated.
        length: Steps in a window.

    Returns:
        A `Split` that holds out the last fifth, for `gg.evaluate`. Its `everything` has all the
        windows, for `gg.standard_scores`: the field's protocol holds nothing out.
    """
    name = str(name).strip().lower()
    require_choice("benchmark", name, BENCHMARKS)
    require_count("length", length)
    series = _sines(length) if name == "sines" else _scaled_record(name)
    return Benchmark(series.assign_attrs(location=name), length)


def _scaled_record(name: str) -> xr.DataArray:
    file = BENCHMARK_FILES[name]
    values = np.ascontiguousarray(file.read(download_benchmark(name)))
    return labelled(to_unit_range(values, values), file.channels, source=file.title)


def to_unit_range(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    """`values` on the scale that takes each channel of `like` from 0 to 1."""
    steps = like.reshape(-1, like.shape[-1])
    spread = np.ptp(steps, axis=0)
    return (values - steps.min(axis=0)) / np.where(spread > 0, spread, 1)


def _sines(length: int) -> xr.DataArray:
    require_size(SINES * length, SINE_CHANNELS, "Use a shorter length.")
    shape = (2, SINES, 1, SINE_CHANNELS)
    frequency, phase = np.random.default_rng(0).uniform(0, SINE_LIMIT, shape)
    values = (np.sin(frequency * np.arange(length)[:, None] + phase) + 1) / 2
    return labelled(values, unnamed_channels(SINE_CHANNELS), source="simulated Sines")
