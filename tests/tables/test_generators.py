import pandas as pd

from gaussgan_lib.metrics.scores import METRICS
from gaussgan_lib.tables.generators import compare_generators


def test_generators_are_compared_at_their_final_stage():
    floors = {f"{name}_floor": 2.0 for name in METRICS}
    labels = {"location": "x", "source": "made up", "arm": "full_model", "final_stage": "projected"}
    rows = [
        labels | floors | dict.fromkeys(METRICS, value) | {"seed": seed, "stage": stage}
        for seed, stage, value in [(1, "raw", 90.0), (1, "projected", 4.0), (2, "projected", 8.0)]
    ]
    table = compare_generators(pd.DataFrame(rows).assign(verdict="different"))
    assert table.loc["statd2gan", ["runs", "ACF", "verdicts"]].tolist() == [2, 3, "2 different"]
    assert list(table.index) == ["statd2gan"]
    assert "made up" in table.columns.name
