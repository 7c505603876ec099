"""What a pass means: the faintest version of each defect that the verdict would have caught."""

import numpy as np
import pandas as pd

from .defects import DEFECTS, spoil
from .groups import separate_windows
from .judge import Judge

STRENGTHS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0)


def smallest_caught(judge: Judge, seed: int = 0) -> pd.DataFrame:
    """Plants each defect in the held-out data, ever weaker, until it passes.

    `strength` is the last that was caught, and NaN if the defect passes at full strength.
    """
    rows, data = {}, judge.data
    held_out = data.test[separate_windows(data.test)] if judge.comparison else data.test
    for name, defect in DEFECTS.items():
        strength, finding = np.nan, ""
        for weaker in reversed(STRENGTHS):
            result = judge(spoil(held_out, name, weaker, seed=seed, train=data.train))
            if result.faults.empty:
                break
            strength, finding = weaker, result.findings["description"][0]
        rows[name] = {"strength": strength, "meaning": defect.description, "finding": finding}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("defect")
