"""A real `serve`, whose processes are killed and whose footage changes under them."""

import os
import random
import signal
import time
from contextlib import suppress

from tests import footage
from tests.houghsite.survival.outcomes import QUICK, SAMPLING, answers, index_of, jobs_of
from tests.processes import add, groups, members, processes, search, sql, wait_until

FIRST_SEGMENT = "000000000.segment"


def forked(server, role):
    """The workers, the monitor and the pusher: the children of the cluster's sentinel."""
    leader, table = groups(server).get(role), processes()
    return sorted(
        pid for pid, row in table.items() if row[0] in table and table[row[0]][0] == leader
    )


def kill(*pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def begin_search(api, query):
    started = api.post("searches/", {"box": footage.QUERY_BOX}, files={"image": query.read_bytes()})
    return f"searches/{started.json()['id']}/"


def test_kills_and_doubled_messages_change_nothing(start_server, unbroken, faults, badge_query):
    server = start_server(**QUICK, **faults.environment)
    api, chance, last = server.api(), random.Random(2), unbroken.videos[-1]
    # Every message is delivered twice.
    sql(
        server,
        "CREATE TRIGGER twice AFTER INSERT ON django_q_ormq BEGIN INSERT INTO django_q_ormq "
        "(key, payload, lock) VALUES (new.key, new.payload, new.lock); END",
    )
    faults.inject(last, "hang", SAMPLING)  # so that there is work left at every kill
    urls = [add(api, video) for video in unbroken.videos]
    for victim in ("worker", "cluster", "worker"):
        time.sleep(chance.uniform(0, 0.8))
        if victim == "cluster":
            kill(*members(groups(server)["indexing"]))
        else:
            kill(*forked(server, "indexing")[:1])
    for _ in range(3):
        faults.wait_for(last)
        struck = faults.struck(last)
        kill(struck[-1])
        faults.wait_for(last, len(struck) + 1)
    orphans = groups(server).values()
    server.stop(signal.SIGKILL)
    wait_until(lambda: not members(*orphans), "its orphans to end")
    faults.lift(last)

    server = start_server(**QUICK, **faults.environment)
    api = server.api()
    assert {api.wait(url)["status"] for url in urls} == {"ready"}
    assert index_of(server.data_dir) == unbroken.index
    assert sql(server, "SELECT DISTINCT status FROM indexing_indexjob") == [("done",)]

    faults.inject(FIRST_SEGMENT, "hang", "engine/segment.py")
    url = begin_search(api, badge_query)
    kill(faults.wait_for(FIRST_SEGMENT))
    faults.lift(FIRST_SEGMENT)
    result = api.wait(url)
    assert (answers(result), result["coverage"]["searched"]) == (unbroken.answers, len(urls))


def test_with_default_settings_killed_idle_workers_are_replaced_and_a_crash_fails_alone(
    start_server, unbroken, faults, badge_query
):
    server = start_server(**faults.environment)
    api = server.api()
    slow, crashing = unbroken.videos[:2]
    # An idle worker dies holding the lock of its cluster's queue, which hangs the others.
    kill(*forked(server, "search")[:2])
    waiting = begin_search(api, badge_query)

    faults.inject(slow, "hang", SAMPLING)
    faults.inject(crashing, "crash", SAMPLING)
    innocent = add(api, slow)
    for times in range(1, 5):
        faults.wait_for(slow, times)
        kill(groups(server)["indexing"])
    faults.wait_for(slow, 5)
    faults.lift(slow)
    failed = api.wait(add(api, crashing))
    assert (failed["status"], len(faults.struck(crashing))) == ("failed", 3)
    assert "crashed" in failed["error"]
    assert api.wait(innocent)["status"] == "ready"
    assert jobs_of(server, slow.name) == [("done", 1)] * 2

    assert api.wait(waiting)["status"] == "done"
    assert "search process: its workers stopped answering" in server.log


def test_a_search_owns_up_to_footage_that_changes_under_it(
    start_server, unbroken, faults, badge_query
):
    server = start_server(**faults.environment)
    api = server.api()
    url = add(api, unbroken.videos[0])
    api.wait(url)

    def search_during(change):
        faults.inject(FIRST_SEGMENT, "hang", "search/engine/searching.py")
        started = begin_search(api, badge_query)
        faults.wait_for(FIRST_SEGMENT)
        change()
        faults.lift(FIRST_SEGMENT)
        result = api.wait(started)
        assert result["status"] == "done"
        return result

    def index_again():
        assert api.post(f"{url}reindex/").ok
        api.wait(url)
        wait_until(lambda: len(list(server.data_dir.glob("index/*/forest-*"))) == 1, "removal")

    result = search_during(index_again)
    assert result["coverage"]["searched"] == 1
    assert answers(result) == answers(search(api, badge_query)) != []

    index_again()  # or else a worker has the segment open already
    result = search_during(lambda: api.delete(url).raise_for_status())
    assert (result["coverage"]["searched"], result["hits"]) == (0, [])
