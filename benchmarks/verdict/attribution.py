"""How often the top finding names the one channel that was spoiled.

python benchmarks/verdict/attribution.py [DATA ...]
"""

import sys

import numpy as np
import pandas as pd
from faults import NAMES, changeable, plant
from splits import draw, save

from gaussgan_lib.evaluation.judge import Judge

DATA = ["plymouth", "phoenix", "jogging", "jogging raw", "etth1"]
DATA += ["simulated weather", "simulated motion"]
SPLITS, STRENGTHS = 3, (0.2, 0.5, 1.0)
DEFECTS = [name for name in NAMES if name not in ("copies", "lost_modes")]  # of whole sequences


def trials(name: str):
    for seed in range(SPLITS):
        data, fresh = draw(name, seed)
        judge, rng = Judge(data), np.random.default_rng(seed)
        for defect in DEFECTS:
            for strength in STRENGTHS:
                channel = str(rng.choice(changeable(fresh)))
                spoiled = plant(fresh, defect, strength, train=None, seed=seed, channel=channel)
                result = judge(spoiled)
                top = result.findings.iloc[0]
                yield {
                    "data": name,
                    "defect": defect,
                    "strength": strength,
                    "channel": channel,
                    "caught": result.verdict == "different",
                    "named": top["channel"] == channel,
                    "top": f"{top['channel']}: {top['aspect']}",
                }


if __name__ == "__main__":
    table = pd.DataFrame([row for name in sys.argv[1:] or DATA for row in trials(name)])
    save(table, "attribution")
    caught = table[table["caught"]]
    print(caught.groupby("data", sort=False)["named"].agg(["sum", "count", "mean"]))
    print(f"Named in {caught['named'].mean():.1%} of {len(caught)} caught, of {len(table)} planted")
    print(f"Named in {table['named'].mean():.1%} of all")
