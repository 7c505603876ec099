"""One set of real windows, and what samples show against it: faults, and blind spots."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..series import Schema
from . import findings as words
from .comparison import Comparison, Tests
from .distance import Distance, Yardstick
from .drift import Drift
from .finding import EVERY_CHANNEL, BlindSpot, Finding
from .floor import ALPHA, TightFloor
from .gross import Gross
from .groups import Grouped
from .residuals import Scale

GONE = 0.3  # the adjusted p of a fault that has vanished, and not merely grown fainter


@dataclass(frozen=True)
class Outcome:
    tests: Tests
    gross: list[Finding]
    blind_spots: list[BlindSpot]
    distance: Distance


class Reference:
    def __init__(self, real: Grouped, scale: Scale, schema: Schema) -> None:
        self.real, self._scale, self._schema = real, scale, schema
        self.comparison, self.gross = Comparison(real), Gross(real, scale)
        self._drift, self._yardstick = Drift(real, self.gross, scale), Yardstick(self.comparison)

    def __call__(self, samples: np.ndarray) -> Outcome:
        """Of samples that share no step."""
        comparison, gross = self.comparison, self.gross
        features, measures = comparison.features(samples), gross.measure(samples)
        tests = comparison.test(features)
        sizes = gross.sizes(comparison.floor, gross.real, measures)
        blind_spots = gross.blind_spots(sizes, self._schema)
        # Whatever is computed from a level that has wandered off looks wrong too.
        undone = self._drift.undone(samples, measures) if tests.p_value < ALPHA else None
        again = tests if undone is None else comparison.test(comparison.features(undone))
        if undone is not None and _vanishes(tests, again):
            worst = self._worst(tests.named)
            tests, blind_spots = again, [*blind_spots, self._uncovered(worst)]
        elif blind_spots and tests.p_value >= ALPHA:
            blind_spots = self._unless_covered(blind_spots, features, measures)
        if (factor := comparison.growth_needed(len(samples))) > 1:
            text = (
                f"with {self.real.count} real groups and {len(samples):,} separate samples even "
                f"gross faults of shape could pass; about {factor} times as much data, held-out "
                "data too, would be enough"
            )
            blind_spots.append(BlindSpot(EVERY_CHANNEL, "shape", 0, text))
        return Outcome(
            tests, gross.findings(sizes, self._schema), blind_spots, self._yardstick(features)
        )

    def distance(self, samples: np.ndarray) -> Distance:
        """That of `__call__`, without the tests."""
        return self._yardstick(self.comparison.features(samples))

    @cached_property
    def drift_note(self) -> list[str]:
        if (drift := self.comparison.drift()) is None:
            return []
        text = self._worst(drift)["description"].replace("the samples", "the held-out data")
        text = text.replace("the real data", "the training data")
        return [
            f"The held-out data itself differs from the training data ({text})."
            " That widens the floor, and future data may differ again."
        ]

    def _unless_covered(
        self, blind_spots: list[BlindSpot], features: np.ndarray, measures: np.ndarray
    ) -> list[BlindSpot]:
        """Drift hides nothing from samples that cover the whole record, or its training part."""
        floor, misses = TightFloor(int(self.real.held_out.sum())), []
        periods = (slice(None), self.gross.real), (~self.real.held_out, self.gross.trained)
        for rows, real in periods:
            tests = self.comparison.named_tests(floor, rows, features)
            if tests["p_adjusted"].min() < ALPHA:
                misses.append(tests)
            elif (
                not self.gross.sizes(TightFloor(len(real)), real, measures)
                .hidden(len(periods))
                .any()
            ):
                return []
        if len(misses) < len(periods):
            return blind_spots
        return [*blind_spots, self._uncovered(self._worst(misses[0]))]

    def _worst(self, tests: pd.DataFrame) -> pd.Series:
        return words.ranked(words.named(tests, self._schema, self._scale.sd)).iloc[0]

    def _uncovered(self, worst: pd.Series) -> BlindSpot:
        text = f"{worst['description']}, which drift could explain"
        return BlindSpot(worst["channel"], worst["aspect"], 0.5, text)


def _vanishes(before: Tests, after: Tests) -> bool:
    remaining = after.p_values[before.p_values < ALPHA]
    return after.p_value >= ALPHA and bool((remaining >= GONE).all())
