"""What the first paper's two models reach at the `laptop` profile, and in how long.

python benchmarks/training_laptop.py [--source motionsense] [--activity Jogging] [MODEL ...]
"""

import argparse
import time

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

import gaussgan_lib as gg
from gaussgan_lib.metrics.statistics import mean_autocorrelation

SEEDS = (0, 1, 2)


def describe_codes(model, train):
    """On a draw of 400 training sequences other than the one that chose the checkpoint."""
    rows = np.random.default_rng(12345).permutation(len(train))[:400]
    found = gg.diagnose(model.transform(train[rows]))
    return (
        f"epoch {model.best_epoch}, S {found.S:.2f}, S2 {found.S2:.3f}, "
        f"mean SD {found.sd.mean():.2f}, mean |mean| {abs(found['mean']).mean():.3f}"
    )


def gait(sequences):
    """The lag and height of the vertical channel's first autocorrelation peak."""
    acf = mean_autocorrelation(sequences.values[..., 1], 30)
    lag = 10 + acf[10:].argmax()
    return f"{acf[lag]:.2f} at lag {lag}"


def coverage(real, fake):
    """The share of real sequences with a synthetic one among their 5 nearest, in two components.

    Equally many samples of the same distribution would give 0.97 (Naeem et al. 2020).
    """
    real, fake = (x.values.mean(axis=2) for x in (real, fake))
    pca = PCA(2).fit(real)
    real, fake = pca.transform(real), pca.transform(fake)
    radius = NearestNeighbors(n_neighbors=5).fit(real).kneighbors()[0][:, -1]
    return (NearestNeighbors(n_neighbors=1).fit(fake).kneighbors(real)[0][:, 0] < radius).mean()


def describe_samples(model, train):
    fake = model.sample(len(train), seed=1)
    return f"gait {gait(fake)} (real: {gait(train)}), PCA coverage {coverage(train, fake):.2f}"


if __name__ == "__main__":
    reports = {"gaussian_gan": describe_codes, "tts_gan": describe_samples}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(reports))
    parser.add_argument("--source")
    parser.add_argument("--activity")
    args = parser.parse_args()
    torch.set_num_threads(1)
    data = gg.motion(args.source, args.activity)
    print(data)
    for name in args.models:
        for seed in SEEDS:
            start = time.process_time()
            model = gg.fit(
                name, data.train, seed=seed, profile="laptop", device="cpu", progress=False
            )
            seconds = time.process_time() - start
            print(
                f"{name}, seed {seed}: {seconds:.0f} CPU-s, {reports[name](model, data.train)}",
                flush=True,
            )
