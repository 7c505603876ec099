"""Training steps at the `paper` profile, against the same recipes written plainly.

    python benchmarks/training_step.py [--device cuda] [--batch N] [MODEL ...]

Times a few steps of each kind on simulated data, and extrapolates to a whole training.
"""

import argparse
import time

import torch
from plain_recipes import PlainLeastSquares, PlainStatD2GAN

import gaussgan_lib as gg
from gaussgan_lib.models.registry import model_class
from gaussgan_lib.nn.loop import Tick, batches
from gaussgan_lib.series import Schema

RUNNING_WINDOWS = 1572  # the first paper's training set


def seconds(step, stream, tick, repeats):
    """The fastest of some steps, which discounts warming up and other processes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        step(stream, tick)
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(name, device, batch, repeats):
    """Seconds for a whole training, plain and ours, and its number of steps."""
    weather = name == "statd2gan"
    train = (gg.weather("simulated", (2010, 2024)) if weather else gg.motion("simulated")).train
    cls = model_class(name)
    config = cls.configure("paper", **({"batch_size": batch} if batch else {}))
    model = cls(config, Schema.of(train), 0, "paper")
    plan, examples = model.prepare(train, device)
    stream = batches(examples, plan.batch_size)
    per_epoch = (
        plan.steps_per_epoch or (len(train) if weather else RUNNING_WINDOWS) // plan.batch_size
    )
    if weather:
        plain = PlainStatD2GAN(model, plan, model.fit_constraints(train))
        warm_up, play = (phase.step for phase in plan.phases)
        # 36 epochs of play have three critic steps and 99 have two. One step in five is penalised.
        kinds = [(plain.warm_up, warm_up, Tick(0, 1), 15)] + [
            (plain.play, play, Tick(epoch, step), epochs * share)
            for epoch, epochs in ((45, 36), (100, 99))
            for step, share in ((1, 0.8), (0, 0.2))
        ]
    else:
        kinds = [
            (PlainLeastSquares(model, plan).play, plan.phases[0].step, Tick(0, 0), plan.epochs)
        ]
    totals = [0.0, 0.0]
    for *steps, tick, epochs in kinds:
        times = [seconds(step, stream, tick, repeats) for step in steps]
        print(f"  {tick}: plain {times[0]:.3f} s, ours {times[1]:.3f} s", flush=True)
        totals = [total + t * epochs * per_epoch for total, t in zip(totals, times, strict=True)]
    return *totals, plan.epochs * per_epoch


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["tts_gan", "gaussian_gan", "statd2gan"])
    parser.add_argument("--device")
    parser.add_argument("--batch", type=int, help="instead of the recipe's batch size")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    for name in args.models:
        plain, ours, steps = compare(name, args.device, args.batch, args.repeats)
        print(
            f"{name}: mean step {plain / steps:.3f} s plain, {ours / steps:.3f} s ours, "
            f"{plain / ours:.2f} times as fast; a whole training would take {ours:,.0f} s"
        )
