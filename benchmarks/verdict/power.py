"""The defect strength at which each test reaches 80% power, at 5% false alarms.

python benchmarks/verdict/power.py [DATA ...]    measure, then print the table
python benchmarks/verdict/power.py --table       only print it
... --keep-peers                                 measure only the verdict anew

A peer's threshold is the second highest of its values on 39 unspoiled splits. The verdict is
used as shipped. Each test's strength is found by bisection on a ladder, over 10 of those splits.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from faults import NAMES, plant
from splits import draw, save

import gaussgan_lib as gg
from gaussgan_lib.data.overlap import apart, locate
from gaussgan_lib.evaluation.judge import Judge

DATA = ["plymouth", "jogging", "etth1", "simulated motion"]
LADDER = (0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.35, 0.5, 0.7, 1.0)
NULL_SPLITS, SPLITS, MISSES_ALLOWED = 39, 10, 2
PEERS = ["mmd", "gru", "trees", "S"]


def peer_statistics(name: str) -> dict:
    import peers

    # One encoder serves all splits, since training one takes a minute.
    encoder = gg.runs.fit_or_load("gaussian_gan", draw(name, 0)[0].train, seed=0, progress=False)
    statistics = {
        test.__name__: lambda data, samples, test=test: test(*peers.prepared(data, samples))
        for test in (peers.mmd, peers.gru, peers.trees, peers.trees_on_summaries)
    }
    return statistics | {"S": lambda data, samples: encoder.score(samples)["S"]}


def needed(catches) -> float:
    """The weakest rung with 80% power, or infinity. Most searches that fail do so at the top."""

    def powerful(strength: float) -> bool:
        outcomes = []
        while outcomes.count(False) <= MISSES_ALLOWED:
            if outcomes.count(True) == SPLITS - MISSES_ALLOWED:
                return True
            outcomes.append(bool(catches(len(outcomes), strength)))
        return False

    if not powerful(LADDER[-1]):
        return np.inf
    low, high = -1, len(LADDER) - 1
    while high - low > 1:
        middle = (low + high + 1) // 2 if high - low < 8 else high - 3
        low, high = (low, middle) if powerful(LADDER[middle]) else (middle, high)
    return LADDER[high]


def measure(name: str, with_peers: bool):
    statistics = peer_statistics(name) if with_peers else {}
    nulls = [[test(*split) for test in statistics.values()] for split in _splits(name, NULL_SPLITS)]
    thresholds = dict(zip(statistics, np.sort(nulls, axis=0)[-2], strict=True))
    splits = list(_splits(name, SPLITS))
    judges = [Judge(data) for data, _ in splits]
    # Spoiled windows no longer overlap the others, and would count for more than their share.
    separate = [fresh[apart(*locate(fresh.values), fresh.shape[1])] for _, fresh in splits]
    for defect in NAMES:

        def verdict(seed, strength, defect=defect):
            train = splits[seed][0].train
            spoiled = plant(separate[seed], defect, strength, train=train, seed=seed)
            return judges[seed](spoiled).p_value < 0.05

        @cache
        def spoiled(seed, strength, defect=defect):
            data, fresh = splits[seed]
            return data, plant(fresh, defect, strength, train=data.train, seed=seed)

        row = {"data": name, "defect": defect, "verdict": needed(verdict)}
        for peer, test in statistics.items():
            row[peer] = needed(lambda *at, t=test, p=peer: t(*spoiled(*at)) > thresholds[p])
        print(row, flush=True)
        yield row


def _splits(name: str, count: int):
    return (draw(name, seed) for seed in range(count))


def outcome(ours: float, best: float) -> str:
    if np.isinf(ours) and np.isinf(best):
        return "none catches it"
    if ours <= min(best / 2, 0.5):  # a peer that fails at strength 1 needs more than 1
        return "half or less"
    return "better" if ours < best else "level" if ours == best else "worse"


if __name__ == "__main__":
    path = Path(__file__).parent / "results" / "power.csv"
    names = [name for name in sys.argv[1:] if not name.startswith("--")] or DATA
    for name in [] if "--table" in sys.argv else names:
        table = pd.DataFrame(measure(name, "--keep-peers" not in sys.argv))
        if "--keep-peers" in sys.argv:
            table = table.merge(pd.read_csv(path).drop(columns="verdict"))
        save(table, "power")
    table = pd.read_csv(path)
    table["outcome"] = list(map(outcome, table["verdict"], table[PEERS].min(axis=1)))
    tougher = table[[*PEERS, "trees_on_summaries"]].min(axis=1)
    table["with summaries"] = list(map(outcome, table["verdict"], tougher))
    print(table.to_string(index=False))
    print(table[["outcome", "with summaries"]].apply(pd.Series.value_counts))
