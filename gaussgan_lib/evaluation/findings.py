"""Test results as one table of ranked sentences."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..series import Schema
from .comparison import Tests
from .finding import EVERY_CHANNEL, Finding, percent, side_by_side, too_high, too_much
from .floor import ALPHA
from .kinds import KINDS, Tier
from .summaries import step_word

COLUMNS = ["channel", "aspect", "size", "p_adjusted", "description", "family"]
COLUMNS += ["kind", "cause", "other"]
STANDS_OUT = 1.3  # times the evidence against any other channel
NO_EVIDENCE = 1.5  # floors
LEARNED = {
    "discriminant": ("a learned mix of all summaries tells the samples from real data", "overall"),
    "strangeness": ("too many samples are unlike any real sequence", "overall"),
    "mix": ("some kinds of sequence, such as a season, come too often or too rarely", "variety"),
    "arrow of time": ("the samples lean towards real data run backwards", "arrow of time"),
    "nonlinearity": ("the samples lean towards Gaussian noise of the real spectrum", "innovations"),
    "coupling": ("the samples lean towards real channels paired at random", "relation"),
}
ENDS = {
    "level": ("lowest", "highest"),
    "changes": ("calmest", "liveliest"),
}


def tabled(findings: list[Finding], share: float) -> pd.DataFrame:
    """Findings of one kind of test, which has this `share` of the false alarms."""
    table = pd.DataFrame(map(vars, findings), columns=list(Finding.__annotations__))
    p_adjusted = np.minimum(table["p"].to_numpy(float) / share, 1)
    rows = [(it, KINDS[it.kind]) for it in findings]
    return table.assign(
        aspect=[it.aspect or it.kind for it, _ in rows],
        family=[it.family or kind.family for it, kind in rows],
        tier=[it.tier or kind.tier for it, kind in rows],
        p_adjusted=p_adjusted,
        other="",
        blame=0.0,
    )


def describe(tests: Tests, schema: Schema, sd: np.ndarray) -> pd.DataFrame:
    """The named and the learned tests in words."""
    blame = _blame(tests.named, len(schema.channels))
    runner_up = np.sort(np.append(0, blame))[-2]
    stands_out = blame.max() > max(STANDS_OUT * runner_up, blame.sum() / 3)
    suspect = schema.channels[blame.argmax()] if stands_out else EVERY_CHANNEL
    overall = []
    for name, (size, p_adjusted) in tests.overall.items():
        words, kind = LEARNED[name]
        text = f"{'mostly ' if stands_out else ''}{suspect}: {words}"
        found = Finding(suspect, kind, size, p_adjusted, text)
        overall.append(replace(found, aspect=name, family="overall", tier=Tier.LEARNED))
    return pd.concat([named(tests.named, schema, sd), tabled(overall, 1)])


def named(tests: pd.DataFrame, schema: Schema, sd: np.ndarray) -> pd.DataFrame:
    """The named tests in words, each with the `tier` and `blame` that rank it."""
    first, second = tests["channel"].to_numpy(), tests["other"].to_numpy()
    blame = _blame(tests, len(schema.channels))
    swap = blame[second] > blame[first]
    tests = tests.assign(channel=np.where(swap, second, first), other=np.where(swap, first, second))
    step, channels = step_word(schema.step_seconds), np.array(schema.channels, object)
    names, sentences = [], []
    for test in tests.itertuples():
        subject = test.aspect.subject.format(step=step, other=channels[test.other])
        text = _sentence(test, subject, sd[test.channel], schema.units[test.channel])
        names.append(
            test.aspect.name if test.test == "mean" else f"{test.test} of {test.aspect.name}"
        )
        sentences.append(f"{channels[test.channel]}: {text}")
    is_mean = tests["test"] == "mean"
    shifted = np.resize((tests["p_adjusted"] < ALPHA)[is_mean], len(tests))
    tier = np.where(tests["family"].isin(["relations", "pairs"]), Tier.JOINT, Tier.OWN)
    # Standardised windows fix level and spread, so any slip there is huge, yet says little.
    tier = np.where(tests["fixed"] & tests["kind"].isin(["level", "spread"]), Tier.FORM, tier)
    return tests.assign(
        channel=channels[tests["channel"]],
        other=np.where(tests["family"] == "pairs", channels[tests["other"]], ""),
        aspect=names,
        kind=np.where(is_mean, tests["kind"], "variety"),
        size=tests["size"].abs(),
        description=sentences,
        blame=blame[tests["channel"]],
        tier=np.where((tests["test"] == "variety") & shifted, Tier.ECHO, tier),
    )


def _sentence(test: Any, subject: str, sd: float, unit: str) -> str:
    real, synthetic, aspect = test.real, test.synthetic, test.aspect
    if test.test == "variety":
        return f"{subject} too {'often unusual' if test.size > 0 else 'alike between sequences'}"
    if test.test != "mean":
        which = ENDS[aspect.name][test.test == "high end"]
        often = "too rare" if synthetic < real else "common enough"
        shares = side_by_side(percent(round(synthetic, 2)), percent(real))
        return f"sequences like the {which} real ones are {often}: {shares}"
    if aspect.scale == "units":
        return f"{subject} {too_high((synthetic - real) * sd, unit)}"
    if aspect.scale == "log":
        return f"{subject} {too_much(synthetic - real, aspect.too)}"
    if aspect.scale == "correlation":
        real, synthetic = np.tanh([real, synthetic])
    numbers = side_by_side(f"{synthetic:z.2f}", f"{real:z.2f}")
    return f"{subject} too {aspect.too[int(synthetic > real)]}: {numbers}"


def _blame(tests: pd.DataFrame, channels: int) -> np.ndarray:
    """How much evidence involves each channel. A pair's fault goes to its more suspect member."""
    excess = np.maximum(tests["size"].abs() - NO_EVIDENCE, 0) * np.where(
        tests["test"] == "mean", 1, 0.5
    )
    pair = tests["channel"] != tests["other"]
    first = np.bincount(tests["channel"], excess, channels)
    return first + np.bincount(tests["other"], excess * pair, channels)


def ranked(findings: pd.DataFrame) -> pd.DataFrame:
    """Worst first. Of two tests of one thing, the first stands for both."""
    tier = np.where(findings["p_adjusted"] < ALPHA, findings["tier"], Tier.INSIGNIFICANT)
    blame = np.where(tier == Tier.JOINT, findings["blame"], 0)
    doubt = np.where(tier == Tier.INSIGNIFICANT, findings["p_adjusted"], 0)
    findings = findings.iloc[np.lexsort((-findings["size"].to_numpy(float), doubt, -blame, tier))]
    same = ["channel", "aspect", "other"]
    smallest = findings.groupby(same, sort=False)["p_adjusted"].transform("min").to_numpy(float)
    findings = findings.assign(
        p_adjusted=smallest, cause=[KINDS[it].cause for it in findings["kind"]]
    )
    return findings.drop_duplicates(same).astype({"size": float}).reset_index(drop=True)


def varied(findings: pd.DataFrame, count: int) -> pd.DataFrame:
    """The `count` to show: each channel's worst comes before any channel's second worst."""
    turn = findings.groupby("channel").cumcount()
    return findings.loc[turn.sort_values(kind="stable").index[:count].sort_values()]
