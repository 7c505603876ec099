"""The verdict: is this farther from the real data than fresh real data would be, and where?"""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..data.overlap import recurring
from ..data.split import Split, require_split
from ..series import Schema, thin
from . import findings as words
from .copies import CopyFinder
from .dated import SEASON, Dated
from .dated.windows import season_of_windows
from .distance import Distance
from .finding import BlindSpot, Finding
from .floor import ALPHA, walk_variance
from .groups import Grouped, Real
from .information import Information
from .mismatch import scale_mismatch
from .phases import Cycle, Starts, in_same_seasons
from .placement import Placed
from .plain import Plain
from .reference import Reference
from .residuals import Scale
from .shares import DATED, SHARES
from .surrogates import is_clock
from .twins import Twins, of_channel
from .verdict import Verdict

FEWEST_STEPS, FEWEST_GROUPS, FEWEST_REAL, FEWEST_EACH = 12, 3, 30, 5
FEWEST_SAMPLES = 10
SHORTEST_CHECKED = 4  # steps; shorter sequences have no shape to look at
MOST_SINGLED_OUT = 3  # channels
MOST_KEPT, MOST_NOTED = 4, 3  # references; blind spots


class Judge:
    """Studies the real data once; then `judge(samples)` gives a `Verdict` on any number of sets."""

    def __init__(self, data: Split) -> None:
        self.data, self.schema = require_split(data), Schema.of(data.train)
        self.real = Real(data, self.schema.step_seconds)
        self.scale = Scale(self.real.grouped.values)
        self.shortage = _shortage(self.real.grouped)
        self._references: dict[tuple[Starts | None, bytes], Reference] = {}

    def __call__(self, samples: Any, uncut: np.ndarray | None = None) -> Verdict:
        """`uncut` is the record that the samples were cut from, with the steps that none holds."""
        samples = Placed.of(self.schema.match(samples), self.schema.step_seconds, trusted=False)
        notes = scale_mismatch(self.real.grouped.values, samples.values, self.schema.channels)
        if lack := self.shortage or _too_few(samples):
            blind_spots = [BlindSpot(name, "all", 0, lack) for name in self.schema.channels]
            tables, distance = self._plain_checks(samples, uncut), self._of_repeats(samples)
            return _verdict(tables, blind_spots, [*notes, lack], distance, explain=False)

        with ThreadPoolExecutor(1) as second_core:  # it is mostly NumPy, which lets both run
            plain = second_core.submit(self._plain_checks, samples, uncut)
            loose_copies = second_core.submit(lambda: self._copy_finder(samples.values))
            reference = self._reference(samples)
            outcome = reference(samples.values[samples.separate])
        copies = words.tabled([loose_copies.result()], SHARES["loose copies"])
        tables, blind_spots = [*plain.result(), outcome.findings, copies], outcome.blind_spots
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
        return _verdict(tables, blind_spots, notes + reference.drift_note, outcome.distance)

    @property
    def latest(self) -> Reference | None:
        """The real windows that were studied last, if any were."""
        return next(reversed(self._references.values()), None)

    def rejects(self, samples: Any) -> bool:
        """Whether the verdict on `samples` has a fault."""
        return self(samples).p_value < ALPHA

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
        if (starts, seasons) not in self._references:
            self._references = dict(list(self._references.items())[1 - MOST_KEPT :])
            self._references[starts, seasons] = Reference(real, self.scale, self.schema)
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
        real, rows = self.real.grouped, samples.separate
        has_season = any(finding.kind == "season" for finding in findings)
        if not has_season and real.start is not None and samples.start is not None:
            dated = samples.values[rows], samples.start[rows]
            season, unsure = season_of_windows(real, *dated, self.scale, self.schema)
            # This has the share that the calendar's own test of the season would have had.
            findings, hidden = findings + [it.over(SEASON) for it in season], hidden + unsure
        return findings, hidden

    def _plain_checks(self, samples: Placed, uncut: np.ndarray | None) -> list[pd.DataFrame]:
        """The faults that need no floor, so that a few samples and little real data are enough."""
        if samples.length < SHORTEST_CHECKED:
            return [words.tabled([], 1)]
        independent = len(samples.separate) / samples.places
        return [
            words.tabled(self._plain(samples.values, independent, uncut), SHARES["plain"] / 2),
            words.tabled(
                self._twins(samples, independent) + self._channel_twins(samples, independent),
                SHARES["twins"] / 2,
            ),
        ]

    def _channel_twins(self, samples: Placed, independent: float) -> list[Finding]:
        """Copies and repeats of single channels, which a quick search by value must suggest."""
        real, names, found = self.real.grouped.values, self.schema.channels, []
        if len(names) == 1:
            return []
        train = real[: len(self.real.train.separate)]
        shares = recurring(samples.values[samples.separate], train) * ~is_clock(thin(real, 50))
        for channel in np.argsort(-shares)[: min(np.count_nonzero(shares), MOST_SINGLED_OUT)]:
            ours = (it.of_channel(channel) for it in (self.real.train, self.real.test))
            scale = Scale(real[..., [channel]])
            twins = Twins(next(ours), next(ours), scale, Information(real[..., [channel]], scale))
            for it in twins(samples.of_channel(channel), independent):
                found.append(of_channel(it.over(1 / len(names)), channel, names))
        return found

    @cached_property
    def _plain(self) -> Plain:
        real = self.real.grouped
        # Too few windows cannot show that a level stays put.
        wanders = bool(self.shortage) | (walk_variance(real.values.mean(axis=1), real.group) > 0)
        return Plain(real, self.scale, wanders, self.schema)

    @cached_property
    def _information(self) -> Information:
        return Information(self.real.grouped.values, self.scale)

    @cached_property
    def _twins(self) -> Twins:
        return Twins(self.real.train, self.real.test, self.scale, self._information)

    @cached_property
    def _copy_finder(self) -> CopyFinder:
        train = self.real.grouped.values[: len(self.real.train.separate)]
        return CopyFinder(train, self.real.test, self.scale, self._information)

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


def _verdict(
    tables: list[pd.DataFrame],
    blind_spots: list[BlindSpot],
    notes: list[str],
    distance: Distance | None,
    explain: bool = True,
) -> Verdict:
    findings = words.ranked(pd.concat([table for table in tables if len(table)] or tables))
    findings["p_adjusted"] = findings["p_adjusted"].fillna(1)  # so that none hides the others
    p_value = float(np.min(findings["p_adjusted"].to_numpy(), initial=1))
    # Values that are too far out to be chance, yet not beyond doubt, forbid a pass.
    doubtful = findings[(findings["kind"] == "far values") & (findings["p"] < ALPHA)]
    for row in doubtful[doubtful["p_adjusted"] >= ALPHA].itertuples():
        blind_spots = [*blind_spots, BlindSpot(row.channel, row.aspect, 1, row.description)]
    spots = pd.DataFrame(map(vars, blind_spots), columns=list(BlindSpot.__annotations__))
    spots = spots.sort_values("gap", ascending=False, kind="stable")
    spots = spots.drop_duplicates(["channel", "aspect"], ignore_index=True)
    if p_value < ALPHA:
        verdict = "copied" if findings["aspect"][0] == "copies" else "different"
    else:
        verdict = "inconclusive" if blind_spots else "consistent"
    faults = findings[findings["p_adjusted"] < ALPHA]
    # Beside faults, a gross gap that drift could explain may well be their cause.
    named = set(zip(faults["channel"], faults["aspect"], strict=True))
    is_new = np.array(
        [it not in named for it in zip(spots["channel"], spots["aspect"], strict=True)], bool
    )
    told = spots if verdict == "inconclusive" and explain else spots[is_new & (spots["gap"] > 1)]
    notes = [*notes, *(f"Undecided: {text}." for text in told["description"][:MOST_NOTED])]
    evidence = faults["evidence"].dropna().to_dict()
    return Verdict(verdict, p_value, findings[words.COLUMNS], spots, notes, evidence, distance)
