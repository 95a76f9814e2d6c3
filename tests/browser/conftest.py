from dataclasses import replace
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

from indexing.demo.footage import small_scene
from indexing.demo.scenes import draw_video
from tests.browser.chromium import launch_chromium
from tests.browser.firefox import launched_firefox
from tests.browser.steps import PATIENCE_MS, Clip, Visitor
from tests.processes import Server


# Playwright runs an event loop in this thread, beside which Django refuses to use a database.
@pytest.fixture(scope="package")
def playwright():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="package")
def chromium(playwright, chromium_path):
    with launch_chromium(playwright, chromium_path) as launched:
        yield launched


@pytest.fixture(scope="module")
def browser(request, playwright, chromium):
    """Chromium, unless a test gives this fixture the parameter "firefox"."""
    if getattr(request, "param", None) == "firefox":
        with launched_firefox(playwright) as launched:
            yield launched
    else:
        yield chromium
        for context in chromium.contexts:
            context.close()


@pytest.fixture(autouse=True)
def no_policy_violations():
    Visitor.violations.clear()
    yield
    assert Visitor.violations == []


@pytest.fixture(scope="package")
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


@pytest.fixture(scope="package")
def cookies():
    """Signing in is slow on purpose, so in Chromium each user does it once on each site."""
    return {}


@pytest.fixture
def visit(browser, site, cookies):
    """Opens an address in a new browser, signed in. Any console error fails the test."""
    visitors = []

    def open_as(name, address="/", browser=browser):
        visitors.append(visitor := Visitor(browser, site.url))
        if kept := cookies.get((browser, site, name)):
            visitor.page.context.add_cookies(kept)
            visitor.page.goto(urljoin(site.url, address))
            expect(visitor.button("Account")).to_be_visible()
        else:
            visitor.sign_in(address, name, site.passwords[name])
            if visitor.is_chromium:
                cookies[browser, site, name] = visitor.page.context.cookies()
        return visitor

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
