"""One step of the model that version 0.1 stored. Frozen: any change alters its samples."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base import Arrays
from ..simulation.anomalies import Cycles
from ..simulation.calendar import Calendar, waves

LEVEL_STEPS = np.array([6, 24, 96, 500], np.float32)  # time constants of the running means
VOLATILITY_STEPS = np.array([1, 4, 16], np.float32)  # and of the running sizes of the innovations


@dataclass
class Past:
    """Each array is (chain, ..., variable)."""

    recent: np.ndarray  # anomalies, the latest last
    levels: np.ndarray
    volatility: np.ndarray
    innovation: np.ndarray

    @classmethod
    def beginning(cls, first: np.ndarray, reach: int) -> Self:
        past = cls(
            np.repeat(first[:, None], reach, axis=1),
            np.zeros((len(first), len(LEVEL_STEPS), first.shape[1]), np.float32),
            np.ones((len(first), len(VOLATILITY_STEPS), first.shape[1]), np.float32),
            np.zeros_like(first),
        )
        past.remember(first, past.innovation)
        return past

    def __getitem__(self, chains: np.ndarray) -> "Past":
        return Past(*(array[chains] for array in vars(self).values()))

    def remember(self, anomaly: np.ndarray, innovation: np.ndarray) -> None:
        self.recent = np.concatenate([self.recent[:, 1:], anomaly[:, None]], axis=1)
        self.levels = self.levels + (anomaly[:, None] - self.levels) / LEVEL_STEPS[:, None]
        surplus = abs(innovation)[:, None] - self.volatility
        self.volatility = self.volatility + surplus / VOLATILITY_STEPS[:, None]
        self.innovation = innovation

    def predictors(self, lags: np.ndarray) -> np.ndarray:
        lagged = self.recent[:, -lags]
        parts = [lagged[:, :1], lagged[:, 1:] - lagged[:, :-1], self.levels]
        return np.concatenate(parts, axis=1).reshape(len(lagged), -1)


@dataclass(frozen=True)
class Step:
    """A linear forecast, and a perceptron's mixture of Gaussians for its whitened error."""

    stored: Arrays
    calendar: Calendar
    cycles: Cycles
    length: int
    components: int
    windy: bool  # the last two variables are a wind, which the network sees along and across

    def __call__(self, past: Past, seconds: np.ndarray, age: int, noise: np.ndarray) -> np.ndarray:
        """The next anomalies, from Gumbel and then Gaussian `noise`. It moves `past` on."""
        stored, (rows, count) = self.stored, past.innovation.shape
        predictors, of_time = past.predictors(stored["memory/lags"]), self._of_time(seconds, age)
        forecast, cholesky = predictors @ stored["memory/weights"], stored["memory/cholesky"]
        unmoved = predictors[:, :count] - of_time[:, count : 2 * count]
        persistence = (unmoved - forecast) @ np.linalg.inv(cholesky).T
        quick = predictors[:, : -2 * count]
        volatility = np.log(past.volatility.reshape(rows, -1) + np.float32(0.1))
        parts = [quick, volatility, past.innovation, of_time]
        if self.windy:
            wind = _wind(unmoved + of_time[:, :count]) + np.float32(1e-6)
            speed, heading = np.abs(wind), wind / np.abs(wind)
            persistence = _turned(persistence, heading.conj())
            steps = _wind(predictors.reshape(rows, -1, count)[:, 1:4])
            moves = np.column_stack([steps, _wind(past.innovation)]) * heading.conj()[:, None]
            polar = [speed, np.log(speed + np.float32(0.1)), heading.real, heading.imag]
            parts += [np.column_stack(polar), moves.real, moves.imag]
        output = self._network(np.concatenate([*parts, persistence], axis=1))
        innovation = self._draw(output, persistence, noise)
        innovation = _turned(innovation, heading) if self.windy else innovation
        if stored["balance/drift"].size:
            innovation = innovation + self._drift(quick, of_time, count)
        anomaly = (forecast + innovation @ cholesky.T).clip(*stored["memory/limits"])
        past.remember(anomaly, innovation)
        return anomaly

    def _of_time(self, seconds: np.ndarray, age: int) -> np.ndarray:
        means, ages = self.cycles(seconds), np.full(len(seconds), age)
        parts = [means, means - self.cycles(seconds - self.calendar.step)]
        parts.append(waves(seconds, self.calendar.frequencies())[:, 1:])
        if not self.calendar.dated:
            parts.append(waves(ages, np.arange(1, 5) / (2 * self.length))[:, 1:])
            parts.append(np.exp(-ages[:, None] / [1, 3, 10]))
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def _network(self, inputs: np.ndarray) -> np.ndarray:
        stored, layer = self.stored, 0
        hidden = 4 * np.tanh((inputs - stored["scaler/centre"]) / (stored["scaler/scale"] * 4)).T
        while (name := f"net/layers.{layer}.") + "bias" in stored:
            both = stored[name + "weight"] @ hidden + stored[name + "bias"][:, None]
            gate, value = both.reshape(2, -1, len(inputs))
            update = (0.5 + 0.5 * np.tanh(gate / 2)) * value
            hidden, layer = hidden + update if layer else update, layer + 1
        output = stored["net/head.weight"] @ hidden + stored["net/head.bias"][:, None]
        return output.reshape(-1, self.components, len(inputs))

    def _draw(self, output: np.ndarray, persistence: np.ndarray, noise: np.ndarray) -> np.ndarray:
        rows, count = persistence.shape
        chosen = (output[0] + noise.T[: self.components]).argmax(axis=0)
        own = output[1:, chosen, np.arange(rows)]
        shift, log_scale, pull = own[: 3 * count].reshape(3, count, rows)
        log_scale = 6 * np.tanh(log_scale / 6)
        log_scale += (log_scale + 1.5).clip(0, 1.5) * (
            self.stored["balance/log_gain"][:, None] / 1.5
        )
        drawn = shift + pull * persistence.T.clip(-10, 10)
        drawn += np.exp(log_scale) * noise.T[self.components :]
        pairs = [(j, i) for j in range(count) for i in range(max(j - 6, 0), j)]
        for weight, (later, earlier) in zip(own[3 * count :], pairs, strict=True):
            drawn[later] += weight * drawn[earlier]
        return drawn.T

    def _drift(self, quick: np.ndarray, of_time: np.ndarray, count: int) -> np.ndarray:
        calendar = self.calendar
        slowest = [0] * (calendar.yearly > 0)
        slowest += [calendar.yearly + calendar.weekly] * (calendar.daily > 0)
        phase = np.hstack([it[:, slowest] for it in np.split(of_time[:, 2 * count :], 2, axis=1)])
        state = np.hstack([quick[:, : 2 * count], quick[:, -2 * count :]])
        crossed = (phase[:, :, None] * state[:, None]).reshape(len(state), -1)
        basis = np.hstack([quick, of_time, crossed, np.ones_like(quick[:, :1])])
        return basis @ self.stored["balance/drift"]


def _wind(variables: np.ndarray) -> np.ndarray:
    return variables[..., -2] + 1j * variables[..., -1]


def _turned(variables: np.ndarray, by: np.ndarray) -> np.ndarray:
    wind = _wind(variables) * by
    return np.column_stack([variables[:, :-2], wind.real, wind.imag])
