"""What a `Judge` returns."""

from dataclasses import dataclass

import pandas as pd

from .distance import Distance
from .finding import Curves, Example
from .findings import varied
from .floor import ALPHA

MEANINGS = {
    "consistent": "no fault was found, and a gross one would have been",
    "different": "farther from the real data than fresh real data would be",
    "copied": "the samples repeat the training data",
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
