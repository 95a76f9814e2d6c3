from contextlib import closing
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from indexing.demo.footage import small_scene
from indexing.demo.scenes import draw_video
from tests.browser.firefox import launched_firefox
from tests.browser.steps import PATIENCE_MS, Clip, Visitor
from tests.processes import Server

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


# Playwright runs an event loop in this thread, beside which Django refuses to use a database.
@pytest.fixture(scope="module")
def browser(request, chromium_path):
    """Chromium, unless a test gives this fixture the parameter "firefox"."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        if getattr(request, "param", None) == "firefox":
            launching = launched_firefox(playwright)
        else:
            chromium = playwright.chromium.launch(executable_path=chromium_path, args=OFFLINE)
            launching = closing(chromium)
        with launching as launched:
            yield launched


@pytest.fixture(autouse=True)
def no_policy_violations():
    Visitor.violations.clear()
    yield
    assert Visitor.violations == []


@pytest.fixture(scope="session")
def own_server(chromium_path, tmp_path_factory):
    """These tests empty the library, so they share a server with no others."""
    data = tmp_path_factory.mktemp("browser") / "data"
    running = Server(data, HOUGHSITE_TIME_ZONE="Asia/Kolkata")
    running.passwords = {name: running.add_user(name) for name in ("first", "second")}
    yield running
    running.stop()


@pytest.fixture
def site(own_server):
    """The server, where nobody has a case or any footage."""
    yield own_server
    for name in own_server.passwords:
        api = own_server.api(name)
        for video in api.get("videos/?page_size=1000").json()["results"]:
            if video["can_delete"]:
                api.delete(f"videos/{video['id']}/").raise_for_status()
        # A case cannot be deleted, nor left by its last member, so it is handed over.
        for case in api.get("cases/").json()["results"]:
            members = f"cases/{case['id']}/members/"
            api.post(members, {"username": "admin"}).raise_for_status()
            api.delete(f"{members}{name}/").raise_for_status()


@pytest.fixture
def visit(browser, site):
    """Opens an address in a new browser and signs in. Any console error fails the test."""
    visitors = []

    def open_as(name, address="/"):
        visitors.append(Visitor(browser, site.url))
        visitors[-1].sign_in(address, name, site.passwords[name])
        return visitors[-1]

    yield open_as
    errors = [error for visitor in visitors for error in visitor.errors]
    for visitor in visitors:
        visitor.page.context.close()
    assert errors == []


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """Two videos of the fox and one of the empty scene."""
    folder = tmp_path_factory.mktemp("clips")
    scenes = {
        "monday.mp4": small_scene("fox"),
        "tuesday.mp4": small_scene("fox", in_view=(2, 4)),
        "nobody.mp4": replace(small_scene(), walkers=()),
    }
    return {
        name: Clip(folder / name, scene, draw_video(folder / name, scene))
        for name, scene in scenes.items()
    }
