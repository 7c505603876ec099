import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gaussgan_lib.nn.scaling import Scaler


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(arrays(float, (4, 5, 3), elements=st.floats(-1e6, 1e6, width=32)))
def test_scaling_is_undone_exactly_and_constants_stay_constant(values):
    constant = np.ptp(values, axis=(0, 1)) == 0
    standard, symmetric = Scaler.standard(values), Scaler.symmetric(values, range(3))
    assert np.abs(symmetric.encode(values)).max() <= 1 + 1e-9
    np.testing.assert_allclose(standard.encode(values).std(axis=(0, 1)), 1.0 * ~constant, atol=1e-6)
    for scaler in (standard, symmetric):
        np.testing.assert_allclose(scaler.decode(scaler.encode(values)), values, atol=1e-6)
        assert (scaler.decode(np.ones(3))[constant] == values[0, 0, constant]).all()
