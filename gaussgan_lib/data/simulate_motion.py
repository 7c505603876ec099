"""Simulated accelerometer records, in which each subject has a gait of their own."""

import numpy as np

# Steps a second, and the vertical swing in m/s².
GAITS = {
    "Jogging": (2.6, 9.0),
    "Walking": (1.8, 3.5),
    "Running": (2.9, 11.0),
    "Jumping": (2.0, 13.0),
}
RATE = 50  # Hz
SUBJECTS, STEPS = 24, 90 * RATE
# Strength of the first six harmonics of the stride (two steps), sideways, vertically and forwards.
HARMONICS = np.array(
    [
        [0.45, 0.15, 0.30, 0.08, 0.12, 0.04],
        [0.15, 1.00, 0.12, 0.35, 0.06, 0.15],
        [0.35, 0.45, 0.20, 0.25, 0.10, 0.08],
    ]
)
PHASES = np.outer([0.4, 0.9, -0.7], np.arange(6))


def simulate_motion(activity: str, seed: int) -> list[tuple[int, np.ndarray]]:
    """Each subject, numbered from 1, with one (time, 3) record in m/s²."""
    rng = np.random.default_rng([seed, list(GAITS).index(activity)])
    return [(subject + 1, _record(*GAITS[activity], rng)) for subject in range(SUBJECTS)]


def _record(cadence: float, swing: float, rng: np.random.Generator) -> np.ndarray:
    from scipy.signal import lfilter  # half a second to import, which real data does not need

    def drift() -> np.ndarray:
        return lfilter([np.sqrt(1 - 0.99**2)], [1, -0.99], rng.standard_normal(STEPS))

    strides_a_second = cadence / 2 * rng.lognormal(0, 0.06) * (1 + 0.02 * drift())
    angle = 2 * np.pi * (rng.random() + np.cumsum(strides_a_second) / RATE)
    strength = swing * HARMONICS * rng.lognormal(0, 0.25, HARMONICS.shape)
    phase = PHASES + rng.normal(0, 0.35, PHASES.shape)
    waves = strength * np.cos(angle[:, None, None] * np.arange(1, 7) + phase)
    gait = waves.sum(axis=2) * (1 + 0.08 * drift())[:, None]
    gravity = np.array([0, 9.81, 0]) + rng.normal(0, 0.8, 3)
    jitter = lfilter([1], [1, -0.5], rng.normal(0, 0.06 * swing, (STEPS, 3)), axis=0)
    return gait + gravity + jitter
