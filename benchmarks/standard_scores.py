"""`gg.standard_scores` against the plainly written recipes: their values and their CPU time.

    python benchmarks/standard_scores.py stocks --repeats 5

The samples are a plain Gaussian's. Our first call includes compiling and the floors, which the
plain recipes do not compute; the second scores other samples of the same real data.
"""

import argparse
from time import process_time

import numpy as np
import plain_scores
import torch

import gaussgan_lib as gg
from gaussgan_lib.models.baselines import Gaussian


def timed(function, *arguments):
    started = process_time()
    return function(*arguments), process_time() - started


def plain(name, real, samples, repeats):
    tensors = [torch.tensor(x.values, dtype=torch.float32) for x in (real, samples)]
    return np.mean([getattr(plain_scores, name)(*tensors) for _ in range(repeats)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    real = gg.benchmark(args.data).everything
    model = gg.fit(Gaussian, real)
    samples = model.sample(len(real))

    table, first = timed(gg.standard_scores, real, samples, args.repeats)
    _, later = timed(gg.standard_scores, real, model.sample(len(real), seed=1), args.repeats)
    results = [timed(plain, name, real, samples, args.repeats) for name in table.index]
    table[["plain", "plain seconds"]] = results
    print(table.round(4))
    total = table["plain seconds"].sum()
    for what, seconds in (("First call", first), ("Later call", later)):
        print(f"{what}: {seconds:.1f} s, {seconds / total:.2f} of the plain {total:.1f} s")


if __name__ == "__main__":
    main()
