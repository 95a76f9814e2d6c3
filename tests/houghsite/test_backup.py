"""Runs the backup steps of docs/production.md, as written, on a site that is up."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import footage
from tests.processes import MANAGE, Api

MANUAL = (MANAGE.parent / "docs/production.md").read_text(encoding="utf-8")
BACK_UP, RESTORE = re.findall(r"## (?:Back up|Restore)\n.*?```sh\n(.*?)```", MANUAL, re.DOTALL)

pytestmark = pytest.mark.skipif(
    not (shutil.which("rsync") and shutil.which("sqlite3")), reason="needs rsync and sqlite3"
)


def run(steps, site, data, backup):
    path = f"{Path(sys.executable).parent}:{site.environment['PATH']}"
    environment = {**site.environment, "DATA": str(data), "BACKUP": str(backup), "PATH": path}
    subprocess.run(["sh", "-ec", steps], env=environment, check=True)


def search(api, query):
    files = {"image": query.read_bytes()}
    started = api.post("searches/", {"box": footage.QUERY_BOX}, files=files).json()
    return api.wait(f"searches/{started['id']}/")


def places(found):
    return [(hit["source"], hit["frame"], hit["box"], hit["score"]) for hit in found["hits"]]


def test_a_restored_site_has_its_users_results_and_footage(
    start_server, tmp_path, badge_video, badge_query
):
    site, backup = start_server(), tmp_path / "the backup"
    api = site.api()
    with badge_video.open("rb") as file:
        video = api.post("videos/", files={"file": file}).json()
    api.wait(f"videos/{video['id']}/")
    before = search(api, badge_query)
    heat_map = api.get(before["hits"][0]["heat_map"]).content
    link = api.post(f"searches/{before['id']}/shares/", {"redact": False}).json()
    shared = f"shared/{link['url'].split('/')[-2]}/"

    run(BACK_UP, site, site.data_dir, backup)
    assert api.get(shared).status_code == 200
    api.delete(f"searches/{before['id']}/shares/{link['id']}/")
    site.stop()
    shutil.rmtree(site.data_dir)
    shutil.rmtree(backup / "index")  # as if it had been left out
    run(RESTORE, site, site.data_dir, backup)

    token = api.headers["Authorization"].split()[1]
    with Api(f"{start_server().url}/api/v1/", token) as api:
        kept = api.get(f"searches/{before['id']}/").json()
        assert api.get(shared).status_code == 404
        assert places(kept) == places(before) == places(search(api, badge_query))
        assert api.get(kept["hits"][0]["heat_map"]).content == heat_map
