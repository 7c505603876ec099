"""Samples that repeat the held-out data, and so look as fresh as real data can."""

from .copies import CopyFinder
from .finding import Finding
from .groups import Real
from .information import Information
from .placement import Placed
from .residuals import Scale
from .twins import Twins

SOURCE = "held-out data"


class Leaks:
    """The searches for copies, with the sides swapped: training data is the honest one."""

    def __init__(self, real: Real, scale: Scale, information: Information, loose: bool) -> None:
        """Finding `loose` copies takes as much real data as a floor does."""
        self._twins = Twins(real.test, real.train, scale, information, SOURCE)
        held_out = real.grouped.values[real.grouped.held_out]
        self._loose = (
            CopyFinder(held_out, real.train, scale, information, SOURCE) if loose else None
        )

    def __call__(self, samples: Placed) -> list[Finding]:
        found = self._twins.copies(samples)
        if self._loose:
            found.append(self._loose(samples.values))
        return [it.over(1 / 2) for it in found]
