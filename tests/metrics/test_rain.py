import numpy as np
import pandas as pd
import pytest

from gaussgan_lib.metrics.rain import rain_by_year


def test_a_year_of_known_showers():
    hours = pd.date_range("2021", "2022-02-01", freq="h")
    rain = pd.DataFrame(0.0, hours, ["hill", "valley"])
    rain.loc["2021-03-02 04:00":"2021-03-02 06:00"] = [4.0, 2.0]
    rain.loc["2021-10-01 12:00", "hill"] = 1.0
    rain.loc["2021-12-31 12:00"] = np.nan
    (year,) = rain_by_year(rain).to_numpy()
    total, wet, dry, wettest, drought = year
    assert total == pytest.approx((13 + 6) / 2 * 365.25 / 364)
    assert (wet, dry) == pytest.approx((150 / 364, 100 * 362 / 364))
    assert (wettest, drought) == (9, (212 + 303) / 2)
