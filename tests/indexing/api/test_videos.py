import io

import numpy as np
import pytest
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from indexing.media.pictures import read_picture
from indexing.models import Video
from tests import footage

VIDEOS = "/api/v1/videos/"
JSON = "application/json"


def upload(client, *paths, **fields):
    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in paths]
    return client.post(VIDEOS, {"file": files, **fields})


@pytest.mark.parametrize("kept_in_memory", [0, 10**7])
def test_an_upload_is_queued_then_ready(
    data_dir, admin_client, badge_video, work, settings, kept_in_memory
):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = kept_in_memory
    response = upload(admin_client, badge_video, camera="Hall", recorded="2024-03-01T12:00+01:00")
    assert response.status_code == 201
    queued = response.json()
    assert (queued["status"], queued["progress"], queued["duplicate"]) == ("queued", 0, False)
    url = f"{VIDEOS}{queued['id']}/"
    assert admin_client.get(f"{url}frames/0/").status_code == 409
    work()
    ready = admin_client.get(url).json()
    assert (ready["status"], ready["progress"], ready["indexed"]) == ("ready", 1, True)
    assert (ready["width"], ready["frame_count"], ready["duration"]) == (256, 120, 12)
    assert ready["recorded"] == "2024-03-01T11:00:00Z"
    assert admin_client.get(ready["thumbnail"])["Content-Type"] == "image/jpeg"
    assert Video.objects.get().original.read_bytes() == badge_video.read_bytes()
    again = upload(admin_client, badge_video).json()
    assert (again["id"], again["status"], again["duplicate"]) == (ready["id"], "ready", True)


def test_an_unreadable_upload_is_kept_and_explained(data_dir, admin_client, tmp_path, work):
    (tmp_path / "broken.mp4").write_bytes(b"no video here" * 50)
    upload(admin_client, tmp_path / "broken.mp4")
    work()
    (video,) = admin_client.get(VIDEOS, {"status": "failed", "search": "BROK"}).json()["results"]
    assert video["error"] and str(data_dir) not in video["error"]
    assert Video.objects.get().original.exists()
    assert admin_client.get(VIDEOS, {"status": "ready"}).json()["count"] == 0
    assert admin_client.get(VIDEOS, {"search": "other"}).json()["count"] == 0


def test_stills_are_numbered_by_name(data_dir, admin_client, tmp_path, work):
    paths = sorted(footage.write_stills(tmp_path / "photos").iterdir(), reverse=True)
    video = upload(admin_client, *paths, name="Photos").json()
    work()
    stills = admin_client.get(f"{VIDEOS}{video['id']}/timeline/").json()["stills"]
    assert [(each["name"], each["recorded"][:10]) for each in stills] == [
        (f"{day}.jpg", f"2024-05-0{day}") for day in (1, 2, 3)
    ]
    some = admin_client.get(f"{VIDEOS}{video['id']}/timeline/?first=1&count=1").json()
    assert some["stills"] == stills[1:2]
    frame = admin_client.get(f"{VIDEOS}{video['id']}/frames/2/").content
    assert np.array_equal(read_picture(io.BytesIO(frame)), read_picture(paths[0]))


def test_bad_uploads_name_their_field_and_keep_nothing(
    data_dir, admin_client, badge_video, badge_query, settings
):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2
    for field, paths, fields in [
        ("file", [], {}),
        ("file", [badge_video, badge_query], {"name": "mixed"}),
        ("file", [badge_query] * 3, {"name": "too many"}),
        ("name", [badge_query] * 2, {}),
        ("recorded", [badge_video], {"recorded": "01/02/2024"}),
        ("samples_per_second", [badge_video], {"samples_per_second": "nan"}),
    ]:
        response = upload(admin_client, *paths, **fields)
        assert (response.status_code, list(response.json())) == (400, [field])
    assert not Video.objects.exists()
    assert not list((data_dir / "originals").iterdir())


def test_frames_and_playback(hall, admin_client):
    url = f"{VIDEOS}{hall.pk}/"
    response = admin_client.get(f"{url}frames/25/")
    expected = footage.scene(badge_at=footage.badge_box(25)[:2]).astype(int)
    assert np.abs(read_picture(io.BytesIO(response.content)) - expected).mean() < 6
    unchanged = admin_client.get(f"{url}frames/25/", headers={"If-None-Match": response["ETag"]})
    assert unchanged.status_code == 304
    preview = admin_client.get(f"{url}frames/25/", {"size": 64}).content
    assert read_picture(io.BytesIO(preview)).shape == (48, 64, 3)
    assert admin_client.get(f"{url}frames/120/").status_code == 404
    assert admin_client.get(f"{url}pieces/9/").status_code == 404

    timeline = admin_client.get(f"{url}timeline/").json()
    assert timeline["times"] == pytest.approx(np.arange(120) / footage.RATE)
    some = admin_client.get(f"{url}timeline/?first=118&count=5").json()
    assert some == {**timeline, "times": timeline["times"][118:], "key_frames": []}
    part = admin_client.get(timeline["pieces"][0]["url"], headers={"Range": "bytes=4-7"})
    assert (part.status_code, part.getvalue()) == (206, b"ftyp")


def test_any_member_edits_footage_but_few_may_delete_it(data_dir, client, badge_video):
    owner, other = (User.objects.create_user(name) for name in ("owner", "other"))
    client.force_login(owner)
    url = f"{VIDEOS}{upload(client, badge_video).json()['id']}/"
    edited = client.patch(url, {"camera": "Door", "recorded": "2024-03-01T00:00"}, JSON).json()
    assert (edited["camera"], edited["recorded"]) == ("Door", "2024-03-01T00:00:00Z")
    assert (
        client.post(f"{url}reindex/", {"samples_per_second": 5}).json()["samples_per_second"] == 5
    )

    Video.objects.get().case.members.add(other)
    client.force_login(other)
    assert client.get(url).json()["can_delete"] is False
    assert client.patch(url, {"camera": "Mine"}, JSON).json()["camera"] == "Mine"
    assert client.delete(url).status_code == 403
    other.user_permissions.add(Permission.objects.get(codename="delete_video"))
    assert client.delete(url).status_code == 204


def test_a_picture_is_decoded_as_a_search_would(data_dir, admin_client, badge_query):
    with badge_query.open("rb") as image:
        response = admin_client.post("/api/v1/pictures/decode/", {"image": image})
    assert np.array_equal(read_picture(io.BytesIO(response.content)), read_picture(badge_query))


@pytest.mark.parametrize("url", [VIDEOS, "/admin/indexing/video/", "/admin/indexing/forest/"])
def test_more_videos_cost_no_more_queries(data_dir, admin_client, badge_query, url):
    costs = []
    for names in ("a", "bcd"):
        for name in names:
            upload(admin_client, badge_query, name=name)
        with CaptureQueriesContext(connection) as queries:
            assert admin_client.get(url).status_code == 200
        costs.append(len(queries))
    assert costs[0] == costs[1]
