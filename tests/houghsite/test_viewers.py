"""However many people watch or download, and however slowly, the site answers everyone else."""

import http.client
import os
import socket
import sys
import threading
from contextlib import ExitStack

import pytest
import requests
from django.db import connection
from django.http import StreamingHttpResponse
from rest_framework.request import Request

from houghsite.web.handler import BorrowingHandler
from indexing.api.decoding import NICENESS, DecodingPool, ViewerLeft
from indexing.api.uploads import BYTES
from indexing.storage import locked
from tests import footage
from tests.processes import add, search, sql
from tests.viewers import stalled_reader

PANES = 30 * 4
PADDING_BYTES = 16 << 20  # more than a connection buffers


@pytest.fixture(scope="module")
def large(server, tmp_path_factory):
    """The file and address of a video that ends in a large, empty box."""
    path = footage.write_video(tmp_path_factory.mktemp("footage") / "large.mp4", seed=31)
    with path.open("ab") as file:
        file.write(PADDING_BYTES.to_bytes(4) + b"free" + bytes(PADDING_BYTES - 8))
    address = add(server.api(), path)
    assert server.api().wait(address)["status"] == "ready"
    yield path, address
    server.api().delete(address).raise_for_status()


@pytest.fixture
def stall(server):
    with ExitStack() as stack:
        yield lambda *what, **how: stack.enter_context(stalled_reader(server.api(), *what, **how))


def answer(reader):
    response = http.client.HTTPResponse(reader)
    response.begin()
    return response


def assert_answers(server, query):
    assert requests.get(f"{server.url}/healthz", timeout=60).text == "ok\n"
    assert search(server.api(), query)["hits"]


def test_stalled_readers_hold_up_nobody_and_can_read_on(server, large, stall, badge_query):
    path, address = large
    ways = [{}, {"Range": "bytes=5-"}, {"Range": "bytes=9-99", "Connection": "close"}]
    readers = [stall(f"{address}pieces/0/", **ways[pane % 3]) for pane in range(PANES)]
    answers = [answer(reader) for reader in readers]
    assert {each.status for each in answers} == {200, 206}
    assert_answers(server, badge_query)
    viewings = "SELECT 1 FROM indexing_auditentry WHERE action = 'viewed' AND subject = 'large.mp4'"
    assert len(sql(server, viewings)) == 1
    whole = path.read_bytes()
    assert [each.read() for each in answers[:3]] == [whole, whole[5:], whole[9:100]]
    for each in answers:
        each.close()


def test_stalled_senders_hold_up_nobody(server, stall, badge_query):
    announced = {"Upload-Length": "2", "Upload-Metadata": "filename YS5tcDQ="}
    body = {"Content-Type": BYTES, "Content-Length": "2"}
    senders = [stall("uploads/", "POST", **announced, **body) for _ in range(30)]
    assert_answers(server, badge_query)
    for sender in senders:
        sender.sendall(b"ab")
        made = answer(sender)
        assert made.headers["Upload-Offset"] == "2"
        server.api().delete(made.headers["Location"]).raise_for_status()


def test_viewers_who_wait_for_copies_hold_up_nobody(server, large, stall, badge_query, settings):
    path, address = large
    settings.DATA_DIR = server.data_dir
    earlier = set(server.data_dir.glob("cache/videos/*/*.mp4"))
    with ExitStack() as no_copy_can_be_made:
        for number in range(256):
            no_copy_can_be_made.enter_context(locked(f"pieces-{number:02x}"))
        readers = [stall(f"{address}pieces/{pane % 2}/?encoded=true") for pane in range(PANES)]
        assert_answers(server, badge_query)
        assert server.api().get(f"{address}frames/7/").ok
        assert server.api().get(f"{address}pieces/0/").content == path.read_bytes()
        assert set(server.data_dir.glob("cache/videos/*/*.mp4")) == earlier
    answers = [answer(reader) for reader in readers]
    assert {each.status for each in answers} == {200}
    assert len({each.headers["ETag"] for each in answers}) == 2  # each was made once
    for each in answers:
        each.close()


def test_decoding_gives_way_and_is_dropped_once_its_viewer_has_left(rf):
    ours, theirs = socket.socketpair()
    request, pool = Request(rf.get("/", **{"gunicorn.socket": ours})), DecodingPool("test", 1)
    usual = os.nice(0)
    with ours:
        lowered = min(usual + NICENESS, 19) if sys.platform == "linux" else usual
        assert (pool.run(request, lambda: os.nice(0)), os.nice(0)) == (lowered, usual)
        theirs.close()
        with pytest.raises(ViewerLeft):
            pool.run(request, pytest.fail)


def test_a_stream_has_left_the_database_before_it_is_read(rf, data_dir, monkeypatch):
    def rows():
        for number in range(3):
            with connection.cursor() as cursor:
                cursor.execute("SELECT %s", [number])
                yield str(cursor.fetchone()[0])
        connection.close()
        seen.append("last row")

    def serve():
        response = handler(rf.get("/healthz").environ, lambda *_start: None)
        seen.extend([response["Content-Length"], b"".join(response)])

    monkeypatch.setattr(BorrowingHandler, "_get_response", lambda *_: StreamingHttpResponse(rows()))
    handler, seen = BorrowingHandler(), []
    (thread := threading.Thread(target=serve)).start()
    thread.join()
    assert seen == ["last row", "3", b"012"]
