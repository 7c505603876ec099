"""The autoregressive generator: a recurrent model of the probability of what was recorded.

A linear autoregression forecasts each step. An LSTM turns that forecast into a distribution for
each variable in turn, with its zeros, rounding and bounds. Run forwards, the model maps a series
to Gaussian noise; run backwards, it generates.
"""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
import xarray as xr
from scipy.special import ndtri

from ...data.layout import point_of, zone_of
from ...data.steps import steps_a_day
from ...data.windows import LONGEST_WHOLE
from ...errors import InputError, require_choice, require_whole
from ...nn.learner import weights_of
from ...series import fixed_labels, labelled, source_of, thin, to_time
from ..base import Arrays, Drawn, Model, Seed, Training, chunks, require_seed
from ..simulation.calendar import Calendar
from ..simulation.channels import Channels
from ..simulation.parts import flatten, rebuild
from ..simulation.rules import atom_shares, fit_rules, holds_for_days
from ..simulation.sequences import Sequences, ages, unbroken
from ..simulation.simulator import MOST_SIMULATED_VALUES, Simulator
from .balance import balanced
from .chain import Past
from .clock import Clock, Rows
from .config import PROFILES
from .density import Density
from .earlier import EarlierAutoregressive
from .given import given_columns, given_history, given_record, given_windows, is_record
from .network import Mixture, Network
from .process import Process

MOST_LEARNED_STEPS, MOST_LEARNED_VALUES = 300_000, 2_000_000  # a longer record is thinned
BLOCK = 2000  # steps that are kept or left out together
MOST_CHAINS = 256  # that give windows in turn, so that each repays its burn-in
REMEMBERED = 5000  # steps of a history


class Autoregressive(Simulator):
    """A recurrent model of the probability of each recorded value, given the past and the calendar.

    It keeps zeros, rounding, bounds, angles, exact sums, weather's physics, and what is fixed
    within a sequence.
    """

    name = "autoregressive"
    profiles = PROFILES
    takes_given = takes_whole = True
    known: list[str]  # the channels that are known in advance
    sequences: Sequences
    channels: Channels
    process: Process
    density: Density
    waypoints: np.ndarray  # (point, 1 + variable): times, and where wandering variables stood

    def learn(self, train: xr.DataArray, training: Training) -> None:
        stretches, number, self.sequences, dated = unbroken(train, training.whole)
        recorded, lengths = stretches.values[0], self.sequences.lengths
        self.calendar = Calendar.fit(train, stretches, dated)
        episodic = len(lengths) > 1 and lengths.max() <= max(LONGEST_WHOLE, self.schema.length)
        clock = Clock.plain(self.calendar, zone_of(train), bool(episodic))
        rows = self._rows(self.sequences, stretches.seconds[0], stretches.age[0], number)
        same_day = clock.same_day(rows)

        fixed = [it.channel for it in self.sequences.fixed if it.channel >= 0]
        self.known = self._known(training.given)
        first = [self.schema.channels.index(name) for name in self.known]
        first += np.flatnonzero(holds_for_days(recorded, same_day)).tolist()
        first = [channel for channel in first if channel not in fixed]
        self.channels = Channels.fit(train, recorded, first, fixed, self.calendar.step)
        values = self.channels.encode(recorded)
        hints = self.channels.hints(train, recorded, may_wander=not episodic)
        rules = fit_rules(values, rows.age, same_day, hints)
        clock = clock.with_nights(rows.seconds, values, point_of(train))
        stood = np.where(rules.wanders, pd.DataFrame(values).ffill().bfill(), np.nan)
        some = np.r_[thin(np.arange(len(values)), 500), len(values) - 1]
        self.waypoints = np.column_stack([rows.seconds, stood])[some]

        rows, values = _thinned(rows, values)
        self.process = Process.fit(rules, clock, rows, values, self.config.lags)
        scored = self.process.scored(rows, values)
        shares = atom_shares(rules, values, scored)
        # Gaps are filled by draws, so that the network learns from a past like the one it will see.
        rng, kept = (
            np.random.default_rng([self.seed, 2]),
            ("features", "news", "context", "targets"),
        )
        trace = self.process.run(self.process.untrained(shares), rows, values, rng, kept)
        self.density = Density(self.config, self.schema, self.seed, self.profile)
        self.density.learn_rows(trace, scored, rows.age, shares, training)
        rounds = self.config.balancing_rounds
        if rounds and not episodic:
            self.process = balanced(self.process, self.net, rows, values, scored, rounds, rng)
            self.density.snapshots = {self.saved_epochs[0]: weights_of(self.net)}

    def _known(self, given: Any) -> list[str]:
        names = [] if given is None else [given] if isinstance(given, str) else list(given)
        for name in names:
            require_choice("given channel", name, self.schema.channels)
        return [str(name) for name in names]

    def _rows(self, of: Sequences, seconds: np.ndarray, age: np.ndarray, number: Any) -> Rows:
        return Rows(seconds, np.array(age), number, of.lengths, self.sequences.conditions(of))

    def _chains(self, of: Sequences, seconds: np.ndarray) -> Rows:
        """One for each sequence, at its row of (sequence, time) `seconds`."""
        number, ages = np.indices(seconds.shape).reshape(2, -1)
        return self._rows(of, seconds.ravel(), ages, number)

    def _draw_chains(
        self, of: Sequences, seconds: np.ndarray, rng: np.random.Generator, known: Any = np.nan
    ) -> np.ndarray:
        """(sequence, time, variable). What wanders starts where it stood nearest in time."""
        drawn = np.full((*seconds.shape, len(self.channels.variables)), known)
        if self.wanders:
            times = self.waypoints[:, 0] if self.calendar.dated else rng.random(len(self.waypoints))
            wanted = seconds[:, :1] if self.calendar.dated else rng.random((len(seconds), 1))
            stood = self.waypoints[np.abs(wanted - times).argmin(axis=1), 1:]
            drawn[:, 0] = np.where(np.isnan(drawn[:, 0]), stood, drawn[:, 0])
        flat = drawn.reshape(-1, drawn.shape[2])
        self.process.run_side_by_side(self.net.weights(), self._chains(of, seconds), flat, rng)
        return drawn

    def _decoded(self, of: Sequences, drawn: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """`drawn` has `lead` steps before the (sequence,) `seconds` of the first that is wanted."""
        lead, steps, count = self.channels.lead, drawn.shape[1], len(self.schema.channels)
        values = np.empty((len(drawn), steps - lead, count))
        for part in chunks(values.shape):
            times = seconds[part, None] + np.arange(-lead, steps - lead) * self.calendar.step
            blank = of[np.arange(len(drawn))[part]].blank(steps, count)
            values[part] = self.channels.decode(drawn[part], blank, times, self.schema)
        return values

    @property
    def wanders(self) -> bool:
        return bool(self.process.rules.wanders.any())

    @property
    def _burn_in(self) -> int:
        return self.config.burn_in + self.channels.lead + 1

    def _sides(self, count: int) -> int:
        """How many chains give `count` windows."""
        is_own = self.process.clock.episodic or self.wanders
        return count if is_own else min(count, MOST_CHAINS)

    def draw(self, count: int, seed: Seed, given: Any = None) -> Drawn:
        rng, sides, length = np.random.default_rng(seed), self._sides(count), self.schema.length
        by_length = not self.process.clock.episodic
        chosen = self.sequences.draw(sides, given, rng, by_length)[np.arange(count) % sides]
        if not self.process.clock.episodic:
            return self._windows_in_turn(chosen, rng)
        chosen = replace(chosen, lengths=chosen.lengths.clip(length))
        steps = rng.integers(chosen.lengths - length + 1)[:, None] + np.arange(length)
        values = self._whole(chosen, rng)[np.arange(count)[:, None], steps]
        return Drawn(values, chosen.labels, chosen.starts + steps[:, 0] * self.calendar.step)

    def _windows_in_turn(self, chosen: Sequences, rng: np.random.Generator) -> Drawn:
        """Settled chains each give windows in turn, at the dates of training windows."""
        count, length, step = len(chosen.lengths), self.schema.length, self.calendar.step
        sides, period = self._sides(count), self.calendar.window_period(length)
        starts = self.calendar.chain_starts(count, sides, length, rng)
        before = starts[:, :1] + np.arange(-self._burn_in, 0) * step
        during = (starts[..., None] + np.arange(period) * step).reshape(sides, -1)
        drawn = self._draw_chains(chosen[np.arange(sides)], np.hstack([before, during]), rng)
        turn, chain = np.divmod(np.arange(count), sides)
        steps = self._burn_in + turn[:, None] * period + np.arange(-self.channels.lead, length)
        values = self._decoded(chosen, drawn[chain[:, None], steps], starts[chain, turn])
        return Drawn(values, chosen.labels, starts[chain, turn])

    def _whole(self, chosen: Sequences, rng: np.random.Generator) -> np.ndarray:
        """Each sequence from its start, for as long as the longest."""
        lead, early = self.channels.lead, 0 if self.process.clock.episodic else self._burn_in
        offsets = np.arange(-early, chosen.lengths.max()) * self.calendar.step
        drawn = self._draw_chains(chosen, chosen.starts[:, None] + offsets, rng)[:, early:]
        # Mirrored about the first step, the path gives a tendency of the right size there.
        padded = np.pad(drawn, [(0, 0), (lead, 0), (0, 0)], "reflect", reflect_type="odd")
        padded[:, :lead] = padded[:, :lead].clip(self.process.rules.low, self.process.rules.high)
        return self._decoded(chosen, padded, chosen.starts)

    def sample_whole(self, count: int, seed: int = 0, *, given: Any = None) -> xr.DataArray:
        """Draw whole sequences, as long as the training ones were before they were cut.

        Args:
            count, seed, given: As in `sample`.

        Returns:
            A (sequence, time, channel) `DataArray`, with NaN after the shorter sequences.
        """
        require_seed(seed)
        most = MOST_SIMULATED_VALUES // (self.sequences.lengths.max() * len(self.schema.channels))
        require_whole("The count", count, most=most)
        rng = np.random.default_rng(seed)
        chosen = self.sequences.draw(count, given, rng, by_length=False)
        values = self._whole(chosen, rng)
        values[np.arange(values.shape[1]) >= chosen.lengths[:, None]] = np.nan
        return self._labelled(values).assign_coords(chosen.labels)

    def run(
        self, seconds: np.ndarray, members: int, history: Any, given: Any, rng: np.random.Generator
    ) -> np.ndarray:
        step, lead, wanted = self.calendar.step, self.channels.lead, len(seconds)
        is_table = given is not None and not isinstance(given, Mapping)
        chosen = self.sequences.draw(members, None if is_table else given, rng, by_length=True)
        known = np.full((wanted, len(self.schema.channels)), np.nan)
        if is_table:
            known = given_columns(given, self.known, self.schema, self.process.clock, seconds)
        if history is None:
            # The chains settle on the first day of what is given, over and over.
            day = min(steps_a_day(step) or 1, wanted)
            before, shared = known[np.arange(-self._burn_in, 0) % day], 0
        else:
            before, shared = self._history(history, seconds[0], members)
        path = self.channels.encode(np.vstack([before, known]))
        times = seconds[0] + np.arange(-len(before), wanted) * step
        if history is None:
            drawn = self._draw_chains(chosen, np.tile(times, (members, 1)), rng, path)
        else:
            chosen = self._like(before[None, :shared], {})[np.zeros(members, int)]
            drawn = self._continued(chosen, path, times, shared, rng)
        return self._decoded(chosen, drawn[:, -wanted - lead :], np.full(members, seconds[0]))

    def _history(self, history: Any, start: float, members: int) -> tuple[np.ndarray, int]:
        """The (time, channel) steps up to `start`, and after how many of them the record ends."""
        record = given_history(history, self, start, members)
        ago = np.round((start - record.seconds[0]) / self.calendar.step).astype(int)
        recent = ago < ago[-1] + REMEMBERED
        steps = max(ago[recent][0], self.channels.lead)
        before = np.full((steps, len(self.schema.channels)), np.nan)
        before[-ago[recent]] = record.values[0, recent]
        before[: steps - ago[recent][0]] = record.values[0, recent][0]
        return before, steps - ago[-1] + 1

    def _continued(
        self, of: Sequences, path: np.ndarray, times: np.ndarray, shared: int, rng: Any
    ) -> np.ndarray:
        """Members that have the first `shared` steps of the (time, variable) `path` in common."""
        process, weights = self.process, self.net.weights()
        rows, past = (
            self._chains(of, times[None]),
            Past.empty(process.rules, process.forecast, weights),
        )
        path[0] = np.where(np.isnan(path[0]), self.waypoints[-1, 1:], path[0])
        process.run(weights, rows[:shared], path[:shared], rng, past=past)
        first = max(shared - self.channels.lead, 0)
        drawn = np.tile(path[first:], (len(of.lengths), 1, 1))
        for member in drawn:
            process.run(
                weights, rows[shared:], member[shared - first :], rng, past=copy.deepcopy(past)
            )
        return drawn

    def _like(self, values: np.ndarray, labels: dict[str, np.ndarray]) -> Sequences:
        """What is fixed in (sequence, time, channel) data; where it does not say, the commonest."""
        fixed = []
        for it in self.sequences.fixed:
            usual = np.full(len(values), pd.Series(it.values).mode()[0])
            own = np.fmax.reduce(values[..., it.channel], axis=1) if it.channel >= 0 else None
            own = labels.get(it.name, usual) if own is None else np.where(np.isnan(own), usual, own)
            fixed.append(replace(it, values=own))
        lengths = np.full(len(values), np.median(self.sequences.lengths))
        return Sequences(np.zeros(len(values)), lengths, fixed)

    def transform(self, data: Any, seed: int = 0) -> xr.DataArray:
        """The noise behind data: independent and standard Gaussian, if the model is right.

        Args:
            data: A dated (time, channel) record, or (sequence, time, channel) windows. A model
                of dated data needs their dates, which windows from `gg.split` have.
            seed: Places rounded values and exact zeros within the share that they own.

        Returns:
            A `DataArray` of the same dimensions, with one channel for each variable that is drawn.
            Steps with too little past before them are left out, and a missing value gives NaN.
        """
        record, process, rng = is_record(data), self.process, np.random.default_rng(seed)
        given = given_record if record else given_windows
        stretches = given(data, self.schema, self.calendar, "data")
        reach = 1 if process.clock.episodic else int(process.forecast.lags[-1])
        usable = stretches.age >= reach
        if not usable.any():
            raise InputError(
                f"The data needs over {reach} steps in a row. "
                "If its windows are shorter, give the record that they were cut from."
            )
        labels = fixed_labels(data) if isinstance(data, xr.DataArray) else {}
        rows = self._chains(self._like(stretches.values, labels), stretches.seconds)
        rows = replace(rows, age=stretches.age.flatten())
        values = self.channels.encode(stretches.values).reshape(usable.size, -1)
        missing = np.isnan(values) & ~process.rules.rests
        decided = np.isnan(values) | process.clock.zeros(rows.seconds) & (values == 0)
        decided |= process.rules.daily & process.clock.same_day(rows)[:, None]
        trace = process.run(self.net.weights(), rows, values, rng, ("output", "targets"))
        share = rng.random(values.shape)
        for part in chunks(trace.output.shape):
            parts = (torch.tensor(it[part]).double() for it in (trace.output, trace.targets))
            mixture = Mixture(*(it.permute(1, 2, 0) for it in parts))
            found = mixture.percentile(torch.tensor(share[part].T)).numpy().T
            share[part] = np.where(decided[part], share[part], found)
        noise = np.where(missing, np.nan, ndtri(share.clip(1e-15, 1 - 1e-15)))[usable.ravel()]
        names = self.channels.names(self.schema.channels)
        source = source_of(data) if isinstance(data, xr.DataArray) else "user data"
        if record:
            time = to_time(stretches.seconds[usable], self.calendar.step)
            return labelled(noise, names, source=source).assign_coords(time=time)
        return labelled(noise.reshape(len(usable), -1, len(names)), names, source=source)

    @classmethod
    def stored_class(cls, state: Arrays) -> type[Model]:
        return EarlierAutoregressive if "memory/lags" in state else cls

    def state(self) -> Arrays:
        state = super().state() | self.density.state() | {"waypoints": self.waypoints}
        for name in ("known", "sequences", "channels", "process"):
            state |= flatten(name, getattr(self, name))
        return state

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self.known, self.waypoints = rebuild("known", list[str], state), state["waypoints"]
        self.sequences = rebuild("sequences", Sequences, state)
        self.channels = rebuild("channels", Channels, state)
        self.process = rebuild("process", Process, state)
        self.density = Density(self.config, self.schema, self.seed, self.profile)
        self.density.restore(state)

    def to(self, device: str | None = None) -> Self:
        self.density.to(device)
        return self

    @property
    def net(self) -> Network:
        return self.density.net

    @property
    def history(self) -> pd.DataFrame:
        """A table of the training and validation losses by epoch."""
        return self.density.history

    @property
    def saved_epochs(self) -> list[int]:
        """The one epoch whose weights are kept: the latest that validates about as well as any."""
        return self.density.saved_epochs

    def at(self, epoch: int) -> Self:
        """A copy of the model as it was after the one of `saved_epochs`."""
        earlier = copy.copy(self)
        earlier.density = self.density.at(epoch)
        return earlier


def _thinned(rows: Rows, values: np.ndarray) -> tuple[Rows, np.ndarray]:
    """Blocks from all over a record that is too long to learn from whole."""
    most = min(MOST_LEARNED_STEPS, MOST_LEARNED_VALUES // values.shape[1])
    if len(values) <= most:
        return rows, values
    index = np.arange(len(values))
    block = (index - rows.age % BLOCK) // BLOCK  # short sequences are never cut
    blocks = np.unique(block)
    kept = index[np.isin(block, thin(blocks, max(len(blocks) * most // len(values), 1)))]
    since = ages(np.diff(kept, prepend=-2) > 1)
    return replace(rows[kept], age=np.minimum(rows.age[kept], since)), values[kept]
