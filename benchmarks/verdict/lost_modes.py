"""How often the verdict and MMD notice that the lowest or highest sequences are missing.

python benchmarks/verdict/lost_modes.py [DATA ...]

The first channel's mean decides which are missing; of weather, the coldest or the warmest weeks.
MMD's threshold is the second highest of its values on 39 unspoiled splits, as in power.py.
"""

import sys

import numpy as np
import pandas as pd
import peers
from power import NULL_SPLITS
from splits import draw, save

from gaussgan_lib.evaluation.judge import Judge

DATA, SPLITS, SHARES = ["plymouth", "yorkton", "campinas"], 10, (0.15, 0.3)


def trials(name: str):
    nulls = [peers.mmd(*peers.prepared(*draw(name, seed))) for seed in range(NULL_SPLITS)]
    for seed in range(SPLITS):
        data, fresh = draw(name, seed)
        judge = Judge(data)
        for end, sign in (("lowest", 1), ("highest", -1)):
            level = sign * fresh.values[..., 0].mean(axis=1)
            for share in SHARES:
                samples = fresh[level > np.quantile(level, share)]
                mmd = peers.mmd(*peers.prepared(data, samples)) > sorted(nulls)[-2]
                caught = {"splits": 1, "verdict": judge.rejects(samples), "mmd": mmd}
                yield {"data": name, "missing": end, "share": share} | caught


if __name__ == "__main__":
    for name in sys.argv[1:] or DATA:
        table = (
            pd.DataFrame(trials(name)).groupby(["data", "missing", "share"], as_index=False).sum()
        )
        save(table, "lost_modes")
        print(table.to_string(index=False), flush=True)
