import pytest

import gaussgan_lib as gg
from gaussgan_lib.files import escaped, unescaped, whole_file


def test_a_place_that_cannot_be_written_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    path = tmp_path / "file" / "model"
    with pytest.raises(gg.InputError, match=r"Cannot write .*model"), whole_file(path) as draft:
        draft.touch()


def test_only_formulas_are_escaped_and_every_cell_comes_back():
    cells = ["=A1", "\t=A1", "'=A1", "'tis", "a-b", -1]
    assert list(map(escaped, cells)) == ["'=A1", "'\t=A1", "''=A1", "'tis", "a-b", -1]
    assert [unescaped(escaped(cell)) for cell in cells] == cells
