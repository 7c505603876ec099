"""The verdict: is this farther from the real data than fresh real data would be, and where?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..data.split import Split, require_split
from ..series import Schema
from . import findings as words
from .comparison import ALPHA, Comparison
from .copies import CopyFinder
from .groups import grouped
from .mismatch import scale_mismatch
from .overlap import apart, locate

FEWEST_STEPS, FEWEST_GROUPS, FEWEST_REAL, FEWEST_EACH = 12, 3, 30, 5
FEWEST_SAMPLES = 10
MEANINGS = {
    "consistent": "no farther from the real data than fresh real data would be",
    "different": "farther from the real data than fresh real data would be",
    "copied": "the samples repeat the training data",
    "inconclusive": "there is too little data to tell",
}


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """`p_value` is the smallest adjusted p of all `findings`, or 1 if nothing could be tested."""

    verdict: str
    p_value: float
    findings: pd.DataFrame
    notes: list[str]

    @property
    def faults(self) -> pd.DataFrame:
        """The rows of `findings` that are significant, with an adjusted p below 0.05."""
        return self.findings[self.findings["p_adjusted"] < ALPHA]

    @property
    def headline(self) -> str:
        """The verdict, its p-value and its meaning, in one line."""
        p = f"p = {self.p_value:.2g}" if self.p_value >= 1e-6 else "p < 0.000001"
        return f"{self.verdict} ({p}): {MEANINGS[self.verdict]}"

    def __repr__(self) -> str:
        shown = words.varied(self.faults, 5)["description"]
        lines = [self.headline, *self.notes, *(f"- {sentence}" for sentence in shown)]
        if more := len(self.faults) - len(shown):
            lines.append(f"  and {more} more in the findings")
        return "\n".join(lines)


class Judge:
    """Studies the real data once; then `judge(samples)` gives a `Verdict` on any number of sets."""

    def __init__(self, data: Split) -> None:
        self.data, self.schema = require_split(data), Schema.of(data.train)
        self.comparison: Comparison | None = None
        self.shortage = self._too_short()
        if not self.shortage:
            self.real = grouped(data)
            self.shortage = self._too_few()
        if not self.shortage:
            self.comparison = Comparison(self.real)

    def __call__(self, samples: Any) -> Verdict:
        everything = self.schema.match(samples).values
        notes = scale_mismatch(self._train_sample, everything, self.schema.channels)
        if self.comparison is None:
            return _untested([*notes, self.shortage])
        separate, repeats = self._separate(everything)
        if len(separate) < FEWEST_SAMPLES:
            lack = f"Only {len(separate)} samples share no step; {FEWEST_SAMPLES} are needed."
            return _untested([*notes, lack + " A few hundred give the test its full power."])

        tests = self.comparison.test(separate)
        findings = words.describe(tests, self._copy_finder(everything), self.schema)
        p_value = float(findings["p_adjusted"].min())
        notes += repeats + self._real_notes
        if p_value < ALPHA:
            verdict = "copied" if findings["aspect"][0] == "copies" else "different"
        elif lack := self._too_weak(len(separate)):
            verdict, notes = "inconclusive", [*notes, lack]
        else:
            verdict = "consistent"
        return Verdict(verdict, p_value, findings, notes)

    def rejects(self, samples: np.ndarray) -> bool:
        """Whether the verdict on matched `samples` has a fault, without the cost of naming it."""
        if not self.comparison or len(separate := self._separate(samples)[0]) < FEWEST_SAMPLES:
            return False
        differs = self.comparison.test(separate).p_value < ALPHA
        return differs or self._copy_finder(samples).p_adjusted < ALPHA

    @cached_property
    def _copy_finder(self) -> CopyFinder:
        assert self.comparison
        held_out, scale = self.real.held_out, self.comparison.features.scale
        return CopyFinder(self.real.values[~held_out], self.data.test.values, held_out.sum(), scale)

    @cached_property
    def _train_sample(self) -> np.ndarray:
        return self.data.train.values[:: len(self.data.train) // 500 + 1]

    @cached_property
    def _real_notes(self) -> list[str]:
        assert self.comparison
        notes = []
        if self.real.inferred:
            notes.append(
                f"No groups were given, so {self.real.count} blocks were inferred. "
                "If the data has subjects, name them in gg.Split."
            )
        if (drift := self.comparison.drift()) is not None:
            worst = words.ranked(words.named(drift, self.schema)).iloc[0]
            notes.append(
                f"The held-out data itself differs from the training data ({worst['description']})."
                " That widens the floor, and future data may differ again."
            )
        return notes

    def _separate(self, samples: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Samples that share no step, and a note if many of the others are exact repeats."""
        record, position = locate(samples)
        rows = apart(record, position, self.schema.length)
        if len(rows) == len(samples):
            return samples, []  # not a copy, which could double the memory
        distinct = len(np.unique(np.column_stack([record, position]), axis=0))
        if distinct > len(samples) / 2:
            return samples[rows], []
        notes = [f"Only {distinct:,} of the {len(samples):,} samples are distinct."]
        # A generator that has collapsed has drawn enough samples, and is judged on all of them.
        return (samples if distinct < FEWEST_REAL else samples[rows]), notes

    def _too_short(self) -> str:
        if self.schema.length >= FEWEST_STEPS:
            return ""
        return f"Sequences have {self.schema.length} steps; at least {FEWEST_STEPS} are needed."

    def _too_few(self) -> str:
        held_out = self.real.held_out
        if self.real.count < FEWEST_GROUPS:
            return (
                f"The real data has {self.real.count} groups (subjects, years or blocks); "
                f"at least {FEWEST_GROUPS} are needed, and 10 or more give useful power."
            )
        if len(held_out) < FEWEST_REAL or min(held_out.sum(), (~held_out).sum()) < FEWEST_EACH:
            return (
                f"The real data has {(~held_out).sum()} training and {held_out.sum()} held-out "
                f"windows that share no step; at least {FEWEST_REAL} are needed, with "
                f"{FEWEST_EACH} on each side. Use a longer record or shorter windows."
            )
        return ""

    def _too_weak(self, count: int) -> str:
        assert self.comparison
        if (factor := self.comparison.growth_needed(count)) == 1:
            return ""
        return (
            f"With {self.real.count} real groups and {count:,} separate samples even gross faults "
            f"could pass. About {factor} times as much data, held-out data too, would be enough."
        )


def _untested(notes: list[str]) -> Verdict:
    empty = pd.DataFrame(columns=words.COLUMNS).astype({"size": float, "p_adjusted": float})
    return Verdict("inconclusive", 1.0, empty, notes)
