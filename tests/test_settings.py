from dataclasses import dataclass
from typing import Literal

import numpy as np
import pytest

import gaussgan_lib as gg
from gaussgan_lib.settings import Count, changed


@dataclass(frozen=True)
class Config:
    kind: Literal["tokens", "patches"] = "tokens"
    rounds: Count = 3
    most: int | None = None
    rate: float = 0.1
    size: tuple[int, int] = (1, 1)


def test_values_take_their_fields_types():
    given = {"kind": "patches", "rounds": 0, "most": np.int64(2), "rate": 1, "size": [3, 4]}
    assert repr(changed(Config(), given, "setting")) == repr(Config("patches", 0, 2, 1.0, (3, 4)))


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("kind", "token", "'tokens' or 'patches'"),
        ("rounds", -1, "a whole number of at least 0"),
        ("rounds", True, "a whole number"),
        ("most", 0, "a whole number of at least 1"),
        ("rate", float("nan"), "a number"),
        ("rate", None, "a number"),
        ("size", [1, 2, 3], "two whole numbers"),
    ],
)
def test_a_wrong_value_is_told_what_would_do(name, value, wanted):
    with pytest.raises(gg.InputError, match=f"^{name} must be {wanted}"):
        changed(Config(), {name: value}, "setting")


@pytest.mark.parametrize("name", ["depth", "mixed_precision"])
def test_a_setting_that_no_longer_applies_is_refused_by_name(name, motion):
    with pytest.raises(gg.InputError, match=name):
        gg.fit("autoregressive", motion.train, **{name: 1})
