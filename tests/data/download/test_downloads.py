import gzip
import io
import socket
import zipfile

import pandas as pd
import pytest

import gaussgan_lib as gg
from gaussgan_lib.cli import main
from gaussgan_lib.data.download import cds, download, failures, open_meteo
from gaussgan_lib.data.store import weather_path
from gaussgan_lib.data.weather import load_weather

YEAR = (2020, 2020)


def test_a_site_comes_from_the_cds_once(fake, stored, era5):
    fake.states = ["accepted", "running", "successful"]
    record = load_weather("Bergen", YEAR)
    assert record.attrs == {
        "source": "bergen (ERA5)",
        "location": "bergen",
        "pressure_level": "sea",
    }
    assert record.values[0, [0, 2]] == pytest.approx(
        [era5(end="2020-12-31 23:00").t2m.iloc[0] - 273.15, 1010]
    )
    assert load_weather("bergen", YEAR, pressure="surface").values[:, 2].mean() == pytest.approx(
        990, abs=1
    )
    [request] = fake.requests
    assert request["location"] == {"latitude": 60.5, "longitude": 5.25}
    assert request["date"] == ["2020-01-01/2020-12-31"]
    assert stored() == ["bergen.csv.gz"]


def test_coordinates_are_normalised_before_they_are_sent(fake):
    assert gg.weather((38.7, 350.9), YEAR).train.attrs["location"] == "38.7N_9.1W"
    assert fake.requests[0]["location"] == {"latitude": 38.7, "longitude": -9.1}


def test_without_a_key_open_meteo_gives_plain_era5(fake, monkeypatch):
    monkeypatch.delenv("CDSAPI_KEY")
    record = load_weather("yorkton", YEAR)
    assert record.attrs["source"] == "yorkton (ERA5 via Open-Meteo)"  # not the station's name
    assert record.values[0, :6] == pytest.approx([10, 5, 1010, 4, 0, -1], abs=1e-6)
    assert open_meteo.PLAIN_ERA5.items() <= fake.requests[0].items()


def test_a_download_that_lacks_years_is_widened_from_its_own_provider(fake):
    download("dubai", YEAR, "open-meteo")
    assert load_weather("dubai", (2021, 2021)).sizes["time"] == 8760
    assert load_weather("dubai", YEAR).attrs["source"] == "dubai (ERA5 via Open-Meteo)"
    assert [request["end_date"] for request in fake.requests] == ["2020-12-31", "2021-12-31"]
    with pytest.raises(gg.InputError, match="from ERA5 via Open-Meteo, not cds"):
        download("dubai", YEAR, "cds")


def test_a_failed_widening_keeps_the_old_file(fake):
    before = download("dubai", YEAR).read_bytes()
    fake.refusal = (500, {})
    with pytest.raises(gg.InputError, match="answered 500"):
        download("dubai", (2020, 2021))
    assert weather_path("dubai").read_bytes() == before


def test_a_file_placed_by_hand_is_never_replaced(fake, era5):
    weather_path("denver").parent.mkdir(parents=True)
    era5().to_csv(weather_path("denver"))
    assert load_weather("denver").attrs["source"] == "denver (local file)"  # whatever its name
    with pytest.raises(gg.InputError, match="holds 2020 to 2020, not 2019 to 2020"):
        gg.weather("denver", (2019, 2020))
    assert not fake.requests


def test_a_newer_or_damaged_file_is_refused():
    path = download("lhasa", YEAR)
    pd.read_csv(path, nrows=5).assign(gaussgan_format=2).to_csv(path, index=False)
    with pytest.raises(gg.InputError, match="newer gaussgan"):
        gg.weather("lhasa", YEAR)
    path.write_bytes(b"not gzip")
    with pytest.raises(gg.InputError, match="Delete it"):
        gg.weather("lhasa", YEAR)


def test_a_request_over_the_cost_limit_is_split_by_years(fake):
    fake.most_years = 1
    assert load_weather("ankara", (2020, 2021)).sizes["time"] == 8784 + 8760
    assert len(fake.requests) == 2


@pytest.mark.parametrize(
    ("trouble", "advice"),
    [
        ({"refusal": (403, {"title": "required licences not accepted"})}, "manage-licences"),
        ({"most_years": 0}, "cost limit"),
        ({"states": ["failed"]}, "Number queued requests"),
        ({"states": ["dismissed"]}, "did not complete"),
        ({"cut": True}, "[Tt]ry again"),
        ({"astray": 9}, "outside the data"),
        ({"ends": "2020-06-30"}, "only part of"),
    ],
)
def test_cds_trouble_gives_advice_and_leaves_no_file(fake, stored, trouble, advice):
    vars(fake).update(trouble)
    with pytest.raises(gg.InputError, match=advice):
        download("bergen", YEAR)
    assert stored() == []


def test_a_queued_job_is_picked_up_after_an_outage(fake, stored):
    fake.states = ["accepted", *["down"] * 12, "running", *["down"] * 12, "successful"]
    download("bergen", YEAR)
    assert (len(fake.requests), stored(), fake.deleted) == (1, ["bergen.csv.gz"], False)
    fake.states = ["accepted", "down"]
    with pytest.raises(gg.InputError, match="answered 502"):
        download("dubai", YEAR)
    assert (stored(), fake.deleted) == (["bergen.csv.gz"], True)


def test_a_queue_that_never_moves_is_given_up(fake, monkeypatch):
    fake.states = ["accepted"]
    monkeypatch.setattr(cds, "LONGEST_QUEUE", 0)
    with pytest.raises(gg.InputError, match="waiting for too long"):
        download("bergen", YEAR)


@pytest.mark.parametrize("key", ["wrong-key", "1234:retired-key"])
def test_a_bad_key_is_explained_but_never_shown(monkeypatch, capsys, caplog, key):
    monkeypatch.setenv("CDSAPI_KEY", key)
    assert main(["download", "bergen", "--years", "2020", "2020"]) == 2
    shown = "".join(capsys.readouterr()) + caplog.text
    assert "how-to-api" in shown
    assert key not in shown


def test_the_settings_file_is_used(fake, monkeypatch, tmp_path):
    monkeypatch.delenv("CDSAPI_KEY")
    with pytest.raises(gg.InputError, match="No CDS address and key"):
        download("bergen", YEAR, "cds")
    (tmp_path / "cdsapirc").write_text(f"url: {fake.url}/api\nkey: right-key\n")
    assert load_weather("bergen", YEAR).attrs["source"] == "bergen (ERA5)"


@pytest.mark.parametrize("listens", [False, True], ids=["refused", "silent"])
@pytest.mark.parametrize(
    ("name", "provider"), [("bergen", "cds"), ("bergen", "open-meteo"), ("unimib", None)]
)
def test_offline_gives_advice(point_at, monkeypatch, stored, name, provider, listens):
    for module in (cds, open_meteo, failures):
        monkeypatch.setattr(module, "TIMEOUT", 0.02)
    monkeypatch.setattr(cds, "GREETING_TIMEOUT", 0.02)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listens:
            dead.listen()
        point_at(f"http://127.0.0.1:{dead.getsockname()[1]}")
        with pytest.raises(gg.InputError, match=r"Check the network.*simulated"):
            download(name, YEAR, provider)
    assert stored() == []


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        ((429, {"error": True, "reason": "Daily API request limit exceeded"}), "Daily API"),
        ((503, b"busy"), "answered 503"),
        ((200, b"<html>Sign in</html>"), "login page"),
    ],
)
def test_open_meteo_trouble_gives_advice(fake, stored, refusal, advice):
    fake.refusal = refusal
    with pytest.raises(gg.InputError, match=advice):
        download("bergen", YEAR, "open-meteo")
    assert stored() == []


def test_a_long_record_waits_out_the_limit_per_minute(fake, monkeypatch):
    monkeypatch.setattr(open_meteo, "YEARS_A_REQUEST", 1)
    monkeypatch.setattr(open_meteo, "RATE_LIMIT_PAUSE", 0)
    fake.refusal, fake.refused_requests = (429, {"reason": "Minutely limit exceeded"}), [2]
    assert len(load_weather("bergen", (2020, 2021), provider="open-meteo")) == 8784 + 8760


def test_a_later_site_waits_out_the_minute_that_earlier_ones_used_up(fake, monkeypatch, stored):
    monkeypatch.setattr(open_meteo, "RATE_LIMIT_PAUSE", 0)
    fake.refusal, fake.refused_requests = (429, {"reason": "Minutely limit exceeded"}), [2, 3]
    options = ["--years", "2020", "2020", "--provider", "open-meteo"]
    assert main(["download", "bergen", "dubai", *options]) == 0
    fake.refused_requests = range(100)
    assert main(["download", "lhasa", *options]) == 2
    assert stored() == ["bergen.csv.gz", "dubai.csv.gz"]


@pytest.mark.parametrize("provider", ["cds", "open-meteo"])
def test_rain_and_sun_widen_a_download_and_then_stay_in_it(fake, provider):
    plain = load_weather("bergen", YEAR, provider=provider)
    wet = load_weather("bergen", YEAR, extra="precipitation")
    assert wet[:, :11].equals(plain)
    load_weather("bergen", YEAR, extra=["radiation"])
    both = load_weather("bergen", YEAR, extra=["ghi", "rain"])[0, 11:]
    assert both["channel"].values.tolist() == ["radiation", "precipitation"]
    assert both.values == pytest.approx([100, 0.012])
    assert load_weather("bergen", YEAR).equals(plain)
    assert len(fake.requests) == 3
    with pytest.raises(gg.InputError, match="Did you mean 'precipitation'"):
        gg.weather("bergen", YEAR, extra=["precipitaton"])


def test_a_download_of_format_1_opens_whole(fake):
    weather_path("bergen").parent.mkdir(parents=True)
    time = pd.date_range("2020", "2020-12-31 23:00", freq="h")
    rows = [f"{stamp},3.0,4.0,278.15,283.15,101000.0,99000.0,cds,1\n" for stamp in time]
    header = "valid_time,u10,v10,d2m,t2m,msl,sp,provider,gaussgan_format\n"
    weather_path("bergen").write_bytes(gzip.compress((header + "".join(rows)).encode()))
    for level, pressure in (("sea", 1010), ("surface", 990)):
        record = load_weather("bergen", YEAR, pressure=level)
        assert (len(record), record.attrs["source"]) == (8784, "bergen (ERA5)")
        assert record.values[-1, :4] == pytest.approx([10, 5, pressure, 5])
    assert not fake.requests


def test_archives_are_checked_before_they_are_kept(fake, stored, capsys):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("A_DeviceMotion_data/jog_9/sub_1.csv", "0" * 1000)
    for name, file, cut in [
        ("motionsense", b"<html>Gone</html>", False),
        ("motionsense", packed.getvalue(), True),
        ("unimib", packed.getvalue(), False),  # a zip, but not with UniMiB's checksum
    ]:
        fake.file, fake.cut = file, cut
        with pytest.raises(gg.InputError, match="put"):
            download(name)
    assert stored() == []
    assert main(["download", "motionsense", "simulated"]) == 0
    assert "simulated: needs no download" in capsys.readouterr().out
    fake.file = b""
    assert download("motionsense").read_bytes() == packed.getvalue()


@pytest.mark.parametrize(
    ("name", "years", "message"),
    [
        ("bergn", None, "Did you mean 'bergen'"),
        ((95, 0), None, "not on Earth"),
        ("bergen", (1900, 1950), "ERA5 covers 1940"),
        ("bergen", (2020, 2010), r"\(first, last\)"),
    ],
)
def test_bad_requests_are_never_sent(fake, name, years, message):
    with pytest.raises(gg.InputError, match=message):
        gg.weather(name, years)
    assert not fake.requests
