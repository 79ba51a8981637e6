"""Driving real JupyterLab in Chromium.

with jupyterlab(folder) as lab:
    page = lab.open("05_sequential_execution.ipynb")
    lab.run_all()
    page.get_by_role("button", name="Send").click()
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from tools.offline import offline_settings

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_PREFERENCES = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # or cells off screen are not in the page
    "apputils-extension/notification": {"fetchNews": "false"},
}


def chromium_path():
    return (
        os.environ.get("HARU_TEST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(url, process, seconds=120):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return urllib.request.urlopen(url, timeout=5).close()
        except OSError:
            time.sleep(0.2)
    raise AssertionError(f"nothing came up at {url}")


class Lab:
    def __init__(self, page, url, token):
        self.page, self.url, self.token = page, url, token

    def command(self, name, **args):
        self.page.evaluate(
            """([name, args]) => new Promise((ok, fail) => {
                window.jupyterapp.commands.execute(name, args).then(() => ok(), fail);
                setTimeout(() => fail(new Error(`${name} did not end`)), 180_000);
            })""",
            [name, args],
        )

    def open(self, notebook):
        self.page.goto(f"{self.url}/lab/tree/{notebook}?token={self.token}&reset")
        self.page.wait_for_selector(".jp-Notebook .jp-Cell")
        self.page.wait_for_function(
            "window.jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        self.page.evaluate("window.jupyterapp.shell.collapseLeft()")
        return self.page

    def run_all(self):
        self.command("notebook:run-all-cells")

    def dark(self):
        self.command("apputils:change-theme", theme="JupyterLab Dark")
        self.page.wait_for_selector("body[data-jp-theme-light=false]", state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def screenshots(self, prefix):
        """The whole notebook, a screen at a time, as prefix-0.png and so on."""
        pane = self.page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer").first
        height, total = pane.evaluate("e => [e.clientHeight, e.scrollHeight]")
        for number, top in enumerate(range(0, total - height // 2, height - 40)):
            pane.evaluate("(e, top) => e.scrollTop = top", top)
            self.page.wait_for_timeout(300)
            self.page.screenshot(path=f"{prefix}-{number}.png")


@contextmanager
def jupyterlab(folder, settings=None, height=1400):
    """JupyterLab on loopback, serving `folder`, on the practice engine unless `settings` says otherwise."""
    from playwright.sync_api import sync_playwright

    port, token = free_port(), secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        for name, values in _PREFERENCES.items():
            path = scratch / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(values), encoding="utf-8")
        private = {
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTER_CONFIG_DIR": "config",
        }
        env = (
            os.environ
            | offline_settings(scratch / "home")
            | {k: str(scratch / v) for k, v in private.items()}
        )
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={port}",
            f"--IdentityProvider.token={token}",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=folder,
            env=env | (settings or {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            wait_for(f"http://127.0.0.1:{port}/api", process)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
                page = browser.new_page(viewport={"width": 1150, "height": height})
                page.set_default_timeout(120_000)
                yield Lab(page, f"http://127.0.0.1:{port}", token)
                browser.close()
        finally:
            process.terminate()
            process.wait(60)
