"""Samples of which only one channel has a twin."""

from dataclasses import replace

import numpy as np

from ..data.overlap import recurring
from ..series import thin
from .finding import Example, Finding
from .groups import Real
from .information import Information
from .placement import Placed
from .residuals import Scale
from .surrogates import is_clock
from .twins import Twins

MOST_SINGLED_OUT = 3  # channels


class ChannelTwins:
    """Copies and repeats of single channels, which a quick search by value must suggest."""

    def __init__(self, real: Real, names: list[str]) -> None:
        self._real, self._names = real, names
        self._varies = ~is_clock(thin(real.grouped.values, 50))
        self._studied: dict[int, Twins] = {}

    def __call__(self, samples: Placed) -> list[Finding]:
        if len(self._names) == 1:
            return []
        shares = recurring(samples.separate_values, self._real.grouped.train) * self._varies
        suspects = np.argsort(-shares)[: min(np.count_nonzero(shares), MOST_SINGLED_OUT)]
        # An index is as large as the record, so only those of the latest suspects are kept.
        self._studied = {it: self._studied.get(it) or self._study(it) for it in suspects}
        return [
            self._in_whole(finding, channel)
            for channel, twins in self._studied.items()
            for finding in twins(samples.of_channel(channel))
        ]

    def _study(self, channel: int) -> Twins:
        values = self._real.grouped.values[..., [channel]]
        train, test = (side.of_channel(channel) for side in (self._real.train, self._real.test))
        scale = Scale(values)
        return Twins(train, test, scale, Information(values, scale))

    def _in_whole(self, finding: Finding, channel: int) -> Finding:
        """A finding on one channel alone, as one on the whole data. It ranks after those on all."""
        assert isinstance(finding.evidence, Example) and finding.evidence.source is not None
        both, count = (finding.evidence.sample, finding.evidence.source), len(self._names)
        example = Example(*(np.broadcast_to(it, (len(it), count)) for it in both))
        name, shared = self._names[channel], finding.over(1 / count)
        text = f"{name}: {finding.description}"
        return replace(shared, channel=name, size=1, description=text, evidence=example)
