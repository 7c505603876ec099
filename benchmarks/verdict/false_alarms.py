"""How often real data, or a simulator's fresh draw, is not found consistent.

python benchmarks/verdict/false_alarms.py [DATA ...]
"""

import sys

import pandas as pd
from scipy import stats
from splits import draw, in_time_order, save

import gaussgan_lib as gg
from gaussgan_lib.evaluation.judge import Judge

# Five years can be split in only 30 ways. "as arrays" hides all groups, dates and positions.
SPLITS = {
    "plymouth": 200,
    "jogging": 200,
    "jogging raw": 200,
    "jogging as arrays": 200,
    "walking": 100,
    "simulated motion": 200,
    "simulated weather": 200,
    "etth1": 200,
    "yorkton": 50,
    "campinas": 50,
    "phoenix": 30,
    "denver": 30,
    "plymouth as arrays": 30,
}
ORDERED = ["plymouth in time order", "yorkton in time order", "etth1 in time order"]


def splits(name: str):
    if name in ORDERED:
        yield from in_time_order(name.split()[0])
        return
    for seed in range(SPLITS[name]):
        data, fresh = draw(name.removesuffix(" as arrays"), seed)
        if name.endswith(" as arrays"):
            data, fresh = gg.Split(data.train.values, data.test.values), fresh.values
        yield data, fresh


def measure(name: str) -> dict:
    verdicts, drifts, noise = [], 0, 0
    for data, fresh in splits(name):
        judge = Judge(data)
        result = judge(fresh)
        verdicts.append(result.verdict)
        drifts += any("itself differs" in note for note in result.notes)
        noise += judge(gg.spoil(fresh[:50], "white_noise", 1)).verdict == "different"
    alarms = verdicts.count("different") + verdicts.count("copied")
    interval = stats.binomtest(alarms, len(verdicts)).proportion_ci()
    return {
        "data": name,
        "splits": len(verdicts),
        "false_alarms": alarms,
        "low": interval.low,
        "high": interval.high,
        "inconclusive": verdicts.count("inconclusive"),
        "drift_noted": drifts,
        "white_noise_rejected": noise,
    }


if __name__ == "__main__":
    for name in sys.argv[1:] or [*SPLITS, *ORDERED]:
        row = measure(name)
        save(pd.DataFrame([row]), "false_alarms")
        print(row, flush=True)
