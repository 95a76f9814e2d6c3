"""A real disk of a few megabytes, mounted where only the processes of the test can see it."""

import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from tests import footage
from tests.houghsite.survival.outcomes import QUICK, SAMPLING, answers, index_of
from tests.processes import Site, add, search, wait_until


class Disk:
    def __init__(self, holder, mount):
        self.launcher = ["nsenter", f"--target={holder.pid}", "-U", "-m", "--preserve-credentials"]
        self.root = Path(f"/proc/{holder.pid}/root{mount}")

    def fill(self):
        with suppress(OSError), (self.root / "ballast").open("ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))

    def free(self):
        (self.root / "ballast").unlink()


@pytest.fixture
def disk(tmp_path):
    """Holds the data folder."""
    (mount := tmp_path / "data").mkdir()
    script = 'mount -t tmpfs -o size=32m none "$0" && echo mounted && exec cat'
    command = ["sh", "-c", 'exec unshare -Urm sh -c "$0" "$1"', script, mount]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("This system lets no user mount a disk of their own.")
        yield Disk(holder, mount)


def test_the_server_waits_for_room_and_says_why(disk, start_server, unbroken, faults, badge_query):
    server = start_server(launcher=disk.launcher, **QUICK, **faults.environment)
    api, (*others, last) = server.api(), unbroken.videos
    for url in [add(api, video) for video in others]:
        api.wait(url)
    faults.inject(last, "hang", SAMPLING)
    url = add(api, last)
    faults.wait_for(last)
    faults.inject("000000000.segment", "hang", "search/engine/searching.py")
    query = {"data": {"box": footage.QUERY_BOX}, "files": {"image": badge_query.read_bytes()}}
    searching = f"searches/{api.post('searches/', **query).json()['id']}/"
    faults.wait_for("000000000.segment")

    disk.fill()
    faults.lift(last)
    faults.lift("000000000.segment")
    for size in (10_000, 5_000_000):  # held in memory, and streamed to disk
        refused = api.post("videos/", files={"file": ("late.mp4", bytes(size))})
        assert (refused.status_code, refused.json()["detail"]) == (
            507,
            "The server's disk is full.",
        )
    assert api.get(f"{server.url}/healthz").text == "the disk is full\n"
    wait_until(lambda: "disk is full, so train job" in server.log, "the job to wait")
    # The database's log has some room of its own, until this uses that up too.
    wait_until(lambda: api.post("cases/", json={"name": "x" * 200}).status_code == 507, "507", 0)
    # The supervisor fails to send the job's message again, or else the cluster fails to take it.
    failures = ("The database or the disk failed", "Could not read the indexing queue")
    wait_until(lambda: any(each in server.log for each in failures), "the queue to fail")
    assert api.get(url).json()["status"] == "indexing"

    disk.free()
    video = api.wait(url)
    assert (video["status"], video["error"]) == ("ready", "")
    assert api.wait(searching)["coverage"]["searched"] == len(others)
    assert index_of(disk.root) == unbroken.index
    assert answers(search(api, badge_query)) == unbroken.answers


def test_ingest_waits_for_room_and_then_gives_up_losing_nothing(disk, tmp_path, unbroken, faults):
    site = Site(tmp_path / "data", disk.launcher, HOUGHSITE_LEASE_SECONDS="1", **faults.environment)
    first, *others = unbroken.videos
    faults.inject(first, "hang", SAMPLING)
    with site.start("ingest", first, stderr=subprocess.PIPE) as ingest:
        faults.wait_for(first)
        disk.fill()
        faults.lift(first)
        said = ingest.communicate()[1]
    assert ingest.returncode == 1
    assert "disk is full" in said.splitlines()[-1]
    assert "Traceback" not in said
    said = site.manage("ingest", *others, status=1).stderr
    assert "disk is full" in said or "No space left" in said
    assert "Traceback" not in said

    disk.free()
    site.manage("ingest", *unbroken.videos)
    assert index_of(disk.root) == unbroken.index
    assert not list(disk.root.glob("tmp/receiving-*"))


def test_with_no_disk_to_fill_a_limit_on_file_size_does_the_same(tmp_path, unbroken):
    site = Site(tmp_path / "data", HOUGHSITE_LEASE_SECONDS="1")
    site.manage("cases")
    site.launcher = ["prlimit", "--fsize=200000"]
    said = site.manage("ingest", *unbroken.videos, status=1).stderr
    assert "disk is full" in said.splitlines()[-1]
    site.launcher = []
    site.manage("ingest", *unbroken.videos)
    assert index_of(site.data_dir) == unbroken.index


def test_revoking_and_deleting_need_no_room(disk, start_server, badge_video, badge_query):
    server = start_server(launcher=disk.launcher)
    api = server.api()
    video = add(api, badge_video)
    api.wait(video)
    found = f"searches/{search(api, badge_query)['id']}/"
    links = [api.post(f"{found}shares/", {"redact": False}).json() for _ in range(2)]

    def leave_no_room():
        disk.fill()
        wait_until(lambda: api.post("cases/", json={"name": "x"}).status_code == 507, "507", 0)

    for url in (f"{found}shares/{links[0]['id']}/", found, video):
        leave_no_room()
        assert api.delete(url).status_code == 204
        assert api.get(f"shared/{links[0]['url'].split('/')[-2]}/").status_code == 404
    assert not list(disk.root.glob("originals/*")) and not list(disk.root.glob("queries/*"))
    leave_no_room()
    with requests.Session() as browser:
        browser.get(page := f"{server.url}/accounts/login/")
        fields = {"username": "admin", "password": server.admin_password}
        fields["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
        signed_in = browser.post(page, fields)
        assert (signed_in.status_code, signed_in.url) == (200, f"{server.url}/"), server.log
    case = api.get("cases/?page_size=1000").json()["results"][-1]
    actions = [each["action"] for each in api.get(f"cases/{case['id']}/log/").json()["results"]]
    assert actions[:4] == ["deleted", "deleted", "revoked", "revoked"]
