import numpy as np
import pytest

from gaussgan_lib.errors import InputError, require_whole


@pytest.mark.parametrize("value", [2, 5, np.int8(3)])
def test_a_whole_number_may_lie_at_either_end(value):
    require_whole("The count", value, least=2, most=5)


@pytest.mark.parametrize("value", [0, 6, 3.0, "3", True, None])
def test_anything_else_is_refused_with_the_range(value):
    with pytest.raises(InputError, match="The count must be a whole number from 1 to 5, not"):
        require_whole("The count", value, most=5)
