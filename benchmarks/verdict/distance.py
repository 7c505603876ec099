"""Whether the distance can rank.

python benchmarks/verdict/distance.py [defects] [training] [draws]

defects: fresh real data, as it is and with each defect at four strengths.
training: a small VAE as it trains, by `gg.monitor` and by the report, and the time of a call.
draws: how often two draws of one model are called unequal, and an interval holds their mean.
"""

import logging
import sys
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from records import alternate_blocks
from splits import draw, save
from vae import VAE

import gaussgan_lib as gg
from gaussgan_lib.evaluation.defects import DEFECTS
from gaussgan_lib.evaluation.floor import ALPHA
from gaussgan_lib.evaluation.judge import Judge
from gaussgan_lib.evaluation.placement import Placed
from gaussgan_lib.evaluation.ranking import Entrant
from gaussgan_lib.evaluation.sensitivity import in_real_form
from gaussgan_lib.models.baselines import Gaussian
from gaussgan_lib.series import as_sequences, thin

DRIFTING = ("stocks", "etth1", "energy")
DATA = ("plymouth", "yorkton", "jogging", "walking", *DRIFTING)
SPLITS, STRENGTHS = 10, (0.1, 0.25, 0.5, 1)
STEPS = (0, 30, 100, 300, 1000, 3000)
SAMPLES, PAIRS = 300, 50


def split(name: str, seed: int) -> tuple[gg.Split, np.ndarray]:
    """Real data, and fresh real windows that share no step."""
    data, fresh = alternate_blocks(name, seed) if name in DRIFTING else draw(name, seed)
    placed = Placed.of(as_sequences(fresh), None, trusted=False)
    return data, thin(placed.values[placed.separate], SAMPLES)


def entered(judge: Judge, samples: np.ndarray) -> Entrant:
    """As in `gg.compare`, less the verdict."""
    reference = judge.reference_for(samples)
    return Entrant(reference.distance(samples), reference, samples)


def defects(name: str) -> Iterator[dict]:
    for seed in range(SPLITS):
        data, fresh = split(name, seed)
        judge = Judge(data)
        unspoiled = entered(judge, fresh).estimate.value
        for defect in [it for it in DEFECTS if it != "copies"]:
            spoiled = [in_real_form(gg.spoil(fresh, defect, it), fresh).values for it in STRENGTHS]
            if np.allclose(spoiled[-1], fresh, atol=1e-6):  # standardising has undone it
                continue
            distances = [entered(judge, it).estimate.value for it in spoiled]
            row = {"seed": seed, "defect": defect, "fresh": unspoiled}
            yield row | dict(zip(STRENGTHS, distances, strict=True))


def training(name: str) -> Iterator[dict]:
    data, _ = split(name, 0)
    judge, monitor, model = Judge(data), gg.monitor(data.train), VAE(data.train.values, seed=0)
    for step in range(STEPS[-1] + 1):
        if step in STEPS:
            samples, started = model.sample(1000, seed=1), time.process_time()
            row = {"step": step, "monitor": monitor(samples)}
            row["seconds"] = time.process_time() - started
            yield row | {"distance": entered(judge, samples).estimate.value}
        model.step()


def draws(name: str) -> Iterator[dict]:
    data, _ = split(name, 0)
    gaussian, vae = Gaussian(), VAE(data.train.values, seed=0)
    gaussian.fit(thin(data.train.values, 1000), seed=0)
    for _ in range(STEPS[3]):
        vae.step()
    judge = Judge(data)
    for label, model in {"gaussian": gaussian, "vae": vae}.items():
        found, unequal, recut = [], 0, 0
        for seed in range(PAIRS):
            two = [entered(judge, model.sample(SAMPLES, 2 * seed + k)) for k in (1, 2)]
            first, second = sorted(two, key=lambda it: it.estimate.squared)
            unequal += 2 * second.p_beyond(first) < ALPHA  # the p_worse of two sets
            recut += first.reference is not second.reference
            found += [first.estimate, second.estimate]
        low, high = np.transpose([it.interval for it in found])
        typical = np.mean([it.value for it in found])
        yield {
            "model": label,
            "distance": typical,
            "pairs": PAIRS,
            "unequal": unequal,
            "recut": recut,
            "covered": np.mean((low <= typical) & (typical <= high)),
        }


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # of windows dropped at gaps
    parts = {part.__name__: part for part in (defects, training, draws)}
    for part in sys.argv[1:] or parts:
        for name in DATA:
            table = pd.DataFrame({"data": name} | row for row in parts[part](name))
            save(table.rename(columns=str), f"distance_{part}")
            print(table.to_string(index=False, float_format="{:.3g}".format), flush=True)
