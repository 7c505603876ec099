"""`autoregressive` on each kind of recorded value, from small simulated tables."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import gaussgan_lib as gg
from gaussgan_lib.cli import main
from gaussgan_lib.data.windows import lengths_of, training_part
from gaussgan_lib.physics import sun_height
from gaussgan_lib.series import seconds_of, to_seconds

pytestmark = pytest.mark.filterwarnings("ignore:.*no seasons")
QUICK = {"profile": "smoke", "progress": False}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def wander(rng, steps, memory):
    return lfilter([(1 - memory**2) ** 0.5], [1, -memory], rng.standard_normal(steps))


def hours(steps, **options):
    return pd.date_range("2021-01-01", periods=steps, freq="h", name="time", **options)


def fitted_on(table, **options):
    real = gg.read(table)
    return gg.fit("autoregressive", gg.split(real).train, whole=real, **QUICK, **options)


def generated(table, **options):
    return gg.generate(table, verdict=False, **QUICK, **options)


def test_an_unrounded_amount_keeps_its_zeros_and_its_spells(rng):
    real = (wander(rng, 12_000, 0.9) - 1.2).clip(0) ** 1.5
    model = fitted_on(pd.DataFrame({"flow": real}, hours(12_000)), epochs=8)
    series = model.simulate("2030", "2033")
    drawn = series.values[:, 0]
    assert (drawn == 0).mean() == pytest.approx((real == 0).mean(), abs=0.04)
    assert np.diff(drawn == 0).mean() == pytest.approx(np.diff(real == 0).mean(), rel=0.25)
    noise = model.transform(series)
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.03)


@pytest.mark.parametrize("stray_light", [0, 0.01])
def test_the_sun_is_found_in_the_record_whatever_the_name(rng, stray_light):
    time = hours(9000)
    height = sun_height(to_seconds(time.values), -45, 170)
    real = pd.DataFrame({"roof": (height.clip(0) * rng.uniform(2, 9, 9000)).round(2)}, time)
    series = generated(real + 0.01 * (rng.random((9000, 1)) < stray_light))
    height = sun_height(seconds_of(series), -45, 170)
    assert not series.values[height < -0.03].any()
    assert (series.values[height > 0.1] > 0).mean() > 0.97


def test_a_gap_costs_no_other_column_anything(rng):
    """No window is free of gaps here, and they come just when the other column is low."""
    level = wander(rng, 6000, 0.7)
    sparse = np.where(level < 0, np.nan, 50 + wander(rng, 6000, 0.5))
    table = generated(pd.DataFrame({"level": level, "sparse": sparse}, hours(6000))).to_pandas()
    assert (table.level.mean(), table.level.std()) == pytest.approx((0, 1), abs=0.15)
    assert (table["sparse"].mean(), table["sparse"].std()) == pytest.approx((50, 1), abs=0.25)


def test_the_held_out_part_of_the_whole_is_never_used(rng):
    table = pd.DataFrame({"x": wander(rng, 2000, 0.7)}, hours(2000))
    spoiled = table.mask(np.arange(2000)[:, None] >= 1600, table + 9)
    assert fitted_on(table).sample(3).equals(fitted_on(spoiled).sample(3))
    subjects = gg.read(rng.normal(size=(30, 20, 1))).assign_coords(
        group=("sequence", np.arange(30) % 5)
    )
    data = gg.split(subjects)
    assert not np.isin(training_part(subjects, data.train)["group"], data.test["group"]).any()


def test_an_angle_is_known_by_its_values(rng):
    phase = (0.3 * rng.standard_normal(4000).cumsum() + np.pi) % (2 * np.pi) - np.pi
    drawn = generated(pd.DataFrame({"phi": phase}, hours(4000))).values[:, 0]
    assert np.abs(drawn).max() <= np.pi
    assert np.diff(np.unwrap(drawn)).std() == pytest.approx(0.3, rel=0.15)


@pytest.mark.parametrize("decimals", [1, 6])
def test_a_skewed_flow_keeps_its_floods(rng, decimals):
    real = np.exp(1.5 * wander(rng, 8000, 0.9)).round(decimals)
    drawn = generated(pd.DataFrame({"river": real}, hours(8000)), end="2025").values[:, 0]
    shares = [0.5, 0.9, 0.99]
    assert np.quantile(drawn, shares) == pytest.approx(np.quantile(real, shares), rel=0.4)


def test_codes_stay_codes(rng):
    codes = rng.choice([1, 2, 7, 900], 1000, p=[0.4, 0.1, 0.3, 0.2]).repeat(
        rng.geometric(0.2, 1000)
    )
    drawn = generated(pd.DataFrame({"mode": codes}, hours(len(codes)))).values[:, 0]
    assert set(drawn) == {1, 2, 7, 900}
    assert (np.diff(drawn) != 0).mean() == pytest.approx((np.diff(codes) != 0).mean(), rel=0.3)


def test_a_meter_goes_on_rising_and_prices_stay_together(rng):
    bid = (80 * np.exp(0.002 * rng.standard_normal(4000).cumsum())).round(2)
    meter = 5e5 + rng.gamma(2, 1, 4000).cumsum().round(1)
    ask = bid + rng.integers(1, 9, 4000) / 100
    real = pd.DataFrame({"meter": meter, "bid": bid, "ask": ask}, hours(4000)).round(2)
    table = generated(real).to_pandas()
    assert table.meter.is_monotonic_increasing
    assert 0 <= table.meter.iloc[0] - meter[-1] < 20
    assert table.meter.diff().mean() == pytest.approx(2, rel=0.1)
    assert table.bid.pct_change().std() == pytest.approx(0.002, rel=0.15)
    assert 0 <= (table.ask - table.bid).min() <= (table.ask - table.bid).median() < 0.1


@pytest.fixture
def office(rng):
    time = hours(10_000, tz="Europe/Oslo")
    closed = (rng.random(500) < 0.2)[(time.tz_localize(None) - pd.Timestamp("2021")).days]
    busy = (time.hour >= 8) & (time.hour < 17) & ~closed
    return pd.DataFrame(
        {"load": 20 + 10 * busy + wander(rng, 10_000, 0.6), "closed": 1 * closed}, time
    )


def test_people_keep_local_time_and_flags_whole_days(office):
    table = generated(office).to_pandas().tz_localize("UTC").tz_convert("Europe/Oslo")
    assert (table.closed.groupby(table.index.date).nunique() == 1).all()
    assert table.closed.mean() == pytest.approx(0.2, abs=0.1)
    for month in (1, 7):
        days = table[(table.index.month == month) & (table.closed == 0)]
        assert days.load.groupby(days.index.hour).mean().diff().idxmax() == 8


def test_columns_known_in_advance_are_followed(office, tmp_path):
    model = fitted_on(office, given=["closed"], epochs=12)
    days = pd.DataFrame({"closed": np.arange(40) % 2}, pd.date_range("2030-03-10", periods=40))
    model.save(tmp_path / "model.npz")
    series = gg.load(tmp_path / "model.npz").simulate("2030-03-10", "2030-04-18", given=days)
    noon = series.to_pandas().at_time("11:00")
    assert noon.closed.tolist() == days.closed.tolist()[:-1]
    assert noon.load.groupby(noon.closed).mean().tolist() == pytest.approx([30, 20], abs=2.5)
    with pytest.raises(gg.InputError, match=r"lacks .* steps"):
        model.simulate("2030-03-10", "2030-06-01", given=days)
    with pytest.raises(gg.InputError, match="named at the fit"):
        model.simulate("2030-03-10", "2030-03-12", given=days.rename(columns={"closed": "load"}))


def test_the_command_takes_given_columns_and_judges_its_output(office, tmp_path, capsys):
    real, given, out = (str(tmp_path / f"{name}.csv") for name in ("real", "given", "out"))
    office.to_csv(real)
    office[["closed"]][:3000].to_csv(given)
    assert main(["generate", real, "--out", out, "--given", given, "--profile", "smoke"]) == 0
    assert pd.read_csv(out)[["time", "closed"]].equals(pd.read_csv(given))
    printed = capsys.readouterr().out
    assert str(gg.evaluate(real, out, columns=["load"])).splitlines()[0] in printed
    assert "not judged: closed" in printed


@pytest.fixture
def trials(rng):
    tables = []
    for number in range(150):
        steps, alloy = rng.integers(20, 40), "brass" if number % 3 else "steel"
        heat = round(rng.uniform(40, 90), 1)
        force = heat + 30 * (alloy == "brass") + wander(rng, steps, 0.6)
        columns = {"step": range(steps), "heat": heat, "alloy": alloy, "force": force}
        tables.append(pd.DataFrame({"id": number, **columns}))
    return pd.concat(tables, ignore_index=True)


def test_sequences_keep_what_is_fixed_and_their_lengths(trials, tmp_path):
    samples = generated(trials, out=tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table) == list(trials)
    assert (table.groupby("id")[["heat", "alloy"]].nunique() == 1).all(axis=None)
    assert (samples["alloy"] == "steel").mean() == pytest.approx(1 / 3, abs=0.03)
    assert table.groupby("id").size().tolist() == lengths_of(samples).tolist()
    assert lengths_of(samples).std() == pytest.approx(trials.groupby("id").size().std(), rel=0.15)
    assert (table.force - table.heat - 30 * (table.alloy == "brass")).std() < 2


def test_what_is_fixed_can_be_chosen(trials, tmp_path):
    fitted_on(trials).save(tmp_path / "model.npz")
    model = gg.load(tmp_path / "model.npz")
    samples = model.sample(20, given={"alloy": "brass", "heat": 55.55})
    assert set(samples["alloy"].values) == {"brass"}
    assert samples.mean(["sequence", "time"]).values == pytest.approx([55.55, 85.55], abs=1)
    for given, message in [
        ({"alloy": "tin"}, "brass"),
        ({"heat": 500}, " to "),
        ({"x": 1}, "heat"),
    ]:
        with pytest.raises(gg.InputError, match=message):
            model.sample(2, given=given)


@pytest.mark.parametrize(
    "trend", [lambda day: 100 + 0.2 * day, lambda day: 100 * np.exp(day / 1200)], ids=["+", "×"]
)
def test_a_trend_under_noise_goes_on(rng, trend):
    sales = trend(np.arange(2000)) * np.exp(0.1 * rng.standard_normal(2000))
    table = pd.DataFrame({"sales": sales}, pd.date_range("2010", periods=2000, name="time"))
    later = generated(table)
    assert later.values[900:1100].mean() == pytest.approx(trend(3000), rel=0.3)


def test_dropped_rows_cost_no_memory(rng):
    """Chains that ended at every gap would be too short to learn a slow level from."""
    table = pd.DataFrame({"x": wander(rng, 6000, 0.995) + wander(rng, 6000, 0.8) / 2}, hours(6000))
    whole, gappy = (generated(it).values.std() for it in (table, table[rng.random(6000) > 1 / 30]))
    assert gappy == pytest.approx(whole, rel=0.2)


def test_one_huge_value_does_not_merge_the_others(rng):
    level = wander(rng, 3000, 0.8).round(2)
    level[500] = 1e6
    drawn = generated(pd.DataFrame({"x": level}, hours(3000)), model="seasonal_gaussian")
    assert np.quantile(drawn, [0.16, 0.84]) == pytest.approx([-1, 1], abs=0.3)
