"""A first `serve --demo`, on an empty folder. Its tests share it, and the last one stops it."""

import signal
import stat

import pytest
import requests
from playwright.sync_api import expect

from indexing.jobs.queues import QUEUES
from tests.browser.steps import Visitor
from tests.processes import Server, groups, members, wait_until


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("first-run") / "data", "--demo")
    yield running
    running.stop()


def test_the_demo_is_one_click_from_a_first_search(browser, server):
    for video in server.api().get("videos/").json()["results"]:
        server.api().wait(f"videos/{video['id']}/")
    newcomer = Visitor(browser, server.url)
    newcomer.sign_in("/", "admin", server.admin_password)
    newcomer.button("Find it in the demo").click()
    cameras = newcomer.results().locator("strong")
    expect(cameras.first).to_be_visible()
    assert set(cameras.all_inner_texts()) == {"Courtyard", "Garage", "Perimeter"}
    newcomer.page.context.close()
    assert newcomer.errors == []


def test_the_first_run_is_private_and_its_demo_can_be_searched(server, request):
    for path in [server.data_dir, *server.data_dir.glob("[hs]*")]:
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path
    assert server.url.startswith("http://127.0.0.1:")
    wait_until(lambda: "houghsite fetch_models" in server.log, "word of the missing models")
    with requests.Session() as browser:
        login = f"{server.url}/accounts/login/"
        token = browser.get(login).cookies["csrftoken"]
        account = {"username": "admin", "password": server.admin_password}
        assert (
            browser.post(login, {**account, "csrfmiddlewaretoken": token}).url == f"{server.url}/"
        )
        assert "URLconf" not in browser.get(f"{server.url}/nothing/").text
        assert browser.get(f"{server.url}/static/admin/css/base.css").ok

    api = server.api()
    videos = [f"videos/{each['id']}/" for each in api.get("videos/").json()["results"]]
    assert {api.wait(url)["status"] for url in videos} == {"ready"}
    started = api.post("searches/", json=api.get("demo/").json()).json()
    result = api.wait(f"searches/{started['id']}/")
    assert result["coverage"]["searched"] == len(videos)
    assert len({hit["video"] for hit in result["hits"] if hit["strength"] == "likely"}) > 1
    assert api.get(result["hits"][0]["heat_map"]).headers["Content-Type"] == "image/jpeg"

    def checked_subject():
        subjects = api.get("subjects/").json()["results"]
        found = subjects and api.get(f"subjects/{subjects[0]['id']}/").json()
        return found and found["inbox"]["likely"] > 1 and found

    assert wait_until(checked_subject, "the demo's subject")["sighting_count"] == 2

    for url in videos:
        api.delete(url)
    started_by_it = groups(server).values()
    assert server.stop(signal.SIGINT) == 0
    wait_until(lambda: not members(*started_by_it), "its processes to end")
    assert "Traceback" not in server.log

    again = Server(server.data_dir, "--demo")
    request.addfinalizer(again.stop)
    assert again.admin_password is None
    assert again.api().get("videos/").json()["count"] == 0
    started_by_it = groups(again).values()
    assert len(started_by_it) == len(QUEUES) + 1
    again.stop(signal.SIGKILL)
    wait_until(lambda: not members(*started_by_it), "its orphans to end")
