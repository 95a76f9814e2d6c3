"""The upload protocol, called in this process."""

import base64
import hashlib
import os
import shutil
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rest_framework.test import APIClient

from indexing.api.uploads import BYTES
from indexing.footage import uploads
from indexing.models import Video
from tests import footage

UPLOADS, VIDEOS = "/api/v1/uploads/", "/api/v1/videos/"


class Sender(APIClient):
    def __init__(self, name):
        super().__init__()
        self.user = User.objects.create_user(name)
        self.force_authenticate(self.user)

    def begin(self, size, name="hall.mp4", body=b"", **headers):
        metadata = f"filetype ,filename {base64.b64encode(name.encode()).decode()}"
        headers = {"Upload-Length": str(size), "Upload-Metadata": metadata, **headers}
        return self.post(UPLOADS, body, content_type=BYTES, headers=headers)

    def send(self, url, offset, body, content_type=BYTES):
        headers = {"Upload-Offset": str(offset)}
        return self.patch(url, body, content_type=content_type, headers=headers)

    def whole(self, name, content):
        return self.begin(len(content), name, content).json()["id"]

    def offset(self, url):
        return int(self.head(url)["Upload-Offset"])

    def add(self, *ids, **fields):
        return self.post(VIDEOS, {"upload": ids, **fields}, format="json")


@pytest.fixture
def sender(data_dir):
    return Sender("sender")


def leftovers(data_dir):
    return list((data_dir / "tmp" / "uploads").glob("*/*"))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.binary(max_size=50), max_size=6), st.integers(0, 300))
def test_parts_join_up_and_one_sent_to_the_wrong_place_changes_nothing(sender, parts, stray):
    content = b"".join(parts)
    created = sender.begin(len(content))
    url, offset = created["Location"], 0
    for part in parts:
        if stray != offset:
            assert sender.send(url, stray, b"x").status_code == 409
        answer = sender.send(url, offset, part)
        offset += len(part)
        assert (answer.status_code, answer["Upload-Offset"]) == (204, str(offset))
    assert uploads.find_upload(sender.user, created.json()["id"]).path.read_bytes() == content


def test_a_whole_upload_is_moved_into_the_library_and_used_up(sender, data_dir, badge_video):
    content = badge_video.read_bytes()
    upload = sender.whole("../../hall\0.mp4", content)
    inode = uploads.find_upload(sender.user, upload).path.stat().st_ino

    video = Video.objects.get(pk=sender.add(upload).json()["id"])

    assert (video.name, video.sha256) == ("hall.mp4", hashlib.sha256(content).hexdigest())
    assert video.original.stat().st_ino == inode
    assert not leftovers(data_dir)
    assert sender.add(upload).status_code == 400


def test_a_folder_may_hold_more_stills_than_a_form_holds_fields(sender, tmp_path):
    content = footage.write_query(tmp_path / "still.jpg").read_bytes()
    ids = []
    for number in range(1100):
        upload = uploads.begin_upload(sender.user, f"{number:04}.jpg", len(content))
        upload.path.write_bytes(content)
        ids.append(upload.id)
    video = Video.objects.get(pk=sender.add(*ids, name="album").json()["id"])
    assert video.stills.count() == 1100


def test_uploads_that_cannot_be_added_are_kept(sender, badge_video):
    videos = [sender.whole(name, badge_video.read_bytes()) for name in ("a.mp4", "b.mp4")]
    half = sender.begin(10, body=b"12345").json()["id"]
    for ids, cause in [
        ([half], "Only 5 of the 10 bytes"),
        (videos, "Send each video on its own"),
        ([videos[0]] * 2, "named twice"),
        ([f"../{sender.user.pk}/{videos[0]}"], "upload"),
    ]:
        answer = sender.add(*ids, name="some")
        assert answer.status_code == 400
        assert cause in answer.text
    assert not Video.objects.exists()
    assert [sender.add(each).status_code for each in videos] == [201, 201]


def test_an_upload_is_its_senders_alone(sender):
    created = sender.begin(3, body=b"abc")
    url, other = created["Location"], Sender("other")
    answers = [other.head(url), other.get(url), other.send(url, 3, b""), other.delete(url)]
    assert [each.status_code for each in answers] == [404] * 4
    assert other.add(created.json()["id"]).status_code == 400
    assert APIClient().head(url).status_code == 401
    assert sender.offset(url) == 3


def test_a_browser_session_needs_its_csrf_token_and_keeps_its_first_bytes(sender):
    sender.force_authenticate(None)
    sender.force_login(sender.user)
    sender.handler.enforce_csrf_checks = True
    sender.cookies["csrftoken"] = token = "t" * 32
    assert sender.begin(5, body=b"abc").status_code == 403
    assert sender.begin(5, body=b"abc", **{"X-CSRFToken": token})["Upload-Offset"] == "3"


def test_bad_requests_are_refused_and_leave_nothing(sender, data_dir):
    assert sender.options(UPLOADS)["Tus-Max-Size"] == str(uploads.LARGEST_BYTES)
    for answer, status, cause in [
        (sender.begin(uploads.LARGEST_BYTES + 1), 413, "at most 250 GB"),
        (sender.begin(2, body=b"abc"), 413, "more than the 2 bytes"),
        (sender.begin(-1), 400, "Upload-Length"),
        (sender.begin(1, name=""), 400, "filename"),
        (sender.begin(1, name="n" * 256), 400, "filename"),
        (sender.begin(1, **{"Upload-Metadata": "filename é"}), 400, "Base64"),
        (sender.begin(1, **{"Tus-Resumable": "0.2.2"}), 412, "1.0.0"),
    ]:
        assert answer.status_code == status
        assert cause in answer.json()["detail"]
    assert not leftovers(data_dir)

    url = sender.begin(2)["Location"]
    assert sender.send(url, 0, b"abc").status_code == 413
    assert sender.send(url, 0, b"ab", "text/plain").status_code == 415
    assert sender.offset(url) == 0
    assert sender.delete(url).status_code == 204
    assert sender.head(url).status_code == 404
    assert not leftovers(data_dir)


def test_an_upload_waits_while_the_disk_lacks_room(sender, data_dir, monkeypatch):
    url = sender.begin(4, body=b"ab")["Location"]
    with monkeypatch.context() as patch:
        patch.setattr(uploads, "SPARE_BYTES", shutil.disk_usage(data_dir).total)
        for answer in (sender.begin(4), sender.send(url, 2, b"cd")):
            assert answer.status_code == 507
            assert "room for 0 MB" in answer.json()["detail"]
    assert sender.send(url, 2, b"cd")["Upload-Offset"] == "4"


def test_abandoned_uploads_expire_but_slow_ones_do_not(sender, data_dir):
    abandoned, slow = (sender.begin(4)["Location"] for _ in range(2))

    def age(seconds):
        for path in (data_dir / "tmp").rglob("*"):
            os.utime(path, (time.time(), path.stat().st_mtime - seconds))

    age(uploads.KEPT_SECONDS - 60)
    sender.send(slow, 0, b"ab")
    age(120)
    assert sender.head(abandoned).status_code == 404
    sender.delete(Sender("other").begin(0)["Location"])
    assert len([path for path in leftovers(data_dir) if path.suffix != ".json"]) == 2
    assert sender.offset(slow) == 2


def test_of_requests_that_race_one_wins_whole(sender):
    upload = uploads.begin_upload(sender.user, "hall.mp4", 100_000)
    together = threading.Barrier(4)

    def race(letter):
        def chunks():
            together.wait()
            yield from [letter * 1000] * 100

        try:
            upload.append(0, upload.size, chunks())
        except uploads.WrongOffset:
            return None
        return letter

    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(race, [b"a", b"b", b"c", b"d"]))
    assert upload.path.read_bytes() == winner * upload.size


def test_a_body_is_never_held_in_memory(sender, tmp_path):
    size = 32 * 2**20
    url = sender.begin(size)["Location"]
    with (tmp_path / "body").open("w+b") as body:
        body.truncate(size)
        stream = {"wsgi.input": body, "CONTENT_LENGTH": str(size)}
        tracemalloc.start()
        answer = sender.generic("PATCH", url, b"x", BYTES, headers={"Upload-Offset": "0"}, **stream)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert answer["Upload-Offset"] == str(size)
    assert peak < size / 8
