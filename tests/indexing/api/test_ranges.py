import pytest
from rest_framework.request import Request

from indexing.api.responses import file_response

CONTENT = b"0123456789"


@pytest.fixture
def fetch(rf, tmp_path, db):
    (path := tmp_path / "piece.mp4").write_bytes(CONTENT)

    def get(**headers):
        response = file_response(Request(rf.get("/", headers=headers)), path)
        response.body = response.getvalue()
        if response.streaming:
            response.file_to_stream.close()
        return response

    return get


@pytest.mark.parametrize(
    ("asked", "status", "body", "given"),
    [
        ("bytes=0-0", 206, b"0", "bytes 0-0/10"),
        ("bytes=9-", 206, b"9", "bytes 9-9/10"),
        ("bytes=-1", 206, b"9", "bytes 9-9/10"),
        ("bytes=7-99", 206, b"789", "bytes 7-9/10"),
        ("bytes=-99", 206, CONTENT, "bytes 0-9/10"),
        ("bytes=10-", 416, b"", "bytes */10"),
        ("bytes=-0", 416, b"", "bytes */10"),
        ("bytes=0-1,4-5", 200, CONTENT, None),
        ("frames=0-1", 200, CONTENT, None),
    ],
)
def test_ranges(fetch, asked, status, body, given):
    answer = fetch(Range=asked)
    assert (answer.status_code, answer.body, answer.get("Content-Range")) == (status, body, given)
    assert (answer["Accept-Ranges"], int(answer.get("Content-Length", 0))) == ("bytes", len(body))


def test_a_range_is_of_the_version_that_the_client_has(fetch):
    whole = fetch()
    for current in (whole["ETag"], whole["Last-Modified"]):
        assert fetch(Range="bytes=2-3", If_Range=current).body == b"23"
    for stale in ('"other"', f"W/{whole['ETag']}", "Mon, 01 Jan 2001 00:00:00 GMT"):
        assert fetch(Range="bytes=2-3", If_Range=stale).body == CONTENT
    assert fetch(If_None_Match=whole["ETag"]).status_code == 304
