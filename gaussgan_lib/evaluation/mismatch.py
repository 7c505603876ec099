"""Naming samples that are on another scale than the real data, which is a slip and not a fault."""

import numpy as np

FAR = 10  # SDs between the means, or times the SD


def scale_mismatch(real: np.ndarray, samples: np.ndarray, channels: list[str]) -> list[str]:
    """One sentence, or none. Both arrays are (sequence, time, channel)."""
    real, samples = (x[:: len(x) // 200 + 1].reshape(-1, len(channels)) for x in (real, samples))
    ours, theirs = _normalisation(samples), _normalisation(real)
    spread = np.maximum(real.std(axis=0), 1e-3 * np.abs(real.mean(axis=0)) + 1e-300)
    apart = np.abs(np.median(samples, axis=0) - real.mean(axis=0)) / spread
    stretch = np.subtract(*np.quantile(samples, [0.84, 0.16], axis=0)) / 2 / spread
    # Quantiles ignore wild samples, but would call any amount that is mostly zero too narrow.
    is_narrow = samples.clip(-1e100, 1e100).std(axis=0) < spread / 2
    if ours != theirs and ((apart > 1) | (stretch > 2) | is_narrow).any():
        if ours and not theirs:
            return [f"Scale mismatch: the samples look {ours}, but the real data is not. Undo it."]
        if theirs and (ours or (apart > 3).any() or (stretch > 3).any()):
            return [f"Scale mismatch: the real data looks {theirs}, but the samples do not."]
    worst = np.argmax(np.maximum(apart, stretch))
    if max(apart[worst], stretch[worst]) < FAR:
        return []
    ranges = [f"{x[:, worst].min():.4g} to {x[:, worst].max():.4g}" for x in (samples, real)]
    return [
        f"Scale mismatch: {channels[worst]} runs from {ranges[0]} in the samples but from "
        f"{ranges[1]} in the real data. Check its units and the order of the channels."
    ]


def _normalisation(rows: np.ndarray) -> str:
    if np.ptp(rows, axis=0).max() < 0.25:  # constant or tiny values fit any range
        return ""
    low, high = np.quantile(rows, [0.01, 0.99], axis=0)
    if low.min() > -0.05 and high.max() < 1.05:
        return "scaled to [0, 1]"
    if low.min() > -1.05 and high.max() < 1.05:
        return "scaled to [-1, 1]"
    # Rain may have a small mean and an SD near 1 too, but it does not reach below zero.
    is_centred = (np.abs(rows.mean(axis=0)) < 0.3 * np.minimum(-low, 1)).all()
    if is_centred and np.abs(rows.std(axis=0) - 1).max() < 0.3:
        return "standardised"
    return ""
