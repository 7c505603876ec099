"""Gross faults planted in fresh real data. None may get the verdict `consistent`.

python benchmarks/verdict/gross.py [--unseen] [DATA ...]

A third of the faults and of the data sets were kept unseen until the method was fixed. They run
only with --unseen, and are counted apart. A fault is planted in one random channel unless it is
one of whole sequences.
"""

import logging
import sys

import numpy as np
import pandas as pd
from records import alternate_blocks, fresh_years
from splits import draw, save

from gaussgan_lib.data.pairing import windows_like
from gaussgan_lib.evaluation.judge import Judge
from gaussgan_lib.evaluation.surrogates import is_clock

SPLITS = 2
DATA = {
    "plymouth": fresh_years,
    "porto alegre": fresh_years,
    "dominion": fresh_years,
    "stocks": alternate_blocks,
    "etth1": alternate_blocks,
    "phoenix": draw,
    "jogging raw": draw,
    "simulated motion": draw,
}
UNSEEN_DATA = {
    "trentino": fresh_years,
    "energy": alternate_blocks,
    "victoria": alternate_blocks,
    "walking raw": draw,
}


def level(x):
    return x.mean(axis=1, keepdims=True)


def at_one_step(x, share, value, rng):
    x = x.copy()
    x[rng.permutation(len(x))[: max(round(share * len(x)), 1)], x.shape[1] // 2] = value
    return x


def with_copies(x, train, rng):
    x, count = x.copy(), max(len(x) // 20, 2)
    x[rng.permutation(len(x))[:count]] = train[rng.integers(len(train), size=count)]
    return x


# Of (sequence, time) values x of one channel, whose real SD is sd.
OF_A_CHANNEL = {
    "one SD up": lambda x, sd, rng: x + sd,
    "twice the spread": lambda x, sd, rng: 2 * x - x.mean(),
    "half the spread": lambda x, sd, rng: (x + x.mean()) / 2,
    "halved": lambda x, sd, rng: x / 2,
    "in Fahrenheit": lambda x, sd, rng: 1.8 * x + 32,
    "dead": lambda x, sd, rng: 0 * x + x.mean(),
    "flat sequences": lambda x, sd, rng: 0 * x + level(x),
    "half the spread within": lambda x, sd, rng: (x + level(x)) / 2,
    "spikes in 3%": lambda x, sd, rng: at_one_step(x, 0.03, x.mean() - 500 * sd, rng),
    "noise of one SD": lambda x, sd, rng: x + sd * rng.standard_normal(x.shape),
    "white noise": lambda x, sd, rng: x.mean() + sd * rng.standard_normal(x.shape),
    "steps shuffled": lambda x, sd, rng: rng.permuted(x, axis=1),
    "*one SD down": lambda x, sd, rng: x - sd,
    "*twice the spread within": lambda x, sd, rng: 2 * x - level(x),
    "*steps sorted": lambda x, sd, rng: np.sort(x, axis=1),
    "*rounded to two SDs": lambda x, sd, rng: np.round(x / (2 * sd)) * 2 * sd,
    "*clipped at the median": lambda x, sd, rng: np.minimum(x, np.median(x)),
    "*held for six steps": lambda x, sd, rng: x[:, np.arange(x.shape[1]) // 6 * 6],
}
OF_SEQUENCES = {
    "reversed": lambda x, train, rng: x[:, ::-1],
    "ten distinct": lambda x, train, rng: rng.permutation(x)[rng.integers(10, size=len(x))],
    "5% copies": with_copies,
    "all halved": lambda x, train, rng: x / 2,
    "*5% rescaled copies": lambda x, train, rng: with_copies(x, 1.1 * train + 1, rng),
    "*channels rotated": lambda x, train, rng: np.roll(x, 1, axis=2) if x.shape[2] > 1 else None,
}
# Of a dated (time, channel) record with so many steps a day.
OF_A_RECORD = {
    "summer in January": lambda x, day, rng: np.roll(x, 182 * day, axis=0),
    "weeks shuffled": lambda x, day, rng: x[_weeks_shuffled(len(x), 7 * day, rng)],
    "*a quarter late": lambda x, day, rng: np.roll(x, 91 * day, axis=0),
    "*one year again and again": lambda x, day, rng: np.resize(x[: 365 * day], x.shape),
}


def _weeks_shuffled(steps, week, rng):
    return np.argsort(rng.permutation(steps // week + 1)[np.arange(steps) // week], kind="stable")


def spoiled(data, fresh, rng):
    """Each fault's name, channel and samples; first of all none."""
    is_record = np.ndim(fresh) == 2
    windows = windows_like(fresh, data) if is_record else fresh
    yield "none", "", windows
    windows, train = np.asarray(windows), data.train.values
    sd = np.concatenate([train, data.test.values]).std(axis=(0, 1))
    for name, fault in OF_A_CHANNEL.items():
        channel, samples = rng.choice(np.flatnonzero(~is_clock(train))), windows.copy()
        samples[..., channel] = fault(windows[..., channel], sd[channel], rng)
        yield name, data.train["channel"].values[channel], samples
    for name, fault in OF_SEQUENCES.items():
        yield name, "", fault(windows, train, rng)
    for name, fault in OF_A_RECORD.items() if is_record else ():
        day = round(np.timedelta64(1, "D") / np.diff(fresh["time"]).min())
        yield name, "", windows_like(fresh.copy(data=fault(fresh.values, day, rng)), data)


def trials(name: str, with_unseen: bool):
    for seed in range(SPLITS):
        data, fresh = (DATA | UNSEEN_DATA)[name](name, seed)
        judge = Judge(data)
        for fault, channel, samples in spoiled(data, fresh, np.random.default_rng(seed)):
            if samples is not None and (with_unseen or not fault.startswith("*")):
                result = judge(samples)
                top = [*result.faults["description"], *result.blind_spots["description"], ""][0]
                unseen = fault.startswith("*") or name in UNSEEN_DATA
                row = name, seed, fault.lstrip("*"), channel, unseen, result.verdict, top
                yield dict(zip(COLUMNS, row, strict=True))


COLUMNS = ["data", "split", "fault", "channel", "unseen", "verdict", "first"]

if __name__ == "__main__":
    logging.disable(logging.WARNING)  # of windows dropped at gaps
    with_unseen = "--unseen" in sys.argv
    names = [name for name in sys.argv[1:] if name != "--unseen"]
    for name in names or (DATA | UNSEEN_DATA if with_unseen else DATA):
        table = pd.DataFrame(trials(name, with_unseen))
        save(table, "gross")
        planted = table[table["fault"] != "none"]
        print(name, planted["verdict"].value_counts().to_dict(), flush=True)
        print(*planted[planted["verdict"] == "consistent"].to_dict("records"), sep="\n")
