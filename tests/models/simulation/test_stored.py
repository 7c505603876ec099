from pathlib import Path

import pytest

import gaussgan_lib as gg

WEATHER = [
    5.3373,
    3.4846,
    1007.2333,
    1.7367,
    -0.9968,
    0.0799,
    87.8438,
    0.866,
    -0.5,
    0.1086,
    -1.1505,
]


@pytest.mark.parametrize(
    ("name", "drawn_by_the_release"),
    [
        ("model-1-autoregressive", [0.9133, 1.5043]),
        ("model-1-seasonal_gaussian", [0.5093, 1.3272]),
        ("model-1-block_bootstrap", [1.9034, -0.9971]),
        ("weather-model-1", WEATHER),
    ],
)
def test_a_model_of_format_1_gives_the_same_samples(name, drawn_by_the_release):
    model = gg.load(Path(__file__).parents[2] / "stored" / f"{name}.npz")
    assert model.sample(2).values[1, -1] == pytest.approx(drawn_by_the_release, abs=1e-3)
