"""What is worked out in batches, or by a shortcut, equals its plain definition."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

from gaussgan_lib.data.overlap import recurring
from gaussgan_lib.evaluation.fingerprints import Fingerprints
from gaussgan_lib.evaluation.residuals import Scale
from gaussgan_lib.evaluation.summaries import RandomFilters


def test_shifts_have_the_fingerprints_of_the_windows_that_start_there():
    rng = np.random.default_rng(0)
    record = rng.standard_normal((30_000, 3))
    starts = np.sort(rng.choice(len(record) - 23, 20_000, replace=False))
    windows = sliding_window_view(record, 24, axis=0)[starts].transpose(0, 2, 1)
    prints = Fingerprints(windows, Scale(windows))
    parts = list(prints.of_shifts(record, starts))
    assert len(parts) > 1
    np.testing.assert_allclose(np.vstack(parts), prints.of_windows(windows), atol=1e-9)


def test_recurring_stretches_are_counted_in_their_own_channel():
    samples, train = np.random.default_rng(0).standard_normal((2, 200, 40, 4))
    samples[:50, 5:, 0] = train[-50:, :-5, 0].astype(np.float32)
    samples[-10:, :, 1] = samples[:10, :, 1]
    samples[:, :, 2] = train[:, :, 0] + 1e-3
    samples[:, :, 3] = train[:, :, 3] = 0
    assert recurring(samples, train).tolist() == [50 / 200, 20 / 200, 0, 0]


def test_random_filters_describe_their_convolutions():
    series = np.random.default_rng(0).exponential(size=(30, 9, 100)).astype(np.float32) - 1
    filters = RandomFilters(9)
    weights = filters.weights.toarray().reshape(filters.COUNT, filters.TAPS, 9)
    taps = sliding_window_view(series, filters.TAPS, axis=2)
    response = np.einsum("fkc,sctk->sft", weights, taps)
    typical = np.log(np.abs(response).mean(axis=2))
    square, cube = (stats.moment(response, order, axis=2, center=0) for order in (2, 3))
    expected = [typical, np.log(square) / 2 - typical, np.arcsinh(cube / square**1.5)]
    np.testing.assert_allclose(filters(series), np.hstack(expected), atol=1e-4)
