"""An ordinary Firefox, which Playwright drives over WebDriver BiDi."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

PREFERENCES = {
    # The tests need only 127.0.0.1, so Firefox looks up no names and uses no proxy.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "dom.events.testing.asyncClipboard": True,  # or reading the clipboard would ask first
    "browser.download.alwaysOpenPanel": False,  # which would take the keyboard
    # Fewer processes to start.
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
}


@contextmanager
def launched_firefox(playwright):
    """It has a screen of its own, because a headless Firefox's clipboard holds no pictures."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path or not shutil.which("Xvfb"):
        give_up = pytest.fail if os.environ.get("HOUGHSITE_REQUIRE_BROWSER") else pytest.skip
        give_up("Firefox or Xvfb is not on the PATH. Install both to run this test in Firefox.")
    with _screen() as display:
        browser = playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=path,
            headless=False,
            firefox_user_prefs=PREFERENCES,
            env=os.environ | {"DISPLAY": display, "GDK_BACKEND": "x11", "MOZ_ENABLE_WAYLAND": "0"},
        )
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def _screen():
    command = "Xvfb -displayfd 1 -nolisten tcp -extension GLX -screen 0 1440x900x24"
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()
