"""The named numbers that describe one sequence, and the words for each being wrong.

Sizes are summarised by their logarithms and correlations by Fisher's transform, so that the mean
over a group is near Gaussian. Inputs are standardised, float32 and (sequence, channel, time).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import fft, sparse

from ..physics import DAY, HOUR
from .residuals import RESOLUTION, Predictor, batches, shape_of

BAND_PERIODS = (2, 2.5, 3.3, 5, 8, 16, 32, 64)  # steps
SAME = 4 * RESOLUTION  # values this near count as equal


@dataclass(frozen=True)
class Aspect:
    """`subject` starts a sentence that `too` ends: "the level is" 2 °C too "low" or "high"."""

    name: str
    subject: str
    scale: Literal["units", "log", "correlation", "plain"] = "plain"
    too: tuple[str, str] = ("low", "high")
    kind: str = ""  # of fault, a key of `KINDS`; by default that of its family


SIZE, STRENGTH, LENGTH = ("small", "large"), ("weak", "strong"), ("short", "long")
Summaries = Iterator[tuple[Aspect, np.ndarray]]
STEP_WORDS = {60.0: "minute-to-minute", HOUR: "hourly", DAY: "daily"}


def step_word(step_seconds: float | None) -> str:
    return STEP_WORDS.get(step_seconds or 0, "step-to-step")


def _mean(series: np.ndarray) -> np.ndarray:
    return series @ np.full(series.shape[-1], 1 / series.shape[-1], np.float32)


def _log(size: np.ndarray) -> np.ndarray:
    return np.log(size + 1e-9)


def _log_rms(series: np.ndarray) -> np.ndarray:
    return _log(np.sqrt(np.vecdot(series, series) / series.shape[-1]))


def _skew(series: np.ndarray) -> np.ndarray:
    squares = series * series
    return np.arcsinh(
        np.vecdot(squares, series) / series.shape[-1] / (_mean(squares) + 1e-12) ** 1.5
    )


def _fisher(correlation: np.ndarray) -> np.ndarray:
    return np.arctanh(0.999 * correlation)


def of_values(x: np.ndarray, predictor: Predictor) -> Summaries:
    level, high, low, shape = _mean(x), x.max(axis=2), x.min(axis=2), shape_of(x)
    spread = _log_rms(x - level[..., None])
    ramp = shape_of(np.arange(x.shape[2], dtype=np.float32))
    yield Aspect("level", "the level is", "units", kind="level"), level
    yield Aspect("spread", "the spread within a sequence is", "log", SIZE, "spread"), spread
    yield Aspect("highs", "a sequence's highest value is", "units"), high
    yield Aspect("lows", "a sequence's lowest value is", "units"), low
    yield Aspect("skew", "the skew of values is"), _skew(shape)
    tails = _log_rms(shape * shape) - 2 * _log_rms(shape)
    yield Aspect("tails", "the tails of values are", too=("light", "heavy")), tails
    at_top, at_bottom = x >= high[..., None] - SAME, x <= low[..., None] + SAME
    yield (
        Aspect("flat tops", "the time at the highest value is", "log", LENGTH),
        _log(_mean(at_top)),
    )
    yield (
        Aspect("flat bottoms", "the time at the lowest value is", "log", LENGTH),
        _log(_mean(at_bottom)),
    )
    yield (
        Aspect("trend", "the correlation with time is", "correlation", kind="timing"),
        _fisher(shape @ ramp),
    )
    gap = _log(np.abs(x[..., -1] - x[..., 0]) / np.exp(spread) + 0.1)
    yield Aspect("ends", "the gap between first and last value is", "log", SIZE, "timing"), gap
    yield (
        Aspect(
            "usual shape",
            "the likeness to the average real sequence is",
            "correlation",
            kind="timing",
        ),
        _fisher(np.vecdot(shape, predictor.usual_shape)),
    )


def of_changes(x: np.ndarray, predictor: Predictor) -> Summaries:
    change = np.diff(x)
    size = np.abs(change)
    typical, half = _log(_mean(size)), size.shape[2] // 2
    yield Aspect("changes", "{step} changes are", "log", SIZE), typical
    yield (
        Aspect("jumps", "large changes, beside usual ones, are", "log", SIZE),
        _log_rms(size) - typical,
    )
    repeats = _log(_mean(size < SAME) + 1 / size.shape[2])
    yield Aspect("standing still", "the time spent standing still is", "log", LENGTH), repeats
    growth = _log(_mean(size[..., half:])) - _log(_mean(size[..., :half]))
    yield Aspect("growth", "late changes, beside early ones, are", "log", SIZE, "timing"), growth
    for name, edge in (("first", size[..., :2]), ("last", size[..., -2:])):
        yield (
            Aspect(f"{name} steps", f"the {name} changes are", "log", SIZE, "timing"),
            _log(_mean(edge)) - typical,
        )
    yield (
        Aspect(
            "timing", "the match with the usual timing of changes is", "correlation", kind="timing"
        ),
        _fisher(np.vecdot(shape_of(size), predictor.usual_timing)),
    )
    for lag in (1, 2, 4, 8):
        if lag <= x.shape[2] // 4:
            subject = f"the skew of {lag}-step changes (the arrow of time) is"
            aspect = Aspect(f"rise and fall over {lag}", subject, kind="arrow of time")
            yield aspect, _skew(x[..., lag:] - x[..., :-lag])


# The families that need only the standardised values, and what real data leads one to expect.
FAMILIES = {"values": of_values, "changes": of_changes}


def spectrum(x: np.ndarray) -> np.ndarray:
    taper = np.hanning(x.shape[2] + 2)[1:-1].astype(np.float32)
    return np.abs(fft.rfft((x - _mean(x)[..., None]) * taper)[..., 1:]) ** 2


def of_spectrum(power: np.ndarray, length: int) -> Summaries:
    amplitude, period = _log(power) / 2, length / np.arange(1, length // 2 + 1)
    bands = []
    for short, long in zip(BAND_PERIODS, (*BAND_PERIODS[1:], np.inf), strict=True):
        if (inside := (period >= short) & (period < long)).any():
            span = f"{short} to {long}" if long < np.inf else f"over {short}"
            bands.append(amplitude @ (inside / inside.sum()).astype(np.float32))
            yield (
                Aspect(f"cycles of {span}", f"cycles of {span} steps are", "log", STRENGTH),
                bands[-1],
            )
    subject = "the fastest cycles, beside slower ones, are"
    yield Aspect("roughness", subject, "log", STRENGTH), bands[0] - bands[2]
    ragged = _log(_mean(np.abs(np.diff(amplitude))))
    yield Aspect("harmonics", "the spectrum's peaks are", too=("blunt", "sharp")), ragged
    focus = _log_rms(power) - _log(_mean(power))
    yield Aspect("rhythm", "the main rhythm is", too=STRENGTH), focus


def of_innovations(error: np.ndarray, backwards: np.ndarray, scores: np.ndarray) -> Summaries:
    """`error` is what each channel's own past does not predict of its normal `scores`.

    `backwards` is the same for the reversed sequence.
    """
    size = np.abs(error)
    typical, signed, unsigned = _log(_mean(size)), shape_of(error), shape_of(size)
    yield Aspect("innovations", "the unpredictable part of a step is", "log", SIZE), typical
    yield Aspect("innovation skew", "the skew of unpredictable steps is"), _skew(error)
    calm = _mean(np.log(size + 0.01)) - typical
    yield Aspect("calm spells", "the quietest steps, beside usual ones, are", "log", SIZE), calm
    subject = "the error of predicting forwards, beside backwards, is"
    direction = _mean(np.sqrt(size)) / (_mean(np.sqrt(np.abs(backwards))) + 1e-9)
    yield Aspect("direction", subject, "log", SIZE, "arrow of time"), 2 * _log(direction)
    spike = _log(size.max(axis=2)) - typical
    yield (
        Aspect("spikes", "the largest unpredictable step, beside usual ones, is", "log", SIZE),
        spike,
    )
    before = shape_of(scores[..., -size.shape[2] - 1 : -1])
    for name, subject, first, second in (
        (
            "short memory",
            "the autocorrelation of unpredictable steps is",
            signed[..., 1:],
            signed[..., :-1],
        ),
        (
            "bursts",
            "the clustering of large unpredictable steps is",
            unsigned[..., 1:],
            unsigned[..., :-1],
        ),
        ("level and noise", "the link between level and noise is", unsigned, before),
    ):
        yield Aspect(name, subject, "correlation"), _fisher(np.vecdot(first, second))


def of_relations(given_all: np.ndarray, backwards: np.ndarray, given_step: np.ndarray) -> Summaries:
    subject = "what the past and the other channels leave unexplained is"
    yield Aspect("joint innovations", subject, "log", SIZE), _log(_mean(np.abs(given_all)))
    subject = "the error of predicting forwards from all channels, beside backwards, is"
    direction = _log(_mean(np.abs(given_all))) - _log(_mean(np.abs(backwards)))
    yield Aspect("joint direction", subject, "log", SIZE, "arrow of time"), direction
    subject = "the departure from its relation to the other channels is"
    yield Aspect("relation", subject, "log", SIZE), _log(_mean(np.abs(given_step)))


def of_pairs(x: np.ndarray, error: np.ndarray, power: np.ndarray, pairs: np.ndarray) -> Summaries:
    """One column for each of `pairs`, which is (2, pair)."""

    def between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return (first @ second.transpose(0, 2, 1))[:, pairs[0], pairs[1]]

    values, changes, sizes = shape_of(x), shape_of(np.diff(x)), shape_of(np.abs(error))
    peaks = shape_of(np.diff(power**0.25))
    now, then = changes[..., 1:], changes[..., :-1]
    for name, subject, correlation in (
        ("correlation", "the correlation", between(values, values)),
        ("joint changes", "the correlation of changes", between(changes, changes)),
        ("joint bursts", "the coincidence of large unpredictable steps", between(sizes, sizes)),
        ("joint rhythm", "the match of spectral peaks", between(peaks, peaks)),
        ("lead and lag", "the lead-lag link", (between(now, then) - between(then, now)) / 2),
    ):
        aspect = Aspect(name, subject + " with {other} is", "correlation")
        yield aspect, _fisher(correlation)


class RandomFilters:
    """Unnamed summaries for the learned scores: the size and shape of random convolutions.

    Each filter reads one to three of the series it is given (Dempster et al. 2020, ROCKET).
    """

    COUNT, TAPS = 96, 4

    def __init__(self, series: int) -> None:
        rng = np.random.default_rng(0)
        weights = rng.standard_normal((self.COUNT, self.TAPS, series))
        reads = rng.random((self.COUNT, 1, series)).argsort() <= rng.integers(
            3, size=(self.COUNT, 1, 1)
        )
        self.weights = sparse.csr_array((weights * reads).reshape(self.COUNT, -1), dtype=np.float32)

    def __call__(self, series: np.ndarray) -> np.ndarray:
        # Responses far outnumber the series, so they need smaller batches to stay in the cache.
        parts = batches(series, self.COUNT * series.shape[2])
        return np.vstack([self._describe(part) for part in parts])

    def _describe(self, series: np.ndarray) -> np.ndarray:
        steps = series.shape[2] - self.TAPS + 1
        shifted = [series[..., tap : tap + steps].swapaxes(0, 1) for tap in range(self.TAPS)]
        taps = np.concatenate(shifted).reshape(-1, len(series) * steps)
        response = (self.weights @ taps).reshape(self.COUNT, len(series), steps)
        typical = _log(_mean(np.abs(response)))
        return np.vstack([typical, _log_rms(response) - typical, _skew(response)]).T
