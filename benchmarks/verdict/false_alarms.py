"""How often real data, or a simulator's fresh draw, is not found consistent.

python benchmarks/verdict/false_alarms.py [-v] [DATA ...]

-v prints the first finding or blind spot of each split that does not pass.
"""

import logging
import sys

import pandas as pd
from records import alternate_blocks, fresh_years, random_walks
from scipy import stats
from splits import draw, in_time_order, save

import gaussgan_lib as gg
from gaussgan_lib.data.pairing import pair, windows_like
from gaussgan_lib.evaluation.judge import Judge

# Five years can be split in only 30 ways. "as arrays" hides all groups, dates and positions.
SPLITS = {
    "plymouth": 100,
    "jogging": 100,
    "jogging raw": 100,
    "jogging as arrays": 100,
    "walking": 50,
    "simulated motion": 100,
    "simulated weather": 50,
    "etth1": 100,
    "yorkton": 30,
    "campinas": 30,
    "phoenix": 30,
    "denver": 30,
    "plymouth as arrays": 30,
    "plymouth dated": 50,
    "porto alegre dated": 50,
    "dominion dated": 50,
    "plymouth in a row": 30,
    "porto alegre in a row": 30,
    "dominion in a row": 30,
    "stocks in blocks": 50,
    "etth1 in blocks": 50,
    "energy in blocks": 50,
    "random walks": 100,
}
ORDERED = ["plymouth in time order", "yorkton in time order", "etth1 in time order"]


def split(name: str, seed: int):
    if name.endswith(" dated"):
        return fresh_years(name.removesuffix(" dated"), seed, in_a_row=False)
    if name.endswith(" in a row"):
        return fresh_years(name.removesuffix(" in a row"), seed)
    if name.endswith(" in blocks"):
        return alternate_blocks(name.removesuffix(" in blocks"), seed)
    if name == "random walks":
        return random_walks(seed)
    data, fresh = draw(name.removesuffix(" as arrays"), seed)
    if name.endswith(" as arrays"):
        return gg.Split(data.train.values, data.test.values), fresh.values
    return data, fresh


def measure(name: str) -> dict:
    verdicts, drifts = [], 0
    if name in ORDERED:
        splits = in_time_order(name.split()[0])
    else:
        splits = (split(name, seed) for seed in range(SPLITS[name]))
    for data, fresh in splits:
        data.set_aside = False  # so that held-out data counts as copied too
        judge, samples = Judge(data), windows_like(pair(data, fresh)[1], data)
        result = judge(samples)
        verdicts.append(result.verdict)
        drifts += any("itself differs" in note for note in result.notes)
        if result.verdict != "consistent" and "-v" in sys.argv:
            print(" ", [*result.faults["description"], *result.blind_spots["description"]][0])
    alarms = verdicts.count("different") + verdicts.count("copied")
    interval = stats.binomtest(alarms, len(verdicts)).proportion_ci()
    return {
        "data": name,
        "splits": len(verdicts),
        "consistent": verdicts.count("consistent"),
        "inconclusive": verdicts.count("inconclusive"),
        "false_alarms": alarms,
        "low": interval.low,
        "high": interval.high,
        "drift_noted": drifts,
    }


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # of windows dropped at gaps
    for name in [it for it in sys.argv[1:] if it != "-v"] or [*SPLITS, *ORDERED]:
        row = measure(name)
        save(pd.DataFrame([row]), "false_alarms")
        print(row, flush=True)
