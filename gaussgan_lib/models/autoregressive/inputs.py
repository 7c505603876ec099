"""What the network is told of the past and of the time."""

from dataclasses import dataclass

import numpy as np

from ...nn.scaling import Scaler
from ..simulation.anomalies import Cycles
from ..simulation.calendar import Calendar, waves
from .memory import Memory
from .past import QUICK_LEVELS, VOLATILITY_STEPS, Known

LIMIT = np.float32(4)  # SDs; with bounded inputs the network cannot feed a blow-up
NEAR_LAGS, BROAD_HARMONICS = 4, 3
MUTED = 0.3  # inputs that seldom matter are scaled down, so weight decay bites them harder


@dataclass(frozen=True)
class View:
    """What the network sees of each row, and the frame in which it answers.

    For weather the last two variables, u and v, are turned to lie along and across the wind,
    so that gusts and veers are learned once and not for every direction.
    """

    inputs: np.ndarray
    persistence: np.ndarray  # the innovation that would leave every variable where it is
    heading: np.ndarray | None  # of the wind, as complex numbers of length 1

    def into_frame(self, innovation: np.ndarray) -> np.ndarray:
        return innovation if self.heading is None else _turned(innovation, self.heading.conj())

    def out_of_frame(self, innovation: np.ndarray) -> np.ndarray:
        return innovation if self.heading is None else _turned(innovation, self.heading)


@dataclass(frozen=True)
class Inputs:
    calendar: Calendar
    cycles: Cycles
    memory: Memory
    length: int
    windy: bool

    def of_time(self, seconds: np.ndarray, age: np.ndarray) -> np.ndarray:
        """The cycles' means, their last change and their waves; if undated, the age too."""
        means = self.cycles(seconds)
        parts = [means, means - self.cycles(seconds - self.calendar.step)]
        parts.append(waves(seconds, self.calendar.frequencies())[..., 1:])
        if not self.calendar.dated:
            parts.append(waves(age, np.arange(1, 5) / (2 * self.length))[..., 1:])
            parts.append(np.exp(-age[..., None] / [1, 3, 10]))
        return np.concatenate(parts, axis=-1, dtype=np.float32)

    def view(self, known: Known, of_time: np.ndarray) -> View:
        predictors, (rows, count) = known.predictors, known.innovation.shape
        unmoved = predictors[:, :count] - of_time[:, count : 2 * count]
        persistence = (unmoved - predictors @ self.memory.weights) @ self.memory.whitening
        volatility = np.log(known.volatility.reshape(rows, -1) + np.float32(0.1))
        parts, heading = [known.quick, volatility, known.innovation, of_time], None
        if self.windy:
            wind = _wind(unmoved + of_time[:, :count]) + np.float32(1e-6)
            speed = np.abs(wind)
            heading = wind / speed
            persistence = _turned(persistence, heading.conj())
            steps = predictors.reshape(rows, -1, count)[:, 1:NEAR_LAGS]
            moves = (
                np.column_stack([_wind(steps), _wind(known.innovation)]) * heading.conj()[:, None]
            )
            polar = [speed, np.log(speed + np.float32(0.1)), heading.real, heading.imag]
            parts += [np.column_stack(polar), moves.real, moves.imag]
        return View(np.concatenate([*parts, persistence], axis=1), persistence, heading)

    def drift_basis(self, known: Known, of_time: np.ndarray) -> np.ndarray:
        """The predictors of a linear forecast that changes with the season and the time of day."""
        calendar, count = self.calendar, known.innovation.shape[1]
        slowest = [0] * (calendar.yearly > 0)
        slowest += [calendar.yearly + calendar.weekly] * (calendar.daily > 0)
        cosines, sines = np.split(of_time[:, 2 * count :], 2, axis=1)
        phase = np.concatenate([cosines[:, slowest], sines[:, slowest]], axis=1)
        quick = known.quick
        state = np.concatenate([quick[:, : 2 * count], quick[:, -QUICK_LEVELS * count :]], axis=1)
        crossed = (phase[:, :, None] * state[:, None]).reshape(len(state), -1)
        return np.concatenate([quick, of_time, crossed, np.ones_like(quick[:, :1])], axis=1)

    def fit_scaler(self, inputs: np.ndarray) -> Scaler:
        calendar = self.calendar
        near = np.arange(len(self.memory.lags)) < NEAR_LAGS
        by_variable = np.r_[near, [True] * (QUICK_LEVELS + len(VOLATILITY_STEPS) + 3)]
        broad = np.r_[
            np.arange(calendar.yearly) < 1,
            np.arange(calendar.weekly) < 1,
            np.arange(calendar.daily) < BROAD_HARMONICS,
        ]
        loud = np.r_[by_variable.repeat(len(self.memory.cholesky)), broad, broad]
        plain = Scaler.standard(inputs.astype(float))
        scale = np.where(plain.scale > 1e-5, plain.scale, 1)  # below that is rounding error
        scale[: len(loud)] /= np.where(loud, 1, MUTED)
        return Scaler(plain.centre.astype(np.float32), scale.astype(np.float32))


def squashed(inputs: np.ndarray, scaler: Scaler) -> np.ndarray:
    return LIMIT * np.tanh((inputs - scaler.centre) / (scaler.scale * LIMIT))


def _wind(variables: np.ndarray) -> np.ndarray:
    return variables[..., -2] + 1j * variables[..., -1]


def _turned(variables: np.ndarray, by: np.ndarray) -> np.ndarray:
    wind = _wind(variables) * by
    return np.column_stack([variables[:, :-2], wind.real, wind.imag])
