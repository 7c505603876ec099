"""How likely fresh data is to go beyond all that was seen."""

from typing import Any

import numpy as np

MOST_IN_TAIL = 10


def trial_count(independent: float, count: int) -> int:
    """How many trials `count` samples make, if that share of them is independent."""
    return max(round(independent * count), 1)


def tail_chance(seen: np.ndarray, value: Any, steepest: float) -> Any:
    """The chance that one more draw of the positive numbers `seen` reaches `value`.

    Above u, the (k + 1)th largest of n, the tail is taken as Pareto, which errs on the large side
    for most data. With S the sum of log(x / u) over the k largest, the predictive probability is
    k / n (1 + log(value / u) / S)^-k. A few values can lie close together by luck, so the tail's
    index is at most `steepest`.
    """
    ordered = np.sort(seen)[::-1]
    count = min(MOST_IN_TAIL, len(seen) - 1)
    if count < 1:
        return np.ones_like(value, float)
    total = max(np.log(ordered[:count] / ordered[count]).sum(), count / steepest)
    beyond = np.log(np.maximum(value / ordered[count], 1))
    observed = np.searchsorted(-ordered, -np.asarray(value), "right") / len(seen)
    return np.maximum(count / len(seen) * (1 + beyond / total) ** -count, observed)
