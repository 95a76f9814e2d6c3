"""A real `serve` indexes stored footage into visits, though its worker is killed in mid-slice."""

import os
import signal

from tests.houghsite.survival.outcomes import QUICK, index_of
from tests.processes import Site, groups, processes, sql, wait_until
from tests.visits import film_walker


def test_a_killed_slice_is_watched_again(models, start_server, faults, tmp_path):
    video = film_walker(tmp_path / "walk.mp4")
    unbroken = Site(tmp_path / "unbroken")
    unbroken.manage("ingest", video)
    Site(tmp_path / "data", HOUGHSITE_MODELS_DIR=str(tmp_path / "none")).manage("ingest", video)

    faults.inject(video, "hang", "tracking/visits.py")
    server = start_server(**QUICK, **faults.environment)
    api, worker = server.api(), faults.wait_for(video)
    assert processes()[worker][1:3] == (groups(server)["visits"], "19")
    assert api.get("videos/1/").json()["visits_status"] == "indexing"
    os.kill(worker, signal.SIGKILL)
    faults.lift(video)

    wait_until(lambda: api.get("videos/1/").json()["visits_status"] != "indexing", "the visits")
    assert api.get("visits/?video=1&kind=person").json()["count"] == 1
    rows = "SELECT kind, views, packed_steps FROM indexing_visit ORDER BY number"
    assert sql(server, rows) == sql(unbroken, rows)
    wait_until(lambda: index_of(server.data_dir) == index_of(unbroken.data_dir), "its files")
