"""Fakes of the CDS, Open-Meteo and the archives' hosts, on the loopback address."""

import io
import json
import socket
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest

from gaussgan_lib.data.download import archives, benchmarks, cds

OPEN_METEO = {
    "temperature_2m": 10,
    "dew_point_2m": 5,
    "pressure_msl": 1010,
    "surface_pressure": 990,
    "wind_speed_10m": 4,
    "wind_direction_10m": 360,
    "precipitation": 0.012,
    "shortwave_radiation": 100,
}


class Services(BaseHTTPRequestHandler):
    def do_GET(self):
        fake, url = self.server, urlsplit(self.path)
        if url.path == "/meteo":
            self.open_meteo(dict(parse_qsl(url.query)))
        elif url.path.startswith("/file"):
            self.reply(200, fake.file, cut=fake.cut)
        elif url.path.endswith("/results") and fake.states[0] == "failed":
            self.reply(400, {"title": "The job has failed", "traceback": "Number queued requests"})
        elif url.path.endswith("/results"):
            value = {"href": f"{fake.url}/file", "file:size": len(fake.file)}
            self.reply(200, {"asset": {"value": value}})
        elif "/jobs/" in url.path:
            state = fake.states.pop(0) if fake.states[1:] else fake.states[0]
            self.reply(502 if state == "down" else 200, {"status": state})
        else:
            self.reply(200, {"messages": []})

    def do_DELETE(self):
        self.server.deleted = True
        self.reply(200, {"status": "dismissed"})

    def do_POST(self):
        fake = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["inputs"]
        start, end = request["date"][0].split("/")
        if self.headers["PRIVATE-TOKEN"] != "right-key":
            return self.reply(401, {"title": f"unknown {self.headers['PRIVATE-TOKEN']}"})
        if fake.refusal:
            return self.reply(*fake.refusal)
        if int(end[:4]) - int(start[:4]) >= fake.most_years:
            return self.reply(403, {"title": "cost limits exceeded"})
        fake.requests.append(request)
        place = {name: round(4 * it) / 4 + fake.astray for name, it in request["location"].items()}
        table = fake.era5(start, fake.ends or f"{end} 23:00").assign(msl=101_000.0, **place)
        extras = {
            "total_precipitation": {"tp": 1.2e-5},
            "surface_solar_radiation_downwards": {"ssrd": 3.6e5},
        }
        for name in extras.keys() & request["variable"]:
            table = table.assign(**extras[name])
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(f"{cds.DATASET}-sfcabc.csv", table.to_csv())
        fake.file = packed.getvalue()
        job = {"rel": "monitor", "href": f"{fake.url}/api/retrieve/v1/jobs/1"}
        return self.reply(201, {"links": [job]})

    def open_meteo(self, query):
        fake = self.server
        fake.requests.append(query)
        if fake.refusal and len(fake.requests) in fake.refused_requests:
            return self.reply(*fake.refusal)
        time = pd.date_range(query["start_date"], f"{query['end_date']} 23:00", freq="h")
        hourly = {name: [OPEN_METEO[name]] * len(time) for name in query["hourly"].split(",")}
        stamps = time.values.astype("datetime64[m]").astype(str).tolist()
        return self.reply(200, {"utc_offset_seconds": 0, "hourly": {"time": stamps, **hourly}})

    def reply(self, status, body, cut=False):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *args):
        pass


@pytest.fixture
def point_at(monkeypatch, tmp_path):
    """Sends every download to one loopback address, with no settings of the user's."""

    def point(url):
        monkeypatch.setenv("GAUSSGAN_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("CDSAPI_RC", str(tmp_path / "cdsapirc"))
        monkeypatch.setenv("CDSAPI_URL", f"{url}/api")
        monkeypatch.setenv("CDSAPI_KEY", "right-key")
        monkeypatch.setenv("GAUSSGAN_OPEN_METEO_URL", f"{url}/meteo")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(cds, "PAUSE", 0.001)
        for name, archive in archives.ARCHIVES.items():
            monkeypatch.setitem(archives.ARCHIVES, name, replace(archive, url=f"{url}/file"))
        for name, file in benchmarks.BENCHMARK_FILES.items():
            address = f"{url}/file/{file.url.rpartition('/')[2]}"
            monkeypatch.setitem(benchmarks.BENCHMARK_FILES, name, replace(file, url=address))

    return point


@pytest.fixture(autouse=True)
def fake(point_at, era5, monkeypatch):
    look_up = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    with ThreadingHTTPServer(("127.0.0.1", 0), Services) as server:
        vars(server).update(
            url=f"http://127.0.0.1:{server.server_port}",
            era5=era5,
            requests=[],
            states=["successful"],
            file=b"",
            cut=False,
            refusal=None,
            refused_requests=[1],
            deleted=False,
            most_years=100,
            astray=0,
            ends=None,
        )
        point_at(server.url)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def stored(tmp_path):
    """Lists every file in the data folder, drafts included."""
    return lambda: sorted(path.name for path in (tmp_path / "data").rglob("*") if path.is_file())
