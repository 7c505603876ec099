"""Training steps at the `paper` profile, against the same recipes written plainly.

    python benchmarks/training_step.py [--device cuda] [--batch N] [MODEL ...]

Times a few steps of each kind on simulated data, and extrapolates to a whole training.
"""

import argparse
import time

import torch
from plain_recipes import RECIPES

import gaussgan_lib as gg
from gaussgan_lib.models.registry import model_class
from gaussgan_lib.nn.loop import Tick, batches
from gaussgan_lib.series import Schema

RUNNING_WINDOWS = 1572  # the first paper's training set
PRECISIONS = {"float32": {"mixed_precision": False}, "bfloat16": {"mixed_precision": True}}
# A phase, a place in it, and the epochs that are like it.
# 36 epochs of play have three critic steps and 99 have two. One step in five is penalised.
STATD2GAN_KINDS = [(0, Tick(0, 1), 15)] + [
    (1, Tick(epoch, step), epochs * share)
    for epoch, epochs in ((45, 36), (100, 99))
    for step, share in ((1, 0.8), (0, 0.2))
]


def seconds(step, stream, tick, repeats):
    """The fastest of some steps. On one CPU thread, other processes' time does not count."""
    batch = next(stream)
    alone = batch.is_cpu and torch.get_num_threads() == 1
    clock, times = time.process_time if alone else time.perf_counter, []
    for _ in range(repeats):
        start = clock()
        step(stream, tick)
        if batch.is_cuda:
            torch.cuda.synchronize(batch.device)
        times.append(clock() - start)
    return min(times)


def compare(name, device, batch, repeats):
    """Print the mean step of a whole training: plain, and ours at each precision."""
    cls, first_paper = model_class(name), name in ("tts_gan", "gaussian_gan")
    data = gg.motion("simulated") if first_paper else gg.weather("simulated", (2010, 2024))
    changes = {"batch_size": batch} if batch else {}
    ways = {"float32": {}} if first_paper else PRECISIONS
    steps = {}
    for way, settings in ways.items():
        model = cls(
            cls.configure("paper", **changes, **settings), Schema.of(data.train), 0, "paper"
        )
        plan, examples = model.prepare(data.train, device)
        steps.setdefault("plain", RECIPES[name](model, plan, data.train).steps)
        steps[way] = [phase.step for phase in plan.phases]
        steps[way][-1](batches(examples, 2), Tick(0, 0))  # compiles the kernels

    kinds = [(index, Tick(0, 0), phase.epochs) for index, phase in enumerate(plan.phases)]
    stream, means = batches(examples, plan.batch_size), dict.fromkeys(steps, 0.0)
    for phase, tick, epochs in STATD2GAN_KINDS if name == "statd2gan" else kinds:
        times = {way: seconds(each[phase], stream, tick, repeats) for way, each in steps.items()}
        print(f"  phase {phase}, {tick}:", *(f"{way} {t:.3f} s" for way, t in times.items()))
        for way, taken in times.items():
            means[way] += taken * epochs / plan.epochs
    windows = RUNNING_WINDOWS if first_paper else len(data.train)
    count = plan.epochs * (plan.steps_per_epoch or windows // plan.batch_size)
    for way, mean in means.items():
        print(
            f"{name}, {way}: mean step {mean:.3f} s, {means['plain'] / mean:.2f} times as fast as "
            f"plain; a whole training would take {mean * count:,.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(RECIPES))
    parser.add_argument("--device")
    parser.add_argument("--batch", type=int, help="instead of the recipe's batch size")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    for name in args.models:
        compare(name, args.device, args.batch, args.repeats)
