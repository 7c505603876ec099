"""The defects of `gg.spoil`, and six more."""

import numpy as np
import xarray as xr
from scipy.interpolate import CubicSpline

import gaussgan_lib as gg
from gaussgan_lib.evaluation.defects import DEFECTS
from gaussgan_lib.evaluation.sensitivity import in_real_form
from gaussgan_lib.evaluation.surrogates import is_clock


def _bias(x, strength, rng):
    return x + strength * x.std(axis=(0, 1))


def _damping(x, strength, rng):
    level = x.mean(axis=1, keepdims=True)
    return level + (x - level) * (1 - 0.9 * strength)


def _spikes(x, strength, rng):
    """Up to 2% of the steps jump by three SDs."""
    hit = rng.random(x.shape) < 0.02 * strength
    return x + hit * rng.choice([-3, 3], x.shape) * x.std(axis=(0, 1))


def _rounding(x, strength, rng):
    step = strength * x.std(axis=(0, 1))
    return np.round(x / step) * step


def _slowing(x, strength, rng):
    """Time runs up to twice as slowly, by cubic interpolation."""
    steps = np.arange(x.shape[1])
    return CubicSpline(steps, x, axis=1)(steps / (1 + strength))


def _lost_modes(x, strength, rng):
    """Up to 80% of the sequences, the liveliest, are never drawn."""
    calmest = np.argsort(np.abs(np.diff(x[..., 0])).mean(axis=1))
    return x[np.sort(calmest[: round(len(x) * (1 - 0.8 * strength))])]


UNSEEN = {
    "bias": _bias,
    "damping": _damping,
    "spikes": _spikes,
    "rounding": _rounding,
    "slowing": _slowing,
    "lost_modes": _lost_modes,
}
NAMES = [*DEFECTS, *UNSEEN]


def changeable(sequences: xr.DataArray) -> list[str]:
    return list(sequences["channel"].values[~is_clock(sequences.values)])


def plant(sequences, name, strength, *, train, seed, channel=None) -> xr.DataArray:
    if name in DEFECTS:
        spoiled = gg.spoil(sequences, name, strength, seed=seed, train=train, channel=channel)
    else:
        part = sequences.sel(channel=[channel]) if channel else sequences
        values = UNSEEN[name](part.values, strength, np.random.default_rng(seed))
        spoiled = sequences[: len(values)].copy()
        spoiled.loc[{"channel": part["channel"]}] = values
    return in_real_form(spoiled, sequences.values[:: len(sequences) // 20])
