"""A paper's claim, with the rule by which results bear it out."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

OUTCOMES = {True: "held", False: "failed", None: "could not be tested"}
# What the results show, and whether the claim held: None if they cannot say.
Measured = tuple[str, bool | None]


@dataclass(frozen=True)
class Claim:
    statement: str
    published: str
    rule: str
    measure: Callable[[pd.DataFrame], Measured]

    def against(self, results: pd.DataFrame, obstacle: str) -> dict[str, str]:
        """`obstacle`, unless empty, says why these results can test nothing."""
        ours, held = (obstacle, None) if obstacle else self.measure(results)
        return {
            "Claim": self.statement,
            "Published": self.published,
            "Holds if": self.rule,
            "Ours": ours,
            "Outcome": OUTCOMES[held],
        }


def span(values: pd.Series, form: str = ".3f") -> str:
    low, high = (format(value, form) for value in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"
