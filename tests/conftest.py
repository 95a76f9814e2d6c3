import os
import shutil

import pytest
from hypothesis import settings

from tests.processes import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real `serve` that starts empty and is shared by every test that asks for it."""
    running = Server(tmp_path_factory.mktemp("server") / "data")
    yield running
    running.stop()


@pytest.fixture
def start_server(tmp_path):
    """Starts a real `serve`, with these arguments, on a data folder of this test's own."""
    started = []

    def start(*arguments, **environment):
        started.append(Server(tmp_path / "data", *arguments, **environment))
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture(scope="session")
def chromium_path():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("HOUGHSITE_REQUIRE_BROWSER") else pytest.skip
        give_up("Chromium is not on the PATH. Install it to run the browser tests.")
    return path
