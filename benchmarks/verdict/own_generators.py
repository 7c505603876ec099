"""The verdict on our own generators, beside the accuracy of a small convolutional classifier.

python benchmarks/verdict/own_generators.py [DATA ...]

The classifier's accuracy means something only where it cannot tell real from real, so the first
row of each data set has the last training groups play the generator. ../generators.py does the
same for the autoregressive model and the baselines at every real site.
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
        lambda: gg.weather("plymouth"),
        ["statd2gan", "rcgan", "timegan"],
    ),
    "jogging": (lambda: gg.motion("motionsense", "Jogging"), [*BASELINES, "tts_gan"]),
    "simulated weather": (lambda: gg.weather("simulated"), BASELINES),
}
SAMPLES = 2000


def fitted(name: str, data: gg.Split):
    """Trained once and kept. A Gaussian GAN monitors TTS-GAN, as in the first paper."""
    if name != "tts_gan":
        return gg.runs.fit_or_load(name, data.train, seed=42, progress=False)
    encoder = gg.runs.fit_or_load("gaussian_gan", data.train, seed=0, progress=False)
    return gg.runs.fit_or_load(name, data.train, seed=0, monitor=encoder, progress=False)


def measure(name: str):
    load, generators = DATA[name]
    data = load()
    judge = Judge(data)
    groups = np.unique(data.train["group"])[-len(np.unique(data.test["group"])) :]
    real = data.train[np.isin(data.train["group"], groups)]
    yield {"data": name, "generator": "real data", "accuracy": accuracy(data.test, real)}
    for generator in generators:
        samples = fitted(generator, data).sample(SAMPLES, seed=1)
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
