"""Train on synthetic, test on real (Esteban et al. 2017): what samples are worth to a learner."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import special

from ..data.pairing import pair, windows_like
from ..data.split import BLOCKS
from ..errors import InputError, require_choice
from ..series import fixed_labels
from .floor import ALPHA
from .groups import Real
from .judge import Judge
from .learners import Classifier, Examples, Forecaster, ridge

MOST_CLASSES = 50
FEWEST_GROUPS = 5
Labels = dict[str, np.ndarray]  # by coordinate

log = logging.getLogger(__name__)


def usefulness(
    data: Any, synthetic: Any, *, labels: str | Sequence[Any] | None = None, **options: Any
) -> pd.DataFrame:
    """How a forecaster and a classifier do on held-out data, trained on samples or on real data.

    The forecaster predicts the next quarter of a window, at most 12 steps. Both learners are ridge
    regressions on random nonlinear features, so they have nothing to tune and always give the same
    result. Copies are as useful as real data, so read the verdict too.

    Args:
        data: A `Split`, or anything that `split` takes.
        synthetic: Anything that `evaluate` takes.
        labels: Each sequence's class: the name of a coordinate along `sequence`, or three arrays,
            for `data.train`, `data.test` and the samples. By default the real data's own
            coordinate, such as `activity`, if it has one. Without labels there is no classifier.
        **options: Those of `evaluate` for reading and cutting.

    Returns:
        A DataFrame with the rows `synthetic`, `real` and `both`. `error` is the forecast's mean
        squared error over that of repeating the last value, averaged over channels. `accuracy` is
        the classifier's. A score that is within its `_margin` of real data's may differ by chance:
        that is the half-width of the gap's 95% interval over the held-out groups. Samples that
        repeat the held-out data would teach the answers, so their two rows are NaN.
    """
    data, series = pair(data, synthetic, **options)
    sets = [data.train, data.test, windows_like(series, data)]
    classes = _classes(sets, labels)
    values = [it.values for it in sets]
    judge = Judge(data)
    unit = _units(judge.real)
    forecaster = Forecaster(values[0])
    train, test, samples = map(forecaster.examples, values)
    errors = {name: forecaster.errors(it, test) for name, it in _guesses(train, test, samples)}
    table = _scores("error", errors, unit[test.window])
    if classes is not None:
        train, test, samples = map(Classifier(values[0], classes[0]).examples, values, classes)
        hits = {name: Classifier.hits(it, test) for name, it in _guesses(train, test, samples)}
        table |= _scores("accuracy", hits, unit[test.window])
    scores = pd.DataFrame(table).rename_axis("trained_on")
    if leak := judge.leak_in(sets[2]):
        log.warning(f"{leak}, on which the learners are tested. So only real data has a score.")
        scores.loc[["synthetic", "both"]] = np.nan
    return scores


def _guesses(train: Examples, test: Examples, samples: Examples) -> list[tuple[str, np.ndarray]]:
    lessons = {"synthetic": [samples], "real": [train], "both": [train, samples]}
    return [(name, ridge(parts).predict(test.features)) for name, parts in lessons.items()]


def _scores(name: str, values: dict[str, np.ndarray], unit: np.ndarray) -> dict[str, pd.Series]:
    """The mean of each learner's `values`, and the margin of its gap from real data's."""
    table = pd.DataFrame(values)
    gaps = table.sub(table["real"], axis=0)
    totals = (gaps - gaps.mean()).groupby(unit).sum()
    error = totals.std() * np.sqrt(len(totals)) / len(gaps)
    margin = -special.stdtrit(len(totals) - 1, ALPHA / 2) * error
    return {name: table.mean(), f"{name}_margin": margin}


def _units(real: Real) -> np.ndarray:
    """Each held-out window's group; where those are few, its run of neighbours."""
    group = real.group[real.held_out]
    if len(np.unique(group)) >= FEWEST_GROUPS:
        return group
    rank = np.lexsort((real.test.position, real.test.record)).argsort()
    return rank * BLOCKS // len(rank)


def _classes(
    sets: list[xr.DataArray], labels: str | Sequence[Any] | None
) -> list[np.ndarray] | None:
    """The labels of the training, held-out and synthetic sequences."""
    train, test, samples = map(fixed_labels, sets)
    if labels is None and (labels := _own_label(train, test, samples)) is None:
        return None
    if isinstance(labels, str):
        require_choice("label", labels, [name for name in train if name in test])
        if labels not in samples:
            raise InputError(f"The samples have no coordinate {labels!r} along `sequence`.")
        labels = [it[labels] for it in (train, test, samples)]
    classes = [np.asarray(it) for it in labels] if np.iterable(labels) else []
    counts = [len(it) for it in sets]
    if [it.shape for it in classes] != [(count,) for count in counts]:
        raise InputError(
            f"labels= needs three arrays, of {counts} labels: for the training, the held-out and "
            "the synthetic sequences."
        )
    _require_learnable(*classes)
    return classes


def _require_learnable(train: np.ndarray, test: np.ndarray, samples: np.ndarray) -> None:
    known = pd.unique(train).tolist()
    has_gaps = any(pd.isna(it).any() for it in (train, test, samples))
    if has_gaps or not 1 < len(known) <= MOST_CLASSES:
        raise InputError(f"A classifier needs 2 to {MOST_CLASSES} classes, and no missing label.")
    if unknown := [it for it in pd.unique(samples).tolist() if it not in known]:
        raise InputError(f"The samples have the label {unknown[0]!r}; the real ones are {known}.")
    if not _mostly_known(train, test):
        raise InputError(
            f"Most held-out sequences have a label that no training one has: they have "
            f"{pd.unique(test).tolist()[:10]}, and the training ones {known[:10]}."
        )


def _own_label(train: Labels, test: Labels, samples: Labels) -> str | None:
    names = [
        name
        for name in sorted(train.keys() & test.keys())
        if 1 < len(pd.unique(train[name])) <= MOST_CLASSES
        and _mostly_known(train[name], test[name])
    ]
    shared = [name for name in names if name in samples]
    if len(shared) > 1:
        raise InputError(f"Each of {shared} could be the class. Name one with labels=.")
    if names and not shared:
        log.warning(f"The samples have no coordinate {names[0]!r}, so no classifier is trained.")
    return shared[0] if shared else None


def _mostly_known(train: np.ndarray, test: np.ndarray) -> bool:
    """Not so of a subject or a year: the held-out ones are others, which no classifier can name."""
    return bool(pd.Series(test).isin(train).mean() > 0.5)
