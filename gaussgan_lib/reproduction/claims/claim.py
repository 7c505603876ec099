"""A paper's claim, with the rule by which results bear it out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from ..table import number

HELD, FAILED, UNTESTED = "held", "failed", "could not be tested"
NOT_AT_FULL_SIZE = "not tested at full size"
OUTCOMES = (HELD, FAILED, NOT_AT_FULL_SIZE, UNTESTED)
FULL, SMALL = "full", "small"
# What the results show, and whether the claim held: None if they cannot say.
Measured = tuple[str, bool | None]


@dataclass(frozen=True)
class Evidence:
    """The runs at one size of model. `obstacle`, unless empty, says why they can test nothing."""

    size: str
    rows: pd.DataFrame
    obstacle: str


@dataclass(frozen=True)
class Claim:
    """`arms` are those whose runs it rests on; motion runs have none."""

    statement: str
    published: str
    rule: str
    measure: Callable[[pd.DataFrame], Measured]
    arms: Sequence[str] = ()
    of_one_network: bool = False  # so that a smaller stand-in can neither bear it out nor refute it

    def against(self, sizes: list[Evidence], count_runs: Callable[..., int]) -> dict[str, str]:
        """The first of `sizes` that can test the claim decides it."""
        found = [
            (each, *((each.obstacle, None) if each.obstacle else self.measure(each.rows)))
            for each in sizes
        ]
        tested = [each for each in found if each[-1] is not None]
        (evidence, ours, held), *others = tested or found[-1:]
        outcome = _outcome(held)
        if tested and self.of_one_network and evidence.size == SMALL:
            outcome = NOT_AT_FULL_SIZE
        for other, _, also_held in others:
            ours += f" ({other.size} models: {_outcome(also_held)})"
        return {
            "Claim": self.statement,
            "Published": self.published,
            "Holds if": self.rule,
            "Size": evidence.size if tested else "none",
            "Runs": str(count_runs(evidence.rows, self.arms) if tested else 0),
            "Ours": ours,
            "Outcome": outcome,
        }


def _outcome(held: bool | None) -> str:
    return {True: HELD, False: FAILED, None: UNTESTED}[held]


def span(values: pd.Series, form: str = ".3f") -> str:
    low, high = (number(value, form) for value in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"
