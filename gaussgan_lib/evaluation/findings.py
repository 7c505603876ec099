"""Test results as ranked sentences."""

from typing import Any

import numpy as np
import pandas as pd

from ..series import Schema
from .comparison import ALPHA, Tests
from .copies import Copying

COLUMNS = ["channel", "aspect", "size", "p_adjusted", "description", "family"]
EVERY_CHANNEL = "all channels"
STANDS_OUT = 1.3  # times the evidence against any other channel
STEP_WORDS = {60.0: "minute-to-minute", 3600.0: "hourly", 86400.0: "daily"}
# A fault spreads to whatever is computed from it, so significant causes rank above symptoms.
COPIES, OWN, FORM, JOINT, LEARNED, ECHO, INSIGNIFICANT = range(7)
LEARNED_WORDS = {
    "discriminant": "a learned mix of all summaries tells the samples from real data",
    "strangeness": "too many samples are unlike any real sequence",
    "mix": "some kinds of sequence, such as a season, come too often and others too rarely",
    "arrow of time": "the samples lean towards real data run backwards",
    "nonlinearity": "the samples lean towards Gaussian noise of the real spectrum",
    "coupling": "the samples lean towards real channels paired at random",
}


def describe(tests: Tests, copying: Copying, schema: Schema) -> pd.DataFrame:
    """One row a test, worst first. `size` is the gap over its floor."""
    copies = f"{copying.share:.0%} of the samples repeat training data"
    size = copying.share / copying.allowed
    overall = [(EVERY_CHANNEL, "copies", size, copying.p_adjusted, copies, COPIES)]
    blame = _blame(tests.named, len(schema.channels))
    runner_up = np.sort(np.append(0, blame))[-2]
    stands_out = blame.max() > max(STANDS_OUT * runner_up, blame.sum() / 3)
    suspect = schema.channels[blame.argmax()] if stands_out else EVERY_CHANNEL
    for name, (size, p_adjusted) in tests.overall.items():
        text = f"{'mostly ' if stands_out else ''}{suspect}: {LEARNED_WORDS[name]}"
        overall.append((suspect, name, size, p_adjusted, text, LEARNED))
    table = pd.DataFrame(overall, columns=[*COLUMNS[:-1], "tier"]).assign(family="overall", blame=0)
    return ranked(pd.concat([named(tests.named, schema), table]))


def named(tests: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """The named tests in words, each with the `tier` and `blame` that rank it."""
    first, second = tests["channel"].to_numpy(), tests["other"].to_numpy()
    blame = _blame(tests, len(schema.channels))
    swap = blame[second] > blame[first]
    tests = tests.assign(channel=np.where(swap, second, first), other=np.where(swap, first, second))
    step = STEP_WORDS.get(schema.step_seconds or 0, "step-to-step")
    names, sentences = [], []
    for test in tests.itertuples():
        subject = test.aspect.subject.format(step=step, other=schema.channels[test.other])
        ending = _how_wrong(test, schema.units[test.channel])
        names.append(f"variety of {test.aspect.name}" if test.variety else test.aspect.name)
        sentences.append(f"{schema.channels[test.channel]}: {subject} {ending}")
    shifted = np.tile((tests["p_adjusted"] < ALPHA)[~tests["variety"]], 2)
    tier = np.where(tests["family"].isin(["relations", "pairs"]), JOINT, OWN)
    # Standardised windows fix level and spread, so any slip there is huge, yet says little.
    basic = [aspect.name in ("level", "spread") for aspect in tests["aspect"]]
    tier = np.where(tests["fixed"] & np.array(basic), FORM, tier)
    return tests.assign(
        channel=np.array(schema.channels, object)[tests["channel"]],
        aspect=names,
        size=tests["size"].abs(),
        description=sentences,
        blame=blame[tests["channel"]],
        tier=np.where(tests["variety"] & shifted, ECHO, tier),
    )


def _how_wrong(test: Any, unit: str) -> str:
    if test.variety:
        return "too often unusual" if test.size > 0 else "too alike from sequence to sequence"
    real, synthetic, scale = test.real, test.synthetic, test.aspect.scale
    too = f"too {test.aspect.too[synthetic > real]}"
    if scale == "units":
        return f"{abs(synthetic - real) * test.sd:.3g} {unit}".strip() + f" {too}"
    if scale == "log":
        ratio = np.exp(synthetic - real)
        if not 0.1 < ratio < 2:
            return f"{max(ratio, 1 / ratio):,.1f} times {too}"
        return f"{abs(ratio - 1):.0%} {too}"
    if scale == "correlation":
        real, synthetic = np.tanh([real, synthetic])
    return f"{too}: {synthetic:.2f} against {real:.2f}"


def _blame(tests: pd.DataFrame, channels: int) -> np.ndarray:
    """How much evidence involves each channel. A pair's fault goes to its more suspect member."""
    excess = np.maximum(tests["size"].abs() - 1.5, 0) * np.where(tests["variety"], 0.5, 1)
    pair = tests["channel"] != tests["other"]
    first = np.bincount(tests["channel"], excess, channels)
    return first + np.bincount(tests["other"], excess * pair, channels)


def ranked(findings: pd.DataFrame) -> pd.DataFrame:
    tier = np.where(findings["p_adjusted"] < ALPHA, findings["tier"], INSIGNIFICANT)
    blame = np.where(tier == JOINT, findings["blame"], 0)
    order = np.lexsort((-findings["size"].to_numpy(), -blame, tier))
    return findings.iloc[order][COLUMNS].reset_index(drop=True)


def varied(findings: pd.DataFrame, count: int) -> pd.DataFrame:
    """The `count` to show: each channel's worst comes before any channel's second worst."""
    turn = findings.groupby("channel").cumcount()
    return findings.loc[turn.sort_values(kind="stable").index[:count].sort_values()]
