"""Can a small convolutional network tell a generator's weeks from held-out ones?

    python benchmarks/generators.py [SITE ...]

It scores what generators.csv lacks, and prints the mean accuracies. It needs the five weather sites
under $GAUSSGAN_DATA. With $GAUSSGAN_RUNS set to the campaign's folder, it loads the models there.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from classifier import accuracy

import gaussgan_lib as gg

TABLE = Path(__file__).with_suffix(".csv")
SITES = ["plymouth", "campinas", "yorkton", "phoenix", "denver"]
SEEDS = [42, 123, 456, 789, 2024]
# The baselines learn nothing, so one seed shows them; so it does for the training data itself.
RUNS = [("autoregressive", seed) for seed in SEEDS]
RUNS += [(name, SEEDS[0]) for name in ("seasonal_gaussian", "block_bootstrap", "training data")]
SAMPLES = 5000


def weeks(data: gg.Split, name: str, seed: int):
    """About as many as are held out."""
    if name == "training data":
        return data.train[np.linspace(0, len(data.train) - 1, len(data.test)).astype(int)]
    model = gg.runs.fit_or_load(name, data.train, seed=seed, profile="laptop", progress=False)
    return model.sample(SAMPLES, seed=seed)[:: SAMPLES // len(data.test)]


def run(sites: list[str]) -> pd.DataFrame:
    rows = pd.read_csv(TABLE).to_dict("records") if TABLE.exists() else []
    done = {(row["location"], row["model"], row["seed"]) for row in rows}
    for site in sites:
        data = gg.weather(site)
        for name, seed in RUNS:
            if (site, name, seed) not in done:
                row = {"location": site, "source": data.source, "model": name, "seed": seed}
                row["classifier"] = accuracy(data.test, weeks(data, name, seed), seed)
                rows.append(row)
                pd.DataFrame(rows).to_csv(TABLE, index=False, float_format="%.4g")
                print(*row.values(), flush=True)
    return pd.DataFrame(rows)


if __name__ == "__main__":
    means = run(sys.argv[1:] or SITES).pivot_table("classifier", "model", "location")
    print(means.assign(all=means.mean(axis=1)).to_string(float_format="%.3f"))
