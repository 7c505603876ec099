import pytest

import gaussgan_lib as gg
from gaussgan_lib.files import whole_file


def test_a_place_that_cannot_be_written_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    path = tmp_path / "file" / "model"
    with pytest.raises(gg.InputError, match=r"Cannot write .*model"), whole_file(path) as draft:
        draft.touch()
