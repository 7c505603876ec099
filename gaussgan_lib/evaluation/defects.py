"""Seeded ways to break real sequences, for teaching and for measuring what a test can catch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from scipy import fft

from ..errors import InputError, require_choice
from ..series import Schema, as_sequences, channels_of, source_of

WIDEST_BLUR = 4  # steps
MOST_CLIPPED = 0.25  # share of the values, at each end


@dataclass(frozen=True)
class Defect:
    """`function(values, strength, rng)` returns a spoiled copy of (sequence, time, channel)."""

    description: str
    function: Callable[..., np.ndarray]


def _share(values: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    """The sequences to spoil. A stronger defect spoils the same ones, and more."""
    return rng.permutation(len(values))[: round(strength * len(values))]


def _noise(values: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    return values + strength * values.std(axis=(0, 1)) * rng.standard_normal(values.shape)


def _smoothing(values: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    # In the cosine basis a blur can be narrower than one step, and the ends do not wrap around.
    frequency = np.linspace(0, np.pi, values.shape[1], endpoint=False)[:, None]
    gain = np.exp(-0.5 * (frequency * strength * WIDEST_BLUR) ** 2)
    return fft.idct(fft.dct(values, axis=1) * gain, axis=1)


def _time_reversal(values: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    spoiled, rows = values.copy(), _share(values, strength, rng)
    spoiled[rows] = values[rows, ::-1]
    return spoiled


def _scrambled_phases(values: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    count, length, _ = values.shape
    spectrum = fft.rfft(values, axis=1)
    # The mean and the Nyquist term have no phase. Channels turn together, which keeps their links.
    turning = spectrum[:, 1 : (length + 1) // 2]
    turning *= np.exp(1j * np.pi * strength * rng.uniform(-1, 1, (count, turning.shape[1], 1)))
    return fft.irfft(spectrum, length, axis=1)


def _mixed_channels(values: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    spoiled, rows = values.copy(), _share(values, strength, rng)
    for channel in range(values.shape[2]):
        spoiled[rows, :, channel] = values[rng.permutation(len(values))[: len(rows)], :, channel]
    return spoiled


def _lost_between_variance(
    values: np.ndarray, strength: float, rng: np.random.Generator
) -> np.ndarray:
    means = values.mean(axis=1, keepdims=True)
    return values - strength * (means - means.mean(axis=0))


def _clipped_tails(values: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    tail = strength * MOST_CLIPPED
    return np.clip(values, *np.quantile(values, [tail, 1 - tail], axis=(0, 1)))


def _white_noise(values: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    spoiled, rows = values.copy(), _share(values, strength, rng)
    noise = rng.standard_normal(spoiled[rows].shape)
    spoiled[rows] = values.mean(axis=(0, 1)) + values.std(axis=(0, 1)) * noise
    return spoiled


def _copies(
    values: np.ndarray, strength: float, rng: np.random.Generator, train: np.ndarray
) -> np.ndarray:
    spoiled, rows = values.copy(), _share(values, strength, rng)
    spoiled[rows] = train[np.resize(rng.permutation(len(train)), len(rows))]
    return spoiled


DEFECTS = {
    "noise": Defect("Added noise; strength is its SD as a share of the channel's", _noise),
    "smoothing": Defect(f"A Gaussian blur, with an SD of up to {WIDEST_BLUR} steps", _smoothing),
    "time_reversal": Defect("A share of the sequences runs backwards", _time_reversal),
    "scrambled_phases": Defect(
        "Each frequency is shifted by up to half a turn; the spectrum stays", _scrambled_phases
    ),
    "mixed_channels": Defect(
        "A share of the sequences takes each channel from another sequence", _mixed_channels
    ),
    "lost_between_variance": Defect(
        "Each sequence's mean is pulled towards the overall mean", _lost_between_variance
    ),
    "clipped_tails": Defect(
        f"Values are clipped, up to {MOST_CLIPPED:.0%} of them at each end", _clipped_tails
    ),
    "white_noise": Defect(
        "A share of the sequences is white noise of the right mean and SD", _white_noise
    ),
    "copies": Defect("A share of the sequences is copied from the training data", _copies),
}


def spoil(
    sequences: Any,
    defect: str,
    strength: float,
    *,
    channel: str | int | None = None,
    seed: int = 0,
    train: Any = None,
) -> xr.DataArray:
    """A copy of `sequences` with a known defect, to see what a plot, metric or verdict notices.

    | `defect` | What `strength` is |
    |---|---|
    | `noise` | The SD of added noise, as a share of the channel's |
    | `smoothing` | The SD of a Gaussian blur, as a share of 4 steps |
    | `time_reversal` | The share of sequences that run backwards |
    | `scrambled_phases` | The largest shift of each frequency, as a share of half a turn |
    | `mixed_channels` | The share of sequences that take each channel from another |
    | `lost_between_variance` | How far each sequence's mean is pulled to the overall mean |
    | `clipped_tails` | The values clipped at each end, as a share of a quarter of them |
    | `white_noise` | The share of sequences replaced by noise of the right mean and SD |
    | `copies` | The share of sequences replaced by ones from `train` |

    Args:
        sequences: (sequence, time, channel) values.
        strength: From 0, which changes nothing, to 1.
        channel: A name or an index, to spoil that channel alone.
        train: The training sequences, which only `"copies"` needs.

    Returns:
        A DataArray of the same shape and labels, whose source names the defect.
    """
    require_choice("defect", defect, DEFECTS)
    if not 0 <= strength <= 1:
        raise InputError(f"The strength must lie between 0 and 1, not {strength}.")
    sequences = as_sequences(sequences)
    columns = _columns(channels_of(sequences), channel)
    extra = []
    if defect == "copies":
        if train is None:
            raise InputError("The defect 'copies' needs the training data: pass train=data.train.")
        extra = [Schema.of(sequences).match(train, "training data").values[..., columns]]
    values = sequences.values.copy()
    if strength > 0:
        rng = np.random.default_rng(seed)
        values[..., columns] = DEFECTS[defect].function(values[..., columns], strength, rng, *extra)
    source = f"{source_of(sequences)}, with {defect.replace('_', ' ')} {strength:.3g}"
    return sequences.copy(data=values).assign_attrs(source=source)


def _columns(channels: list[str], channel: str | int | None) -> slice:
    if channel is None:
        return slice(None)
    if isinstance(channel, int | np.integer) and 0 <= channel < len(channels):
        channel = channels[channel]
    require_choice("channel", channel, channels)
    index = channels.index(str(channel))
    return slice(index, index + 1)
