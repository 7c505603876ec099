"""The statistics behind the metrics, on plain arrays."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

Pairs = Sequence[tuple[int, int]]
KENDALL_ROWS = 50_000
CACHED_VALUES = 100_000  # so many stay in the processor's cache from one lag to the next
MOST_EXACT_PAIRS = 120  # those of 16 channels
COMPARISONS = (125, 4000)  # pairs of rows behind an estimated tau: batches, and their size


def ks_distance(sorted_a: np.ndarray, sorted_b: np.ndarray) -> float:
    """The two-sample Kolmogorov-Smirnov distance between sorted values."""
    few, many = sorted((sorted_a, sorted_b), key=len)
    # The largest gap lies at, or just before, a jump of either one distribution function.
    last_of_ties = np.flatnonzero(np.append(np.diff(few) > 0, True))
    jumps, at = few[last_of_ties], (last_of_ties + 1) / len(few)
    before = np.append(0, at[:-1])
    gap_at = np.searchsorted(many, jumps, "right") / len(many) - at
    gap_before = np.searchsorted(many, jumps, "left") / len(many) - before
    return float(max(np.abs(gap_at).max(), np.abs(gap_before).max()))


def kendall_taus(values: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Kendall's tau-b for pairs of channels, on a fixed draw of rows; 0 beside a constant.

    Each exact tau takes milliseconds, so those of many pairs are estimated, to about 0.001.
    """
    rows = values.reshape(-1, values.shape[-1])
    chosen: slice | np.ndarray = slice(None)
    if len(rows) > KENDALL_ROWS:
        chosen = np.random.default_rng(0).choice(len(rows), KENDALL_ROWS, replace=False)
    used = sorted({channel for pair in pairs for channel in pair})
    ranks = {c: np.unique(rows[chosen, c], return_inverse=True)[1].astype(np.uint16) for c in used}
    if len(pairs) > MOST_EXACT_PAIRS:
        taus = _estimated_taus(np.column_stack(list(ranks.values())).astype(np.float32))
        return taus[tuple(np.searchsorted(used, np.transpose(pairs)))]
    # SciPy sorts twice for each pair. That is cheap on 16-bit ranks in one channel's order.
    orders = {c: ranks[c].argsort(kind="stable") for c in used}
    tests = [stats.kendalltau(ranks[a][orders[b]], ranks[b][orders[b]]) for a, b in pairs]
    return np.nan_to_num([test.statistic for test in tests])


def _estimated_taus(rows: np.ndarray) -> np.ndarray:
    """(channel, channel): tau-b is the cosine between the signs of two channels' differences."""
    products = np.zeros((rows.shape[1],) * 2)
    batches, size = COMPARISONS
    for first, second in np.random.default_rng(0).integers(len(rows), size=(batches, 2, size)):
        signs = (rows[first] - rows[second]).clip(-1, 1)  # of whole ranks
        products += signs.T @ signs
    norms = np.sqrt(np.diag(products)).clip(1)
    return products / np.outer(norms, norms)


def mean_autocorrelation(series: np.ndarray, lags: int) -> np.ndarray:
    """Each row's biased autocorrelation at lags 0 to `lags`, averaged over rows.

    A constant row counts as uncorrelated.
    """
    length = series.shape[1]
    sums = np.zeros(min(lags, length - 1))
    for rows in np.array_split(series, series.size // CACHED_VALUES + 1):
        centred = rows - rows.mean(axis=1, keepdims=True)
        norm = np.sqrt(np.vecdot(centred, centred))
        centred /= np.where(np.ptp(rows, axis=1) > 0, norm, np.inf)[:, None]
        for lag in range(1, len(sums) + 1):
            sums[lag - 1] += np.vecdot(centred[:, lag:], centred[:, : length - lag]).sum()
    return np.append(1.0, sums / len(series))


def sequence_statistics(series: np.ndarray) -> dict[str, float]:
    """How (sequence, time) values vary between sequences, within them, and from step to step."""
    return {
        "between_sd": float(series.mean(axis=1).std()),
        "within_sd": float(series.std(axis=1).mean()),
        "step_diff": float(np.abs(np.diff(series, axis=1)).mean()),
    }
