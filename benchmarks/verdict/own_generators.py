"""The verdict on our own generators, beside the accuracy of a small convolutional classifier.

python benchmarks/verdict/generators.py [DATA ...]

The classifier's accuracy means something only where it cannot tell real from real, so the first
row of each data set has the last training groups play the generator.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from splits import save

import gaussgan_lib as gg
from gaussgan_lib.evaluation.judge import Judge

sys.path.append(str(Path(__file__).parents[1]))
from classifier import accuracy

BASELINES = ["seasonal_gaussian", "block_bootstrap", "autoregressive"]
DATA = {
    "plymouth": (
        lambda: gg.weather("plymouth", (2009, 2023)),
        [*BASELINES, "statd2gan", "rcgan", "timegan"],
    ),
    "phoenix": (lambda: gg.weather("phoenix"), BASELINES),
    "jogging": (lambda: gg.motion("motionsense", "Jogging"), [*BASELINES, "tts_gan"]),
    "simulated weather": (lambda: gg.weather("simulated"), BASELINES),
}
SAMPLES = 2000


def measure(name: str):
    load, generators = DATA[name]
    data = load()
    judge = Judge(data)
    groups = np.unique(data.train["group"])[-len(np.unique(data.test["group"])) :]
    real = data.train[np.isin(data.train["group"], groups)]
    yield {"data": name, "generator": "real data", "accuracy": accuracy(data.test, real)}
    for generator in generators:
        model = gg.runs.fit_or_load(generator, data.train, seed=0, progress=False)
        samples = model.sample(SAMPLES, seed=1)
        result = judge(samples)
        yield {
            "data": name,
            "generator": generator,
            "accuracy": accuracy(data.test, samples),
            "verdict": result.verdict,
            "p_value": result.p_value,
            "top_finding": result.findings["description"][0],
        }


if __name__ == "__main__":
    for name in sys.argv[1:] or DATA:
        table = pd.DataFrame(measure(name))
        save(table, "generators")
        print(table.to_string(index=False), flush=True)
