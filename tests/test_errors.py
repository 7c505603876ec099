import numpy as np
import pytest

from gaussgan_lib.errors import InputError, require_whole


@pytest.mark.parametrize("value", [0, 6, 3.0, "3", True, None])
def test_only_whole_numbers_within_the_range_pass(value):
    for allowed in (1, np.int8(3), 5):
        require_whole("The count", allowed, most=5)
    with pytest.raises(InputError, match="The count must be a whole number from 1 to 5, not"):
        require_whole("The count", value, most=5)
