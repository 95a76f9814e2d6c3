"""Hosts with clusters of their own, which share a real PostgreSQL and a data folder."""

import json
import signal
from contextlib import ExitStack

import pytest

from tests import footage
from tests.houghsite.survival.outcomes import SAMPLING, answers, index_of
from tests.processes import Server, Site, Workers, add, groups, members, search, sql, wait_until

FIRST_SEGMENT, OPENING = "000000000.segment", "search/engine/searching.py"
SETTINGS = {
    "HOUGHSITE_LEASE_SECONDS": "5",
    "HOUGHSITE_INDEXING_WORKERS": "1",
    "HOUGHSITE_SEARCH_WORKERS": "1",
    "HOUGHSITE_SPLIT_MEGABYTES": "0",
}


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def holders(site, table, status):
    rows = sql(site, f"SELECT holder FROM {table} WHERE status = '{status}'")
    return {holder.partition(":")[0] for (holder,) in rows}


def ranked(result):
    return [answers({"hits": [hit]}) for hit in result["hits"]]


def test_two_hosts_share_the_work_and_outlive_each_other_and_the_database(
    postgres, stack, tmp_path, unbroken, faults, badge_query
):
    data = tmp_path / "data"
    shared = {"DATABASE_URL": postgres.new_database(), **SETTINGS, **faults.environment}
    hosts = {}

    def start(name, *queues):
        hosts[name] = Workers(data, *queues, PRETENDED_HOST=name, **shared)
        stack.callback(hosts[name].stop)

    def cut_power(name):
        host = hosts.pop(name)
        clusters = groups(host).values()
        host.stop(signal.SIGKILL)
        wait_until(lambda: not members(*clusters), "its workers to end")

    # All three find the database empty. Under other names, only a lease can free a lost job.
    start("north", "indexing", "search")
    start("south", "indexing", "search")
    server = Server(data, "--no-workers", healthy=False, **shared)
    stack.callback(server.stop)
    api = server.api()
    assert list(groups(server)) == ["web"]

    for video in unbroken.videos:
        faults.inject(video, "hang", SAMPLING)
    urls = [add(api, video) for video in unbroken.videos]
    wait_until(lambda: sum(len(faults.struck(v)) for v in unbroken.videos) == 2, "two slices")
    assert holders(server, "indexing_indexjob", "running") == {"north", "south"}
    cut_power("south")
    start("east", "search")
    for video in unbroken.videos:
        faults.lift(video)
    assert {api.wait(url)["status"] for url in urls} == {"ready"}
    assert index_of(data) == unbroken.index
    assert sql(server, "SELECT attempts FROM indexing_indexjob WHERE attempts > 1") == [(2,)]

    found = Site(data, **shared).manage("find", badge_query, "--box", footage.QUERY_BOX, "--json")
    (unsplit,) = json.loads(found.stdout)
    assert answers(unsplit) == unbroken.answers

    def search_while_one_dies(table):
        """The victim is whoever holds a row of this table."""
        for host in hosts.values():
            host.wait_until_ready()
        faults.inject(FIRST_SEGMENT, "hang", OPENING)
        files = {"image": badge_query.read_bytes()}
        started = api.post("searches/", {"box": footage.QUERY_BOX}, files=files).json()
        wait_until(lambda: len(set(faults.struck(FIRST_SEGMENT))) == 2, "both to be searching")
        (leader,) = holders(server, "search_searchjob", "running")
        (helper,) = holders(server, "search_searchpart", "running")
        assert {leader, helper} == set(hosts)
        cut_power(leader if table == "search_searchjob" else helper)
        faults.lift(FIRST_SEGMENT)
        result = api.wait(f"searches/{started['id']}/")
        assert ranked(result) == ranked(unsplit)
        assert result["coverage"]["searched"] == len(urls)
        assert result["coverage"]["seconds_searched"] == unsplit["coverage"]["seconds_searched"]

    search_while_one_dies("search_searchpart")
    cut_power(*hosts)  # it has the segments open, and would meet no fault
    start("west", "search")
    start("centre", "search")
    search_while_one_dies("search_searchjob")
    assert sql(server, "SELECT attempts FROM search_searchjob ORDER BY created") == [(1,), (2,)]

    (survivor,) = hosts.values()
    clusters = groups(survivor)
    postgres.stop()
    postgres.start()
    assert ranked(search(api, badge_query)) == ranked(unsplit)
    assert groups(survivor) == clusters
    assert sql(server, "SELECT id FROM search_searchpart") == []


def test_a_plain_qcluster_does_the_work_of_a_site_without_workers(web_server, stack, unbroken):
    api = web_server.api()
    assert not api.get("workers/").json()["indexing"]
    cluster = web_server.start("qcluster")
    stack.callback(cluster.wait)
    stack.callback(cluster.terminate)
    wait_until(lambda: api.get("workers/").json()["indexing"], "its heartbeat")
    assert api.wait(add(api, unbroken.videos[0]))["status"] == "ready"
