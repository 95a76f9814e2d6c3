"""A real `serve`, with real django-q2 clusters."""

import json
import os
import signal
import socket
import subprocess

import pytest

from tests import footage
from tests.processes import Site, add, groups, members, processes, search, sql, wait_until


@pytest.fixture(scope="module")
def long_video(tmp_path_factory):
    return footage.write_video(tmp_path_factory.mktemp("footage") / "long.mp4", 1, seconds=200)


def is_training(site):
    return sql(site, "SELECT 1 FROM indexing_indexjob WHERE step = 'train' AND status = 'running'")


def test_work_survives_lost_messages_killed_clusters_and_a_restart(
    start_server, badge_video, badge_query, long_video
):
    server = start_server(HOUGHSITE_SILENCE_SECONDS="8")
    api = server.api()
    roles = groups(server)
    assert int(processes()[roles["indexing"]][2]) > int(processes()[roles["search"]][2])
    assert server.manage("ingest", badge_video).stdout.startswith(f"{badge_video}: indexed")

    # With indexing frozen, searches still run, and own up to the video that is waiting.
    os.killpg(roles["indexing"], signal.SIGSTOP)
    waiting = add(api, long_video, samples_per_second=0)
    result = search(api, badge_query)
    assert footage.appearances(result["hits"][:2]) == [2, 8]
    assert (result["coverage"]["searched"], result["coverage"]["unavailable"]) == (1, 1)

    # Nothing but the missing heartbeat shows that cluster to be stuck, and its message is gone.
    sql(server, "DELETE FROM django_q_ormq")
    for role in roles.keys() - {"indexing"}:
        os.kill(roles[role], signal.SIGKILL)
    wait_until(lambda: is_training(server), "a new cluster", pause=0.02)
    os.killpg(groups(server)["indexing"], signal.SIGKILL)
    assert "stopped answering" in server.log
    assert not members(*roles.values())
    api.close()
    assert search(api, badge_query)["hits"]
    assert api.wait(waiting)["status"] == "ready"
    assert sql(server, "SELECT max(attempts) FROM indexing_indexjob") == [(1,)]

    api.post(f"{waiting}reindex/")
    wait_until(lambda: is_training(server), "training", pause=0.02)
    started_by_it = groups(server).values()
    assert server.stop(signal.SIGTERM) == 0
    wait_until(lambda: not members(*started_by_it), "its processes to end")
    unfinished = "SELECT status, attempts FROM indexing_indexjob WHERE status != 'done'"
    assert sql(server, unfinished) == [("queued", 0)]


def test_an_interrupted_ingest_is_finished_by_the_next(tmp_path, long_video):
    site = Site(tmp_path / "data")
    site.manage("ingest", tmp_path)
    arguments = ["ingest", long_video, "--per-second", 0, "--json"]
    with site.start(*arguments, stderr=subprocess.PIPE) as first:
        wait_until(lambda: is_training(site), "training", pause=0.02)
        first.send_signal(signal.SIGINT)
        assert "Run it again" in first.communicate()[1]
    assert first.returncode == 130
    (source,) = json.loads(site.manage(*arguments).stdout)["sources"]
    assert (source["new"], source["status"]) == (False, "ready")


def test_a_port_in_use_is_one_clear_error(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = Site(tmp_path / "data").manage("serve", "--port", port, status=1)
    assert f"Cannot listen on 127.0.0.1 port {port}" in result.stderr
