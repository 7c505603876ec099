"""Real JupyterLab on loopback, and the system's Chromium to look at it."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATIENCE = 300  # seconds; waits end as soon as their condition holds
LAB_OPTIONS = [
    "--config=notebooks/.lab/config.py",
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LanguageServerManager.autodetect=False",
    "--ServerApp.tornado_settings={'page_config_data': {'buildCheck': False}}",
]
LAB_SETTINGS = {
    "apputils-extension/notification": {"checkForUpdates": False},
    "extensionmanager-extension/plugin": {"enabled": False},
    # Render every cell, in view or not.
    "notebook-extension/tracker": {"windowingMode": "none"},
}
CHROMIUM_OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
def chromium():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    return found


@pytest.fixture
def lab_url(chromium, tmp_path):
    """`make lab` on copies of the notebooks and docs, at the smoke profile and with no data."""
    for folder in ("notebooks", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for plugin, settings in LAB_SETTINGS.items():
        file = tmp_path / "JUPYTERLAB_SETTINGS_DIR/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(settings))
    folders = ["IPYTHONDIR", "GAUSSGAN_DATA", "GAUSSGAN_RUNS"]
    folders += [f"JUPYTER_{kind}_DIR" for kind in ("CONFIG", "DATA", "RUNTIME")]
    folders += [f"JUPYTERLAB_{kind}_DIR" for kind in ("SETTINGS", "WORKSPACES")]
    token = secrets.token_hex()
    env = os.environ | {name: str(tmp_path / name) for name in folders}
    env |= {"JUPYTER_TOKEN": token, "GAUSSGAN_PROFILE": "smoke", "OMP_NUM_THREADS": "1"}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "jupyterlab", f"--port={port}", *LAB_OPTIONS]
    with subprocess.Popen(command, cwd=tmp_path, env=env) as server:
        try:
            yield f"{address_of(server, tmp_path / 'JUPYTER_RUNTIME_DIR')}?token={token}"
        finally:
            server.terminate()  # it shuts its kernels down


def address_of(server, runtime):
    """Wait for the file in which the server notes its address: it may have taken another port."""
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for file in runtime.glob("jpserver-*.json"):
            if (text := file.read_text()).endswith("}"):
                return json.loads(text)["url"]
        time.sleep(0.2)
    raise AssertionError("JupyterLab did not start; its log is in the captured output.")


@pytest.fixture
def lab(chromium, lab_url, tmp_path):
    """A browser page with JupyterLab loaded. Its last state is kept as a picture."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
        page = browser.new_page(viewport={"width": 1366, "height": 650})
        page.set_default_timeout(1000 * PATIENCE)
        page.goto(lab_url)
        page.wait_for_function("window.jupyterapp")
        page.evaluate("jupyterapp.restored.then(() => null)")
        yield page
        page.screenshot(path=tmp_path / "last.png")
        browser.close()
