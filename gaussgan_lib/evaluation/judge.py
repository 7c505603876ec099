"""The verdict: is this farther from the real data than fresh real data would be, and where?"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..data.split import Split, require_split
from ..series import Schema
from . import findings as words
from .channel_twins import ChannelTwins
from .comparison import Tests
from .copies import CopyFinder
from .dated import SEASON, Dated
from .dated.windows import season_of_windows
from .distance import Distance
from .finding import BlindSpot, Finding
from .floor import ALPHA, walk_variance
from .groups import Grouped, Real
from .information import Information
from .leaks import Leaks
from .mismatch import scale_mismatch
from .phases import Cycle, Starts, in_same_seasons
from .placement import Placed
from .plain import Plain
from .reference import Reference
from .residuals import Scale
from .shares import DATED, SHARES
from .twins import Twins
from .verdict import Results, Verdict

FEWEST_STEPS, FEWEST_GROUPS, FEWEST_REAL, FEWEST_EACH = 12, 3, 30, 5
FEWEST_SAMPLES = 10
SHORTEST_CHECKED = 4  # steps; shorter sequences have no shape to look at
MOST_KEPT = 4  # references
ONLY_A_CONTROL = "That will do for a control, but a generator that saw it cannot be judged by it."


class Judge:
    """Studies the real data once; then `judge(samples)` gives a `Verdict` on any number of sets."""

    def __init__(self, data: Split) -> None:
        self.data, self.schema = require_split(data), Schema.of(data.train)
        self.real = Real(data, self.schema.step_seconds)
        self.scale = Scale(self.real.grouped.values)
        self.shortage = _shortage(self.real.grouped)
        self._references: dict[tuple[Starts | None, bytes], Reference] = {}

    def __call__(self, samples: Any, uncut: np.ndarray | None = None) -> Verdict:
        """`uncut` is what the samples were cut from, with the steps that none of them holds."""
        placed = self._placed(samples)
        return self._with_leaks(self._test(placed, uncut, self._describe), placed).verdict()

    def of_spoiled(self, samples: Any) -> Verdict:
        """The verdict on samples that were made from the held-out data on purpose."""
        return self._test(self._placed(samples), None, self._describe).verdict()

    def rejects(self, samples: Any) -> bool:
        """Whether `of_spoiled` would find a fault. It saves wording the many summaries."""
        placed = self._placed(samples)
        results = self._test(placed, None, lambda it: pd.DataFrame({"p_adjusted": it.p_values}))
        return any((table["p_adjusted"] < ALPHA).any() for table in results.tables)

    def leak_in(self, samples: Any) -> str:
        """In words, how much of `samples` repeats the held-out data; empty if none surely does."""
        return next(iter(self._sure_leaks(self._placed(samples))["description"]), "")

    def reference_for(self, samples: Any) -> Reference:
        """The real windows that `samples` would be held against."""
        return self._reference(self._placed(samples))

    def windows_read(self, samples: Any) -> np.ndarray:
        """Those of the `samples` that their distance rests on."""
        placed = self._placed(samples)
        return placed.values if _too_few(placed) else placed.separate_values

    @property
    def latest(self) -> Reference | None:
        """The real windows that were used last, if any were."""
        return next(reversed(self._references.values()), None)

    def _placed(self, samples: Any) -> Placed:
        return Placed.of(self.schema.match(samples), self.schema.step_seconds, trusted=False)

    def _describe(self, tests: Tests) -> pd.DataFrame:
        return words.describe(tests, self.schema, self.scale.sd)

    def _test(
        self, samples: Placed, uncut: np.ndarray | None, tabulate: Callable[[Tests], pd.DataFrame]
    ) -> Results:
        uncut = None if uncut is None or uncut.shape == samples.values.shape else uncut
        notes = scale_mismatch(self.real.grouped.values, samples.values, self.schema.channels)
        if lack := self.shortage or _too_few(samples):
            blind_spots = [BlindSpot(name, "all", 0, lack) for name in self.schema.channels]
            tables, distance = self._plain_checks(samples, uncut), self._of_repeats(samples)
            return Results(tables, blind_spots, [*notes, lack], distance, explained=True)

        with ThreadPoolExecutor(1) as second_core:  # it is mostly NumPy, which lets both run
            plain = second_core.submit(self._plain_checks, samples, uncut)
            loose_copies = second_core.submit(lambda: self._copy_finder(samples.values))
            reference = self._reference(samples)
            outcome = reference(samples.separate_values)
            summaries = tabulate(outcome.tests)
        gross = words.tabled(outcome.gross, SHARES["gross"])
        copies = words.tabled([loose_copies.result()], SHARES["loose copies"])
        tables, blind_spots = [*plain.result(), summaries, gross, copies], outcome.blind_spots
        findings, hidden = self._against_the_calendar(samples)
        if findings or hidden:
            for table in tables:
                table["p_adjusted"] = np.minimum(table["p_adjusted"] / (1 - DATED), 1)
            tables, blind_spots = [*tables, words.tabled(findings, DATED)], blind_spots + hidden
        if reference.real.inferred:
            notes.append(
                f"No groups were given, so {reference.real.count} blocks were inferred. "
                "If the data has subjects, name them in gg.Split."
            )
        return Results(tables, blind_spots, notes + reference.drift_note, outcome.distance)

    def _with_leaks(self, results: Results, samples: Placed) -> Results:
        """Held-out data that the user set aside may stand in for a generator, as a control."""
        leaks = self._sure_leaks(samples)
        if not self.data.set_aside:
            return replace(results, tables=[*results.tables, leaks])
        notes = [f"{text}. {ONLY_A_CONTROL}" for text in leaks["description"][:1]]
        return replace(results, notes=[*results.notes, *notes])

    def _sure_leaks(self, samples: Placed) -> pd.DataFrame:
        found = self._leaks(samples) if samples.length >= SHORTEST_CHECKED else []
        leaks = words.tabled(found, SHARES["leaks"] * (1 - DATED))
        return leaks[leaks["p_adjusted"] < ALPHA]

    def _reference(self, samples: Placed) -> Reference:
        """The real windows that start at the samples' times of day, week and year."""
        starts = self._cycle.starts_of(samples)
        real = self.real.grouped if starts is None else self._cycle.windows(starts)
        if _shortage(real):
            starts, real = None, self.real.grouped
        seasons = b""
        if real.start is not None and samples.start is not None:
            keep = in_same_seasons(real.start, samples.start[samples.separate])
            if keep is not None and not _shortage(real[keep]):
                real, seasons = real[keep], keep.tobytes()
        kept = self._references.pop((starts, seasons), None)
        self._references = dict(list(self._references.items())[1 - MOST_KEPT :])
        self._references[starts, seasons] = kept or Reference(real, self.scale, self.schema)
        return self._references[starts, seasons]

    def _of_repeats(self, samples: Placed) -> Distance | None:
        """A collapsed generator draws a few windows again and again, and must be ranked too."""
        repeats_whole = samples.places == len(samples.separate)
        if self.shortage or len(samples.values) < FEWEST_SAMPLES or not repeats_whole:
            return None
        return self._reference(samples).distance(samples.values)

    def _against_the_calendar(self, samples: Placed) -> tuple[list[Finding], list[BlindSpot]]:
        findings: list[Finding] = []
        hidden: list[BlindSpot] = []
        if samples.labelled and samples.tape and self._dated:
            findings, hidden = self._dated(samples.tape)
        real = self.real.grouped
        has_season = any(finding.kind == "season" for finding in findings)
        if not has_season and real.start is not None and samples.start is not None:
            dated = samples.separate_values, samples.start[samples.separate]
            season, unsure = season_of_windows(real, *dated, self.scale, self.schema)
            # This has the share that the calendar's own test of the season would have had.
            findings, hidden = findings + [it.over(SEASON) for it in season], hidden + unsure
        return findings, hidden

    def _plain_checks(self, samples: Placed, uncut: np.ndarray | None) -> list[pd.DataFrame]:
        """The faults that need no floor, so that a few samples and little real data are enough."""
        if samples.length < SHORTEST_CHECKED:
            return [words.tabled([], 1)]
        return [
            words.tabled(
                self._plain(samples.values, samples.independent, uncut), SHARES["plain"] / 2
            ),
            words.tabled(self._twins(samples) + self._channel_twins(samples), SHARES["twins"] / 2),
        ]

    @cached_property
    def _plain(self) -> Plain:
        real = self.real.grouped
        # Too few windows cannot show that a level stays put.
        wanders = bool(self.shortage) | (walk_variance(real.values.mean(axis=1), real.group) > 0)
        return Plain(self.real, self.scale, wanders, self.schema)

    @cached_property
    def _information(self) -> Information:
        return Information(self.real.grouped.values, self.scale)

    @cached_property
    def _twins(self) -> Twins:
        return Twins(self.real.train, self.real.test, self.scale, self._information)

    @cached_property
    def _channel_twins(self) -> ChannelTwins:
        return ChannelTwins(self.real, self.schema.channels)

    @cached_property
    def _copy_finder(self) -> CopyFinder:
        return CopyFinder(self.real.grouped.train, self.real.test, self.scale, self._information)

    @cached_property
    def _leaks(self) -> Leaks:
        return Leaks(self.real, self.scale, self._information, loose=not self.shortage)

    @cached_property
    def _cycle(self) -> Cycle:
        return Cycle(self.real, self.scale)

    @cached_property
    def _dated(self) -> Dated | None:
        return (
            Dated(self.real, self.scale, self.schema, self.data.train) if self.real.tape else None
        )


def _shortage(real: Grouped) -> str:
    """Why this real data can give no floor, if it cannot."""
    held_out = real.held_out
    if (steps := real.values.shape[1]) < FEWEST_STEPS:
        return f"Sequences have {steps} steps; at least {FEWEST_STEPS} are needed."
    if len(held_out) and real.count < FEWEST_GROUPS:
        return (
            f"The real data has {real.count} groups (subjects, years or blocks); "
            f"at least {FEWEST_GROUPS} are needed, and 10 or more give useful power."
        )
    if len(held_out) < FEWEST_REAL or min(held_out.sum(), (~held_out).sum()) < FEWEST_EACH:
        return (
            f"The real data has {(~held_out).sum()} training and {held_out.sum()} held-out "
            f"windows that share no step; at least {FEWEST_REAL} are needed, with "
            f"{FEWEST_EACH} on each side. Use a longer record or shorter windows."
        )
    return ""


def _too_few(samples: Placed) -> str:
    if (count := len(samples.separate)) >= FEWEST_SAMPLES:
        return ""
    return (
        f"The samples hold {count} windows that share no step; {FEWEST_SAMPLES} are needed. "
        "A few hundred give the test its full power."
    )
