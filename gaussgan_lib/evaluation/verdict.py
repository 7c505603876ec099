"""What a `Judge` returns, and how it follows from the tests' results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .distance import Distance
from .finding import BlindSpot, Curves, Example
from .findings import COLUMNS, ranked, varied
from .floor import ALPHA

MOST_NOTED = 3  # blind spots
MEANINGS = {
    "consistent": "no fault was found, and a gross one would have been",
    "different": "farther from the real data than fresh real data would be",
    "copied": "the samples repeat the real data",
    "inconclusive": "drift or too little data could hide a gross fault",
}


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """`p_value` is the smallest adjusted p of all `findings`, or 1 if nothing could be tested.

    `evidence` has, by row of `findings`, what a picture needs beyond the two sets of windows.
    `estimate` is the distance with its uncertainty, or None if the data gives no floor.
    """

    verdict: str
    p_value: float
    findings: pd.DataFrame
    blind_spots: pd.DataFrame
    notes: list[str]
    evidence: dict[int, Example | Curves]
    estimate: Distance | None

    @property
    def distance(self) -> float:
        """How far off the samples lie: about 1 for fresh real data, and NaN without a floor."""
        return self.estimate.value if self.estimate else float("nan")

    @property
    def distance_line(self) -> str:
        """The distance and its interval, in words."""
        if not self.estimate:
            return "No distance can be given."
        low, high = self.estimate.interval
        return (
            f"The distance is {self.distance:.2f} ({low:.2f} to {high:.2f}), "
            "where fresh real data has about 1."
        )

    @property
    def faults(self) -> pd.DataFrame:
        """The rows of `findings` that are significant, with an adjusted p below 0.05."""
        return self.findings[self.findings["p_adjusted"] < ALPHA]

    @property
    def suspects(self) -> list[str]:
        """The channels of the faults, worst first, and then those of the blind spots."""
        return list(dict.fromkeys([*self.faults["channel"], *self.blind_spots["channel"]]))

    @property
    def headline(self) -> str:
        """The verdict, its p-value and its meaning, in one line."""
        p = f"p = {self.p_value:.2g}" if self.p_value >= 1e-6 else "p < 0.000001"
        return f"{self.verdict} ({p}): {MEANINGS[self.verdict]}"

    def __repr__(self) -> str:
        shown = varied(self.faults, 5)
        lines = [self.headline, self.distance_line, *self.notes]
        lines += [f"- {text}" for text in shown["description"]]
        if more := len(self.faults) - len(shown):
            lines.append(f"  and {more} more in the findings")
        if len(shown):
            lines.append(f"Likely cause of the first: {shown['cause'].iloc[0]}")
        return "\n".join(lines)


@dataclass(frozen=True)
class Results:
    """What all the tests gave. It is `explained` if a note says why nothing can pass."""

    tables: list[pd.DataFrame]
    blind_spots: list[BlindSpot]
    notes: list[str]
    distance: Distance | None
    explained: bool = False

    def verdict(self) -> Verdict:
        tests = pd.concat([table for table in self.tables if len(table)] or self.tables)
        failed = tests["p_adjusted"].isna()
        findings = ranked(tests[~failed])
        spots = _by_gap([*self.blind_spots, *_doubtful(findings), *_untested(tests[failed])])
        faults = findings[findings["p_adjusted"] < ALPHA]
        if len(faults):
            verdict = "copied" if findings["aspect"][0] == "copies" else "different"
        else:
            verdict = "inconclusive" if len(spots) else "consistent"
        told = spots if verdict == "inconclusive" and not self.explained else _gross(spots, faults)
        undecided = [f"Undecided: {text}." for text in told["description"][:MOST_NOTED]]
        p_value = float(np.min(findings["p_adjusted"].to_numpy(), initial=1))
        notes, evidence = self.notes + undecided, faults["evidence"].dropna().to_dict()
        return Verdict(verdict, p_value, findings[COLUMNS], spots, notes, evidence, self.distance)


def _doubtful(findings: pd.DataFrame) -> list[BlindSpot]:
    """Values that are too far out to be chance, yet not beyond doubt, forbid a pass."""
    far = findings[(findings["kind"] == "far values") & (findings["p"] < ALPHA)]
    rows = far[far["p_adjusted"] >= ALPHA].itertuples()
    return [BlindSpot(row.channel, row.aspect, 1, row.description) for row in rows]


def _untested(tests: pd.DataFrame) -> list[BlindSpot]:
    return [
        BlindSpot(channel, aspect, 0, f"{channel}: the test of {aspect} could not be computed")
        for channel, aspect in zip(tests["channel"], tests["aspect"], strict=True)
    ]


def _by_gap(blind_spots: list[BlindSpot]) -> pd.DataFrame:
    spots = pd.DataFrame(map(vars, blind_spots), columns=list(BlindSpot.__annotations__))
    spots = spots.sort_values("gap", ascending=False, kind="stable")
    return spots.drop_duplicates(["channel", "aspect"], ignore_index=True)


def _gross(spots: pd.DataFrame, faults: pd.DataFrame) -> pd.DataFrame:
    """Beside faults, a gross gap that drift could explain may well be their cause."""
    named = set(zip(faults["channel"], faults["aspect"], strict=True))
    places = zip(spots["channel"], spots["aspect"], strict=True)
    return spots[np.array([it not in named for it in places], bool) & (spots["gap"] > 1)]
